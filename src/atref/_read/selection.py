"""Applies a selector to a text: lines, a search, a definition, a value's path, or the outline.

A range is taken from a stream, in memory that depends on the range alone.
"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from atref._errors import Refusal, bare
from atref._lazy import cached_property
from atref._read.document import Document, Rereadable, Shape, Text
from atref._read.lines import Lines, Oversized
from atref._read.stream import Stream
from atref._syntax.selectors import LineRange, PageRange, Search, Selector, Symbol, Tail
from atref._text import split_lines
from atref._wording import phrase

OUTLINE = "outline"


class SelectorReader(NamedTuple):
    """A search keeps `searched_chars` of its newest matches, and any other part may have `selected_chars`."""

    line_format: str
    searched_chars: int
    selected_chars: int
    folds_logs: bool

    def of_stream(self, stream: Stream, selector: Selector, mention: str) -> Document:
        if isinstance(selector, Search):
            return self._searched(stream, selector.needle)
        if isinstance(selector, PageRange):
            raise Refusal("unsupported", phrase("pdf_only", mention=mention))
        if not isinstance(selector, LineRange | Tail):
            return self._marked(stream, selector, mention)
        try:
            selected = select(stream, selector, self.selected_chars)
            return self._part(*selected, mention).remarking(_early_end(selector, selected.total))
        except Refusal as refusal:
            if refusal.reason != "too_large":
                raise
            why = bare(refusal)

        def read() -> Lines:
            raise bare(why)

        # A question can still choose within it.
        within = _BlankOutsideRange(stream, selector)
        blank = partial(replace, self._part(1, [], None, mention), stream=within)
        return Oversized(refusal=why, read=read, can_be_held=False, blank=blank, stream=within)

    def named(self, symbol: Symbol, lines: Lines, stream: Stream, mention: str) -> Text:
        """Something of the text's own that is called `outline` wins over ours."""
        from atref._read.picking import pick

        # Records go by their numbers, so none has that name, and they may be many to look through.
        if symbol.likely == OUTLINE and stream.is_json and stream.has_records:
            return _outline(symbol, lines)
        instead = phrase("try_search", mention=mention, name=symbol.likely)
        try:
            found = self._value(symbol, stream, mention, instead) if stream.is_json else pick(symbol, lines, instead)
        except Refusal:
            if symbol.likely != OUTLINE:
                raise
            return _outline(symbol, lines)
        # `#scripts.build:dev` has found only `build`.
        rest = symbol.name[len(found.selector.name) :] if isinstance(found.selector, Symbol) else ""
        return found.remarking(phrase("unread_suffix", suffix=rest)) if rest.startswith(":") else found

    def _searched(self, stream: Stream, needle: str) -> Text:
        from atref._read.search import TooManyError, search

        fold = partial(stream.folded_search, needle) if self.folds_logs and stream.shape == "log" else None
        try:
            hits = search(stream, needle, self.searched_chars, self.line_format, gives_up=fold is not None)
        except TooManyError:
            # They could never be sent as they are, so the rest of the log is read once, and not twice.
            return stream.folded_search(needle)
        return replace(hits, headings=stream.table_headers(), fold=fold)

    def _marked(self, stream: Stream, selector: Selector, mention: str) -> Lines:
        from atref._read.marked import Marked, MarkedLines, lines_in

        assert isinstance(selector, Marked)
        numbers, texts = lines_in(stream, selector.ranges, self.selected_chars)
        return MarkedLines(
            numbers, texts, None, self.line_format, mention, marks=selector.marks, is_useful_in_part=True
        )

    def _value(self, symbol: Symbol, stream: Stream, mention: str, instead: str) -> Lines:
        from atref._read.json_values import value_at

        name, line, text = value_at(symbol, lambda: stream, stream.has_records, self.selected_chars, instead)
        return replace(self._part(line, split_lines(text), None, mention), selector=symbol.as_found(name))

    def _part(self, first: int, texts: list[str], total: int | None, mention: str) -> Lines:
        numbers = range(first, first + len(texts))
        return Lines(numbers, texts, total, self.line_format, mention, how_to_narrow=phrase("narrow_selection"))


