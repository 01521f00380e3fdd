"""Finds which files a comparison changes, those that `git diff` passes over included. It sends no content."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.git import Repository
from atref._files.repositories import is_repository, linked_git_folder
from atref._kinds.call import Call
from atref._kinds.git.patches import Change, Patches
from atref._kinds.git.revisions import Comparison, head_or_nothing
from atref._kinds.git.states import CONFLICTS

# Each takes eight commands, so these take a few seconds.
_MAX_SUBMODULES = 50
# The list of all that is tracked has about a hundred bytes for each file.
_MAX_INDEX_BYTES = 512 << 20
_SUBMODULE_MODE = b"160000"
# A row of `ls-files -v --stage`, unless it is a plain file with no mark and no conflict.
_UNUSUAL_ROW = re.compile(rb"\0(?!H 1[02])(\S) (\d+) \w+ (\d)\t([^\0]+)")


class _Unusual(NamedTuple):
    conflicts: dict[str, str]
    marks: dict[str, str]
    submodules: list[str]


class Survey:
    """Names are from the top of `git`. `patches` has each repository by its path, which for that one is empty."""

    def __init__(self, git: Repository, compared: Comparison, call: Call) -> None:
        self._ends_at = compared.ends_at
        self._call = call
        self.changes: list[Change] = []
        self.untracked: list[str] = []
        self.patches: dict[str, Patches] = {}
        # How many submodules may have edits that are not among the changes.
        self.unopened = 0
        if compared.sides is None:
            return

        waiting = deque((git, "", name) for name in self._add(git, compared.sides, ""))
        tried = 0
        while waiting and tried < _MAX_SUBMODULES:
            outer, above, name = waiting.popleft()
            tried += 1
            try:
                inner, path = outer.submodule(name), f"{above}{name}/"
                waiting += ((inner, path, one) for one in self._add(inner, (head_or_nothing(inner),), path))
            except Refusal:
                self.unopened += 1
        self.unopened += len(waiting)

    def _add(self, git: Repository, sides: tuple[str, ...], submodule: str) -> list[str]:
        """Adds one repository's changes, and returns the submodules to look into."""
        unusual = self._unusual(git)
        changes, unlisted = [], dict(unusual.conflicts)
        for status, names in _statuses(git.changed_names(sides, list(unusual.marks))):
            conflict, mark = unlisted.pop(names[-1], ""), unusual.marks.get(names[-1], "")
            names = tuple(submodule + name for name in names)
            changes.append(Change("U" if conflict else status, names, submodule, conflict, mark))
        # A conflict that leaves the file as HEAD has it is no difference to git.
        changes += [Change("U", (submodule + name,), submodule, conflict) for name, conflict in unlisted.items()]
        if self._ends_at == "working tree":
            self.untracked += [
                submodule + name for name in git.names("ls-files", "--others", "--exclude-standard", "-z")
            ]
        self.changes += changes
        self.patches[submodule] = Patches(git, sides, submodule, changes, self._call.selected_chars)
        return [name for name in unusual.submodules if self._is_worth_opening(os.path.join(git.top, name))]

    def _unusual(self, git: Repository) -> _Unusual:
        if self._ends_at == "commit":
            return _Unusual({}, {}, [])
        only = ["--unmerged"] if self._ends_at == "index" else []
        listed = git.run("ls-files", "-v", "--stage", "-z", *only, limit=_MAX_INDEX_BYTES)
        stages: dict[str, str] = defaultdict(str)
        marks: dict[str, str] = {}
        submodules: dict[str, None] = {}
        has_folder = cache(lambda folder: os.path.isdir(os.path.join(git.top, folder)))
        for row in _UNUSUAL_ROW.finditer(b"\0" + listed):
            tag, mode, stage, name = row[1], row[2], row[3], os.fsdecode(row[4])
            if mode == _SUBMODULE_MODE and self._ends_at == "working tree":
                submodules[name] = None
            if stage != b"0":
                stages[name] += stage.decode()
            elif tag in b"Ss":
                # One that is not on the disk is outside a sparse checkout, and was not deleted.
                if has_folder(name.rpartition("/")[0]) and os.path.lexists(os.path.join(git.top, name)):
                    marks[name] = "skip-worktree"
            elif tag.islower():
                marks[name] = "assume-unchanged"
        conflicts = {name: CONFLICTS["".join(sorted(set(held)))] for name, held in stages.items()}
        return _Unusual(conflicts, marks, list(submodules))

    def _is_worth_opening(self, path: str) -> bool:
        """It is checked out, and is in a root or holds one."""
        path, gate = os.path.normpath(path), self._call.gate
        is_in_a_root = gate.place(path)[0] is not None
        holds_a_root = any(root.startswith(os.path.join(path, "")) for root in gate.roots)
        return (is_in_a_root or holds_a_root) and bool(linked_git_folder(path) or is_repository(path))


def _statuses(listed: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    words = iter(listed)
    for status in words:
        # A rename or a copy has a score after its letter, and two names.
        if status[0] in "RC":
            yield status[0], (next(words), next(words))
        else:
            yield status[0], (next(words),)
