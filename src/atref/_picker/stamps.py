"""Cheap signs that a folder's listing may be out of date."""

import os
import stat
import time
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from atref._files.ignore import rule_bytes
from atref._files.local import SETTLE_NS, LocalFiles
from atref._files.walk import Folder

UNSETTLED, _MISSING = -1, 0


class Watch(NamedTuple):
    """An ignore file or a link, which can change what a folder lists and leave the folder's own stamp alone."""

    path: str
    is_link: bool
    stamp: int


class Stamps:
    """By root-relative folder. Each ends in `/`, and the root is `""`."""

    def __init__(self, root: str) -> None:
        self._prefix = os.path.join(root, "")
        self.folders: dict[str, int] = {}
        self.watches: dict[str, list[Watch]] = {}
        self.unreadable: set[str] = set()

    def before_listing(self, folder: str) -> None:
        """The stamp comes first, so that a change during the listing leaves it out of date."""
        self.folders[folder] = _stamp(self._prefix + folder, settled_by=time.time_ns() - SETTLE_NS)

    def after_listing(self, folder: str, listing: Folder, inherited: int) -> None:
        """`inherited` is how many of the listing's rule files are watched by the folders above it."""
        (self.unreadable.add if listing.error else self.unreadable.discard)(folder)
        watches = [Watch(file.path, False, file.checksum) for file in listing.rules.files[inherited:]]
        for name in listing.others:
            path = os.path.join(listing.path, name)
            watches.append(Watch(path, True, _link_stamp(path)))
        if watches:
            self.watches[folder] = watches
        else:
            self.watches.pop(folder, None)

    def rules_of(self, folder: str) -> list[Watch]:
        return [watch for watch in self.watches.get(folder, ()) if not watch.is_link]

    def stale(self) -> list[str]:
        prefix = self._prefix
        found = {folder for folder, old in self.folders.items() if _stamp(prefix + folder) != old}
        for folder, watches in self.watches.items():
            if any(_now(watch) != watch.stamp for watch in watches):
                found.add(folder)
        return sorted(found)

    def forget(self, tops: Iterable[str]) -> None:
        """Drops these folders and all that are under them."""
        gone = set(tops)
        for folder in sorted(self.folders) if gone else ():
            if folder in gone or (folder and folder[: folder.rfind("/", 0, -1) + 1] in gone):
                gone.add(folder)
                del self.folders[folder]
                self.watches.pop(folder, None)
                self.unreadable.discard(folder)


def _stamp(path: str, settled_by: int | None = None) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return _MISSING
    # The time of the last change, unlike that of the last write, cannot be set back, and moves with permissions too.
    changed = max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns
    return UNSETTLED if settled_by and changed > settled_by else changed ^ (status.st_ino & 0xFFFFFFFF)


def _now(watch: Watch) -> int:
    return _link_stamp(watch.path) if watch.is_link else zlib.crc32(rule_bytes(LocalFiles(), watch.path))


def _link_stamp(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return _MISSING
    return status.st_ino ^ stat.S_IFMT(status.st_mode)
