"""Narrows a text that is too large to hold down to the chunks that have the question's words, in two passes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atref._rank import bm25
from atref._rank.question import Question
from atref._read.lines import GAP
from atref._text import split_lines

_CHUNK_CHARS = 1 << 14
_KEPT_CHUNKS = 48
# Each is one more scan of the text.
_MAX_NEEDLES = 24


class Narrowed(NamedTuple):
    """`total` and `chars` are of the whole text."""

    numbers: list[int]
    texts: list[str]
    total: int
    chars: int


def narrowed(question: Question, blocks: Iterable[str], newest_first: bool) -> Narrowed | None:
    """None if no chunk has any of the words. `blocks` is read twice."""
    weights = _needles(question)
    needles = {text: text.encode() for text in weights}
    is_simple = all(text.isascii() or text == text.upper() for text in weights)
    counts, chars = [], 0
    for chunk in _chunks(blocks):
        folded = chunk.encode(errors="replace").lower() if is_simple else chunk.lower().encode(errors="replace")
        counts.append({text: 1 for text, needle in needles.items() if needle in folded})
        chars += len(chunk)
    scores = bm25.scores(weights, bm25.postings_of(counts), [1] * len(counts))
    order = reversed(range(len(scores))) if newest_first else range(len(scores))
    best = [index for index in sorted(order, key=lambda index: -scores[index])[:_KEPT_CHUNKS] if scores[index]]
    if not best:
        return None
    # The first has a table's header, and a passage can run on into the chunk after it.
    kept = {0, *best, *(index + step for index in best[: _KEPT_CHUNKS // 4] for step in (-1, 1))}
    return Narrowed(*_lines(blocks, kept), chars)


def _needles(question: Question) -> dict[str, float]:
    """A stem is the start of its words, so it can be looked for as it is. One that lost an accent cannot."""
    found: dict[str, float] = {}
    for term in question.terms.values():
        if term.is_telling and " " not in term.word:
            lost_accents = term.text.isascii() and not term.word.isascii() and term.word.lower() != term.word.upper()
            found[term.word.lower() if lost_accents else term.text] = term.weight
    ranked = sorted(found, key=lambda text: (text not in question.headline, -found[text], -len(text)))
    literals = {text.lower(): weight for text, weight in question.literals.items()}
    return literals | {text: found[text] for text in ranked[:_MAX_NEEDLES]}


def _chunks(blocks: Iterable[str]) -> Iterator[str]:
    """Each ends where a line does, unless that line is longer than a chunk."""
    rest = ""
    for block in blocks:
        text, start = rest + block, 0
        while len(text) - start >= 2 * _CHUNK_CHARS:
            stop = _chunk_end(text, start)
            yield text[start:stop]
            start = stop
        rest = text[start:]
    if rest:
        yield rest


def _chunk_end(text: str, start: int) -> int:
    """After a line that ends near the chunk's size, or else between words."""
    middle, end = start + _CHUNK_CHARS, start + 2 * _CHUNK_CHARS
    newline = text.find("\n", middle, end)
    if newline < 0:
        newline = text.rfind("\n", start, middle)
    if newline >= 0:
        return newline + 1
    return max(text.find(" ", middle, end), text.find(",", middle, end), middle)


def _lines(blocks: Iterable[str], kept: set[int]) -> tuple[list[int], list[str], int]:
    lines: dict[int, str] = {}
    number, is_mid_line = 1, False
    for index, chunk in enumerate(_chunks(blocks)):
        if index in kept:
            texts = split_lines(chunk)
            if is_mid_line:
                texts[0] = lines.get(number, "") + ("" if index - 1 in kept else GAP) + texts[0]
            lines.update(enumerate(texts, number))
        elif is_mid_line and index - 1 in kept:
            lines[number] += GAP
        number += chunk.count("\n")
        is_mid_line = not chunk.endswith("\n")
    total = number if is_mid_line else number - 1
    return list(lines), list(lines.values()), total
