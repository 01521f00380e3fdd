"""Gets a document ready for ranking: the lines to choose from, divided into passages."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal
from atref._rank.chunks import narrowed
from atref._rank.passages import Scored
from atref._rank.question import Question
from atref._read import logs
from atref._read.document import Document
from atref._read.lines import Lines, Oversized
from atref._read.passages import Passage, passages

# A few records show what thousands that differ only in their numbers are like.
_ALIKE_RECORDS = 3
_LINES_AROUND = 5


class Divided(NamedTuple):
    """Unless `is_all`, the lines are only those parts of a huge text that have the question's words.

    `chars` is the size of all of it, and `most` how much of it may be sent.
    """

    lines: Lines
    is_all: bool
    chars: int
    most: int
    passages: list[Passage]


def divided(document: Document | None, question: Question) -> Divided | None:
    """None if it has no lines, or is huge and lacks the question's words. Raises `Refusal`."""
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
    """Prose and code that do not match still fill the room that is left. Rows and records do not."""
    shapes = [text.lines.shape for text in texts]
    kept, repeats = [], []
    alike: Counter[tuple[int, str]] = Counter()
    best: dict[int, frozenset[str]] = {}
    for scored in ranked:
        shape = shapes[scored.subject]
        if shape in ("table", "log") and not has_a_match(question, [scored]):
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
