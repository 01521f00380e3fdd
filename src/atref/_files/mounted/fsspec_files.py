"""A folder of an fsspec file system, as `Files`."""

import os
import re
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Any

from atref._errors import UsageError
from atref._files.storage import FileInfo
from atref._forks import after_fork
from atref._text import clip
from atref._wording import needs

with needs("fsspec"):
    from fsspec import url_to_fs
    from fsspec.archive import AbstractArchiveFileSystem
    from fsspec.implementations.local import LocalFileSystem

# What the file systems call a value that follows the content, and the time of the last change.
_DIGESTS = ("ETag", "etag", "md5Hash", "generation", "CRC", "sha", "blob_id")
_TIMES = ("mtime", "LastModified", "last_modified", "updated")
# A time may be in whole seconds, so a file that changed this lately may change again and keep it.
_SETTLE_S = 2

# Gives the file system, and the root's path in it.
Connect = Callable[[], tuple[Any, str]]


class FsspecFiles:
    def __init__(self, address: str, connect: Connect) -> None:
        self.address = address
        self._connect = connect
        self._lock = threading.Lock()
        self._connection: tuple[Any, str] | None = None
        after_fork(self, FsspecFiles._disconnect)

    def list(self, folder: str, deep: bool) -> list[FileInfo]:
        system, top = self.connected()
        if not (folder or deep) and isinstance(system, AbstractArchiveFileSystem):
            # An archive's contents are read once, when it is opened. Each prompt begins with this listing.
            system, top = self._connection = self._connect()
        found: list[Mapping[str, Any]] = []
        with self._turn(system):
            system.invalidate_cache()
            for path in _as_stored(system, _joined(top, folder)):
                if deep:
                    found += system.find(path, withdirs=True, detail=True).values()
                else:
                    found += system.ls(path, detail=True)
        return [_info(one, top) for one in found]

    def read(self, path: str, start: int, end: int) -> bytes:
        system, top = self.connected()
        with self._turn(system):
            data: bytes = system.cat_file(_as_stored(system, _joined(top, path))[0], start=start, end=end)
        return data

    def connected(self) -> tuple[Any, str]:
        with self._lock:
            self._connection = self._connection or self._connect()
            return self._connection

    def _turn(self, system: Any) -> AbstractContextManager[object]:
        """Those that are not async, such as FTP's and tar's, have one connection or one position in a file."""
        return nullcontext() if system.async_impl else self._lock

    def _disconnect(self) -> object:
        connection, self._connection, self._lock = self._connection, None, threading.Lock()
        return connection


def at_address(address: str) -> FsspecFiles | str:
    """The path itself, if that turns out to be on the local disk, where links can be seen."""
    shown = _without_credentials(address)
    files = FsspecFiles(shown, lambda: url_to_fs(address))
    try:
        system, path = files.connected()
        is_folder = not path.strip("/") or system.info(_as_stored(system, path)[0])["type"] == "directory"
    except FileNotFoundError as error:
        raise UsageError(f"root {shown!r} is not a folder: {_without_credentials(str(error))} was not found") from None
    except Exception as error:  # noqa: BLE001 - each file system has errors of its own
        raise UsageError(f"root {shown!r} cannot be opened: {clip(_without_credentials(str(error)), 200)}") from None
    if not is_folder:
        raise UsageError(f"root {shown!r} is not a folder")
    if isinstance(system, LocalFileSystem):
        return os.path.normpath(path)
    return files


def of_file_system(system: Any) -> FsspecFiles:
    """Its own names need not say which server it is on, so the address is made of what it was opened with."""
    protocol = system.protocol if isinstance(system.protocol, str) else system.protocol[0]
    return FsspecFiles(f"{protocol}://{hash(system) & 0xFFFFFFFFFFFF:012x}", lambda: (system, system.root_marker))


def _without_credentials(address: str) -> str:
    return re.sub(r"(://[^/:@\s]*):[^/@\s]*@", r"\1@", address).partition("?")[0]


def _joined(top: str, path: str) -> str:
    return f"{top.rstrip('/')}/{path}" if top and path else top or path


def _as_stored(system: Any, path: str) -> list[str]:
    """An archive that was made of `.` has `./` before each name, and one that was added to may have both kinds."""
    if not isinstance(system, AbstractArchiveFileSystem):
        return [path]
    return list(filter(system.exists, [path, f"./{path}".removesuffix("/")])) or [path]


def _info(found: Mapping[str, Any], top: str) -> FileInfo:
    name, above = (f"{one.strip('/')}/".removeprefix("./") for one in (found["name"], top))
    path = name.removeprefix(above).strip("/")
    if found.get("islink") or found["type"] not in ("file", "directory"):
        return FileInfo(path, kind="link")
    if found["type"] == "directory":
        return FileInfo(path, kind="folder")
    return FileInfo(path, found["size"], _stamp(found))


def _stamp(found: Mapping[str, Any]) -> str | None:
    if digest := next(filter(None, map(found.get, _DIGESTS)), None):
        return str(digest)
    changed = next(filter(None, map(found.get, _TIMES)), None)
    seconds = changed.timestamp() if isinstance(changed, datetime) else changed
    is_settled = isinstance(seconds, int | float) and seconds < time.time() - _SETTLE_S
    return str(seconds) if is_settled else None
