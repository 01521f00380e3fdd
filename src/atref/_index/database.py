"""A cache in SQLite, which only its owner can read. Whatever goes wrong with it costs time, and never an answer."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

from atref._errors import AtrefError
from atref._limits import Work

Result = TypeVar("Result")

_UNUSED_S = 30 * 24 * 3600
_BUSY_S = 10
_NOT_THE_FILE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_IOERR")


class Database:
    """Saved in `folder`, or kept in memory if there is none or it cannot be written. Safe between threads.

    `identity` has everything that decides what it holds, the version of its layout included.
    """

    def __init__(self, folder: str | None, identity: object, suffix: str, schema: str) -> None:
        name = f"{zlib.crc32(ascii(identity).encode()):08x}{suffix}"
        self._path = os.path.join(folder, name) if folder else None
        self._suffix = suffix
        self._schema = schema
        self._memory: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def run(self, use: Callable[[sqlite3.Connection], Result], work: Work) -> Result:
        """If the file is damaged, `use` starts over on an empty one. If that fails too, memory takes its place."""
        may_start_over = True
        with work.holding(self._lock):
            while self._path:
                try:
                    with closing(self._connect_to_file(self._path)) as connection:
                        return use(connection)
                except AtrefError:
                    raise
                except Exception as error:  # noqa: BLE001 - damaged rows raise whatever the code that reads them does
                    if may_start_over and not _is_the_machine(error):
                        _remove(self._path)
                    else:
                        self._path = None
                    may_start_over = False
            self._memory = self._memory or self._connect(":memory:")
            return use(self._memory)

    def _connect_to_file(self, path: str) -> sqlite3.Connection:
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            self._prune(os.path.dirname(path))
            # SQLite gives its journal the permissions of the file.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(path)
        return self._connect(path)

    def _connect(self, path: str) -> sqlite3.Connection:
        connection = sqlite3.connect(path, timeout=_BUSY_S, isolation_level=None, check_same_thread=False)
        try:
            connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {self._schema}")
        except BaseException:
            connection.close()
            raise
        return connection

    def _prune(self, folder: str) -> None:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith(self._suffix) and entry.stat().st_mtime < time.time() - _UNUSED_S:
                    _remove(entry.path)


@contextmanager
def transaction(connection: sqlite3.Connection, kind: str = "DEFERRED") -> Iterator[None]:
    """Within it, another process's writes do not show."""
    connection.execute(f"BEGIN {kind}")
    with connection:
        yield


def _is_the_machine(error: Exception) -> bool:
    """A full disk or a busy writer is not the file's fault."""
    return isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(_NOT_THE_FILE)


def _remove(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(path + ending)
