"""Finds which files have the question's terms: from the index where it is up to date, and else by reading."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from atref._errors import Refusal
from atref._files import deny
from atref._files.gate import Gate
from atref._files.storage import exists
from atref._index.word_index import COUNTS, Entry, Rows, Session, WordIndex, path_of, rounded
from atref._kinds.load import ReadAhead
from atref._limits import Work
from atref._rank.files import Corpus, looks_generated
from atref._rank.question import Question
from atref._rank.words import count_terms

# Told how many files are indexed and of how many, and at last None. It returns whether to go on.
Progress = Callable[[tuple[int, int] | None], bool]

# Small enough that another process never waits long for its turn, and that a cancelled preview loses little.
_BATCH_BYTES = 4 << 20
_BATCH_FILES = 500
# These say nothing about the next time, so they are not stored.
_PASSING = ("denied", "outside", "not_found", "missing_extra", "unreadable")


@dataclass
class Surveyed:
    """The files to rank, as columns, since there may be 100,000. One with no key is read every time."""

    read: Callable[[int], str]
    names: list[str] = field(default_factory=list)
    keys: list[bytes | None] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)


class Findings(NamedTuple):
    """`unread` counts the files that were left out when the indexing was stopped."""

    corpus: Corpus
    unread: int


class Survey:
    def __init__(
        self, files: Surveyed, question: Question, gate: Gate, work: Work, progress: Progress, read_ahead: ReadAhead
    ) -> None:
        self._files = files
        self._question = question
        self._gate = gate
        self._work = work
        self._progress = progress
        self._read_ahead = read_ahead
        self._is_stopped = False

    def run(self, index: WordIndex) -> Findings:
        return index.run(self._with, self._work)

    def _with(self, session: Session) -> Findings:
        with session.transaction():
            rows = session.rows()
            if not self._stale(rows):
                return self._findings(session, rows)
        others = rows.places.keys() - self._files.keys
        session.forget([key for key in others if not exists(self._gate.files, path_of(key))])
        self._refresh(session, self._stale(session.rows()))
        with session.transaction():
            return self._findings(session, session.rows())

    def _stale(self, rows: Rows) -> dict[int, bytes]:
        keys = enumerate(self._files.keys)
        return {number: key for number, key in keys if key and key not in rows.places and self._may_be_stored(key)}

    def _may_be_stored(self, key: bytes) -> bool:
        """What is denied or outside stays out of the index, even where `allow_files` lets it be read."""
        path = path_of(key)
        return self._gate.place(path)[0] is not None and not deny.denied(path.split(os.sep), is_folder=False)

    def _refresh(self, session: Session, stale: dict[int, bytes]) -> None:
        done = 0
        self._read_ahead.of([path_of(key) for key in stale.values()])
        try:
            for batch in self._batches(stale):
                if not self._progress((done, len(stale))):
                    self._is_stopped = True
                    return
                # Another process may have got to some of them meanwhile.
                entries = {stale[number]: self._entry(number) for number in batch if not session.has(stale[number])}
                session.save({key: entry for key, entry in entries.items() if entry})
                done += len(batch)
            if stale:
                self._progress((done, done))
        finally:
            self._progress(None)

    def _batches(self, numbers: dict[int, bytes]) -> Iterator[list[int]]:
        batch, size = [], 0
        for number in numbers:
            batch.append(number)
            size += self._files.sizes[number]
            if size >= _BATCH_BYTES or len(batch) == _BATCH_FILES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def _entry(self, number: int) -> Entry | None:
        try:
            text = self._files.read(number)
        except Refusal as refusal:
            if refusal.reason in _PASSING:
                return None
            text = ""
        return Entry(count_terms(text), len(text), looks_generated(self._files.names[number], text))

    def _findings(self, session: Session, rows: Rows) -> Findings:
        terms = self._question.terms
        postings: dict[str, dict[int, list[int]]] = {}
        by_id: dict[int, int] = {}
        lengths, generated, unread = [0] * len(self._files.keys), set(), 0
        for number, key in enumerate(self._files.keys):
            is_generated = False
            if key in rows.places:
                place = rows.places[key]
                by_id[rows.ids[place]] = number
                lengths[number], is_generated = rows.lengths[place], rows.generated[place]
            elif self._is_stopped and key and self._may_be_stored(key):
                unread += 1
            elif entry := self._entry(number):
                lengths[number], is_generated = entry.length, entry.is_generated
                for term in terms.keys() & entry.counts.keys():
                    postings.setdefault(term, {}).setdefault(rounded(entry.counts[term]), []).append(number)
            if is_generated:
                generated.add(number)
        for term in terms if by_id else ():
            self._work.spend()
            for count in COUNTS:
                if having := [by_id[row] for row in session.having(term, count) if row in by_id]:
                    postings.setdefault(term, {}).setdefault(count, []).extend(having)
        return Findings(Corpus(self._files.names, lengths, postings, frozenset(generated)), unread)
