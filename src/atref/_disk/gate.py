"""The one gate: what may be read, and the only way to open it.

It guarantees that no file outside the roots, and no denied file, is opened unless `allow_files` matches it, also
when a link is swapped in after the check. It cannot tell a hard link, or a mount inside a root, from any other file.
"""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple

from atref._disk import deny, patterns
from atref._errors import Refusal
from atref._wording import say

_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)
_PASS_THROUGH = getattr(os, "O_PATH", os.O_RDONLY) | getattr(os, "O_DIRECTORY", 0) | getattr(os, "O_NOFOLLOW", 0)


class Entry(NamedTuple):
    """Something that passed the gate. `path` is real and absolute; an allowed outside file has no `root`."""

    path: str
    root: str | None
    target: str
    is_folder: bool
    size: int


class Gate:
    def __init__(self, roots: Sequence[str], allow_files: Sequence[str] = ()) -> None:
        self.roots = tuple(roots)
        self._prefixes = [os.path.join(root, "") for root in roots]
        self.allowances = [found for glob in allow_files for found in _allowance(glob)]

    def place(self, path: str) -> tuple[str | None, str]:
        """The first root that holds this real path, and the target that names it there."""
        for root, prefix in zip(self.roots, self._prefixes, strict=True):
            if path == root or path.startswith(prefix):
                return root, path[len(prefix) :].replace(os.sep, "/") or "."
        return None, path.replace(os.sep, "/")

    def allowed_in(self, folder: str) -> frozenset[patterns.Segments]:
        """What is left of the `allow_files` patterns inside this real folder."""
        rests = frozenset(self.allowances)
        for name in filter(None, folder.split(os.sep)):
            rests = patterns.enter_all(rests, name)
        return rests

    def allows(self, path: str) -> bool:
        if not self.allowances:
            return False
        folder, name = os.path.split(path)
        return any((last := patterns.final(rest)) and patterns.matches(last, name) for rest in self.allowed_in(folder))

    def admit(self, path: str) -> Entry | None:
        """The entry at an absolute path, or None if nothing is there. Outside, the answer is the same either way."""
        real = os.path.realpath(path)
        root, target = self.place(real)
        allowed = self.allows(real)
        if root is None and not allowed:
            raise Refusal("outside", say("outside"))
        try:
            status = os.lstat(real)
        except PermissionError as error:
            raise unreadable(error) from None
        except OSError:
            return None
        is_folder = stat.S_ISDIR(status.st_mode)
        if root is None and is_folder:
            raise Refusal("outside", say("outside"))
        if not allowed and any(deny.denied(spelling.split(os.sep), is_folder) for spelling in (real, path)):
            raise Refusal("denied", say("denied"))
        if not is_folder and not stat.S_ISREG(status.st_mode):
            raise Refusal("unsupported", say("link_loop" if stat.S_ISLNK(status.st_mode) else "not_regular"))
        return Entry(real, root, target, is_folder, status.st_size)

    def admit_name(self, path: str) -> Entry:
        """For a file in a repository's history, which has a name and need not be on the disk."""
        root, target = self.place(path)
        if not self.allows(path):
            if root is None:
                raise Refusal("outside", say("outside"))
            if deny.denied(path.split(os.sep), is_folder=False):
                raise Refusal("denied", say("denied"))
        return Entry(path, root, target, False, 0)

    @contextmanager
    def open(self, entry: Entry) -> Iterator[IO[bytes]]:
        try:
            with open_regular(entry.path, entry.root) as file:
                yield file
        except OSError as error:
            raise unreadable(error) from None


def is_moved(folder: str) -> bool:
    """Whether a link has taken the place of a real folder that was walked. What the walk saw may then be outside."""
    return os.path.realpath(folder) != folder


def unreadable(error: OSError) -> Refusal:
    return Refusal("unreadable", say("unreadable", cause=error.strerror or str(error)))


def open_regular(path: str, root: str | None = None) -> IO[bytes]:
    """Opens a real path without following a link in any component below `root`, and without waiting on a pipe."""
    root = root or os.path.dirname(path)
    if os.open in os.supports_dir_fd:
        *folders, name = path[len(os.path.join(root, "")) :].split(os.sep)
        parent = os.open(root, _PASS_THROUGH)
        try:
            for folder in folders:
                inner = os.open(folder, _PASS_THROUGH, dir_fd=parent)
                os.close(parent)
                parent = inner
            handle = os.open(name, _READ, dir_fd=parent)
        finally:
            os.close(parent)
    else:
        # Windows cannot open relative to a handle: open, then prove that the path still leads here with no link.
        handle = os.open(path, _READ)
    try:
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise OSError("not a regular file")
        if os.open not in os.supports_dir_fd and (
            os.path.realpath(path) != path or not os.path.samestat(status, os.stat(path))
        ):
            raise OSError("it changed while it was being opened")
    except OSError:
        os.close(handle)
        raise
    return open(handle, "rb")


def _allowance(glob: str) -> Iterator[patterns.Segments]:
    """An absolute glob as patterns over real paths: what exists of it is resolved and taken literally."""
    import bracex
    from wcmatch import fnmatch

    for head in [glob] if os.path.lexists(glob) else bracex.expand(glob.replace(os.sep, "/"), keep_escapes=True):
        tail: list[str] = []
        while not os.path.lexists(head) and head != os.path.dirname(head):
            head, name = os.path.split(head)
            tail.insert(0, name)
        literal = map(fnmatch.escape, os.path.realpath(head).split(os.sep))
        if found := patterns.segments("/".join([*literal, *tail])):
            yield found
