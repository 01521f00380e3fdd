"""Remembers listings and stamps for as long as the kernel says that they hold, so that a call need not look again.

Linux queues a change before the call that makes it returns, and says when the queue has overflowed. So a call that
first empties the queue misses nothing that was saved before it began, and no thread is needed. Where that promise
does not hold, as on a network's disk or another system, nothing is remembered and every call looks.
"""

import os
import re
import sys
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from errno import ENOSPC
from typing import IO, Any

from atref._files.storage import Names, Stat, Storage, is_on_disk

# On these, every change goes through this kernel.
_LOCAL = frozenset(("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"))
# Another call, such as a keystroke's, waits for no more files than this to be looked at.
_FILES_A_TURN = 500


def started(tops: Sequence[str]) -> "Watcher | None":
    """For what is under these folders. None if the system has no watcher to give."""
    if sys.platform == "linux":
        with suppress(OSError):
            return Watcher(list(filter(is_on_disk, tops)))
    return None


class _Folder:
    def __init__(self, watch: int) -> None:
        self.watch = watch
        self.names: Names | None = None
        # The paths of the files and folders in it of which something is remembered.
        self.inside: set[str] = set()


class Watcher:
    """Safe between threads. A folder is watched before it is read, and only while the one above it is."""

    def __init__(self, tops: Sequence[str]) -> None:
        from inotify_simple import INotify, flags

        self._mount_table = _mount_table()
        self._mounts = _types_of(self._mount_table)
        self._tops = {top: _inode(top) for top in tops}
        self._renaming = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        self._mask = self._renaming | flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.MOVE_SELF
        self._mask |= flags.ONLYDIR | flags.DONT_FOLLOW
        self._overflow = flags.Q_OVERFLOW
        self._queue: Any = INotify(nonblocking=True)
        self._closing = weakref.finalize(self, self._queue.close)
        self._lock = threading.Lock()
        self._folders: dict[str, _Folder] = {}
        self._by_watch: dict[int, str] = {}
        self._stats: dict[str, Stat] = {}

    def close(self) -> None:
        with self._lock:
            self._stop()

    def catch_up(self) -> None:
        """Forgets all that has changed by now."""
        with self._lock:
            if self._queue.closed:
                return
            for event in self._queue.read(timeout=0):
                if event.mask & self._overflow:
                    self._forget_everything()
                elif folder := self._by_watch.get(event.wd):
                    if event.mask & self._renaming:
                        self._folders[folder].names = None
                    self._forget(os.path.join(folder, event.name) if event.name else folder)
            # No event tells of a mount, or that a folder above a top was moved.
            table, tops = _mount_table(), {top: _inode(top) for top in self._tops}
            if (table, tops) != (self._mount_table, self._tops):
                self._forget_everything()
                self._mount_table, self._mounts, self._tops = table, _types_of(table), tops

    def names_in(self, path: str, look: Callable[[str], Names]) -> Names:
        with self._lock:
            if folder := self._watched(path):
                folder.names = folder.names or look(path)
                files, folders, others = folder.names
                return Names(files[:], folders[:], others[:])
        return look(path)

    def stats(self, paths: Sequence[str], look: Callable[[str], Stat]) -> list[Stat]:
        found: list[Any] = list(map(self._stats.get, paths))
        unknown = [number for number, stat in enumerate(found) if stat is None]
        for start in range(0, len(unknown), _FILES_A_TURN):
            unwatched = []
            with self._lock:
                for number in unknown[start : start + _FILES_A_TURN]:
                    path = paths[number]
                    if folder := self._watched(os.path.dirname(path)):
                        found[number] = self._remembered(path, look(path), folder)
                    else:
                        unwatched.append(number)
            for number in unwatched:
                found[number] = look(paths[number])
        return found

    def _remembered(self, path: str, stat: Stat, folder: _Folder) -> Stat:
        with suppress(OSError):
            # A file that has another name, or is mounted here, can change with no event in this folder.
            if stat.stamp is not None and path not in self._mounts and os.lstat(path).st_nlink == 1:
                self._stats[path] = stat
                folder.inside.add(path)
        return stat

    def _watched(self, path: str) -> _Folder | None:
        unwatched: list[str] = []
        while path not in self._folders and path not in unwatched[-1:]:
            unwatched.append(path)
            path = os.path.dirname(path)
        folder = self._folders.get(path)
        for path in reversed(unwatched):
            folder = self._watch(path, folder) if folder or path in self._tops else None
        return folder

    def _watch(self, path: str, above: _Folder | None) -> _Folder | None:
        if self._queue.closed or not self._is_local(path):
            return None
        try:
            watch = self._queue.add_watch(path, self._mask)
        except OSError as error:
            if error.errno == ENOSPC:
                # The user has no watches left, and an editor needs them more.
                self._stop()
            return None
        if watch in self._by_watch:
            # It is the same folder under another name, and its events would give only that one.
            return None
        self._by_watch[watch] = path
        self._folders[path] = _Folder(watch)
        if above:
            above.inside.add(path)
        return self._folders[path]

    def _is_local(self, path: str) -> bool:
        while path not in self._mounts and path != os.path.dirname(path):
            path = os.path.dirname(path)
        return self._mounts.get(path) in _LOCAL

    def _forget(self, top: str) -> None:
        """The file, or the folder with all that is under it."""
        if above := self._folders.get(os.path.dirname(top)):
            above.inside.discard(top)
        paths = [top]
        for path in paths:
            self._stats.pop(path, None)
            if folder := self._folders.pop(path, None):
                paths += folder.inside
                del self._by_watch[folder.watch]
                with suppress(OSError):
                    self._queue.rm_watch(folder.watch)

    def _forget_everything(self) -> None:
        for top in self._tops:
            self._forget(top)

    def _stop(self) -> None:
        self._closing()
        self._folders, self._by_watch, self._stats = {}, {}, {}


class Watched(Storage):
    """One call's storage, with the watcher's listings. Whatever the gate judges or opens is still looked at."""

    def __init__(self, files: Storage, watcher: Watcher) -> None:
        self._files = files
        self._watcher = watcher
        self._has_caught_up = False

    def list(self, path: str) -> Names:
        return self._caught_up().names_in(path, self._files.list)

    def stats(self, paths: Sequence[str], look: Callable[[str], Stat]) -> Sequence[Stat]:
        return self._caught_up().stats(paths, look)

    def real_path(self, path: str) -> str:
        return self._files.real_path(path)

    def stat(self, path: str) -> Stat | None:
        return self._files.stat(path)

    def open(self, path: str) -> IO[bytes]:
        return self._files.open(path)

    def around(self, path: str) -> Storage:
        return self._files.around(path)

    def list_ahead(self, folder: str, names: Sequence[str]) -> None:
        self._files.list_ahead(folder, names)

    def read_ahead(self, paths: Sequence[str], may_read: Callable[[str], bool]) -> None:
        self._files.read_ahead(paths, may_read)

    def _caught_up(self) -> Watcher:
        if not self._has_caught_up:
            self._watcher.catch_up()
            self._has_caught_up = True
        return self._watcher


def _inode(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _mount_table() -> bytes:
    with suppress(OSError), open("/proc/self/mounts", "rb") as file:
        return file.read()
    return b""


def _types_of(table: bytes) -> dict[str, str]:
    """By mount point, in which a space and a few other characters are written in octal."""
    rows = (line.split(b" ") for line in table.splitlines())
    return {
        os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda code: bytes([int(code[1], 8)]), point)): os.fsdecode(kind)
        for _, point, kind, *_ in rows
    }
