"""Changes as a summary and one child for each file. git is asked only about files that pass the gate and the policy."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal
from atref._kinds.access import Access
from atref._kinds.git.repository import Repository, fields
from atref._kinds.git.revisions import Comparison
from atref._kinds.git.untracked import untracked
from atref._kinds.git.written_paths import WrittenPath
from atref._kinds.kind import Content, Found, Kind, Ref
from atref._text import decode, split_lines, visible
from atref._wording import say

# Windows allows a command line 32,767 characters.
_PATHS_A_CALL = 100
_LINES_A_CALL = 2_000
# A changed line, with its share of the context around it.
_LINE_BYTES = 80
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", "npm-shrinkwrap.json", "go.sum")


class _Change(NamedTuple):
    """`names` are from the top of the repository: one, or a rename's old and new."""

    status: str
    names: tuple[str, ...]

    @property
    def header(self) -> bytes:
        return os.fsencode(f"diff --git a/{self.names[0]} b/{self.names[-1]}")


class _Count(NamedTuple):
    text: str
    lines: int


class Diff(Kind):
    """The changes that one mention compares. It is the kind of that mention's children, and loads their patches."""

    name = "git"

    def __init__(
        self, git: Repository, compared: Comparison, mention: str, path: WrittenPath | None, access: Access
    ) -> None:
        self._git = git
        self._compared = compared
        self._mention = mention
        self._path = path
        self._access = access
        self._changes = list(_changes(git.changed_names(compared.sides)))
        self._nested = _nested(self._changes)
        self._children: dict[Ref, _Change] = {}
        self._counts: dict[str, _Count] = {}
        self._fetched: dict[_Change, bytes | None] = {}

    def summary(self) -> Content:
        limits = self._access.limits
        changes, new_names, excluded = self._asked_for()
        inside = [change for change in changes if self._admitted(change.names[-1])]
        inside.sort(key=lambda change: change.names[-1].endswith(_LOCK_FILES))
        vetted = {change: self._vetted(change.names) for change in inside[: limits.changed_files]}
        shown = {change: found for change, found in vetted.items() if found}
        self._children = {found.ref: change for change, found in shown.items() if not found.refusal}
        self._counts = dict(self._counted(list(self._children.values())))
        verdicts = {name: self._vetted((name.removesuffix("/"),)) for name in new_names}
        permitted = [name for name, found in verdicts.items() if found and not found.refusal]
        new = untracked(permitted, self._git.top, self._mention, limits.changed_files - len(vetted), self._access)

        outside, unlisted = len(changes) - len(inside), len(inside) - len(vetted)
        changed = [self._row(change, found) for change, found in shown.items()]
        rows = [*split_lines(self._compared.description), ""]
        rows += [f"Only in {visible(self._path.text)}"] if self._path else []
        none_changed = [] if excluded else ["No tracked file changed."]
        rows += _first(changed, limits.summary_rows, "changed", outside + unlisted) or none_changed
        rows += _first([f"untracked {visible(name)}" for name in new.files], limits.summary_rows, "untracked")
        rows += [f"[… {excluded:,} more files, which the user left out with @!]"] if excluded else []
        held_back = new.skipped + sum(1 for found in verdicts.values() if found and found.refusal)
        only_named = sum(1 for found in new.files.values() if found is None)
        remarks = (
            say("changed_files", count=len(changes)),
            say("untracked", count=len(new.files)) if new.files else "",
            say("untracked_named", count=only_named) if only_named else "",
            say("untracked_held_back", count=held_back) if held_back else "",
            say("changes_outside", count=outside) if outside else "",
            say("changes_unlisted", count=unlisted, limit=limits.changed_files) if unlisted else "",
        )
        children = [*(self._sized(change, found) for change, found in shown.items()), *filter(None, new.files.values())]
        children.sort(key=lambda found: found.ref.target.endswith(_LOCK_FILES))
        return Content("\n".join(rows), children, remarks)

    def _asked_for(self) -> tuple[list[_Change], list[str], int]:
        """The changes and the untracked names that are under the mention's path, and how many `@!` took from them."""
        changes, new = self._changes, []
        if self._compared.with_untracked:
            new = self._git.names("ls-files", "--others", "--exclude-standard", "-z")
        if self._path:
            matches = self._path.matcher(self._access.limits.brace_alternatives)
            changes = [change for change in changes if any(map(matches, change.names))]
            new = [name for name in new if matches(name.removesuffix("/"))]
            if not changes and not new:
                raise Refusal("no_match", say("no_change_matches", path=self._path.text))
        left_out = self._access.exclusions.among([*map(self._real, [*(one.names[-1] for one in changes), *new])])
        changes = [change for change in changes if self._real(change.names[-1]) not in left_out]
        return changes, [name for name in new if self._real(name) not in left_out], len(left_out)

    def load(self, ref: Ref) -> Content:
        change = self._children[ref]
        patch = self._patch(change)
        count = self._counts.get(change.names[-1])
        remark = say("change", counts=count.text if count else change.status, origin=self._mention)
        return Content(decode(patch, self._access.encoding).text, remarks=(remark,))

    def _patch(self, change: _Change) -> bytes:
        """Starting git costs more than a small patch does, so those that follow it are fetched along with it."""
        if change not in self._fetched:
            batch = self._small_changes_from(change)
            self._fetched = dict.fromkeys(batch)
            with suppress(Refusal):
                patches = _by_header(self._patches(batch)) if len(batch) > 1 else {}
                self._fetched = {one: patches.get(one.header) for one in batch}
        # A name that git quotes has another header, and a batch can pair renames differently.
        return self._fetched[change] or self._patches([change])

    def _patches(self, changes: list[_Change]) -> bytes:
        paths = [path for change in changes for path in self._pathspecs(change)]
        return self._git.diff("-U3", *self._compared.sides, "--", *paths, limit=self._access.selected_chars)

    def _small_changes_from(self, first: _Change) -> list[_Change]:
        changes = list(self._children.values())
        batch, lines = [first], 0
        for change in changes[changes.index(first) + 1 :][: _PATHS_A_CALL - 1]:
            count = self._counts.get(change.names[-1])
            lines += count.lines if count else 0
            if lines > _LINES_A_CALL:
                break
            batch.append(change)
        return batch

    def _real(self, name: str) -> str:
        return os.path.join(self._git.top, name.removesuffix("/").replace("/", os.sep))

    def _admitted(self, name: str) -> Found | None:
        """None for what lies outside, since its name is not ours to show."""
        path, gate = self._real(name), self._access.gate
        try:
            entry = gate.admit_name(path)
        except Refusal as refusal:
            root, target = gate.place(path)
            return Found(Ref(self, target, origin=self._mention), refusal) if root else None
        return Found(Ref(self, entry.target, origin=self._mention, root=entry.root, entry=entry))

    def _vetted(self, names: tuple[str, ...]) -> Found | None:
        """A patch shows lines of the file under each of its names, so each must pass. It goes by the last."""
        admitted = [self._admitted(name) for name in names]
        newest = admitted[-1]
        if newest is None:
            return None
        outside = Found(newest.ref, Refusal("outside", say("outside")))
        refusal = None
        for found in admitted:
            verdict = self._access.policy.vetted(found or outside, "derived")
            if verdict is None:
                return None
            refusal = refusal or verdict.refusal
        return newest._replace(refusal=refusal)

    def _pathspecs(self, change: _Change) -> list[str]:
        others = [other for name in change.names for other in self._nested[name] if other not in change.names]
        return [*(f":(literal){name}" for name in change.names), *(f":(exclude,literal){name}" for name in others)]

    def _counted(self, changes: list[_Change]) -> Iterator[tuple[str, _Count]]:
        for start in range(0, len(changes), _PATHS_A_CALL):
            paths = [path for change in changes[start : start + _PATHS_A_CALL] for path in self._pathspecs(change)]
            words = iter(fields(self._git.diff("--numstat", "-z", *self._compared.sides, "--", *paths)))
            for word in words:
                added, removed, name = word.split("\t", 2)
                if not name:
                    # A rename's two names follow as fields of their own.
                    _, name = next(words), next(words)
                if added == "-":
                    yield name, _Count("binary", 0)
                else:
                    yield name, _Count(f"+{added} -{removed}", int(added) + int(removed))

    def _sized(self, change: _Change, found: Found) -> Found:
        count = self._counts.get(change.names[-1])
        return found._replace(ref=replace(found.ref, size=count.lines * _LINE_BYTES)) if count else found

    def _row(self, change: _Change, found: Found) -> str:
        if found.refusal:
            return f"{change.status} {visible(found.ref.target)} withheld"
        count = self._counts.get(change.names[-1])
        return f"{change.status} {visible(' -> '.join(change.names))} {count.text if count else ''}".rstrip()


def _changes(listed: list[str]) -> Iterator[_Change]:
    words = iter(listed)
    for status in words:
        yield _Change(status[0], tuple(next(words) for _ in range(2 if status[0] in "RC" else 1)))


def _by_header(output: bytes) -> dict[bytes, bytes]:
    """Each line of a file's content has a mark before it, so none passes for a header. A changed type has two."""
    patches: dict[bytes, bytes] = {}
    for patch in re.split(rb"(?m)^(?=diff --git )", output):
        header = patch.partition(b"\n")[0]
        patches[header] = patches.get(header, b"") + patch
    return patches


def _nested(changes: list[_Change]) -> dict[str, list[str]]:
    """Where a file gave way to a folder, its name as a pathspec would take in all that the folder holds."""
    found: dict[str, list[str]] = {name: [] for change in changes for name in change.names}
    for name in found:
        folder = name
        while folder := folder.rpartition("/")[0]:
            found.get(folder, []).append(name)
    return found


def _first(rows: list[str], limit: int, what: str, unlisted: int = 0) -> list[str]:
    more = len(rows[limit:]) + unlisted
    return rows[:limit] + ([f"[… {more:,} more {what} files]"] if more else [])
