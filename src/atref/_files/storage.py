"""What atref needs of the place where a workspace's files are kept."""

from collections.abc import Hashable
from typing import IO, Literal, NamedTuple, Protocol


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


class Files(Protocol):
    """Read-only storage. It decides nothing: the gate judges each path before it is opened.

    Paths are absolute. A failure is an `OSError`, and costs only the source that met it.
    """

    def real_path(self, path: str) -> str:
        """The path with its links followed, whether or not anything is there."""

    def stat(self, path: str) -> Stat | None:
        """What is at the path, without following a last link. None if nothing is."""

    def list(self, path: str) -> Names:
        """The names in a folder."""

    def open(self, path: str) -> IO[bytes]:
        """A seekable stream of the file at a real path. If a link has since come into that path, it must fail."""


def kind_at(files: Files, path: str) -> str | None:
    """None if nothing is there, or nothing that may be looked at."""
    try:
        status = files.stat(path)
    except OSError:
        return None
    return status.kind if status else None


def exists(files: Files, path: str) -> bool:
    return kind_at(files, path) is not None


def leads_to_folder(files: Files, path: str) -> bool:
    kind = kind_at(files, path)
    if kind == "link":
        kind = kind_at(files, files.real_path(path))
    return kind == "folder"
