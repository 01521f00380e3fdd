"""Ranks the children of globs and diffs as whole files, so that only the best need be parsed."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from atref._expand.focus.survey import File, Progress, Survey, stamped
from atref._expand.focus.word_index import WordIndex
from atref._expand.load import Loader
from atref._files.gate import Gate
from atref._focus.files import FileSignals, best_files
from atref._focus.question import Question
from atref._kinds.glob import Matches
from atref._kinds.kind import Found
from atref._kinds.policy import Policy
from atref._limits import Limits, Work
from atref._text import byte_size
from atref._wording import say

# More than this many are never parsed, but the model is given their names.
_RANKED_FILES = 300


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

    def shortlist(self, question: Question, families: Sequence[Sequence[Found]]) -> Shortlist:
        places, files, known = [], [], set()
        for number, children in enumerate(families):
            for child, file in self._files(children):
                if not file.key or file.key not in known:
                    known.add(file.key)
                    places.append(Place(number, child))
                    files.append(file)
        most = self.limits.parsed_bytes
        size = sum(min(file.size, most) for file in files)
        if size > self.limits.ranked_bytes:
            return Shortlist({}, say("too_much_to_rank", limit=byte_size(self.limits.ranked_bytes)))
        index = self.index_for(size >= self.limits.saved_index_bytes)
        survey = Survey(files, question, self.gate, self.work, self.progress)
        corpus, unread = survey.run(index)
        best = {places[number]: signals for number, signals in best_files(question, corpus, _RANKED_FILES).items()}
        if unread:
            return Shortlist(best, say("index_unfinished", count=unread))
        long = sum(file.size > most for file in files) if len(files) > self.limits.focused_files else 0
        return Shortlist(best, say("ranked_by_start", count=long, limit=byte_size(most)) if long else "")

    def _files(self, children: Sequence[Found]) -> Iterator[tuple[int, File]]:
        """The policy is asked about each before it can have any part in the ranking."""
        if not isinstance(children, Matches) or children.selector:
            for number, found in enumerate(children):
                self.work.spend()
                if self._is_permitted(found):
                    read = partial(self.loader.words_of, found)
                    yield number, File(found.ref.target, b"", None, found.ref.size or 0, read)
            return

        def read_match(number: int) -> str:
            return self.index_loader.words_of(children[number])

        for number, path in enumerate(children.paths):
            self.work.spend()
            if not self.policy.is_set or self._is_permitted(children.unchecked(number)):
                stamp, size = stamped(self.gate, path)
                yield (
                    number,
                    File(self.gate.place(path)[1], os.fsencode(path), stamp, size, partial(read_match, number)),
                )

    def _is_permitted(self, found: Found) -> bool:
        vetted = self.policy.vetted(found, "derived")
        return vetted is not None and vetted.refusal is None
