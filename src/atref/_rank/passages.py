"""Ranks the passages of one or more texts."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple

from atref._rank import bm25, files
from atref._rank.files import FileSignals
from atref._rank.question import Frame, Question, phrases
from atref._rank.words import terms, words
from atref._read.passages import Passage


class Subject(NamedTuple):
    """One text. A source that is ranked alone has no signals as a file."""

    path: str
    passages: Sequence[Passage]
    signals: FileSignals = FileSignals()


class Scored(NamedTuple):
    """`terms` are those of the question that the passage has."""

    score: float
    subject: int
    passage: Passage
    terms: frozenset[str]


# The weights were fitted to bug reports and to questions on some twenty projects, and rounded.
# They are added to the file's own score.
_TEXT, _TEXT_HEADLINE = 3.6, 2.4
_NAME, _NAME_HEADLINE = 1.4, 1.5
# The question names this function, or the class that it is in.
_NAMED_FUNCTION, _NAMED_CLASS = 1.8, 1.2
_STACK_FRAME = 1.2
# It has three words in a row that the question has: a quoted message, or a line of code.
_QUOTED = 1.2
# It has a time, a version or an identifier exactly as the question's first line writes it.
_LITERAL = 1.5
# A docstring repeats the question's words, but the behaviour is in the code.
_CODE, _FUNCTION = 2.8, 0.6
# Of two that are otherwise equal, the shorter leaves room for a third. This is for each doubling.
_LENGTH, _USUAL_LENGTH = -0.15, 256
# An answer often runs on from the passage that has the words. The effect fades with each passage.
_NEIGHBOUR, _FADING = 1.2, 0.6
# The best passages use this function, or it uses theirs.
_CALLED, _CALLS = 1.5, 0.6
_BEST, _BEST_PROSE = 8, 2
# A passage counts as at least this long, or a one-line stub with one common word would outrank real code.
_SHORTEST = 150
# For each doubling of what the same file has given already, in units of this many characters.
_CROWDING, _CROWDING_CHARS = -0.4, 3_000

Column = Sequence[float]


def rank(question: Question, subjects: Sequence[Subject]) -> list[Scored]:
    """Every passage, the best first."""
    table = _Table(question, subjects)
    is_prose = [bool(subjects[number].signals.is_prose) for number in table.owners]
    text, headline = (
        files.levelled(bm25.scores(weights, table.postings, table.lengths), is_prose)
        for weights in (question.weights, question.headline)
    )
    of_file = [files.score(subject.signals) for subject in subjects]
    totals = _summed(
        (1, [of_file[number] for number in table.owners]),
        (_TEXT, text),
        (_TEXT_HEADLINE, headline),
        (_QUOTED, table.quoted()),
        (_LITERAL, table.with_literals()),
        (_LENGTH, [math.log2(length / _USUAL_LENGTH) for length in table.lengths]),
        (_NEIGHBOUR, table.near(text)),
        (_STACK_FRAME, table.in_a_frame()),
    )
    if table.defined:
        in_names, same = table.name_postings(), [1] * len(totals)
        totals = _summed(
            (1, totals),
            (_NAME, bm25.scores(question.weights, in_names, same)),
            (_NAME_HEADLINE, bm25.scores(question.headline, in_names, same)),
            (_NAMED_FUNCTION, [table.named(passage) for passage in table.passages]),
            (_NAMED_CLASS, [table.in_named_class(passage) for passage in table.passages]),
            (_CODE, [passage.code_share for passage in table.passages]),
            (_FUNCTION, [name is not None for name in table.functions]),
        )
        best = sorted(range(len(totals)), key=lambda index: -totals[index])[:_BEST]
        totals = _summed((1, totals), (_CALLED, table.called_by(best)), (_CALLS, table.calling(best)))
    # The manual may hold the answer after all, so its very best passages are not marked down.
    for index in sorted(compress(range(len(totals)), is_prose), key=lambda index: -totals[index])[:_BEST_PROSE]:
        totals[index] -= files.WEIGHTS.is_prose
    scored = map(Scored, totals, table.owners, table.passages, map(frozenset, table.counts))
    ranked = sorted(scored, key=lambda one: -one.score)
    return _spread(ranked) if len(subjects) > 1 else ranked


def _spread(ranked: list[Scored]) -> list[Scored]:
    """A file's weaker passages give way to the best of the next file."""
    taken: Counter[int] = Counter()
    spread = []
    for one in ranked:
        spread.append(one._replace(score=one.score + _CROWDING * math.log2(1 + taken[one.subject] / _CROWDING_CHARS)))
        taken[one.subject] += len(one.passage.text)
    return sorted(spread, key=lambda one: -one.score)


def _summed(*weighted: tuple[float, Column]) -> list[float]:
    totals = [0.0] * len(weighted[0][1])
    for weight, column in weighted:
        totals = [total + weight * value for total, value in zip(totals, column, strict=True)]
    return totals


