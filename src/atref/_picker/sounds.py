"""`pinyin.match` and what `ranking` charges for it, for every name in a shard at once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from atref._picker import bits, pinyin, ranking
from atref._picker.bits import Number
from atref._picker.names import Ends, Memo, union
from atref._picker.pinyin import MAX_READINGS, Fit, Step
from atref._picker.shard import Shard, cell

# A query of four syllables takes some 300 sets, so this holds a few.
_MEMO_SETS = 1_000


class _Read(NamedTuple):
    """The entries whose character at some position is read as one of some syllables."""

    usually: int
    ever: int


class Sounds:
    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._read: Memo[tuple[frozenset[int], int], _Read] = Memo(_MEMO_SETS)
        planes = shard.planes.sounds
        size = len(planes) // (shard.width * MAX_READINGS)
        numbers = [planes[start : start + size] for start in range(0, len(planes), size)] if planes else []
        # By position, a number for each reading.
        self._numbers = [numbers[start : start + MAX_READINGS] for start in range(0, len(numbers), MAX_READINGS)]
        self._han_at = [reduce(or_, usual) for usual, *_ in self._numbers]
        self._with_han = reduce(or_, self._han_at, 0)

    def matched(self, text: str, fit: Fit, among: int) -> int:
        ends = self._ends(text, fit, among)
        if fit is Fit.WHOLE:
            lengths = self._shard.planes.name_length
            ends = {end: bits.equal_to(lengths, end + 1, hit) for end, hit in ends.items()}
        return union(ends)

    def cost(self, text: str, fit: Fit, among: int) -> Number:
        """For the entries in `among`, which all match."""
        if not among:
            return []
        base = ranking.PINYIN_COST if fit is Fit.RUN else ranking.SCATTERED_PINYIN_COST
        groups, left = [], among
        for end, hit in sorted(self._ends(text, fit, among).items()):
            hit &= left
            groups.append((base + ranking.OFFSET_COST * end, hit))
            left ^= hit
        unusual = among ^ union(self._ends(text, fit, among, usual_only=True))
        cost = bits.add(bits.tabulate(groups), bits.tabulate([(ranking.UNUSUAL_READING_COST, unusual)]))
        return bits.add(cost, bits.only(self._shard.planes.name_length, among))

    def _ends(self, text: str, fit: Fit, among: int, usual_only: bool = False) -> Ends:
        among &= self._with_han
        if not among:
            return {}
        width = self._shard.width
        # For each offset in the text, where the characters that spell it so far end.
        reached: dict[int, Ends] = defaultdict(dict)
        reached[0] = dict.fromkeys(range(-1, width - 1 if fit is Fit.RUN else 0), among)
        for start, choices in enumerate(pinyin.steps(text)):
            ends = reached.pop(start, {})
            if not ends:
                continue
            if fit is Fit.SCATTERED:
                ends = _or_earlier(ends, width)
            for step in choices:
                for position, hit in self._take(step, ends, usual_only):
                    if hit:
                        reached[step.end][position] = reached[step.end].get(position, 0) | hit
        return reached[len(text)]

    def _take(self, step: Step, ends: Ends, usual_only: bool) -> Iterator[tuple[int, int]]:
        """Each next position, and the entries whose character there can take the step."""
        nexts = [(end + 1, entries) for end, entries in ends.items() if end + 1 < self._shard.width]
        if step.character:
            having = self._shard.having(step.character)
            for position, entries in nexts:
                yield position, cell(having, position, entries)
            return
        for position, entries in nexts:
            if entries & self._han_at[position]:
                read = self._read_as(step.syllables, position)
                yield position, entries & (read.usually if usual_only else read.ever)

    def _read_as(self, syllables: frozenset[int], position: int) -> _Read:
        read = self._read.get((syllables, position))
        if read is None:
            found = [bits.within(number, _spans(syllables)) for number in self._numbers[position]]
            read = _Read(found[0], reduce(or_, found))
            self._read.put((syllables, position), read, len(read))
        return read


def _or_earlier(ends: Ends, width: int) -> Ends:
    """A scattered match that ended at one position may go on from any later one."""
    found, entries = {}, 0
    for position in range(min(ends), width):
        if position in ends:
            entries |= ends[position]
        found[position] = entries
    return found


@cache
def _spans(numbers: frozenset[int]) -> list[range]:
    """Syllables that begin alike are numbered in a row, so there is seldom more than one."""
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    stops = sorted(number + 1 for number in numbers if number + 1 not in numbers)
    return list(map(range, starts, stops))
