"""Asks one repository for the size and the patch of given changes, and of no others."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atref._files.git import GitFailed, Repository, fields
from atref._wording import model_note

# Windows allows a command line 32,767 characters.
PATHS_A_CALL = 100
_SIGNS_OF_LACK = {
    "binary_change": rb"(?m)^Binary files .* differ$",
    "lfs_change": rb"(?m)^[-+ ]version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?$",
    "submodule_moved": rb"(?m)^(?:index \S+|new file mode|deleted file mode) 160000$",
}
_NO_MODE = "000000"
_STAGES = {"ancestor": 1, "ours": 2, "theirs": 3}
# What to compare to show each conflict.
_CONFLICT_SIDES = {
    "deleted_by_them": ("ancestor", "ours"),
    "deleted_by_us": ("ancestor", "theirs"),
    "both_modified": ("ours", "theirs"),
    "both_added": ("ours", "theirs"),
}


class Change(NamedTuple):
    """`names` are from the top of the outermost repository: one, or a rename's old and new."""

    status: str
    names: tuple[str, ...]
    # The path of the one that it is in, with a final slash.
    submodule: str = ""
    # One of `CONFLICTS`, if it has one.
    conflict: str = ""
    # `assume-unchanged` or `skip-worktree`, if that keeps git from seeing it.
    mark: str = ""

    @property
    def name(self) -> str:
        """The one that it goes by, which for a rename is the new one."""
        return self.names[-1]


class Count(NamedTuple):
    text: str
    lines: int
    is_binary: bool = False

    @classmethod
    def of(cls, added: int, removed: int) -> "Count":
        return cls(f"+{added} -{removed}", added + removed)


class Patches:
    """`changes` are all of that repository's. `limit` is the most bytes that one answer may have."""

    def __init__(
        self, git: Repository, sides: Sequence[str], submodule: str, changes: list[Change], limit: int
    ) -> None:
        self._git = git
        self._sides = sides
        self._submodule = submodule
        self._nested = _nested(changes)
        self._limit = limit

    def of(self, changes: list[Change]) -> bytes:
        prefixes = f"--src-prefix=a/{self._submodule}", f"--dst-prefix=b/{self._submodule}"
        return self._diff(changes, "-U3", *prefixes, limit=self._limit)

    def of_each(self, changes: list[Change]) -> dict[Change, bytes | None]:
        patches = _by_header(self.of(changes))
        return {one: patches.get(os.fsencode(f"diff --git a/{one.names[0]} b/{one.name}")) for one in changes}

    def of_a_conflict(self, change: Change) -> bytes:
        """How the sides differ, for a conflict that has no markers to show it."""
        if change.conflict not in _CONFLICT_SIDES:
            return b""
        old, new = _CONFLICT_SIDES[change.conflict]
        prefixes = f"--src-prefix={old}/{self._submodule}", f"--dst-prefix={new}/{self._submodule}"
        stages = [f":{_STAGES[side]}:{self._own(change.name)}" for side in (old, new)]
        try:
            return self._git.diff("-U3", *prefixes, *stages, "--", limit=self._limit)
        except GitFailed:
            # A submodule's stages are commits of another repository.
            return b""

    def counts(self, changes: list[Change]) -> Iterator[tuple[str, Count]]:
        for start in range(0, len(changes), PATHS_A_CALL):
            words = iter(fields(self._diff(changes[start : start + PATHS_A_CALL], "--numstat", "-z")))
            for word in words:
                added, removed, name = word.split("\t", 2)
                if not name:
                    # A rename's two names follow as fields of their own.
                    _, name = next(words), next(words)
                if added == "-":
                    yield self._submodule + name, Count("binary", 0, is_binary=True)
                else:
                    yield self._submodule + name, Count.of(int(added), int(removed))

    def mode_change(self, change: Change) -> tuple[str, str] | None:
        """The old mode and the new, if the file has both and they differ."""
        modes = re.match(r":(\d+) (\d+) ", os.fsdecode(self._diff([change], "--raw", "-z")))
        if modes is None or modes[1] == modes[2] or _NO_MODE in modes.groups():
            return None
        return modes[1], modes[2]

    def filters(self, changes: list[Change]) -> dict[str, str]:
        """For each file that git would pass through a filter before it compares it, that filter's name."""
        names = [self._own(change.name) for change in changes if change.status != "D"]
        if not (names and self._git.filters):
            return {}
        words = fields(self._git.run("check-attr", "-z", "--stdin", "filter", names=names))
        pairs = zip(words[::3], words[2::3], strict=True)
        return {self._submodule + name: value for name, value in pairs if value in self._git.filters}

    def _diff(self, changes: list[Change], *options: str, limit: int | None = None) -> bytes:
        paths = [path for change in changes for path in self._pathspecs(change)]
        unmarked = [self._own(change.name) for change in changes if change.mark]
        return self._git.diff(*options, *self._sides, "--", *paths, unmarked=unmarked, limit=limit)

    def _pathspecs(self, change: Change) -> list[str]:
        others = [other for name in change.names for other in self._nested[name] if other not in change.names]
        return [
            *(f":(literal){self._own(name)}" for name in change.names),
            *(f":(exclude,literal){self._own(name)}" for name in others),
        ]

    def _own(self, name: str) -> str:
        return name.removeprefix(self._submodule)


def what_it_lacks(patch: bytes) -> list[str]:
    """Notices for a patch that stands for a change without showing it."""
    return [model_note(key) for key, sign in _SIGNS_OF_LACK.items() if re.search(sign, patch)]


def _by_header(output: bytes) -> dict[bytes, bytes]:
    """Each line of a file's content has a mark before it, so none passes for a header. A changed type has two."""
    patches: dict[bytes, bytes] = {}
    for patch in re.split(rb"(?m)^(?=diff --git )", output):
        header = patch.partition(b"\n")[0]
        patches[header] = patches.get(header, b"") + patch
    return patches


def _nested(changes: list[Change]) -> dict[str, list[str]]:
    """Where a file gave way to a folder, its name as a pathspec would take in all that the folder holds."""
    found: dict[str, list[str]] = {name: [] for change in changes for name in change.names}
    for name in found:
        folder = name
        while folder := folder.rpartition("/")[0]:
            if folder in found:
                found[folder].append(name)
    return found
