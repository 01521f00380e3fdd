"""How other code is tied to the seeds: by references, and by having changed in the same commits."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from atref._code.references.resolver import Target
from atref._code.references.uses import Use
from atref._errors import Refusal
from atref._files.git import Repository
from atref._follow.codebase import Codebase
from atref._follow.seeds import Seed
from atref._rank.related import Tie, TieSort

Item = TypeVar("Item")

# Each of these is a search or a parse, so a whole file or a large diff is followed only so far.
_MAX_RANGES, _MAX_SEARCHES, _MAX_REMOVED = 12, 8, 20
# Of the files that have a definition's name, the nearest are read for its callers. `@uses:` reads them all.
_FILES_A_SEARCH = 25
# The latest commits of the seeds' files, among the latest of all. A commit of more files is a sweep, and ties nothing.
_COMMITS, _COMMITS_WALKED, _SWEEP = 40, 3_000, 20
_MAX_FILES_IN_HISTORY = 5
_SORTS: dict[str, TieSort] = {"import": "importer", "override": "override", "declaration": "override"}


def used_by(seeds: Sequence[Seed], code: Codebase) -> Iterator[Tie]:
    """The functions, types and constants that the seeds refer to."""
    for seed, (first, last) in _in_turn([[(seed, one) for one in seed.ranges] for seed in seeds], _MAX_RANGES):
        for target in code.resolver.targets(seed.file, first, last):
            user = next((one for one in seed.definitions[::-1] if one.first <= target.used_at[0] <= one.last), None)
            is_in_focus = not set(seed.focus).isdisjoint(target.used_at)
            yield tie_to(target, "used", user.names[-1] if user else seed.file.rpartition("/")[2], is_in_focus)


def tie_to(target: Target, sort: TieSort, name: str, is_in_focus: bool = False) -> Tie:
    return Tie(target.path, target.line, target.last, sort, name, target.is_sure, target.is_by_word, is_in_focus)


def users_of(seeds: Sequence[Seed], code: Codebase) -> Iterator[Tie]:
    """The callers of the seeds' definitions, and what still uses one that they remove."""
    for file, names in _in_turn([seed.removed for seed in seeds], _MAX_REMOVED):
        yield from (_from(use, "leftover", names[-1]) for use in code.resolver.remaining(file, names).found)
    wanted = [
        [(seed.file, one) for one in sorted(seed.definitions, key=lambda one: (one.names[-1][:1] == "_", one.depth))]
        for seed in seeds
        if not seed.is_failing_test
    ]
    for file, one in _in_turn(wanted, _MAX_SEARCHES):
        if one.role in ("function", "class", "value"):
            for use in code.resolver.uses(file, one.names[-1], one.header or one.first, _FILES_A_SEARCH).found:
                yield _from(use, _SORTS.get(use.sort, "caller"), one.names[-1])


def changed_with(seeds: Sequence[Seed], code: Codebase) -> Counter[str]:
    """For each other file, in how many of the seeds' latest commits it changed too. Empty with no repository."""
    call, files = code.call, list(dict.fromkeys(seed.file for seed in seeds if seed.ranges))[:_MAX_FILES_IN_HISTORY]
    if not (files and call.gate.roots_on_disk):
        return Counter()
    try:
        git = Repository([os.path.dirname(code.path_of(files[0]))], call.limits, call.indexing)
        paths = [path for path in map(code.path_of, files) if path.startswith(os.path.join(git.top, ""))]
        oldest = git.text("rev-list", "--max-count=1", f"--skip={_COMMITS_WALKED}", "HEAD")
        listing = git.names(
            *("--literal-pathspecs", "log", f"--max-count={_COMMITS}", "--no-merges", "--no-renames", "--no-follow"),
            *("--full-diff", "--name-only", "-z", "--format=%x01", f"{oldest}..HEAD" if oldest else "HEAD"),
            *("--", *paths),
        )
    except Refusal:
        return Counter()
    commits = [one.strip("\0\n").split("\0") for one in "\0".join(listing).split("\x01")[1:]]
    together = Counter(chain.from_iterable(names for names in commits if len(names) <= _SWEEP))
    named = ((code.name_at(os.path.join(git.top, name)), count) for name, count in together.items())
    return Counter({name: count for name, count in named if name and name in code.paths() and name not in files})


def _from(use: Use, sort: TieSort, name: str) -> Tie:
    return Tie(use.path, use.line, use.line, sort, name, use.is_sure, use.is_by_word)


def _in_turn(lists: Sequence[Sequence[Item]], limit: int) -> list[Item]:
    """The first of each list, then the second of each, and so on."""
    return list(islice((one for some in zip_longest(*lists) for one in some if one is not None), limit))
