"""Finds the best paths of an index, tier by tier, without looking at any path that will not be among them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from atref._picker import bits, ranking
from atref._picker.bits import Number
from atref._picker.names import Memo, NameMatcher, union
from atref._picker.pinyin import Fit
from atref._picker.ranking import Query
from atref._picker.shard import Part, Shard
from atref._picker.sounds import Sounds

# What a query's folders took is about 12 sets, so this holds that of some 10 people.
_MEMO_SETS = 120


class Tier(NamedTuple):
    """The cost is only worked out if the tier has more members than the list has room."""

    members: int
    cost: Callable[[int], Number]


_NONE = Tier(0, lambda _: [])


class _Taken(NamedTuple):
    """After some query segments: the entries under the folders that took them, and what those matches cost."""

    segments: tuple[str, ...]
    scope: int
    cost: Number


class Searcher:
    """Any number of threads may search at once. Each keystroke goes on from what any earlier one left in a `Memo`."""

    def __init__(self) -> None:
        self._shards: dict[Shard, _ShardSearch] = {}

    def best(self, parts: Sequence[Part], query: Query, limit: int) -> list[str]:
        """The first `limit` paths in `ranking`'s order, with perhaps a few more, unsorted."""
        shards = {part.shard: self._shards.get(part.shard) or _ShardSearch(part.shard) for part in parts}
        self._shards = shards
        left = [part.live for part in parts]
        found: list[str] = []
        for tiers in zip(*(shards[part.shard].tiers(query) for part in parts), strict=True):
            sets = [tier.members & live for tier, live in zip(tiers, left, strict=True)]
            hits = [(part, tier, some) for part, tier, some in zip(parts, tiers, sets, strict=True) if some]
            if not hits:
                continue
            found += _cheapest(hits, limit - len(found))
            if len(found) >= limit:
                break
            left = [live ^ some if some else live for live, some in zip(left, sets, strict=True)]
        return found


def _cheapest(hits: list[tuple[Part, Tier, int]], count: int) -> list[str]:
    if sum(some.bit_count() for *_, some in hits) <= count:
        return [path for part, _, some in hits for path in part.paths(some)]
    tie_bits = max(len(part.shard.planes.path_length) for part, *_ in hits)
    numbers = []
    for part, tier, some in hits:
        length = part.shard.planes.path_length
        numbers.append([*length, *[0] * (tie_bits - len(length)), part.shard.folders, *tier.cost(some)])
    chosen, tied, places = bits.smallest([some for *_, some in hits], numbers, count)
    found: list[str] = []
    contenders: list[str] = []
    for (part, *_), sure, unsure in zip(hits, chosen, tied, strict=True):
        if sure:
            found += part.paths(sure)
        if unsure and places:
            contenders += islice(part.paths(unsure), places)
    return found + sorted(contenders)[:places]


