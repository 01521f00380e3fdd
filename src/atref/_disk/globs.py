"""Finds the files that a glob matches."""

import os
from collections.abc import Iterator
from functools import cache
from operator import methodcaller

from atref._disk import patterns
from atref._disk.gate import Gate
from atref._disk.lookup import Lookup
from atref._disk.walk import Folder, Walker
from atref._errors import Refusal
from atref._settings.values import Settings
from atref._syntax.readings import is_pattern
from atref._wording import say

MAX_MATCHES = 100_000
MAX_ALTERNATIVES = 1_000


def expand_glob(pattern: str, gate: Gate, lookup: Lookup, settings: Settings) -> list[str]:
    """Absolute paths in path order, from the first root with a match. Barred names are among them, to be reported."""
    outside = False
    for start, rest in lookup.starts(pattern.replace("\\", "/")):
        base, rest = _literal_folders(start, rest, lookup)
        inside = gate.place(base)[0] is not None
        if not inside and not gate.allowed_in(base):
            outside = outside or start not in gate.roots[1:]
            continue
        rests = _alternatives(rest)
        # Whoever names an ignored folder means it.
        for filtered in (True, False) if base not in gate.roots else (True,):
            found: list[str] = []
            for paths in _matches(Walker(gate, settings, filtered), base, rests):
                found += paths if inside else filter(gate.allows, paths)
                if len(found) > MAX_MATCHES:
                    raise Refusal("too_large", say("too_many_matches", limit=MAX_MATCHES))
            if found:
                return sorted(found, key=methodcaller("replace", os.sep, "\0"))
    if outside:
        raise Refusal("outside", say("outside"))
    return []


def _literal_folders(start: str, rest: str, lookup: Lookup) -> tuple[str, str]:
    """Moves the leading folders that exist, `[id]` included, from the pattern into its base."""
    while True:
        name, slash, after = rest.partition("/")
        inner = lookup.locate(start, name)
        if not slash or (is_pattern(name) and not os.path.isdir(inner)):
            return start, rest
        start, rest = inner, after


def _alternatives(pattern: str) -> frozenset[patterns.Segments]:
    import bracex

    try:
        expanded = bracex.expand(pattern, limit=MAX_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        raise Refusal("too_large", say("too_many_alternatives", limit=MAX_ALTERNATIVES)) from None
    # `src/*/` means what lies in those folders.
    return frozenset(filter(None, (patterns.segments(one + "*" if one.endswith("/") else one) for one in expanded)))


def _matches(walker: Walker, base: str, rests: frozenset[patterns.Segments]) -> Iterator[list[str]]:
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
        if ends := finals(alive[folder.path]):
            names, prefix = folder.files + folder.barred, folder.prefix
            literal = ends.intersection(names)
            matching = chooser(ends - literal)(names)
            yield [prefix + name for name in sorted(literal.union(matching) if literal else matching)]
