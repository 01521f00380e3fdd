"""Ranks the children of globs and diffs as whole files, so that only the best need be parsed."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress, count
from typing import NamedTuple

from atref._errors import Refusal
from atref._index.parts import WORDS
from atref._index.shard import rounded
from atref._index.view import Table, View, size_to_rank
from atref._kinds.call import Call
from atref._kinds.glob import Matches
from atref._kinds.kind import Found
from atref._rank.files import Corpus, FileSignals, best_files
from atref._rank.question import Question
from atref._text import byte_size
from atref._wording import phrase

# More than this many are never parsed, but the model is given their names.
_RANKED_FILES = 150


class ChildNumber(NamedTuple):
    """A child, by the number of its group and its own number in that."""

    group: int
    child: int


class Shortlist(NamedTuple):
    """`best` is in order. `remark` says what ranking had to leave out."""

    best: dict[ChildNumber, FileSignals]
    remark: str = ""


class Ranker:
    def __init__(self, call: Call) -> None:
        self._call = call

    def shortlist(self, question: Question, groups: Sequence[Sequence[Found]]) -> Shortlist:
        call = self._call
        # The index has whole files, and not the parts that a selector picks or a diff's patches.
        globs = {n: one for n, one in enumerate(groups) if isinstance(one, Matches) and one.selector is None}
        paths = self._permitted_paths(list(globs.values()))
        others = self._permitted_children({n: one for n, one in enumerate(groups) if n not in globs})
        table = Table(View(call), WORDS, paths) if paths else None
        sizes = [*(table.sizes if table else ()), *(found.ref.size or 0 for found in others.values())]
        try:
            size_to_rank(sizes, call.limits)
            corpus = self._corpus(question, table, list(others.values()))
        except Refusal as refusal:
            return Shortlist({}, refusal.message)
        ranked = best_files(question, corpus, _RANKED_FILES)
        places = dict(enumerate(others, len(paths)))
        numbers = {paths[number]: number for number in ranked if number < len(paths)}
        for group, matches in globs.items():
            for child in compress(count(), map(numbers.__contains__, matches.paths)):
                places.setdefault(numbers[matches.paths[child]], ChildNumber(group, child))
        best = {places[number]: signals for number, signals in ranked.items()}
        most = call.limits.parsed_bytes
        if table and table.missing:
            return Shortlist(best, phrase("index_unfinished", count=len(table.missing)))
        if len(sizes) > call.limits.focused_files and (long := [size for size in sizes if size > most]):
            return Shortlist(best, phrase("ranked_by_start", count=len(long), limit=byte_size(most)))
        return Shortlist(best)

    def _permitted_paths(self, globs: Sequence[Matches]) -> list[str]:
        """Each once. The gate has its say when a file is read, and what it refuses has no words."""
        policy = self._call.policy
        if not policy.is_set:
            return globs[0].paths if len(globs) == 1 else list(dict.fromkeys(chain(*(one.paths for one in globs))))
        permitted = (
            path
            for matches in globs
            for number, path in enumerate(matches.paths)
            if policy.permits(matches.unchecked(number), "derived")
        )
        return list(dict.fromkeys(permitted))

    def _permitted_children(self, groups: Mapping[int, Sequence[Found]]) -> dict[ChildNumber, Found]:
        """The policy is asked before any has a part in the ranking."""
        permitted = {}
        for group, children in groups.items():
            for number, found in enumerate(children):
                self._call.work.spend()
                if self._call.policy.permits(found, "derived"):
                    permitted[ChildNumber(group, number)] = found
        return permitted

    def _corpus(self, question: Question, table: Table | None, others: Sequence[Found]) -> Corpus:
        """The table's files come first. The others are read now."""
        names: list[str] = []
        lengths: list[int] = []
        generated: set[int] = set()
        postings: dict[str, dict[int, list[int]]] = {}
        if table:
            table.refresh()
            postings = table.postings(question.terms)
            names, lengths, generated = self._call.gate.targets(table.paths), table.lengths[:], set(table.generated)
        for number, found in enumerate(others, len(names)):
            try:
                text = self._call.loader.words_of(found)
            except Refusal:
                text = ""
            entry = WORDS.of(found.ref.target, text)
            names.append(found.ref.target)
            lengths.append(entry.length)
            if entry.is_generated:
                generated.add(number)
            for term in question.terms.keys() & entry.counts.keys():
                postings.setdefault(term, {}).setdefault(rounded(entry.counts[term]), []).append(number)
        return Corpus(names, lengths, postings, frozenset(generated))
