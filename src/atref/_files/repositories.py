"""Tells a repository from a folder that only has something called `.git` in it, by the test that git uses."""

import os
import re
from collections.abc import Iterator

from atref._files.local import LocalFiles
from atref._files.storage import Storage, exists, kind_at, leads_to_folder, linked_bytes
from atref._text import is_network_path

_HEAD = re.compile(rb"ref:\s*refs/|[0-9a-fA-F]{40}")
_DISK = LocalFiles()


def repository_top(folder: str, files: Storage = _DISK) -> str | None:
    """The nearest at or above a folder. With none, a worktree that lost its repository still marks a project's top."""
    marked = [one for one in _upwards(folder) if exists(files, os.path.join(one, ".git"))]
    tops = (one for test in (is_repository, linked_git_folder) for one in marked if test(one, files))
    return next(tops, None)


def is_repository(top: str, files: Storage = _DISK) -> bool:
    files = files.around(top)
    own, common = git_folders(top, files)
    head = os.path.join(files.real_path(own), "HEAD")
    # A HEAD that is a link leads nowhere until the first commit.
    if kind_at(files, head) != "link" and not _HEAD.match(linked_bytes(files, head)):
        return False
    return all(leads_to_folder(files, files.real_path(os.path.join(common, name))) for name in ("objects", "refs"))


def git_folders(top: str, files: Storage) -> tuple[str, str]:
    """A worktree's own, and the one that it shares with the others."""
    own = linked_git_folder(top, files) or os.path.join(top, ".git")
    return own, named_path(_text(files, os.path.join(own, "commondir")).strip(), own) or own


def linked_git_folder(top: str, files: Storage = _DISK) -> str | None:
    """Where the `.git` file of a worktree or a submodule points, whether or not anything is there."""
    pointer = re.match(r"gitdir: (.+)", _text(files, os.path.join(top, ".git")))
    return named_path(pointer[1].strip(), top) if pointer else None


def folder_for_git(root: str) -> str:
    """Where to start git so that it finds the root's repository. It passes a junk `.git` folder, but not a file."""
    start = root
    for folder in _upwards(root):
        if is_repository(folder):
            return start
        if kind_at(_DISK, os.path.join(folder, ".git")) == "file":
            # A worktree that lost its repository is no part of the one around it, and git says what is wrong.
            if linked_git_folder(folder):
                break
            start = os.path.dirname(folder)
    return root


def named_path(value: str, folder: str) -> str | None:
    """A path that one of git's files gives. On Windows, a mere look at a network path would contact its host."""
    if not value or "\0" in value or (os.name == "nt" and is_network_path(value)):
        return None
    return os.path.join(folder, os.path.expanduser(value))


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while (above := os.path.dirname(folder)) != folder:
        yield (folder := above)


def _text(files: Storage, path: str) -> str:
    return linked_bytes(files, path).decode("utf-8-sig", "surrogateescape")
