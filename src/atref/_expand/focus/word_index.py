"""Which files have which terms, in SQLite's FTS5. It is a cache: whatever it lacks is read from the files.

FTS5 keeps only which rows have a token, so each token carries how often its file has the term. A file that changes gets
a new row, and its old tokens are left behind until there are too many of those.
"""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from atref._limits import Work

# Raise this whenever the layout, or what a file's terms are, changes.
_VERSION = 1
_SUFFIX = ".words"
_UNUSED_S = 30 * 24 * 3600
_BUSY_S = 10
_SPARE_ROWS = 500
_CORRUPT = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, stamp TEXT, length INTEGER, is_generated INTEGER
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii);
"""
# A count is rounded down to one of these, which BM25 can hardly tell from the truth.
COUNTS = (1, 2, 3, 5, 8, 16, 40)
_MARKS = dict(zip(COUNTS, "abcdefg", strict=True))


class Entry(NamedTuple):
    """One file. `counts` are rounded."""

    counts: Mapping[str, int]
    length: int
    is_generated: bool


class Row(NamedTuple):
    id: int
    stamp: str
    length: int
    is_generated: bool


class Damaged(Exception):
    """The index cannot be used. It has made way for an empty one, so trying again will work."""


class WordIndex:
    """Saved in `folder`, or kept in memory if there is none or it cannot be written. Safe between threads."""

    def __init__(self, folder: str | None, identity: str) -> None:
        name = f"{zlib.crc32(ascii((_VERSION, identity)).encode()):08x}{_SUFFIX}"
        self._path = os.path.join(folder, name) if folder else None
        self._memory: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    @contextmanager
    def opened(self, work: Work, may_start_over: bool) -> Iterator["Session"]:
        """Raises `Damaged`. With `may_start_over` a damaged file is replaced, and otherwise memory takes its place."""
        with work.holding(self._lock):
            if self._path is None:
                self._memory = self._memory or _connect(":memory:")
                yield Session(self._memory)
                return
            try:
                with closing(self._connect_to_file(self._path)) as database:
                    yield Session(database)
            except (sqlite3.Error, OSError, TypeError, ValueError) as error:
                # A full disk or a busy writer is not the file's fault.
                is_corrupt = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").startswith(_CORRUPT)
                if is_corrupt and may_start_over:
                    _remove(self._path)
                else:
                    self._path = None
                raise Damaged from error

    def _connect_to_file(self, path: str) -> sqlite3.Connection:
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            _prune(os.path.dirname(path))
            # SQLite gives its journal the permissions of the file.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(path)
        return _connect(path)


class Session:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def rows(self) -> dict[bytes, Row]:
        found = self._database.execute("SELECT path, id, stamp, length, is_generated FROM files")
        return {row[0]: Row._make(row[1:]) for row in found}

    def stamp_of(self, path: bytes) -> str | None:
        row = self._database.execute("SELECT stamp FROM files WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def save(self, files: Iterable[tuple[bytes, str, Entry]]) -> None:
        with self.transaction("IMMEDIATE"):
            for path, stamp, entry in files:
                values = path, stamp, entry.length, entry.is_generated
                row = self._database.execute("INSERT OR REPLACE INTO files VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                tokens = " ".join([_MARKS[count] + term for term, count in entry.counts.items()])
                self._database.execute("INSERT INTO words (rowid, tokens) VALUES (?, ?)", (row, tokens))

    def forget(self, paths: Sequence[bytes]) -> None:
        """Also starts over, once most of what is stored belongs to files as they no longer are."""
        with self.transaction("IMMEDIATE"):
            self._database.executemany("DELETE FROM files WHERE path = ?", ((path,) for path in paths))
            live, made = self._database.execute("SELECT count(*), max(id) FROM files").fetchone()
            if (made or 0) > 3 * live + _SPARE_ROWS:
                self._database.execute("DELETE FROM files")
                self._database.execute("DELETE FROM sqlite_sequence")
                self._database.execute("INSERT INTO words (words) VALUES ('delete-all')")

    def having(self, term: str, count: int) -> list[str]:
        """The ids, as text, of the rows that have the term this often."""
        query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        (ids,) = self._database.execute(query, (f'"{_MARKS[count]}{term}"',)).fetchone()
        return ids.split(",") if ids else []

    @contextmanager
    def transaction(self, kind: str = "DEFERRED") -> Iterator[None]:
        """Within it, another process's writes do not show."""
        self._database.execute(f"BEGIN {kind}")
        with self._database:
            yield


def _connect(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=_BUSY_S, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
    except sqlite3.Error:
        database.close()
        raise
    return database


def _remove(path: str) -> None:
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(path + ending)


def _prune(folder: str) -> None:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(_SUFFIX) and entry.stat().st_mtime < time.time() - _UNUSED_S:
                _remove(entry.path)
