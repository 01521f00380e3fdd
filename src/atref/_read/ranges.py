"""Takes a range of lines from a stream of text, in memory that depends on the range alone."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atref._errors import Refusal
from atref._lazy import cached_property
from atref._read.document import Rereadable, Shape
from atref._syntax.selectors import LineRange, Tail
from atref._text import split_lines
from atref._wording import phrase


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


class Within:
    """A text with every line outside a range left blank, so that those inside keep their numbers."""

    header = None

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
