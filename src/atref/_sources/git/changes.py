"""Changes as a named summary and one derived source for each file. git is asked only about files that pass the gate."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from atref._errors import Refusal
from atref._sources.git.repository import Repository, fields
from atref._sources.git.revisions import Comparison, comparison
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.lines import plain
from atref._text import decode, split_lines, visible
from atref._wording import say

MAX_FILES = 1_000
# A summary of more rows than this would leave no room for the changes themselves.
_MAX_ROWS = 200
# Windows allows a command line 32,767 characters.
_PATHS_A_CALL = 100
_LOCK_FILES = (".lock", ".lockb", "-lock.json", "-lock.yaml", ".lock.json", "npm-shrinkwrap.json", "go.sum")


class _Change(NamedTuple):
    """`names` are from the top of the repository: one, or a rename's old and new."""

    status: str
    names: tuple[str, ...]
    item: Item


def load_changes(item: Item, job: Job) -> Item:
    git = Repository(job.gate.roots)
    compared = comparison(item.target.partition(":")[2], git)
    listed = fields(git.diff("--name-status", "-z", *compared.sides, "--"))
    changes = [_Change(status, names, _part(names, item, git, job)) for status, names in _statuses(listed)]
    inside = [change for change in changes if change.item.target]
    inside.sort(key=lambda change: change.names[-1].endswith(_LOCK_FILES))
    shown = [change._replace(item=vetted) for change in inside[:MAX_FILES] if (vetted := job.vetted(change.item))]
    pathspecs = partial(_pathspecs, nested=_nested(changes))
    counts = dict(_counts([pathspecs(change) for change in shown if not change.item.refusal], compared, git))
    untracked = _untracked(item, git, job) if compared.with_untracked else []

    def read(part: Item, change: _Change) -> Item:
        patch = git.diff("-U3", *compared.sides, "--", *pathspecs(change), limit=job.max_selected_chars)
        remark = say("change", counts=counts.get(change.names[-1], change.status), origin=item.target)
        return replace(part, body=plain(split_lines(decode(patch, job.settings.encoding).text))).remarking(remark)

    outside, unlisted = len(changes) - len(inside), max(0, len(inside) - MAX_FILES)
    rows = [*split_lines(compared.description), ""]
    rows += _first([_row(change, counts) for change in shown], "changed", outside + unlisted) or [
        "No tracked file changed."
    ]
    rows += _first([f"untracked {visible(name)}" for name in untracked], "untracked")
    parts = [(change.item, partial(read, change=change)) for change in shown]
    return replace(item, body=plain(rows), parts=parts, always_cut=True).remarking(
        say("changed_files", count=len(changes)),
        say("untracked", count=len(untracked)) if untracked else "",
        say("changes_outside", count=outside) if outside else "",
        say("changes_unlisted", count=unlisted, limit=MAX_FILES) if unlisted else "",
    )


def _statuses(listed: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    words = iter(listed)
    for status in words:
        yield status[0], tuple(next(words) for _ in range(2 if status[0] in "RC" else 1))


def _part(names: tuple[str, ...], summary: Item, git: Repository, job: Job) -> Item:
    """A rename must pass under both its names. What lies outside has no target, since its name is not ours to show."""
    part = Item("git", "", tier="derived", origin=summary.target)
    paths = [os.path.join(git.top, name.replace("/", os.sep)) for name in names]
    try:
        *_, entry = map(job.gate.admit_name, paths)
    except Refusal as refusal:
        root, target = job.gate.place(paths[-1])
        return replace(part, target=target if root else "", refusal=refusal)
    return replace(part, target=entry.target, entry=entry)


def _nested(changes: list[_Change]) -> dict[str, list[str]]:
    """Where a file gave way to a folder, its name as a pathspec would take in all that the folder holds."""
    found: dict[str, list[str]] = {name: [] for change in changes for name in change.names}
    for name in found:
        folder = name
        while folder := folder.rpartition("/")[0]:
            found.get(folder, []).append(name)
    return found


def _pathspecs(change: _Change, nested: dict[str, list[str]]) -> list[str]:
    others = [other for name in change.names for other in nested[name] if other not in change.names]
    return [*(f":(literal){name}" for name in change.names), *(f":(exclude,literal){name}" for name in others)]


def _counts(pathspecs: list[list[str]], compared: Comparison, git: Repository) -> Iterator[tuple[str, str]]:
    for start in range(0, len(pathspecs), _PATHS_A_CALL):
        batch = [one for some in pathspecs[start : start + _PATHS_A_CALL] for one in some]
        words = iter(fields(git.diff("--numstat", "-z", *compared.sides, "--", *batch)))
        for word in words:
            added, removed, name = word.split("\t", 2)
            # A rename's two names follow as fields of their own.
            yield name or [next(words), next(words)][1], "binary" if added == "-" else f"+{added} -{removed}"


def _first(rows: list[str], what: str, unlisted: int = 0) -> list[str]:
    more = len(rows[_MAX_ROWS:]) + unlisted
    return rows[:_MAX_ROWS] + ([f"[… {more:,} more {what} files]"] if more else [])


def _row(change: _Change, counts: dict[str, str]) -> str:
    if change.item.refusal:
        return f"{change.status} {visible(change.item.target)} withheld"
    return f"{change.status} {visible(' -> '.join(change.names))} {counts.get(change.names[-1], '')}".rstrip()


def _untracked(summary: Item, git: Repository, job: Job) -> list[str]:
    names = git.names("ls-files", "--others", "--exclude-standard", "-z")
    return [name for name in names if _part((name.removesuffix("/"),), summary, git, job).entry]
