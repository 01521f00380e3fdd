"""Finds which files have the question's terms: from the index where it is up to date, and else by reading."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from atref._errors import Refusal
from atref._expand.focus.word_index import COUNTS, Damaged, Entry, Row, Session, WordIndex
from atref._files import deny
from atref._files.gate import Gate
from atref._files.storage import exists
from atref._focus.files import Corpus, looks_generated
from atref._focus.question import Question
from atref._focus.words import count_terms
from atref._limits import Work

# Told how many files are indexed and of how many, and at last None. It returns whether to go on.
Progress = Callable[[tuple[int, int] | None], bool]

# Small enough that another process never waits long for its turn, and that a cancelled preview loses little.
_BATCH_BYTES = 4 << 20
_BATCH_FILES = 500
_ROUNDED = [0, *(COUNTS[bisect_right(COUNTS, count) - 1] for count in range(1, COUNTS[-1] + 1))]


class File(NamedTuple):
    """`read` gives its text through the one load. With no `stamp` it is read every time, and never stored."""

    name: str
    key: bytes
    stamp: str | None
    size: int
    read: Callable[[], str]


class Surveyed(NamedTuple):
    """`unread` counts the files that were left out when the indexing was stopped."""

    corpus: Corpus
    unread: int


def stamped(gate: Gate, path: str) -> tuple[str | None, int]:
    """A file's stamp and size. The gate has its say when the file is read, so one that it refuses has no words."""
    try:
        status = gate.files.stat(path)
    except OSError:
        status = None
    if status is None:
        return None, 0
    return repr(status.stamp) if status.kind == "file" and status.stamp else None, status.size


def entry_of(file: File) -> Entry | None:
    """None for one that cannot be read now, which says nothing about the next time."""
    try:
        text = file.read()
    except Refusal as refusal:
        if refusal.reason in ("denied", "outside", "not_found", "missing_extra", "unreadable"):
            return None
        text = ""
    top = COUNTS[-1]
    counts = {term: _ROUNDED[count] if count < top else top for term, count in count_terms(text).items()}
    return Entry(counts, len(text), looks_generated(file.name, text))


class Survey:
    def __init__(self, files: Sequence[File], question: Question, gate: Gate, work: Work, progress: Progress) -> None:
        self._files = files
        self._question = question
        self._gate = gate
        self._work = work
        self._progress = progress
        self._is_stopped = False

    def run(self, index: WordIndex) -> Surveyed:
        """A damaged file is built again once. After that the index is kept in memory, which cannot fail."""
        may_start_over = True
        while True:
            try:
                with index.opened(self._work, may_start_over) as session:
                    return self._with(session)
            except Damaged:
                may_start_over = False

    def _with(self, session: Session) -> Surveyed:
        with session.transaction():
            rows = session.rows()
            if not self._stale(rows):
                return self._surveyed(session, rows)
        wanted = {file.key for file in self._files}
        session.forget([key for key in rows if key not in wanted and not exists(self._gate.files, os.fsdecode(key))])
        self._refresh(session, self._stale(session.rows()))
        with session.transaction():
            return self._surveyed(session, session.rows())

    def _stale(self, rows: dict[bytes, Row]) -> list[File]:
        stale = (file for file in self._files if file.stamp and not _is_fresh(file, rows.get(file.key)))
        return [file for file in stale if self._may_be_stored(os.fsdecode(file.key))]

    def _may_be_stored(self, path: str) -> bool:
        """What is denied or outside stays out of the index, even where `allow_files` lets it be read."""
        return self._gate.place(path)[0] is not None and not deny.denied(path.split(os.sep), is_folder=False)

    def _refresh(self, session: Session, stale: list[File]) -> None:
        done = 0
        try:
            for batch in _batches(stale):
                if not self._progress((done, len(stale))):
                    self._is_stopped = True
                    return
                # Another process may have got to some of them meanwhile.
                entries = [(file, entry_of(file)) for file in batch if session.stamp_of(file.key) != file.stamp]
                session.save((file.key, str(file.stamp), entry) for file, entry in entries if entry)
                done += len(batch)
            if stale:
                self._progress((done, done))
        finally:
            self._progress(None)

    def _surveyed(self, session: Session, rows: dict[bytes, Row]) -> Surveyed:
        terms = self._question.terms
        postings: dict[str, dict[int, list[int]]] = {}
        numbers: dict[str, int] = {}
        lengths, generated, unread = [0] * len(self._files), set(), 0
        for number, file in enumerate(self._files):
            known: Row | Entry | None = rows.get(file.key)
            if isinstance(known, Row) and _is_fresh(file, known):
                numbers[str(known.id)] = number
            elif self._is_stopped and file.stamp:
                known, unread = None, unread + 1
            elif known := entry_of(file):
                for term in terms.keys() & known.counts.keys():
                    postings.setdefault(term, {}).setdefault(known.counts[term], []).append(number)
            if known:
                lengths[number] = known.length
                if known.is_generated:
                    generated.add(number)
        for term in terms if numbers else ():
            self._work.spend()
            for count in COUNTS:
                if having := [numbers[row] for row in session.having(term, count) if row in numbers]:
                    postings.setdefault(term, {}).setdefault(count, []).extend(having)
        return Surveyed(Corpus([file.name for file in self._files], lengths, postings, frozenset(generated)), unread)


def _is_fresh(file: File, row: Row | None) -> bool:
    return row is not None and row.stamp == file.stamp


def _batches(files: list[File]) -> Iterator[list[File]]:
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.size
        if size >= _BATCH_BYTES or len(batch) == _BATCH_FILES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
