"""Gets a document ready for ranking: the lines to choose from, divided into passages."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal
from atref._focus.chunks import narrowed
from atref._focus.passages import Scored
from atref._focus.question import Question
from atref._formats import logs
from atref._formats.document import Document
from atref._formats.lines import Lines
from atref._formats.oversized import Oversized
from atref._formats.passages import Passage, passages

# A few records show what thousands that differ only in their numbers are like.
_ALIKE_RECORDS = 3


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
    found = narrowed(question, stream, newest_first=stream.shape == "log") if stream and blank else None
    if found is None or blank is None:
        return None
    lines = replace(blank(), numbers=found.numbers, texts=found.texts, total=found.total)
    return Divided(lines, False, found.chars, document.most_chars, passages(lines, ()))


def worth_sending(question: Question, ranked: Iterable[Scored], texts: list[Divided]) -> Iterator[Scored]:
    """Prose and code that do not match still fill the room that is left. Rows and records do not."""
    shapes = [text.lines.shape for text in texts]
    alike: Counter[tuple[int, str]] = Counter()
    for scored in ranked:
        shape = shapes[scored.subject]
        if shape in ("table", "log") and not has_a_match(question, [scored]):
            continue
        if shape == "log":
            key = scored.subject, logs.template(scored.passage.text)
            alike[key] += 1
            if alike[key] > _ALIKE_RECORDS:
                continue
        yield scored


def has_a_match(question: Question, ranked: Iterable[Scored]) -> bool:
    return any(question.terms[term].is_telling for scored in ranked for term in scored.terms)


def _all_of(lines: Lines, most: int) -> Divided:
    try:
        definitions = lines.definitions() if lines.shape == "text" else ()
    except Refusal:
        definitions = ()
    return Divided(lines, True, sum(map(len, lines.texts)) + len(lines.texts), most, passages(lines, definitions))
