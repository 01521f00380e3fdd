"""Matches one query segment against every name in a shard. Each keystroke extends the state of the one before."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from functools import reduce
from operator import or_
from typing import Generic, NamedTuple, TypeVar

from atref._picker import bits, ranking
from atref._picker.bits import Number
from atref._picker.shard import Shard, cell

# For each position. A state has at most 3 sets there and fewer with each letter, so this holds 20 to 40 people's.
_MEMO_SETS = 60
# Enough states for one person's next keystroke and a backspace or two, and for a server's many clients.
_LEAST_REMEMBERED, _MOST_REMEMBERED = 3, 64
# How many letters may arrive at once and still go on from the state before them.
_LOOK_BACK = 16

# For each position in the name, the entries in which a match ends there. Positions with none are left out.
Ends = dict[int, int]

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """What earlier keystrokes worked out, shared by everyone who types.

    It keeps the values that were put last, up to `room` sets of a shard in all. A value must never change.
    Reading does not keep a value: a keystroke reads the one before it, and so makes it the least likely to be needed.
    """

    def __init__(self, room: int) -> None:
        self._room = room
        self._used = 0
        self._items: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Key) -> Value | None:
        item = self._items.get(key)
        return item[0] if item else None

    def put(self, key: Key, value: Value, sets: int, max_values: int = sys.maxsize) -> None:
        """`sets` is how many the value holds: each takes a bit for every entry, however few are in it."""
        size = max(sets, 1)
        with self._lock:
            if key in self._items:
                self._used -= self._items.pop(key)[1]
            self._items[key] = value, size
            self._used += size
            while self._used > self._room or len(self._items) > max_values:
                _, (_, freed) = self._items.popitem(last=False)
                self._used -= freed


class MatchState(NamedTuple):
    """Where the text matches: as a substring, as the leftmost subsequence, and at word starts."""

    text: str
    runs: Ends
    subsequence: Ends
    words: Ends
    # The leftmost position of the text's first letter.
    first: Number

    def matched(self) -> int:
        return union(self.subsequence)

    def prefix(self) -> int:
        return self.runs.get(len(self.text) - 1, 0)


def union(ends: Ends) -> int:
    return reduce(or_, ends.values(), 0)


class NameMatcher:
    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._states: Memo[str, MatchState] = Memo(_MEMO_SETS * shard.width)
        self._remembered = _LEAST_REMEMBERED
        self._last = ""

    def state(self, text: str) -> MatchState:
        shorter = (self._states.get(text[:length]) for length in range(len(text), 0, -1)[:_LOOK_BACK])
        known = next(filter(None, shorter), None)
        self._adapt(text, is_known=known is not None)
        state = known or self._begin(text[0])
        for letter in text[len(state.text) :]:
            if not state.subsequence:
                state = state._replace(text=text)
                break
            state = self._extend(state, letter)
        sets = len(state.runs) + len(state.subsequence) + len(state.words) + len(state.first)
        self._states.put(text, state, sets, max_values=self._remembered)
        return state

    def _adapt(self, text: str, is_known: bool) -> None:
        """Keeps more states while people's keystrokes interleave, and few for one alone. A race costs only speed."""
        if len(text) > 1 and not is_known:
            self._remembered = min(self._remembered + _LEAST_REMEMBERED, _MOST_REMEMBERED)
        elif text[:-1] == self._last:
            self._remembered = max(self._remembered - 1, _LEAST_REMEMBERED)
        self._last = text

    def _begin(self, letter: str) -> MatchState:
        shard = self._shard
        having, unmatched = shard.having(letter), shard.everything
        runs, first, words = {}, {}, {}
        for position, starts in enumerate(shard.planes.word_starts):
            if here := cell(having[1:], position, having[0][position]):
                runs[position] = here
                if hit := here & unmatched:
                    first[position] = hit
                    unmatched ^= hit
                if hit := here & starts:
                    words[position] = hit
        return MatchState(letter, runs, first, words, bits.tabulate(first.items()))

    def _extend(self, state: MatchState, letter: str) -> MatchState:
        having, word_starts = self._shard.having(letter), self._shard.planes.word_starts
        runs, subsequence, words = {}, {}, {}
        # The entries that matched the text so far at some earlier position, and now look for this letter.
        waiting = after_words = 0
        for before in range(min(state.subsequence), self._shard.width - 1):
            position = before + 1
            if before in state.subsequence:
                waiting |= state.subsequence[before]
            if in_word := state.words.get(before, 0):
                after_words |= in_word
            if here := cell(having[1:], position, having[0][position]):
                if hit := here & waiting:
                    subsequence[position] = hit
                    waiting ^= hit
                if hit := here & state.runs.get(before, 0):
                    runs[position] = hit
                if hit := here & after_words:
                    hit &= (word_starts[position] | in_word) if in_word else word_starts[position]
                    if hit:
                        words[position] = hit
        return MatchState(state.text + letter, runs, subsequence, words, state.first)

    def exact(self, text: str, among: int) -> int:
        among = bits.equal_to(self._shard.planes.name_length, len(text), among)
        for position, letter in enumerate(text):
            if not among:
                break
            among = cell(self._shard.having(letter), position, among)
        return among

    def cost(self, state: MatchState, among: int) -> Number:
        """`ranking`'s cost of the match, for the entries in `among`, which all match."""
        prefix = state.prefix() & among
        exact = bits.equal_to(self._shard.planes.name_length, len(state.text), prefix)
        groups, scattered = [(ranking.PREFIX_COST, prefix ^ exact)], among ^ prefix
        for start, hit in self._starts(state.runs, state):
            if hit := hit & scattered:
                groups.append((ranking.SUBSTRING_COST + ranking.OFFSET_COST * start, hit))
                scattered ^= hit
        cost = bits.only(self._shard.planes.name_length, among ^ exact)
        if scattered:
            # Skipped letters are the distance from the first letter to where a substring with this end would start.
            for start, hit in self._starts(state.subsequence, state):
                groups.append((ranking.SUBSEQUENCE_COST + ranking.SKIP_COST * start, hit & scattered))
            cost = bits.add(cost, self.offset_cost(state, scattered, ranking.OFFSET_COST - ranking.SKIP_COST))
        return bits.add(cost, bits.tabulate(groups))

    @staticmethod
    def offset_cost(state: MatchState, among: int, weight: int) -> Number:
        return bits.times(bits.only(state.first, among), weight)

    @staticmethod
    def _starts(ends: Ends, state: MatchState) -> Iterator[tuple[int, int]]:
        return ((position + 1 - len(state.text), hit) for position, hit in ends.items())

    def one_edit_away(self, text: str, among: int) -> int:
        """The entries whose names start with the text, give or take one edit."""
        width = self._shard.width

        def keep(members: int, index: int, position: int) -> int:
            if not members or position >= width:
                return 0
            return cell(self._shard.having(text[index]), position, members)

        # By how the name lines up with the text so far: exactly, level after an edit, a letter behind, a letter ahead.
        same, level, behind, ahead, half_swapped = among, 0, 0, 0, 0
        for index in range(len(text)):
            level = keep(level, index, index) | same | keep(half_swapped, index, index - 1)
            behind = keep(behind, index, index - 1) | same
            half_swapped = keep(same, index, index + 1)
            ahead = keep(ahead, index, index + 1) | half_swapped
            same = keep(same, index, index)
            if not (level or behind or ahead):
                break
        return level | behind | ahead
