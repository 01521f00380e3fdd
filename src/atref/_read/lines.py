"""A text as numbered lines or pages: how it is written out and cut, and what stands for one that is too large."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from atref._code.definition import Definition
from atref._errors import bare
from atref._lazy import cached_property
from atref._read.document import Document, Excerpt, Header, Rereadable, Shape, Text, Unreadable
from atref._types import Ranges
from atref._wording import phrase

GAP = "…"
_NUMBER_CHARS = 6

Parse = Callable[[], Sequence[Definition]]


class Unit(NamedTuple):
    """What is numbered: its name, the selector that picks some, and the keys of the messages about a cut."""

    plural: str
    selector: str
    some_cut: str
    part_cut: str


LINES = Unit("lines", ":", "cut_lines", "cut_characters")
PAGES = Unit("pages", "#page=", "cut_pages", "cut_page_characters")


def runs(numbers: Iterable[int]) -> Ranges:
    found: list[tuple[int, int]] = []
    for number in numbers:
        if found and number - found[-1][1] <= 1:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return tuple(found)


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


@dataclass(frozen=True, eq=False, repr=False)
class Lines(Text):
    """`numbers` ascend and may skip. With no `line_format` the text is sent without them.

    `mention` is what a range can be added to, to bring cut lines back; a web page has none.
    """

    numbers: Sequence[int]
    texts: Sequence[str]
    total: int | None
    line_format: str | None
    mention: str | None
    unit: Unit = LINES
    parse: Parse = tuple

    @property
    def shape(self) -> Shape:
        return self.stream.shape if self.stream else "text"

    @property
    def header(self) -> Header | None:
        return self.stream.header if self.stream else None

    @property
    def size(self) -> int:
        return sum(map(len, self.texts)) + _NUMBER_CHARS * len(self.texts)

    @property
    def line_numbers(self) -> Container[int]:
        return self.numbers if isinstance(self.numbers, range) else set(self.numbers)

    def definitions(self) -> Sequence[Definition]:
        return self.parse()

    def whole(self) -> Excerpt:
        return self.excerpt(self.rows(0, len(self.texts)), self.numbers)

    def cut(self, keep: int) -> Excerpt:
        """Keeps both ends. Where whole lines would fill less than half the room, the lines at the gap are split."""
        ends, size = self.ends, len(self.texts)
        if keep >= ends[-1]:
            return self.whole()
        head = bisect_right(ends, keep // 2) - 1
        tail = bisect_left(ends, ends[-1] - (keep - ends[head]))
        head = bisect_right(ends, keep - (ends[-1] - ends[tail])) - 1
        spare = keep - ends[head] - (ends[-1] - ends[tail])
        first, last = self.numbers[head], self.numbers[tail - 1]
        opening = closing = ""
        if spare > keep // 2:
            opening = self.texts[head][: spare // 2]
            rest = self.texts[tail - 1]
            if first == last:
                rest = rest[len(opening) :]
            closing = rest[max(0, len(rest) - spare // 2) :]
        missing = sum(map(len, self.texts[head:tail])) - len(opening) - len(closing)
        recall = f"{self.mention}{self.unit.selector}{first}-{last}"
        what = f"{missing:,} characters"
        if first != last:
            what = f"{tail - head:,} {self.unit.plural}, {what}"
        if self.mention:
            what += f"; see {recall}"

        rows = self.rows(0, head)
        sent = list(self.numbers[:head])
        if opening:
            rows.append(self.row(first, opening + GAP))
            sent.append(first)
        rows.append(f"[{GAP} cut: {what}]")
        if closing:
            rows.append(self.row(last, GAP + closing))
            sent.append(last)
        rows += self.rows(tail, size)
        sent += self.numbers[tail:]

        if first == last:
            message = phrase(self.unit.part_cut, count=missing, line=first)
        else:
            next_step = phrase("see", mention=recall) if self.mention else phrase("raise_budget")
            message = phrase(self.unit.some_cut, lines=span(first, last), next=next_step)
        return self.excerpt(rows, sent)._replace(message=message)

    def rows(self, start: int, stop: int) -> list[str]:
        """The rendered lines, with a mark wherever the numbers skip."""
        rows = []
        for index in range(start, stop):
            if index > start and self.numbers[index] != self.numbers[index - 1] + 1:
                rows.append(GAP)
            rows.append(self.row(self.numbers[index], self.texts[index]))
        return rows

    def excerpt(self, rows: list[str], numbers: Iterable[int]) -> Excerpt:
        ranges = runs(numbers)
        attributes = []
        if self.line_format and 0 < len(ranges) <= 4:
            attributes.append((self.unit.plural, ",".join(span(*run) for run in ranges)))
        if self.line_format and self.total is not None:
            attributes.append(("of", str(self.total)))
        return Excerpt("\n".join(rows), ranges, tuple(attributes))

    def row(self, number: int, text: str) -> str:
        return self.line_format.format(number=number, text=text) if self.line_format else text

    @cached_property
    def ends(self) -> list[int]:
        """The rendered length of the first 0, 1, 2… lines."""
        return list(accumulate((len(row) + 1 for row in map(self.row, self.numbers, self.texts)), initial=0))


def plain(lines: Sequence[str], stream: Rereadable) -> Lines:
    """For text whose line numbers mean nothing to its reader: a page, a diff, a loader's answer."""
    numbers = range(1, len(lines) + 1)
    return Lines(numbers, lines, len(lines), None, None, how_to_narrow=phrase("raise_budget"), stream=stream)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Oversized(Unreadable):
    """`read` raises `Refusal` unless it `can_be_held`. Parts of its `stream` are then shown in a `blank`."""

    read: Callable[[], Lines]
    can_be_held: bool = True
    blank: Callable[[], Lines] | None = None
    # How much of it may be sent.
    most_chars: int = sys.maxsize

    def definitions(self) -> Sequence[Definition]:
        return self.read().definitions()


def text_of(document: Document | None) -> str:
    """All its text, with no line numbers. Raises `Refusal` if it has none that can be held."""
    if isinstance(document, Oversized):
        document = document.read()
    if isinstance(document, Unreadable):
        raise bare(document.refusal)
    return "\n".join(document.texts) if isinstance(document, Lines) else ""
