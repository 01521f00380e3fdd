"""Takes the best passages that fit in a number of characters, and says which words chose them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from atref._rank.passages import Scored
from atref._rank.question import Question
from atref._rank.words import count_terms
from atref._read.lines import Lines
from atref._read.passages import ROW_CHARS, Passage, gap_chars

# When this many in a row have not fitted, the room is as good as full.
_PATIENCE = 300
_WORDS_SHOWN = 5
_LEAST_PIECE = 80
_WORTH_NARROWING = 160


class Room(NamedTuple):
    """How one text takes room: `opening` once if any of it is sent, and no more than `most` of its text.

    With no `lines` it takes its opening alone, as a file that the model has already does.
    """

    lines: Lines | None
    opening: int
    most: int


def select(question: Question, ranked: Sequence[Scored], rooms: Sequence[Room], chars: int) -> dict[int, list[Scored]]:
    """The passages of each text that gets any. The first that does not fit shrinks to its best lines."""
    chosen: dict[int, list[Scored]] = {}
    taken: Counter[int] = Counter()
    headers: set[tuple[int, int]] = set()
    misfits, may_narrow = 0, True
    for scored in ranked:
        number, passage, room = scored.subject, scored.passage, rooms[scored.subject]
        opening = 0 if number in chosen else room.opening
        new_headers = [index for index in passage.headers if (number, index) not in headers]
        cost = _cost(room.lines, passage, new_headers) if room.lines else 0
        left = min(chars - opening, room.most - taken[number] + cost - len(passage.text))
        if cost > left:
            misfits += 1
            if misfits > _PATIENCE:
                break
            for_text = left - (cost - len(passage.text)) + ROW_CHARS * (passage.stop - passage.start - 1)
            if chosen and not (may_narrow and scored.terms and for_text >= _WORTH_NARROWING):
                continue
            if room.lines:
                passage, may_narrow = _narrowed(question, room.lines, passage, for_text), False
                scored = scored._replace(passage=passage, terms=scored.terms.intersection(count_terms(passage.text)))
                cost = _cost(room.lines, passage, new_headers)
        misfits = 0
        chosen.setdefault(number, []).append(scored)
        headers.update((number, index) for index in new_headers)
        taken[number] += len(passage.text)
        chars -= opening + cost
    return chosen


def matched_words(question: Question, chosen: Iterable[Scored]) -> str:
    """The question's own words that the best passages have, in the order that it has them."""
    best = sorted(chosen, key=lambda one: -one.score)
    found: dict[str, None] = {}
    for scored in best:
        terms = (question.terms[key] for key in sorted(scored.terms))
        found |= dict.fromkeys(term.word for term in sorted(terms, key=lambda term: -term.weight) if term.is_telling)
        if len(found) >= _WORDS_SHOWN:
            break
    shown = list(found)[: 2 * _WORDS_SHOWN]
    words: list[str] = []
    for word in dict.fromkeys(term.word for term in question.terms.values() if term.word in shown):
        if words and len(word) == 2 and not word.isascii() and words[-1].endswith(word[0]):
            # Pairs of characters that overlap were one run in the question.
            words[-1] += word[1]
        elif " " not in word:
            words.append(word)
    words = [word for word in words if not any(word != other and word in other for other in words)]
    return ", ".join(list(dict.fromkeys(words))[:_WORDS_SHOWN] or shown[:1])


def _cost(lines: Lines, passage: Passage, headers: list[int]) -> int:
    above = [index for index in headers if not passage.start <= index < passage.stop]
    rows = passage.stop - passage.start + len(above)
    text = len(passage.text) + sum(len(lines.texts[index]) for index in above)
    return text + ROW_CHARS * rows + gap_chars(lines)


def _narrowed(question: Question, lines: Lines, passage: Passage, chars: int) -> Passage:
    """About `chars` of it, around its best line."""

    def weight(text: str) -> float:
        return sum(question.terms[term].weight for term in sorted(question.terms.keys() & count_terms(text).keys()))

    chars = max(chars, _LEAST_PIECE)
    # A header is sent in any case.
    inside = [index for index in range(passage.start, passage.stop) if index not in passage.headers]
    start = max(inside or [passage.start], key=lambda index: weight(lines.texts[index]))
    line, stop = lines.texts[start], start + 1
    if passage.chars or len(line) > chars:
        low, high = passage.chars or (0, len(line))
        at = max(range(low, high, chars // 2), key=lambda at: weight(line[at : at + chars]))
        span = at, min(high, at + chars)
        return passage._replace(start=start, stop=stop, text=line[span[0] : span[1]], chars=span)
    chars -= len(line)
    while start > passage.start or stop < passage.stop:
        goes_down = stop < passage.stop and (start == passage.start or (stop - start) % 2 == 1)
        added = stop if goes_down else start - 1
        chars -= len(lines.texts[added]) + ROW_CHARS
        if chars < 0:
            break
        start, stop = min(start, added), max(stop, added + 1)
    return passage._replace(start=start, stop=stop, text="\n".join(lines.texts[start:stop]))
