"""A pattern, or `@codebase`. It has no content of its own, and its matches are its children.

`@codebase#outline` is the exception, and is the project's map.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from atref._errors import Refusal
from atref._files.gate import Gate, unreadable
from atref._files.globs import Globs
from atref._files.roles import is_generated
from atref._kinds.call import Call
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref, Timing
from atref._kinds.path import PathKind, listed_roots
from atref._lazy import cached_property
from atref._read.document import Document
from atref._read.selection import OUTLINE
from atref._syntax.readings import Reading, is_pattern, plain_reading
from atref._syntax.scan import Token
from atref._syntax.selectors import Symbol
from atref._wording import model_note, phrase

CODEBASE = "codebase"


class GlobKind(Kind):
    name = "glob"

    def __init__(self, call: Call) -> None:
        self._call = call
        self._gate = call.gate
        self._globs = Globs(call.walker, call.lookup, call.limits, call.work)

    def timing(self) -> Timing:
        return "last"

    def guess(self, token: Token) -> Recognised | None:
        reading = plain_reading(token)
        if reading.path == CODEBASE:
            return Recognised(Found(Ref(self, CODEBASE, reading.selector)), CODEBASE, reading.end)
        # `@items[0]` and `@{a,b}` are prose as often as patterns.
        if is_pattern(reading.path) and (token.quoted is not None or re.search(r"[*/.]|^\\", reading.path)):
            return Recognised(Found(Ref(self, reading.path, reading.selector)), reading.path, reading.end)
        return None

    def load(self, ref: Ref) -> Content:
        if ref.target == CODEBASE and isinstance(ref.selector, Symbol) and ref.selector.likely == OUTLINE:
            return Content(replace(map_of(self._call), selector=Symbol(ref.selector.text, ref.selector.sigil, OUTLINE)))
        paths = self._everything() if ref.target == CODEBASE else self._globs.paths(ref.target)
        if not paths:
            roots = listed_roots(self._gate)
            why = phrase("no_files", roots=roots) if ref.target == CODEBASE else phrase("no_match", roots=roots)
            raise Refusal("no_match", why)
        if left_out := self._call.exclusions.among(paths):
            paths = [path for path in paths if path not in left_out]
        if not paths:
            raise Refusal("no_match", phrase("all_excluded", count=len(left_out)))
        closed = self._globs.closed
        if closed and all(path in closed for path in paths):
            raise unreadable(closed[paths[0]])
        if closed:
            # They come first, so that no lack of room hides that the matches are not all there.
            paths.sort(key=lambda path: path not in closed)
        self._call.read_ahead.of(paths, ref.selector)
        return Content(children=Matches(ref, paths, self._gate, self._call.paths, closed))

    def _everything(self) -> list[str]:
        """The files of every root. With no question to rank them, source at least comes before what tools wrote."""
        return sorted(self._globs.in_every_root(), key=is_generated)


def map_of(call: Call, why: str | None = None, remark: str = "") -> Document:
    """`why` names the note on a map that was not asked for by name. Raises `Refusal`."""
    from atref._follow.overview import project_map

    return project_map(call).remarking(model_note(why) if why else "", remark)


class Matches(Sequence[Found]):
    """A match goes through the gate only when it is asked for: of 50,000, a few dozen may be."""

    def __init__(
        self, glob: Ref, matches: list[str], gate: Gate, paths: PathKind, closed: Mapping[str, OSError]
    ) -> None:
        self._glob = glob
        self._closed = closed
        self.paths = matches
        self.selector = glob.selector
        self._gate = gate
        self._path_kind = paths

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        path, selector = self.paths[index], self.selector
        if path in self._closed:
            folder = self._gate.place(path)[1] + "/"
            return self._path_kind.refused(Reading(folder, None, 0), unreadable(self._closed[path])).found
        try:
            entry = self._gate.admit(path)
            if entry is None:
                raise Refusal("not_found", phrase("vanished"))
        except Refusal as refusal:
            is_moved = self._gate.is_moved(os.path.dirname(path))
            name = self._glob.target if is_moved else self._gate.place(path)[1]
            return Found(Ref(self._path_kind, name, selector), refusal)
        return Found(self._path_kind.ref(entry, selector))

    def unchecked(self, index: int) -> Found:
        """Only its address, which is enough to ask the policy about."""
        root, target = self._gate.place(self.paths[index])
        return Found(Ref(self._path_kind, target, self.selector, root=root))

    def __contains__(self, found: object) -> bool:
        if not isinstance(found, Found) or found.ref.kind is not self._path_kind or found.ref.entry is None:
            return False
        return found.ref.selector == self.selector and found.ref.entry.path in self._members

    @cached_property
    def _members(self) -> frozenset[str]:
        return frozenset(self.paths)
