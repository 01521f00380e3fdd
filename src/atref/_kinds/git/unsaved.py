"""Lays an editor's buffers over the changes. git sees only the disk, so their patches are worked out here."""

import os
from collections.abc import Callable
from difflib import unified_diff
from typing import NamedTuple

from atref._files.git import GitFailed, Repository
from atref._kinds.call import Call
from atref._kinds.git.patches import Change, Count, Patches
from atref._kinds.git.revisions import Comparison
from atref._kinds.git.survey import Survey
from atref._text import decode, split_lines, visible


class Patch(NamedTuple):
    text: str
    size: Count


class OnceSaved(NamedTuple):
    """The changes and the untracked names as they would be once every buffer is saved.

    `patches` are those of buffers, by name. `saved_only` names the files whose buffers could not be compared.
    """

    changes: list[Change]
    untracked: list[str]
    patches: dict[str, Patch]
    saved_only: list[str]


def once_saved(
    survey: Survey, git: Repository, compared: Comparison, call: Call, permits: Callable[[tuple[str, ...]], bool]
) -> OnceSaved:
    """`permits` says whether the file with these names may be shown."""
    buffers = _buffers_under(git.top, call)
    if not (buffers and compared.sides and compared.ends_at == "working tree"):
        return OnceSaved(survey.changes, survey.untracked, {}, [])
    changes = {change.name: change for change in survey.changes}
    untracked = list(survey.untracked)
    submodules = tuple(path for path in survey.patches if path)
    patches: dict[str, Patch] = {}
    saved_only: list[str] = []
    for name, path in buffers.items():
        change = changes.get(name, Change("M", (name,)))
        if not permits(change.names) or name in untracked:
            continue
        if change.conflict or name.startswith(submodules):
            saved_only.append(name)
            continue
        old = "" if change.status == "A" else _committed(git, compared.sides[0], change.names[0], call)
        is_changed_on_disk = changes.pop(name, None) is not None
        if old is None:
            untracked.append(name)
            continue
        headers = _headers(change, survey.patches[""]) if is_changed_on_disk else []
        with call.gate.files.open(path) as buffer:
            patch = _patch_between(old, buffer.read().decode(), change, headers)
        if patch:
            changes[name] = change._replace(status="M") if change.status == "D" else change
            patches[name] = patch
    return OnceSaved(sorted(changes.values(), key=lambda change: change.name), untracked, patches, saved_only)


def _buffers_under(top: str, call: Call) -> dict[str, str]:
    """The path of each, by git's name for it."""
    prefix = os.path.join(top, "")
    paths = [path for path in call.gate.files.unsaved() if path.startswith(prefix)]
    return {path.removeprefix(prefix).replace(os.sep, "/"): path for path in paths}


def _committed(git: Repository, base: str, name: str, call: Call) -> str | None:
    """None if the commit has no such file."""
    try:
        data = git.run("cat-file", "blob", f"{base}:{name}", limit=call.selected_chars)
    except GitFailed:
        return None
    return decode(data, call.settings.encoding).text


def _headers(change: Change, patches: Patches) -> list[str]:
    """What has changed about a file besides its lines. That stays a change whatever its buffer holds."""
    if change.status == "A":
        return ["new file"]
    headers: list[str] = []
    if modes := patches.mode_change(change):
        headers += f"old mode {modes[0]}", f"new mode {modes[1]}"
    if change.status == "R":
        headers += f"rename from {visible(change.names[0])}", f"rename to {visible(change.name)}"
    return headers


def _patch_between(old: str, new: str, change: Change, headers: list[str]) -> Patch | None:
    """None if their lines are the same and there are no `headers`."""
    before, after = f"a/{visible(change.names[0])}", f"b/{visible(change.name)}"
    old_name = "/dev/null" if change.status == "A" else before
    rows = list(unified_diff(split_lines(old), split_lines(new.removeprefix("\ufeff")), old_name, after, lineterm=""))
    if not (rows or headers):
        return None
    # The first two rows name the files.
    marks = [row[0] for row in rows[2:]]
    text = "\n".join([f"diff --git {before} {after}", *headers, *rows])
    return Patch(text, Count.of(marks.count("+"), marks.count("-")))