def _early_end(selector: LineRange | Tail, total: int | None) -> str:
    """Nothing is missed by `:1-500`, which is then the whole text, or by `:90`, which names only one line."""
    if isinstance(selector, Tail) or total is None or selector.last is None:
        return ""
    is_from_the_middle = 1 < selector.first == selector.anchor
    return phrase("ends_at_line", total=total) if is_from_the_middle and selector.last > total else ""


def _outline(symbol: Symbol, lines: Lines) -> Text:
    from atref._read.digest import outline

    try:
        found = lines.digest() or outline(lines.definitions())
    except Refusal as refusal:
        if refusal.reason != "unsupported":
            raise
        found = None
    if found is None:
        raise Refusal("no_symbol", phrase("no_outline", next=lines.how_to_narrow))
    return replace(found, is_useful_in_part=True, selector=Symbol(symbol.text, symbol.sigil, OUTLINE))


class Selected(NamedTuple):
    """`total` is None where the stream was left before its end."""

    first: int
    texts: list[str]
    total: int | None


def select(blocks: Iterable[str], selector: LineRange | Tail, max_chars: int) -> Selected:
    if isinstance(selector, Tail):
        if not selector.count:
            raise Refusal("bad_range", phrase("range_backwards"))
        return _tail(blocks, selector.count, max_chars)
    if not selector.anchor or (selector.last is not None and selector.last < selector.first):
        raise Refusal("bad_range", phrase("range_backwards"))
    selection = _between(blocks, selector.first, selector.last, max_chars)
    if selection.total is not None and selector.anchor > selection.total:
        raise Refusal("bad_range", phrase("range_past_end", line=selector.anchor, total=selection.total))
    return selection


def _between(blocks: Iterable[str], first: int, last: int | None, max_chars: int) -> Selected:
    kept: list[str] = []
    size = newlines = 0
    open_line = False
    for block in filter(None, blocks):
        if last is not None and newlines >= last:
            return Selected(first, split_lines("".join(kept)), None)
        before, newlines = newlines, newlines + block.count("\n")
        open_line = not block.endswith("\n")
        if newlines + 1 < first:
            continue
        if last is not None and newlines >= last:
            block = block[: len(block) - len(block.split("\n", last - before)[-1])]
        kept.append(block.split("\n", max(0, first - 1 - before))[-1])
        size += len(kept[-1])
        if size > max_chars:
            raise _too_much()
    return Selected(first, split_lines("".join(kept)), newlines + open_line)


def _tail(blocks: Iterable[str], count: int, max_chars: int) -> Selected:
    kept: deque[str] = deque()
    has_let_go = False
    size = newlines = 0
    for block in filter(None, blocks):
        kept.append(block)
        size += len(block)
        newlines += block.count("\n")
        while size - len(kept[0]) > max_chars + 1:
            size -= len(kept.popleft())
            has_let_go = True
    total = newlines + bool(kept and not kept[-1].endswith("\n"))
    held = split_lines("".join(kept))
    texts = held[-count:]
    # Once blocks are let go, the first line that is held may have lost its start.
    reaches_past_held = has_let_go and count >= len(held)
    if reaches_past_held or sum(map(len, texts)) + len(texts) > max_chars:
        raise _too_much()
    return Selected(total - len(texts) + 1, texts, total)


def _too_much() -> Refusal:
    return Refusal("too_large", phrase("selection_too_large"))


class _BlankOutsideRange:
    """A text with every line outside a range left blank, so that those inside keep their numbers."""

    header = None
    has_rows = False

    def __init__(self, text: Rereadable, selector: LineRange | Tail) -> None:
        self._text = text
        self._selector = selector

    @property
    def shape(self) -> Shape:
        return self._text.shape

    def digest(self) -> None:
        return None

    def __iter__(self) -> Iterator[str]:
        first, last = self._bounds
        number = 1
        for block in self._text:
            if number > last:
                return
            newlines = block.count("\n")
            if number < first or number + newlines > last:
                lines = enumerate(block.split("\n"), number)
                block = "\n".join(line if first <= at <= last else "" for at, line in lines)
            yield block
            number += newlines

    @cached_property
    def _bounds(self) -> tuple[int, int]:
        if isinstance(self._selector, LineRange):
            return self._selector.first, self._selector.last or sys.maxsize
        total, ends_a_line = 0, True
        for block in filter(None, self._text):
            total += block.count("\n")
            ends_a_line = block.endswith("\n")
        if not ends_a_line:
            total += 1
        return total - self._selector.count + 1, sys.maxsize
