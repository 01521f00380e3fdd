"""`@!pattern`. It sends nothing, and takes files away from what the prompt's other mentions bring in."""

import os
from collections.abc import Sequence

from atref._errors import Refusal
from atref._files.gate import Gate
from atref._kinds.kind import Found, Kind, Recognised, Ref
from atref._kinds.path import PathKind
from atref._limits import Limits, Steps, Work
from atref._syntax.scan import Token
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

    def guess(self, token: Token) -> Recognised | None:
        if not token.written.startswith(("!", "！")):
            return None
        pattern, selector, end, _ = self._paths.reading_of(token.after(1))
        if not any(letter.isalnum() or letter == "*" for letter in pattern):
            return None
        if selector is None:
            self._left_out.setdefault(pattern, set())
        return Recognised(Found(Ref(self, pattern, selector)), pattern, end)

    def effect(self, ref: Ref) -> str:
        if ref.selector:
            return phrase("exclusion_selector")
        count = len(self._left_out[ref.target])
        return phrase("excluded", count=count) if count else phrase("excluded_nothing")

    def among(self, paths: Sequence[str]) -> set[str]:
        """Those of these real paths that are to be left out."""
        if not self._left_out:
            return set()
        from atref._files.globs import PathFilter

        targets = self._gate.targets(paths)
        found: set[str] = set()
        for pattern, left_out in self._left_out.items():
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
            left_out |= matching
            found |= matching
        return found