class _ShardSearch:
    """`ranking.rank`, for a whole shard at a time. Every shard yields the same number of tiers for a query."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._planes = shard.planes
        self._names = NameMatcher(shard)
        self._sounds = Sounds(shard)
        self._taken: Memo[tuple[str, ...], _Taken] = Memo(_MEMO_SETS)

    def tiers(self, query: Query) -> Iterator[Tier]:
        shard = self._shard
        if not query.segments:
            yield Tier(shard.everything, lambda _: [shard.everything ^ shard.folders, *self._planes.depth])
        elif query.browsing:
            # The next keystroke will need this, and has more to do than this one.
            self._take(query.segments)
            for named in (self._names.exact, self._called):
                folders = self._ending_in(query.segments, named) & shard.folders
                rooted = bits.equal_to(self._planes.depth, len(query.segments) - 1, folders)
                yield self._under(rooted)
                yield self._under(folders)
        elif len(query.segments) > 1:
            yield from self._by_segments(query.segments)
        else:
            yield from self._by_name(query.segments[0])

    def _by_name(self, text: str) -> Iterator[Tier]:
        names, length = self._names, self._planes.name_length
        state = names.state(text)
        exact = bits.equal_to(length, len(text), state.prefix())
        yield Tier(exact, lambda _: [])
        yield Tier(state.prefix(), lambda _: length)
        yield Tier(union(state.runs), lambda some: names.cost(state, some))
        yield Tier(
            union(state.words), lambda some: bits.add(length, names.offset_cost(state, some, ranking.OFFSET_COST))
        )
        yield self._spelled(text, Fit.RUN)
        yield Tier(state.matched(), lambda some: names.cost(state, some))
        yield self._spelled(text, Fit.SCATTERED)
        long_enough = len(text) >= ranking.MIN_TYPO_LENGTH
        yield Tier(names.one_edit_away(text, self._shard.everything) if long_enough else 0, lambda _: length)
        yield self._files_under(exact & self._shard.folders)
        yield self._files_under(self._sounds.matched(text, Fit.WHOLE, self._shard.folders))

    def _spelled(self, text: str, fit: Fit) -> Tier:
        if not self._planes.sounds:
            return _NONE
        sounds = self._sounds
        return Tier(sounds.matched(text, fit, self._shard.everything), lambda some: sounds.cost(text, fit, some))

    def _by_segments(self, segments: tuple[str, ...]) -> Iterator[Tier]:
        before = self._take(segments[:-1])
        suffix = self._ending_in(segments, self._names.exact) if before.scope else 0
        yield Tier(suffix, lambda _: self._planes.path_length)
        takers, below = self._takers(segments[-1], before.scope)

        def cost(_: int) -> Number:
            own = self._cost(segments[-1], takers)
            total = bits.add(before.cost, self._planes.path_length)
            if below:
                inherited = bits.add(_inherit(own, takers, below), bits.tabulate([(ranking.NOT_BASE_NAME_COST, below)]))
                total = bits.add(total, inherited)
            return bits.add(total, own)

        yield Tier(takers | below, cost)

    def _take(self, segments: tuple[str, ...]) -> _Taken:
        """Gives each segment to the first later folder that it matches."""
        taken = self._taken.get(segments) or self._taken.get(segments[:-1]) or _Taken((), self._shard.everything, [])
        for text in segments[len(taken.segments) :]:
            takers, below = self._takers(text, taken.scope & self._shard.folders)
            own = self._cost(text, takers) if below else []
            taken = _Taken((*taken.segments, text), below, bits.add(taken.cost, _inherit(own, takers, below)))
        self._taken.put(segments, taken, 1 + len(taken.cost))
        return taken

    def _takers(self, text: str, scope: int) -> tuple[int, int]:
        """The topmost matches in the scope, and what lies under them."""
        if not scope:
            return 0, 0
        matched = self._names.state(text).matched() & scope
        if spelled := self._sounds.matched(text, Fit.SCATTERED, scope):
            matched |= spelled
        below = self._shard.below(matched & self._shard.folders)
        return bits.without(matched, below), below

    def _cost(self, text: str, among: int) -> Number:
        """What one segment costs in each of these names, which all match it in some way."""
        state = self._names.state(text)
        if not self._planes.sounds:
            return self._names.cost(state, among)
        literal = among & state.matched()
        run = self._sounds.matched(text, Fit.RUN, among ^ literal)
        cost = bits.add(self._names.cost(state, literal), self._sounds.cost(text, Fit.RUN, run))
        return bits.add(cost, self._sounds.cost(text, Fit.SCATTERED, among ^ literal ^ run))

    def _called(self, text: str, among: int) -> int:
        """The names that the text spells in full, in pinyin or as they are. Without pinyin it has nothing to add."""
        if not self._planes.sounds:
            return 0
        return self._names.exact(text, among) | self._sounds.matched(text, Fit.WHOLE, among)

    def _ending_in(self, segments: tuple[str, ...], named: Callable[[str, int], int]) -> int:
        shard = self._shard
        last = named(segments[-1], shard.everything)
        scope = shard.everything
        for text in segments[:-1]:
            if not (last and scope):
                return 0
            folders = named(text, scope & shard.folders)
            if not folders:
                return 0
            scope = shard.children(folders)
        return last & scope

    def _files_under(self, folders: int) -> Tier:
        if not folders:
            return _NONE
        inside = self._under(folders)
        return inside._replace(members=bits.without(inside.members, self._shard.folders))

    def _under(self, folders: int) -> Tier:
        shard = self._shard
        below = shard.below(folders)

        def cost(_: int) -> Number:
            tops = bits.without(folders, below)
            groups = []
            for depth, (level, deeper) in enumerate(shard.levels):
                if inside := bits.flood(tops & level, deeper):
                    for steps, (lower, _) in enumerate(shard.levels[depth + 1 :], 1):
                        groups.append((ranking.DEPTH_COST * steps, inside & lower))
            return bits.add(bits.tabulate(groups), self._planes.path_length)

        return Tier(below, cost)


def _inherit(number: Number, tops: int, below: int) -> Number:
    """Hands each top folder's value to everything under it. No top lies under another, so each has its own run."""
    return [bits.flood(plane & tops, below) for plane in number]
