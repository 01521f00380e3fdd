"""What a host's storage has said that it holds. Nothing is opened that is not in here under just that name."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

from atref._calls import AHEAD, Caller, HostCall, Stalled, awaited
from atref._files.storage import FileInfo, Files, Stat

# By name.
Children = dict[str, Stat]
_FOLDER = Stat("folder", 0)
# As on Linux, and four times what S3 allows. The folders above a path take memory by the square of its length.
_MAX_PATH = 4_096


class Listings:
    """Folders are relative to the root, with `/`. Threads may share it: at worst two of them ask the same."""

    def __init__(self, files: Files, max_entries: int) -> None:
        self.began_at = time.monotonic()
        # Stands for a stamp that cannot be trusted beyond these listings.
        self.token = object()
        self._files = files
        self._max_entries = max_entries
        self._known: dict[str, Children] = {}
        # Folders with no link or file on the way to them.
        self._reached = {""}
        self._calls: dict[tuple[str, bool], HostCall[None]] = {}

    def of(self, folder: str, caller: Caller) -> Children:
        """Raises whatever the storage did."""
        if folder not in self._known:
            caller.wait_for(self._calls.get((folder, True)) or self._start(folder, False, caller))
        return self._known[folder]

    def status(self, path: str, caller: Caller) -> Stat | None:
        """None unless each name above it is listed as a folder."""
        above, _, last = path.rpartition("/")
        folder, names = (above, [last]) if above in self._reached else ("", path.split("/"))
        status: Stat | None = _FOLDER
        for name in filter(None, names):
            if status is None or status.kind != "folder":
                return None
            status = self.of(folder, caller).get(name)
            folder = f"{folder}/{name}" if folder else name
            if status and status.kind == "folder":
                self._reached.add(folder)
        return status

    def look_ahead(self, folder: str, names: Sequence[str], caller: Caller) -> None:
        """A few folders are listed side by side, which spares what is ignored beside them. Many are listed in one."""
        inner = [f"{folder}/{name}" if folder else name for name in names]
        with suppress(Stalled):
            if sum(one not in self._known for one in inner) > AHEAD:
                call = self._start(folder, True, caller)
                # If it fails, each folder is asked for by itself, and reports its own failure.
                with suppress(Exception):
                    caller.wait_for(call)
            for one in islice((one for one in inner if one not in self._known), AHEAD):
                self._start(one, True, caller)

    def anew(self, path: str, seconds: float) -> Stat | None:
        """What the storage says of one file now. It waits for the answer, so call it from a `HostCall`."""
        folder, _, name = path.rpartition("/")
        return self._asked(folder, False, seconds)[folder].get(name)

    def _start(self, folder: str, deep: bool, caller: Caller) -> HostCall[None]:
        if (folder, deep) not in self._calls:
            self._calls[folder, deep] = caller.start(partial(self._fetch, folder, deep, caller.seconds))
        return self._calls[folder, deep]

    def _fetch(self, folder: str, deep: bool, seconds: float) -> None:
        self._known.update(self._asked(folder, deep, seconds))

    def _asked(self, folder: str, deep: bool, seconds: float) -> dict[str, Children]:
        answer = awaited(self._files.list(folder, deep), seconds)
        if isinstance(answer, str | bytes) or not isinstance(answer, Iterable):
            raise TypeError(f"list returned {type(answer).__name__}, not a list of FileInfo")
        entries = list(islice(answer, self._max_entries + 1))
        if len(entries) > self._max_entries:
            raise OverflowError(f"list returned over {self._max_entries:,} entries")
        return _by_folder(folder, entries)


def _by_folder(top: str, entries: Sequence[object]) -> dict[str, Children]:
    """Object stores have no folders of their own, so each path also tells of those above it."""
    found: dict[str, Children] = {top: {}}
    prefix = f"{top}/" if top else ""
    for entry in entries:
        if not (isinstance(entry, FileInfo) and isinstance(entry.path, str)):
            raise TypeError(f"list returned {entry!r:.60}, not a FileInfo")
        path = entry.path.removesuffix("/")
        if path == top:
            continue
        if len(path) > _MAX_PATH:
            raise OverflowError(f"list returned a path of over {_MAX_PATH:,} characters")
        if not path.startswith(prefix):
            raise ValueError(f"list returned {path!r:.60}, which is not a path from the root that is in {top!r}")
        names = path[len(prefix) :].split("/")
        # A key may hold what no name on a disk can, and must not be taken for a way up.
        if any(name in ("", ".", "..") or os.sep in name for name in names):
            continue
        here = top
        for name in names[:-1]:
            known = found.setdefault(here, {}).get(name)
            if known is None or known.kind == "file":
                found[here][name] = _FOLDER
            here = f"{here}/{name}" if here else name
        children = found.setdefault(here, {})
        if names[-1] not in children or entry.kind == "link":
            children[names[-1]] = _status(entry)
    return found


def _status(entry: FileInfo) -> Stat:
    if entry.kind not in ("file", "folder"):
        return Stat("other", 0)
    if entry.kind == "folder" or entry.path.endswith("/"):
        return _FOLDER
    if not isinstance(entry.size, int) or entry.size < 0:
        raise TypeError(f"list returned the file {entry.path!r:.60} without its size")
    return Stat("file", entry.size, None if entry.stamp is None else f"{entry.size} {entry.stamp}")
