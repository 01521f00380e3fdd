"""The new files of a working tree. They are sent as files, since all of each is new."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.storage import kind_at
from atref._kinds.call import Call
from atref._kinds.kind import Found
from atref._wording import phrase


class Untracked(NamedTuple):
    """`files` has each one's source, or None for a link or a nested repository, which is only named."""

    files: dict[str, Found | None]
    skipped: int


def untracked(names: Sequence[str], top: str, mention: str, room: int, call: Call) -> Untracked:
    """Up to `room` of them get a source. What any rule keeps out of a glob is only counted."""
    paths = {name: os.path.normpath(os.path.join(top, name)) for name in names}
    by_folder: dict[str, list[str]] = defaultdict(list)
    for folder, last in map(os.path.split, paths.values()):
        by_folder[folder].append(last)
    shown = {(folder, last) for folder, some in by_folder.items() for last in call.walker.shown(folder, some)}
    files: dict[str, Found | None] = {}
    for name, path in paths.items():
        if os.path.split(path) in shown:
            is_sent = len(files) < room and kind_at(call.gate.files, path) == "file"
            files[name] = _source(path, mention, call) if is_sent else None
    return Untracked(files, len(names) - len(files))


def _source(path: str, mention: str, call: Call) -> Found | None:
    try:
        entry = call.gate.admit(path)
    except Refusal:
        return None
    return Found(call.paths.ref(entry), remarks=(phrase("new_in", origin=mention),)) if entry else None