class _Table:
    """The passages of all the texts in one list. Each signal is a column of it, from 0 to about 1."""

    def __init__(self, question: Question, subjects: Sequence[Subject]) -> None:
        self._question = question
        self._subjects = subjects
        self.owners = [number for number, subject in enumerate(subjects) for _ in subject.passages]
        self.passages = [passage for subject in subjects for passage in subject.passages]
        self.lengths = [max(_SHORTEST, len(passage.text)) for passage in self.passages]
        self._words = [words(passage.text) for passage in self.passages]
        asked = {word: self._asked_terms([word]) for word in set(chain.from_iterable(self._words))}
        self.counts = [Counter(chain.from_iterable(map(asked.__getitem__, some))) for some in self._words]
        self.postings = bm25.postings_of(self.counts)
        self.functions = [_function_name(passage) for passage in self.passages]
        places = zip(self.owners, self.passages, strict=True)
        distinct = {(owner, passage.definition.names) for owner, passage in places if passage.definition}
        # How many definitions have each name. To name one of many says little.
        self.defined = Counter(_as_asked(names[-1]) for _, names in distinct)

    def name_postings(self) -> bm25.Postings:
        names = (" ".join(passage.definition.names) if passage.definition else "" for passage in self.passages)
        return bm25.postings_of(Counter(self._asked_terms(words(name))) for name in names)

    def named(self, passage: Passage) -> float:
        definition = passage.definition
        return self._naming(definition.names[-1]) if definition and definition.role != "class" else 0

    def in_named_class(self, passage: Passage) -> float:
        definition = passage.definition
        if definition is None:
            return 0
        classes = definition.names if definition.role == "class" else definition.names[:-1]
        return max(map(self._naming, classes), default=0)

    def in_a_frame(self) -> Column:
        frames = [
            [one for one in self._question.frames if _is_same_file(one.path, subject.path)]
            for subject in self._subjects
        ]
        return [
            any(_points_at(frame, passage, name) for frame in frames[owner])
            for owner, passage, name in zip(self.owners, self.passages, self.functions, strict=True)
        ]

    def quoted(self) -> Column:
        shared = [self._question.phrases.intersection(phrases(some)) for some in self._words]
        having = Counter(chain.from_iterable(shared))
        return bm25.scaled([math.sqrt(1 + math.fsum(1 / having[one] for one in some)) - 1 for some in shared])

    def with_literals(self) -> Column:
        found = [0.0] * len(self.passages)
        for literal, weight in self._question.literals.items():
            having = [index for index, passage in enumerate(self.passages) if literal in passage.text]
            for index in having:
                found[index] += weight * bm25.rarity(len(having), len(found)) / bm25.rarity(1, len(found))
        return found

    def near(self, scores: Column) -> Column:
        found = [0.0] * len(scores)
        for order in (range(len(scores)), range(len(scores))[::-1]):
            carried, owner = 0.0, -1
            for index in order:
                if self.owners[index] != owner:
                    carried, owner = 0.0, self.owners[index]
                found[index] = max(found[index], carried)
                carried = max(scores[index], carried * _FADING)
        return found

    def called_by(self, best: list[int]) -> Column:
        used: dict[bytes, float] = {}
        for place, index in enumerate(best):
            for word in set(self._words[index]) - {_encoded(self.functions[index])}:
                used[word] = used.get(word, 0) + _by_place(place)
        shares = [used.get(_encoded(name), 0) / self.defined[name] if name else 0 for name in self.functions]
        return bm25.scaled(list(map(math.sqrt, shares)))

    def calling(self, best: list[int]) -> Column:
        offered: dict[bytes, float] = {}
        for place, index in enumerate(best):
            if name := self.functions[index]:
                offered[_encoded(name)] = offered.get(_encoded(name), 0) + _by_place(place) / self.defined[name]
        names = frozenset(offered)
        used = [
            names.intersection(some) - {_encoded(own)} for some, own in zip(self._words, self.functions, strict=True)
        ]
        users = Counter(chain.from_iterable(used))
        return bm25.scaled([math.sqrt(math.fsum(offered[name] / users[name] for name in some)) for some in used])

    def _asked_terms(self, some: Iterable[bytes]) -> list[str]:
        return [term for word in some for term in terms(word) if term in self._question.terms]

    def _naming(self, name: str) -> float:
        name = _as_asked(name)
        return self._question.names.get(name, 0) / math.sqrt(self.defined[name] or 1)


def _function_name(passage: Passage) -> str | None:
    definition = passage.definition
    return _as_asked(definition.names[-1]) if definition and definition.role == "function" else None


def _as_asked(name: str) -> str:
    """A question's words, and those of a passage, lack the marks in `#total`, `empty?`, `save!` and `name=`."""
    return name.strip("#?!=")


def _points_at(frame: Frame, passage: Passage, function: str | None) -> bool:
    """A trace is from another day, so the function's name counts for more than the line's number."""
    if frame.function:
        return _as_asked(frame.function) == function
    return passage.first <= frame.line <= passage.last


def _encoded(name: str | None) -> bytes:
    return (name or "").encode(errors="replace")


def _by_place(place: int) -> float:
    return 1 / (1 + place / 2)


def _is_same_file(in_frame: str, ours: str) -> bool:
    """The trace's path starts somewhere else, so its last two names have to do."""
    ending = "/".join(ours.split("/")[-2:])
    return f"/{in_frame}".endswith(f"/{ending}") or f"/{ours}".endswith(f"/{in_frame}")
