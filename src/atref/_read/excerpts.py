"""Writes out some passages of a text in file order, with their headers, and a line for each gap."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from atref._read.document import Excerpt
from atref._read.lines import GAP, Lines, span
from atref._read.passages import Passage

# What a line's number and its tab cost, and a gap's line without the mention, in characters of ordinary text.
ROW_CHARS = 9
_GAP_CHARS = 40


def gap_chars(lines: Lines) -> int:
    return _GAP_CHARS + len(lines.mention or "")


def excerpt(lines: Lines, passages: Iterable[Passage], is_all: bool) -> Excerpt:
    """`is_all` says that `lines` is all that was asked for. Unless the passages come to that, it is `partial`."""
    whole: set[int] = set()
    pieces: dict[int, list[tuple[int, int]]] = {}
    for passage in passages:
        whole.update(passage.headers)
        if passage.chars:
            pieces.setdefault(passage.start, []).append(passage.chars)
        else:
            whole.update(range(passage.start, passage.stop))
    texts = {index: _joined(lines.texts[index], spans) for index, spans in pieces.items()}
    texts |= {index: lines.texts[index] for index in whole}
    texts |= {index: lines.texts[index] for index in _cheap_gaps(lines, sorted(texts))}
    if is_all and len(texts) == len(lines.texts) and all(texts[index] == lines.texts[index] for index in pieces):
        return lines.whole()
    first, last = (lines.numbers[0], lines.numbers[-1]) if is_all else (1, lines.total or lines.numbers[-1])
    rows, done = [], first - 1
    for index in sorted(texts):
        number = lines.numbers[index]
        rows += [*_gap(lines, done + 1, number - 1), lines.row(number, texts[index])]
        done = number
    rows += _gap(lines, done + 1, last)
    return lines.excerpt(rows, (lines.numbers[index] for index in sorted(texts)))._replace(partial=True)


def _cheap_gaps(lines: Lines, sent: Sequence[int]) -> Iterator[int]:
    """The lines that take less room than it would to say that they are missing."""
    for before, after in pairwise([-1, *sent, len(lines.texts)]):
        if after - before <= gap_chars(lines):
            between = lines.texts[before + 1 : after]
            if sum(len(text) + ROW_CHARS for text in between) <= gap_chars(lines) or not "".join(between).strip():
                yield from range(before + 1, after)


def _gap(lines: Lines, first: int, last: int) -> list[str]:
    if first > last:
        return []
    if lines.mention:
        return [f"[{GAP} {lines.mention}{lines.unit.selector}{first}-{last}]"]
    return [f"[{GAP} cut: {lines.unit.plural} {span(first, last)}; a question about them would choose them]"]


def _joined(text: str, spans: list[tuple[int, int]]) -> str:
    """The pieces of one long line or page."""
    parts, done = [], 0
    for start, stop in [*sorted(spans), (len(text), len(text))]:
        if start > done:
            parts.append(f"[{GAP} {start - done:,} characters]")
        parts.append(text[start:stop])
        done = stop
    return "".join(parts)
