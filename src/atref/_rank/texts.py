"""Gets a document ready for ranking: the lines to choose from, divided into passages.

A text that is too large to hold is first narrowed, in two passes, to the chunks that have the question's words.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from atref._errors import Refusal
from atref._rank import bm25
from atref._rank.passages import Scored
from atref._rank.question import Question
from atref._read import logs
from atref._read.document import Document
from atref._read.lines import GAP, Lines, Oversized
from atref._read.passages import Passage, passages
from atref._text import split_lines

if TYPE_CHECKING:
    from atref._rank.rows import MatchingRows

# A few records show what thousands that differ only in their numbers are like.
_ALIKE_RECORDS = 3
_LINES_AROUND = 5

_CHUNK_CHARS = 1 << 14
_KEPT_CHUNKS = 48
# Each is one more scan of the text.
_MAX_NEEDLES = 24


class Divided(NamedTuple):
    """Unless `is_all`, the lines are only those parts of a huge text that have the question's words.

    `chars` is the size of all of it, and `most` how much of it may be sent.
    A table has the `rows` that the question names.
    """

    lines: Lines
    is_all: bool
    chars: int
    most: int
    passages: list[Passage]
    rows: "MatchingRows | None" = None


def divided(document: Document | None, question: Question) -> Divided | None:
    """None if it has no lines, or is huge and lacks the question's words. Raises `Refusal`."""
    if document and document.is_tabular:
        from atref._rank.rows import matching_rows

        rows = matching_rows(document, [question.text])
        if rows is None:
            return None
        lines = rows.lines()
        return Divided(lines, False, rows.source_chars, rows.most, passages(lines, ()), rows)
    if isinstance(document, Lines):
        return _all_of(document, sys.maxsize)
    if not isinstance(document, Oversized):
        return None
    if document.can_be_held:
        return _all_of(document.read(), document.most_chars)
    stream, blank = document.stream, document.blank
    if stream is None or blank is None:
        return None
    found = narrowed(question, stream, newest_first=stream.shape == "log")
    if found is None:
        return None
    lines = replace(blank(), numbers=found.numbers, texts=found.texts, total=found.total)
    return Divided(lines, False, found.chars, document.most_chars, passages(lines, ()))


def worth_sending(question: Question, ranked: list[Scored], texts: list[Divided]) -> list[Scored]:
    """Without the rows and records that do not match. Prose and code are left to `enough`."""
    shapes = [text.lines.shape for text in texts]
    kept, repeats = [], []
    alike: Counter[tuple[int, str]] = Counter()
    best: dict[int, frozenset[str]] = {}
    for scored in ranked:
        shape = shapes[scored.subject]
        if shape in ("table", "log") and not texts[scored.subject].rows and not has_a_match(question, [scored]):
            continue
        if shape == "log":
            key = scored.subject, logs.template(scored.passage.text)
            alike[key] += 1
            if alike[key] > _ALIKE_RECORDS:
                # They come last, and only if they have every word that the best has.
                if scored.terms >= best[scored.subject]:
                    repeats.append(scored)
                continue
        best.setdefault(scored.subject, scored.terms)
        kept.append(scored)
    in_logs = [scored for scored in kept if shapes[scored.subject] == "log"][:_ALIKE_RECORDS]
    if not in_logs:
        return kept
    taken = {(one.subject, one.passage.start) for one in kept + repeats}
    return [*kept, *_around(in_logs, ranked, taken), *repeats]


def _around(records: list[Scored], ranked: list[Scored], taken: set[tuple[int, int]]) -> Iterator[Scored]:
    """What was logged just before and after them."""
    for scored in ranked:
        if any(_is_near(scored, record) for record in records) and (scored.subject, scored.passage.start) not in taken:
            yield scored


def _is_near(one: Scored, other: Scored) -> bool:
    gap = max(one.passage.first - other.passage.last, other.passage.first - one.passage.last)
    return one.subject == other.subject and gap <= _LINES_AROUND


def has_a_match(question: Question, ranked: Iterable[Scored]) -> bool:
    return any(question.terms[term].is_telling for scored in ranked for term in scored.terms)


def _all_of(lines: Lines, most: int) -> Divided:
    try:
        definitions = lines.definitions() if lines.shape == "text" else ()
    except Refusal:
        definitions = ()
    return Divided(lines, True, sum(map(len, lines.texts)) + len(lines.texts), most, passages(lines, definitions))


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
    """A stem is the start of its words, so it can be looked for as it is. One that lost an accent or a `y` cannot."""
    found: dict[str, float] = {}
    for term in question.terms.values():
        if term.is_telling and " " not in term.word:
            lost_accents = term.text.isascii() and not term.word.isascii() and term.word.lower() != term.word.upper()
            is_respelled = term.word.isascii() and term.word.isalpha() and term.text not in term.word.lower()
            found[term.word.lower() if lost_accents or is_respelled else term.text] = term.weight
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
