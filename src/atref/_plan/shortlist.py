"""Ranks the children of globs and diffs as whole files, so that only the best need be parsed."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from atref._errors import Refusal
from atref._files.storage import Stat
from atref._index.survey import Survey, Surveyed
from atref._index.word_index import key_of
from atref._kinds.call import Call
from atref._kinds.glob import Matches
from atref._kinds.kind import Found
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


class Ranker:
    def __init__(self, call: Call) -> None:
        self._call = call

    def shortlist(self, question: Question, families: Sequence[Sequence[Found]]) -> Shortlist:
        call = self._call
        places: list[tuple[int, int]] = []

        def read(number: int) -> str:
            family, child = places[number]
            loader = call.index_loader if _is_indexed(families[family]) else call.loader
            return loader.words_of(families[family][child])

        files, known = Surveyed(read), set[str]()
        for family, children in enumerate(families):
            if isinstance(children, Matches) and _is_indexed(children):
                added = self._add_matches(children, files, known)
            else:
                added = self._add_children(children, files)
            places += zip(repeat(family), added)
        most = call.limits.parsed_bytes
        long = [size for size in files.sizes if size > most]
        size = sum(files.sizes) - sum(long) + most * len(long)
        if size > call.limits.ranked_bytes:
            return Shortlist({}, phrase("too_much_to_rank", limit=byte_size(call.limits.ranked_bytes)))
        index = call.shared.word_index(call.index_identity, size >= call.limits.saved_index_bytes)
        survey = Survey(files, question, call.gate, call.work, call.shared.report_progress, call.read_ahead)
        try:
            corpus, unread = survey.run(index)
        except Refusal as refusal:
            return Shortlist({}, refusal.message)
        best = {
            Place(*places[number]): signals for number, signals in best_files(question, corpus, _RANKED_FILES).items()
        }
        if unread:
            return Shortlist(best, phrase("index_unfinished", count=unread))
        if long and len(places) > call.limits.focused_files:
            return Shortlist(best, phrase("ranked_by_start", count=len(long), limit=byte_size(most)))
        return Shortlist(best)

    def _add_children(self, children: Sequence[Found], files: Surveyed) -> list[int]:
        """Returns the numbers of those that were added. The policy is asked before any has a part in the ranking."""
        added = []
        for number, found in enumerate(children):
            self._call.work.spend()
            if self._call.policy.permits(found, "derived"):
                added.append(number)
                files.names.append(found.ref.target)
                files.keys.append(None)
                files.sizes.append(found.ref.size or 0)
        return added

    def _add_matches(self, matches: Matches, files: Surveyed, known: set[str]) -> list[int]:
        """Each is only looked at here. The gate has its say when it is read, and what it refuses has no words."""
        added = [number for number, path in enumerate(matches.paths) if path not in known]
        known.update(matches.paths)
        if self._call.policy.is_set:
            added = [number for number in added if self._call.policy.permits(matches.unchecked(number), "derived")]
        files.names += self._call.gate.targets([matches.paths[number] for number in added])
        stat = self._call.gate.files.stat
        for number in added:
            path = matches.paths[number]
            if number % _CHECKED_EVERY == 0:
                self._call.work.spend()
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
