"""Ranks the children of globs and diffs as whole files, so that only the best need be parsed."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.gate import Gate
from atref._files.storage import Stat
from atref._index.survey import Progress, Survey, Surveyed
from atref._index.word_index import WordIndex, key_of
from atref._kinds.glob import Matches
from atref._kinds.kind import Found
from atref._kinds.load import Loader
from atref._kinds.policy import Policy
from atref._kinds.read_ahead import ReadAhead
from atref._limits import Limits, Work
from atref._rank.files import FileSignals, best_files
from atref._rank.question import Question
from atref._text import byte_size
from atref._wording import phrase

# More than this many are never parsed, but the model is given their names.
_RANKED_FILES = 150
_CHECKED_EVERY = 1_000
_GONE = Stat("other", 0)


class Place(NamedTuple):
    """A child, by the number of its family and its own number in that."""

    family: int
    child: int


class Shortlist(NamedTuple):
    """`best` is in order. `remark` says what ranking had to leave out."""

    best: dict[Place, FileSignals]
    remark: str = ""


class Ranker(NamedTuple):
    """`index_for` gives the saved index if it is told that the files are worth one, or else the one in memory."""

    gate: Gate
    policy: Policy
    loader: Loader
    # What the index reads has a limit of its own, which does not depend on how much of it is indexed already.
    index_loader: Loader
    limits: Limits
    work: Work
    index_for: Callable[[bool], WordIndex]
    progress: Progress
    read_ahead: ReadAhead

    def shortlist(self, question: Question, families: Sequence[Sequence[Found]]) -> Shortlist:
        places: list[tuple[int, int]] = []

        def read(number: int) -> str:
            family, child = places[number]
            loader = self.index_loader if _is_indexed(families[family]) else self.loader
            return loader.words_of(families[family][child])

        files, known = Surveyed(read), set[str]()
        for family, children in enumerate(families):
            if isinstance(children, Matches) and _is_indexed(children):
                added = self._add_matches(children, files, known)
            else:
                added = self._add_children(children, files)
            places += zip(repeat(family), added)
        most = self.limits.parsed_bytes
        long = [size for size in files.sizes if size > most]
        size = sum(files.sizes) - sum(long) + most * len(long)
        if size > self.limits.ranked_bytes:
            return Shortlist({}, phrase("too_much_to_rank", limit=byte_size(self.limits.ranked_bytes)))
        index = self.index_for(size >= self.limits.saved_index_bytes)
        survey = Survey(files, question, self.gate, self.work, self.progress, self.read_ahead)
        try:
            corpus, unread = survey.run(index)
        except Refusal as refusal:
            return Shortlist({}, refusal.message)
        best = {
            Place(*places[number]): signals for number, signals in best_files(question, corpus, _RANKED_FILES).items()
        }
        if unread:
            return Shortlist(best, phrase("index_unfinished", count=unread))
        if long and len(places) > self.limits.focused_files:
            return Shortlist(best, phrase("ranked_by_start", count=len(long), limit=byte_size(most)))
        return Shortlist(best)

    def _add_children(self, children: Sequence[Found], files: Surveyed) -> list[int]:
        """Returns the numbers of those that were added. The policy is asked before any has a part in the ranking."""
        added = []
        for number, found in enumerate(children):
            self.work.spend()
            if self.policy.permits(found, "derived"):
                added.append(number)
                files.names.append(found.ref.target)
                files.keys.append(None)
                files.sizes.append(found.ref.size or 0)
        return added

    def _add_matches(self, matches: Matches, files: Surveyed, known: set[str]) -> list[int]:
        """Each is only looked at here. The gate has its say when it is read, and what it refuses has no words."""
        added = [number for number, path in enumerate(matches.paths) if path not in known]
        known.update(matches.paths)
        if self.policy.is_set:
            added = [number for number in added if self.policy.permits(matches.unchecked(number), "derived")]
        files.names += self.gate.targets([matches.paths[number] for number in added])
        stat = self.gate.files.stat
        for number in added:
            path = matches.paths[number]
            if number % _CHECKED_EVERY == 0:
                self.work.spend()
            try:
                kind, size, stamp = stat(path) or _GONE
            except OSError:
                kind, size, stamp = _GONE
            files.keys.append(key_of(path, stamp) if kind == "file" and stamp is not None else None)
            files.sizes.append(size)
        return added


def _is_indexed(children: Sequence[Found]) -> bool:
    """The index has whole files, and not the parts that a selector picks or a diff's patches."""
    return isinstance(children, Matches) and children.selector is None
