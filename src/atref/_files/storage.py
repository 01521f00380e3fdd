"""What atref needs of the place where a workspace's files are kept.

A path on this machine's disk is absolute. Any other starts with its root's address, as `s3://bucket/src/a.py` does.
"""

import os
import re
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Sequence
from typing import IO, Literal, NamedTuple, Protocol

from atref._limits import Work

# No ignore file or file of git's settings that a person wrote comes near this.
_MAX_RULE_BYTES = 1 << 20


class FileInfo(NamedTuple):
    """`path` is relative to the root, with `/`. A file must have its `size` in bytes. A `link` is never followed.

    `stamp` is any text that changes whenever the content does, such as an ETag. Without one, the file is read again in
    each call.
    """

    path: str
    size: int | None = None
    stamp: str | None = None
    kind: Literal["file", "folder", "link"] = "file"


class Files(Protocol):
    """A root. `address` is its name on receipts, such as `sandbox://42`, and no other root may have the same.

    The methods may be `async`. They are called from several threads at once.
    """

    @property
    def address(self) -> str: ...

    def list(self, folder: str, deep: bool) -> Iterable[FileInfo] | Awaitable[Iterable[FileInfo]]:
        """What is in a folder, which for the root is `""`. With `deep`, all that is below it is wanted too.

        That is only a hint. If the answer has anything inside some folder, it must have all that is directly in it.
        """

    def read(self, path: str, start: int, end: int) -> bytes | Awaitable[bytes]:
        """The bytes `[start:end]` of a file that `list` has named. `end` may lie past its end.

        It may return only the first of them, and is then asked for the rest.
        """


class Stat(NamedTuple):
    """`stamp` is any value that differs once the content does, such as an ETag. With None, nothing is assumed."""

    kind: Literal["file", "folder", "link", "other"]
    size: int
    stamp: Hashable | None = None


class Names(NamedTuple):
    """What one folder holds, in any order. `others` are links, pipes and the like."""

    files: list[str]
    folders: list[str]
    others: list[str]


class StorageFailed(OSError):
    """Storage gave no usable answer, so nothing is known of what it holds."""


class Storage:
    """Read-only. It decides nothing: the gate judges each path before it is opened.

    A failure is an `OSError`, and costs only the source that met it.
    """

    def real_path(self, path: str) -> str:
        """The path with its links followed, whether or not anything is there."""
        raise NotImplementedError

    def stat(self, path: str) -> Stat | None:
        """What is at the path, without following a last link. None if nothing is."""
        raise NotImplementedError

    def list(self, path: str) -> Names:
        """The names in a folder."""
        raise NotImplementedError

    def open(self, path: str) -> IO[bytes]:
        """A seekable stream of the file at a real path. If a link has since come into that path, it must fail."""
        raise NotImplementedError

    def for_one_call(self, work: Work, is_typing: bool) -> "Storage":
        """What a call asks. While someone `is_typing`, it may answer from listings that are a few seconds old."""
        return self

    def around(self, path: str) -> "Storage":
        """Only the storage that has this path, so that what is written in one cannot point into another."""
        return self

    def list_ahead(self, folder: str, names: Sequence[str]) -> None:
        """A walk is about to enter these folders."""

    def read_ahead(self, paths: Sequence[str], may_read: Callable[[str], bool]) -> None:
        """When one of these is opened, the next few will probably be wanted too."""

    def unsaved(self) -> Collection[str]:
        """The paths of the files that an editor's buffers stand in for."""
        return ()


def is_address(root: str) -> bool:
    # One letter would be a Windows drive.
    return re.match(r"[A-Za-z][\w+.-]+:(?://|:|/?\Z)", root) is not None


def is_on_disk(path: str) -> bool:
    return os.path.isabs(path)


def kind_at(files: Storage, path: str) -> str | None:
    """None if nothing is there, or nothing that may be looked at."""
    try:
        status = files.stat(path)
    except OSError:
        return None
    return status.kind if status else None


def exists(files: Storage, path: str) -> bool:
    return kind_at(files, path) is not None


def leads_to_folder(files: Storage, path: str) -> bool:
    kind = kind_at(files, path)
    if kind == "link":
        kind = kind_at(files, files.real_path(path))
    return kind == "folder"


def rule_bytes(files: Storage, path: str) -> bytes:
    """A file that decides what a walk hides. One that cannot be read is empty, unless its storage has failed."""
    try:
        with files.open(path) as file:
            return file.read(_MAX_RULE_BYTES)
    except StorageFailed:
        raise
    except (OSError, ValueError):
        return b""


def linked_bytes(files: Storage, path: str) -> bytes:
    """For git's own files, which unlike a .gitignore may be links."""
    try:
        return rule_bytes(files, files.real_path(path))
    except (OSError, ValueError):
        return b""


def stamp_at(files: Storage, path: str) -> Hashable | None:
    """0 if nothing is there, and None if nothing can be told from it."""
    try:
        status = files.stat(files.real_path(path))
    except OSError:
        return None
    return status.stamp if status else 0
