"""Tells whether a path lies under a name or a pattern, as a line of a .gitignore does. It never looks at the disk."""

from atref._files import patterns
from atref._files.globs import alternatives

_Rests = frozenset[patterns.Segments]


class PathFilter:
    """With `floats`, a pattern that is one name matches at any depth. A folder that matches takes all that is in it."""

    def __init__(self, pattern: str, floats: bool, max_alternatives: int) -> None:
        pattern = pattern.replace("\\", "/")
        self._is_for_folders = pattern.endswith("/")
        rests = alternatives(pattern.rstrip("/"), max_alternatives)
        if floats and not pattern.startswith(("./", "/")):
            rests = frozenset((patterns.ANY_DEPTH, *rest) if len(rest) == 1 else rest for rest in rests)
        # What is left of the pattern in each folder. None where the folder itself has matched, as the root does for `.`
        self._inside: dict[str, _Rests | None] = {"": rests or None}

    def matches(self, target: str) -> bool:
        folder, _, name = target.rpartition("/")
        rests = self._rests_in(folder)
        return rests is None or (not self._is_for_folders and _ends_at(rests, name))

    def _rests_in(self, folder: str) -> _Rests | None:
        if folder not in self._inside:
            rests = self._inside[""]
            for name in folder.split("/"):
                if rests is not None:
                    rests = None if _ends_at(rests, name) else patterns.enter_all(rests, name, (name,))
            self._inside[folder] = rests
        return self._inside[folder]


def _ends_at(rests: _Rests, name: str) -> bool:
    lasts = filter(None, map(patterns.final, rests))
    return any(patterns.matches(last, name, (name,)) for last in lasts)
