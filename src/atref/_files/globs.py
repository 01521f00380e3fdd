"""Finds the files that a glob matches, and tells whether a given path matches one."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import methodcaller

from atref._errors import Refusal
from atref._files import patterns
from atref._files.lookup import Lookup, under_wsl
from atref._files.storage import StorageFailed
from atref._files.walk import Folder, Walker
from atref._limits import Limits, Work
from atref._syntax.readings import is_pattern
from atref._wording import phrase

_Rests = frozenset[patterns.Segments]


class Globs:
    def __init__(self, walker: Walker, lookup: Lookup, limits: Limits, work: Work) -> None:
        self._gate = walker.gate
        self._lookup = lookup
        self._walker = walker
        self._limits = limits
        self._work = work
        # The folders that could not be listed. Each is among the matches, to be reported.
        self.closed: dict[str, OSError] = {}

    def paths(self, pattern: str) -> list[str]:
        """Absolute and in path order, from the first root with a match. Barred names are there, to be reported."""
        gate = self._gate
        outside = gate.is_foreign_share(under_wsl(pattern))
        for start, rest in self._lookup.starts(pattern.replace("\\", "/")):
            base, rest = _literal_folders(start, rest, self._lookup)
            if gate.place(base)[0] is None and not gate.allowed_in(base):
                outside = outside or start not in gate.roots[1:]
                continue
            rests = alternatives(rest, self._limits.brace_alternatives)
            # Whoever names an ignored folder means all of it, and not only what is tracked in it.
            rules = self._walker.inherited(base)
            found = [] if rules and rules.only_tracked else self._under(base, rests, filtered=True)
            if not found and base not in gate.roots:
                found = self._under(base, rests, filtered=False)
            if found:
                return _in_path_order(found)
        if outside:
            raise Refusal("outside", phrase("outside"))
        return []

    def in_every_root(self) -> list[str]:
        """All that is not ignored, each file once."""
        everything = frozenset([patterns.segments("**/*")])
        found = [_in_path_order(self._under(root, everything, filtered=True)) for root in self._gate.roots]
        return list(dict.fromkeys(chain.from_iterable(found))) if len(found) > 1 else found[0]

    def _under(self, base: str, rests: frozenset[patterns.Segments], filtered: bool) -> list[str]:
        inside = self._gate.place(base)[0] is not None
        found: list[str] = []
        walker = self._walker if filtered else self._walker.unfiltered()
        for paths in _matches(walker, base, rests, self._work, self.closed):
            found += paths if inside else filter(self._gate.allows, paths)
            if len(found) > self._limits.glob_matches:
                raise Refusal("too_large", phrase("too_many_matches", limit=self._limits.glob_matches))
        return found


def _in_path_order(paths: list[str]) -> list[str]:
    return sorted(paths, key=methodcaller("replace", os.sep, "\0"))


def _literal_folders(start: str, rest: str, lookup: Lookup) -> tuple[str, str]:
    """Moves the leading folders that exist, `[id]` included, from the pattern into its base."""
    while True:
        name, slash, after = rest.partition("/")
        if not slash or (is_pattern(name) and not lookup.is_folder(start, name)):
            return start, rest
        start, rest = lookup.locate(start, name), after


def alternatives(pattern: str, limit: int) -> frozenset[patterns.Segments]:
    import bracex

    try:
        expanded = bracex.expand(pattern, limit=limit)
    except (bracex.ExpansionLimitException, RecursionError):
        raise Refusal("too_large", phrase("too_many_alternatives", limit=limit)) from None
    # `src/*/` means what lies in those folders.
    return frozenset(filter(None, (patterns.segments(one + "*" if one.endswith("/") else one) for one in expanded)))


def _matches(
    walker: Walker, base: str, rests: frozenset[patterns.Segments], work: Work, closed: dict[str, OSError]
) -> Iterator[list[str]]:
    """Folder by folder, each in order, which leaves the final sort little to do."""
    alive = {base: rests}
    # Under `**` one set of patterns applies to thousands of folders, so what follows from it is worked out once.
    finals = cache(lambda rests: frozenset(filter(None, map(patterns.final, rests))))
    chooser = cache(patterns.chooser)
    is_constant = cache(lambda rests: all(map(patterns.is_floating, rests)))

    def wanted(folder: Folder, name: str) -> bool:
        here = alive[folder.path]
        if inner := here if is_constant(here) else patterns.enter_all(here, name, folder.folders):
            alive[folder.prefix + name] = inner
        return bool(inner)

    for folder in walker.walk(base, wanted):
        work.spend(folder.steps)
        if isinstance(folder.error, PermissionError | StorageFailed):
            closed[folder.path] = folder.error
            yield [folder.path]
        if ends := finals(alive[folder.path]):
            names, prefix = folder.files + folder.barred, folder.prefix
            literal = ends.intersection(names)
            matching = chooser(ends - literal)(names)
            yield [prefix + name for name in sorted(literal.union(matching) if literal else matching)]


class PathFilter:
    """Matches as a line of a .gitignore does, and never looks at the disk.

    With `floats`, a pattern that is one name matches at any depth. A folder that matches takes all that is in it.
    """

    def __init__(self, pattern: str, floats: bool, max_alternatives: int) -> None:
        pattern = patterns.composed(pattern).replace("\\", "/")
        self._is_for_folders = pattern.endswith("/")
        rests = alternatives(pattern.rstrip("/"), max_alternatives)
        if floats and not pattern.startswith(("./", "/")):
            rests = frozenset((patterns.ANY_DEPTH, *rest) if len(rest) == 1 else rest for rest in rests)
        # What is left of the pattern in each folder. None where the folder itself has matched, as the root does for `.`
        self._inside: dict[str, _Rests | None] = {"": rests or None}

    def matches(self, target: str) -> bool:
        folder, _, name = patterns.composed(target).rpartition("/")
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
