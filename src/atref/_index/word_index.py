"""Which files have which terms, in SQLite's FTS5. It is a cache: whatever it lacks is read from the files.

FTS5 keeps only which rows have a token, so each token carries how often its file has the term. A file that changes gets
a new row, and its old tokens are left behind until there are too many of those.
"""

import sqlite3
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from atref._errors import Refusal
from atref._index.database import Database, Result, transaction
from atref._limits import Work
from atref._wording import phrase

# Raise this whenever the layout, or what a file's terms are, changes.
_VERSION = 3
_SPARE_ROWS = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path BLOB UNIQUE, key BLOB, length INTEGER, is_generated INTEGER
);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(tokens, content='', detail=none, columnsize=0, tokenize=ascii);
"""
# A count is rounded down to one of these, which BM25 can hardly tell from the truth.
COUNTS = (1, 2, 3, 5, 8, 16, 40)


def rounded(count: int) -> int:
    return COUNTS[bisect_right(COUNTS, count) - 1]


# The letter that a token starts with, for each count.
_MARKS = {count: "abcdefg"[COUNTS.index(rounded(count))] for count in range(1, COUNTS[-1] + 1)}
_TOP_MARK = _MARKS[COUNTS[-1]]


class Entry(NamedTuple):
    """One file, and how often it has each term."""

    counts: Mapping[str, int]
    length: int
    is_generated: bool


class Rows(NamedTuple):
    """All the files, as columns. `places` gives each key's place in the others."""

    places: dict[bytes, int]
    ids: Sequence[int]
    lengths: Sequence[int]
    generated: Sequence[bool]


def key_of(path: str, stamp: Hashable) -> bytes:
    """Stands for one version of one file."""
    return f"{path}\0{stamp!r}".encode(errors="surrogatepass")


def path_of(key: bytes) -> str:
    return _path_in(key).decode(errors="surrogatepass")


def _path_in(key: bytes) -> bytes:
    return key.partition(b"\0")[0]


class WordIndex:
    def __init__(self, folder: str | None, identity: str) -> None:
        self._database = Database(folder, (_VERSION, identity), ".words", _SCHEMA)

    def run(self, use: Callable[["Session"], Result], work: Work) -> Result:
        try:
            return self._database.run(lambda connection: use(Session(connection)), work)
        except sqlite3.OperationalError as error:
            # Not even memory would do.
            raise Refusal("unsupported", phrase("no_fts5", cause=error)) from None


class Session:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def rows(self) -> Rows:
        found = self._database.execute("SELECT key, id, length, is_generated FROM files").fetchall()
        keys, ids, lengths, generated = zip(*found, strict=True) if found else ((), (), (), ())
        return Rows(dict(zip(keys, range(len(keys)), strict=True)), ids, lengths, generated)

    def has(self, key: bytes) -> bool:
        query = "SELECT 1 FROM files WHERE path = ? AND key = ?"
        return self._database.execute(query, (_path_in(key), key)).fetchone() is not None

    def save(self, entries: Mapping[bytes, Entry]) -> None:
        with self.transaction("IMMEDIATE"):
            for key, entry in entries.items():
                values = _path_in(key), key, entry.length, entry.is_generated
                row = self._database.execute("INSERT OR REPLACE INTO files VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
                tokens = " ".join([_MARKS.get(count, _TOP_MARK) + term for term, count in entry.counts.items()])
                self._database.execute("INSERT INTO words (rowid, tokens) VALUES (?, ?)", (row, tokens))

    def forget(self, keys: Sequence[bytes]) -> None:
        """Also starts over, once most of what is stored belongs to files as they no longer are."""
        with self.transaction("IMMEDIATE"):
            self._database.executemany("DELETE FROM files WHERE path = ?", ((_path_in(key),) for key in keys))
            live, made = self._database.execute("SELECT count(*), max(id) FROM files").fetchone()
            if (made or 0) > 3 * live + _SPARE_ROWS:
                self._database.execute("DELETE FROM files")
                self._database.execute("DELETE FROM sqlite_sequence")
                self._database.execute("INSERT INTO words (words) VALUES ('delete-all')")

    def having(self, term: str, count: int) -> Iterable[int]:
        """The ids of the rows that have the term this often."""
        query = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        (ids,) = self._database.execute(query, (f'"{_MARKS[count]}{term}"',)).fetchone()
        return map(int, ids.split(",")) if ids else ()

    def transaction(self, kind: str = "DEFERRED") -> AbstractContextManager[None]:
        return transaction(self._database, kind)
