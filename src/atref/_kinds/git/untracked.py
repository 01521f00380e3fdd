"""The new files of a working tree. They are sent as files, since all of each is new."""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.storage import kind_at
from atref._kinds.access import Access
from atref._kinds.kind import Found
from atref._wording import say


class Untracked(NamedTuple):
    """`files` has each one's source, or None for a link or a nested repository, which is only named."""

    files: dict[str, Found | None]
    skipped: int


def untracked(names: Sequence[str], top: str, mention: str, room: int, access: Access) -> Untracked:
    """Up to `room` of them get a source. What the skip list or a file rule keeps out of a glob is only counted."""
    is_skipped = cache(lambda folder: access.walker.inherited(folder) is None)
    files: dict[str, Found | None] = {}
    for name in names:
        path = os.path.normpath(os.path.join(top, name))
        folder, last = os.path.split(path)
        if not is_skipped(folder) and not access.walker.hidden([last]):
            is_sent = len(files) < room and kind_at(access.gate.files, path) == "file"
            files[name] = _source(path, mention, access) if is_sent else None
    return Untracked(files, len(names) - len(files))


def _source(path: str, mention: str, access: Access) -> Found | None:
    try:
        entry = access.gate.admit(path)
    except Refusal:
        return None
    return Found(access.paths.ref(entry), remarks=(say("new_in", origin=mention),)) if entry else None
