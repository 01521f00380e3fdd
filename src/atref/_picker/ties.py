"""Which matches go ahead of others that their names cannot tell them from. `ranking` orders all the rest."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from atref._picker import ranking
from atref._picker.ranking import Query, Rank
from atref._text import fold

# The empty menu also has to show the top of the tree.
_ON_THE_EMPTY_MENU = 10
# Queries with a slash have one tier for every kind of match. Costs this close come from matches of the same kind.
_SAME_KIND_COST = ranking.PREFIX_COST // 2

# A root's number, and a path in it.
Place = tuple[int, str]


class Hit(NamedTuple):
    root_index: int
    path: str
    rank: Rank

    @property
    def place(self) -> Place:
        return self.root_index, self.path


def in_order(hits: list[Hit], query: Query, mentioned: Mapping[Place, int], active: Mapping[Place, int]) -> list[Hit]:
    """In each tier: what was mentioned, then active files that tie, then the rest. Both map to their own order."""
    hits = sorted(hits, key=lambda hit: (ranking.order(hit.path, hit.rank), hit.root_index))
    if not mentioned and not active:
        return hits
    ordered: list[Hit] = []
    for _, group in groupby(hits, key=lambda hit: hit.rank.tier):
        tier = list(group)
        leading = [*sorted(mentioned, key=mentioned.__getitem__), *(hit.place for hit in _tied(tier, query, active))]
        turns = {place: turn for turn, place in enumerate(dict.fromkeys(leading))}
        ordered += sorted(tier, key=lambda hit: turns.get(hit.place, len(turns)))
    return ordered


def _tied(tier: list[Hit], query: Query, active: Mapping[Place, int]) -> list[Hit]:
    best = tier[0]
    tied = [hit for hit in tier if hit.place in active and _ties(hit, best, query)]
    tied.sort(key=lambda hit: active[hit.place])
    if not query.segments:
        return tied[:_ON_THE_EMPTY_MENU]
    if tied and _is_named(best, query):
        # Whoever types `user` means `user.py` before `user_service.py`, however busy that is.
        return [*(hit for hit in tied if _is_named(hit, query)), best, *tied]
    return tied


def _ties(hit: Hit, best: Hit, query: Query) -> bool:
    if query.browsing:
        # Only what is directly in the folder, so that its listing is not pushed away by files far below.
        last_folder, _ = hit.rank.hits[-1]
        return hit.path.count("/") == last_folder + 1
    if len(query.segments) > 1:
        return hit.rank.cost - best.rank.cost < _SAME_KIND_COST
    if hit.rank.tier in (ranking.WORDS, ranking.SUBSEQUENCE, ranking.SCATTERED_PINYIN):
        # Letters that skip can be found in many names. Those in which they start later are no tie.
        return _start(hit) <= _start(best)
    return True


def _start(hit: Hit) -> int:
    _, offsets = hit.rank.hits[0]
    return offsets[0]


def _is_named(hit: Hit, query: Query) -> bool:
    """Whether the query ends in the file's whole name, give or take its extension."""
    name = fold(hit.path.rpartition("/")[2])
    return not query.browsing and query.segments[-1] in (name, name.rpartition(".")[0])
