"""Finds the files that a glob matches."""

import os
from collections.abc import Iterator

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
            found = []
            for path in _matches(Walker(gate, settings, filtered), base, rests):
                if inside or gate.allows(path):
                    found.append(path)
                if len(found) > MAX_MATCHES:
                    raise Refusal("too_large", say("too_many_matches", limit=MAX_MATCHES))
            if found:
                return sorted(found, key=lambda path: path.replace(os.sep, "\0"))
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


def _matches(walker: Walker, base: str, rests: frozenset[patterns.Segments]) -> Iterator[str]:
    alive = {base: rests}

    def wanted(folder: Folder, name: str) -> bool:
        inner = patterns.enter_all(alive[folder.path], name, folder.folders)
        if inner:
            alive[os.path.join(folder.path, name)] = inner
        return bool(inner)

    for folder in walker.walk(base, wanted):
        names = folder.files + folder.barred
        finals = set(filter(None, map(patterns.final, alive[folder.path])))
        literal = finals.intersection(names)
        prefix = os.path.join(folder.path, "")
        if finals:
            matching = filter(patterns.compiled(*sorted(finals - literal)).match, names)
            yield from (prefix + name for name in literal.union(matching))
