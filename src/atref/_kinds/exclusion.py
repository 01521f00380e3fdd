"""`@!pattern`. It sends nothing, and takes files or parts of them away from what the other mentions bring in."""

import os
from collections.abc import Collection, Sequence

from atref._errors import Refusal
from atref._files.gate import Gate
from atref._kinds.kind import Found, Kind, Recognised, Ref
from atref._kinds.path import PathKind
from atref._limits import Limits, Steps, Work
from atref._syntax.scan import Token
from atref._syntax.selectors import LineRange, Selector, Several
from atref._wording import phrase


class ExclusionKind(Kind):
    name = "glob"

    def __init__(self, gate: Gate, paths: PathKind, limits: Limits, work: Work) -> None:
        self._gate = gate
        self._paths = paths
        self._limits = limits
        self._work = work
        # For each pattern, the files that it has left out so far.
        self._left_out: dict[str, set[str]] = {}
        # For each pattern with lines, the parts that it has left out so far, each by its file and its first line.
        self._parts_left_out: dict[Ref, set[tuple[str, int]]] = {}

    def guess(self, token: Token) -> Recognised | None:
        if not token.written.startswith(("!", "！")):
            return None
        pattern, selector, end, _ = self._paths.reading_of(token.after(1))
        if not any(letter.isalnum() or letter == "*" for letter in pattern):
            return None
        ref = Ref(self, pattern, selector)
        if selector is None:
            self._left_out.setdefault(pattern, set())
        elif _ranges(selector):
            self._parts_left_out.setdefault(ref, set())
        return Recognised(Found(ref), pattern, end)

    def effect(self, ref: Ref) -> str:
        if ref.selector:
            parts = self._parts_left_out.get(ref)
            return phrase("excluded_parts", count=len(parts)) if parts else phrase("exclusion_selector")
        count = len(self._left_out[ref.target])
        return phrase("excluded", count=count) if count else phrase("excluded_nothing")

    def among(self, paths: Sequence[str]) -> set[str]:
        """Those of these real paths that are to be left out."""
        found: set[str] = set()
        targets = self._gate.targets(paths) if self._left_out else []
        for pattern, left_out in self._left_out.items():
            matching = self._matching(pattern, paths, targets)
            left_out |= matching
            found |= matching
        return found

    def covers(self, part: Ref, numbers: Collection[int]) -> bool:
        """Whether these lines of a file, such as one function of a trace, are to be left out."""
        if not (self._parts_left_out and part.entry and numbers):
            return False
        paths = [part.entry.path]
        for ref, left_out in self._parts_left_out.items():
            ranges = _ranges(ref.selector)
            is_within = all(any(one.first <= n <= (one.last or n) for one in ranges) for n in numbers)
            if is_within and self._matching(ref.target, paths, self._gate.targets(paths)):
                left_out.add((part.entry.path, min(numbers)))
                return True
        return False

    def _matching(self, pattern: str, paths: Sequence[str], targets: Sequence[str]) -> set[str]:
        from atref._files.globs import PathFilter

        self._work.spend(Steps.FILTERED_PATH * len(paths))
        # To go on without the rest of the patterns would send what was to be left out.
        if self._work.is_used_up:
            raise Refusal("too_large", phrase("too_many_exclusions"))
        spelled = os.path.expanduser(pattern)
        names = [path.replace(os.sep, "/").lstrip("/") for path in paths] if os.path.isabs(spelled) else targets
        matches = PathFilter(spelled, True, self._limits.brace_alternatives).matches
        matching = {path for path, name in zip(paths, names, strict=True) if matches(name)}
        if names is not targets:
            # As in a .gitignore and in `@/src/a.py`, the slash may stand for a root.
            matching.update(path for path, target in zip(paths, targets, strict=True) if matches(target))
        return matching


def _ranges(selector: Selector | None) -> list[LineRange]:
    parts = selector.parts if isinstance(selector, Several) else (selector,)
    return [part for part in parts if isinstance(part, LineRange)]
