"""The SQLite file that conversations are saved in. It is the user's data: if it cannot be read, it is left alone."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from atref import AtrefError
from atref._wording import phrase

FORMAT = 1
# "atrf", which tells this file from any other database.
_APPLICATION = 0x61747266
_BUSY_S = 5
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_OF_A_TURN = "FOREIGN KEY (conversation, number) REFERENCES turns ON DELETE CASCADE"
# What was sent is large and never changes, so it has tables of its own, apart from the answer that grows.
_TABLES = (
    "conversations (id INTEGER PRIMARY KEY, workspace TEXT, name TEXT, title TEXT, revision INTEGER, updated REAL,"
    " UNIQUE (workspace, name))",
    "turns (conversation INTEGER REFERENCES conversations ON DELETE CASCADE, number INTEGER, state TEXT, kept INTEGER,"
    " beat REAL, answer BLOB, PRIMARY KEY (conversation, number))",
    f"sent (conversation INTEGER, number INTEGER, body BLOB, PRIMARY KEY (conversation, number), {_OF_A_TURN})",
    "images (conversation INTEGER, number INTEGER, source INTEGER, data BLOB,"
    f" PRIMARY KEY (conversation, number, source), {_OF_A_TURN})",
    "drafts (workspace TEXT, name TEXT, body BLOB, updated REAL, PRIMARY KEY (workspace, name))",
    "typed (id INTEGER PRIMARY KEY, workspace TEXT, name TEXT, body BLOB)",
)


class StoreFailed(AtrefError):
    """One line for the person."""


def default_path() -> str:
    import platformdirs

    return os.path.join(platformdirs.user_data_dir("atref", appauthor=False), "conversations.sqlite")


class StoreFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self._lock = threading.Lock()
        # The inode of the file that was found sound, and the state of one that was not, with what is wrong.
        self._sound: int | None = None
        self._damaged: tuple[object, str] = None, ""

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view. Reading makes no file: where there is none yet, the tables are empty."""
        with self._explaining(), closing(self._connect(self.path if self.exists else ":memory:")) as database:
            database.execute("BEGIN")
            self._prepare(database)
            yield database

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is written, or none."""
        with self._explaining():
            if not os.path.exists(self.path):
                os.makedirs(os.path.dirname(self.path) or ".", mode=0o700, exist_ok=True)
                # SQLite gives its journal the permissions of the file.
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(self._connect(self.path)) as database:
                database.execute("BEGIN IMMEDIATE")
                self._prepare(database)
                yield database
                database.execute("COMMIT")

    @property
    def exists(self) -> bool:
        return os.path.exists(self.path) and os.path.getsize(self.path) > 0

    def _connect(self, path: str) -> sqlite3.Connection:
        if path == self.path:
            self._check()
        database = sqlite3.connect(path, timeout=_BUSY_S, isolation_level=None)
        # What is deleted is overwritten too.
        database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        return database

    def _check(self) -> None:
        """Once for each file. A write could otherwise succeed beside the damage, and make it worse."""
        with self._lock:
            found = os.stat(self.path)
            state = found.st_ino, found.st_size, found.st_mtime_ns
            if self._sound != found.st_ino and self._damaged[0] != state:
                with closing(sqlite3.connect(self.path, timeout=_BUSY_S)) as database:
                    (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
                if verdict == "ok":
                    self._sound = found.st_ino
                else:
                    self._damaged = state, verdict.splitlines()[-1]
            if self._sound != found.st_ino:
                raise StoreFailed(phrase("store_damaged", path=self.path, cause=self._damaged[1]))

    def _prepare(self, database: sqlite3.Connection) -> None:
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if application == _APPLICATION and version > FORMAT:
            raise StoreFailed(phrase("store_too_new", path=self.path, found=version, known=FORMAT))
        if application == _APPLICATION:
            return
        if database.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise StoreFailed(phrase("store_damaged", path=self.path, cause=phrase("store_foreign")))
        for table in _TABLES:
            database.execute(f"CREATE TABLE {table}")
        database.execute(f"PRAGMA application_id = {_APPLICATION}")
        database.execute(f"PRAGMA user_version = {FORMAT}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise StoreFailed(phrase("store_damaged", path=self.path, cause=repr(error))) from None
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                self._sound = None
                raise StoreFailed(phrase("store_damaged", path=self.path, cause=cause)) from None
            raise StoreFailed(phrase("store_unwritable", path=self.path, cause=cause)) from None
