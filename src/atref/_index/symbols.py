"""What is saved of each file of code: the words that it seems to declare, and its definitions once it is parsed."""

import json
import os
import sqlite3
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from atref._code.definition import Definition
from atref._index.database import Database, transaction
from atref._limits import Work

# Raise this whenever the layout changes, or which words or definitions a text has.
_VERSION = 2
_SCHEMA = "CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, stamp TEXT, words BLOB, definitions TEXT);"
# Under the limit that older builds of SQLite put on a statement's values.
_VALUES_A_QUERY = 900


class Record(NamedTuple):
    path: str
    stamp: str
    words: Collection[str]
    definitions: Sequence[Definition] | None = None


class Saved(NamedTuple):
    """The stamp of each file that is saved, and those of the files that declare each word."""

    stamps: dict[str, str]
    declaring: dict[str, set[str]]


class Store:
    def __init__(self, folder: str | None, identity: str) -> None:
        # Another Python parses other syntax.
        self._database = Database(folder, (_VERSION, sys.version_info[:2], identity), ".symbols", _SCHEMA)

    def look_up(self, words: Iterable[str], work: Work) -> Saved:
        def read(connection: sqlite3.Connection) -> Saved:
            with transaction(connection):
                stamps = {os.fsdecode(key): stamp for key, stamp in connection.execute("SELECT path, stamp FROM files")}
                query = "SELECT path FROM files WHERE instr(words, ?)"
                rows = {word: connection.execute(query, (_spaced([word]),)).fetchall() for word in words}
            return Saved(stamps, {word: {os.fsdecode(key) for (key,) in keys} for word, keys in rows.items()})

        return self._database.run(read, work)

    def words(self, paths: Collection[str], work: Work) -> set[str]:
        def read(connection: sqlite3.Connection) -> set[str]:
            found: set[bytes] = set()
            for key, words in connection.execute("SELECT path, words FROM files"):
                if os.fsdecode(key) in paths:
                    found.update(words.split())
            return {word.decode(errors="replace") for word in found}

        return self._database.run(read, work)

    def definitions(self, stamps: dict[str, str], work: Work) -> dict[str, list[Definition]]:
        """Of those files that were parsed when they had these stamps."""
        keys = list(map(os.fsencode, stamps))

        def read(connection: sqlite3.Connection) -> dict[str, list[Definition]]:
            found = {}
            for start in range(0, len(keys), _VALUES_A_QUERY):
                some = keys[start : start + _VALUES_A_QUERY]
                query = f"SELECT path, stamp, definitions FROM files WHERE path IN ({','.join('?' * len(some))})"
                for key, stamp, saved in connection.execute(query, some):
                    path = os.fsdecode(key)
                    if stamps.get(path) != stamp:
                        continue
                    definitions = _loaded(saved)
                    if definitions is not None:
                        found[path] = definitions
            return found

        return self._database.run(read, work) if keys else {}

    def save(self, records: Sequence[Record], work: Work) -> None:
        rows = [
            (os.fsencode(path), stamp, _spaced(words), None if definitions is None else json.dumps(definitions))
            for path, stamp, words, definitions in records
        ]
        self._write("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows, work)

    def forget(self, paths: Sequence[str], work: Work) -> None:
        self._write("DELETE FROM files WHERE path = ?", [(os.fsencode(path),) for path in paths], work)

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]], work: Work) -> None:
        def write(connection: sqlite3.Connection) -> None:
            with transaction(connection, "IMMEDIATE"):
                connection.executemany(statement, rows)

        if rows:
            self._database.run(write, work)


def _spaced(words: Iterable[str]) -> bytes:
    return f" {' '.join(words)} ".encode(errors="replace")


def _loaded(saved: str | None) -> list[Definition] | None:
    if not saved:
        return None
    try:
        return [Definition(tuple(names), *rest) for names, *rest in json.loads(saved)]
    except (ValueError, TypeError):
        return None
