"""Some runs of lines, of which a stack trace points at a few."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from atref._errors import Refusal
from atref._read.document import Excerpt
from atref._read.lines import GAP, Lines, span
from atref._syntax.selectors import Selector
from atref._text import split_lines, whole_lines
from atref._types import Ranges
from atref._wording import phrase

_SPELLED_RANGES = 4


@dataclass(frozen=True)
class Marked(Selector):
    """`ranges` ascend and do not overlap."""

    ranges: Ranges
    marks: frozenset[int]


def marked(ranges: Ranges, marks: Iterable[int] = ()) -> Marked:
    spelled = [span(*run) for run in ranges[:_SPELLED_RANGES]]
    if len(ranges) > _SPELLED_RANGES:
        spelled.append(GAP)
    return Marked(":" + ",".join(spelled), ranges, frozenset(marks))


@dataclass(frozen=True)
class MarkedLines(Lines):
    """A mark has a row of its own, so that the line above it stays exactly as the file has it."""

    marks: frozenset[int] = frozenset()

    def row(self, number: int, text: str) -> str:
        row = super().row(number, text)
        return f"{row}\n[↑ line {number} is in the trace]" if number in self.marks else row

    def cut(self, keep: int) -> Excerpt:
        """Keeps what is nearest to a mark."""
        if not self.marks or keep >= self.ends[-1]:
            return super().cut(keep)
        nearest = sorted(range(len(self.texts)), key=self._distance)
        sizes = list(accumulate(self.ends[index + 1] - self.ends[index] for index in nearest))
        kept = sorted(nearest[: bisect_right(sizes, keep)])
        if not kept:
            return super().cut(keep)
        part = replace(self, numbers=[self.numbers[at] for at in kept], texts=[self.texts[at] for at in kept])
        recall = f"{self.mention}:{span(self.numbers[0], self.numbers[-1])}"
        rows = [*part.rows(0, len(kept)), f"[{GAP} cut: {len(self.texts) - len(kept):,} lines; see {recall}]"]
        message = phrase("cut_around_marks", count=len(self.texts) - len(kept), mention=recall)
        return part.excerpt(rows, part.numbers)._replace(message=message)

    def _distance(self, index: int) -> int:
        return min(abs(self.numbers[index] - mark) for mark in self.marks)


def lines_in(blocks: Iterable[str], ranges: Ranges, max_chars: int) -> tuple[list[int], list[str]]:
    """The numbers and the texts of those that exist."""
    numbers: list[int] = []
    texts: list[str] = []
    before = 0
    for block in whole_lines(blocks):
        lines = split_lines(block)
        for first, last in ranges:
            inside = range(max(first, before + 1), min(last, before + len(lines)) + 1)
            numbers += inside
            texts += [lines[number - before - 1] for number in inside]
        if sum(map(len, texts)) > max_chars:
            raise Refusal("too_large", phrase("selection_too_large"))
        before += block.count("\n")
        if before >= ranges[-1][1]:
            break
    if not numbers:
        raise Refusal("unreadable", phrase("vanished"))
    return numbers, texts
