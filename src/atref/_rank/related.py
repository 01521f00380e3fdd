"""Ranks passages by how likely a job on the seeds is to need them: by references, shared words and nearness."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from operator import mul
from typing import Literal, NamedTuple, TypeVar

from atref._files.roles import is_example, is_test, is_test_code
from atref._rank import bm25
from atref._rank.files import Corpus
from atref._rank.question import Question, phrases
from atref._rank.words import count_terms, terms, words
from atref._read.passages import Passage
from atref._types import Ranges

Key = TypeVar("Key")
# In order of how much each says. One that is `used` is referred to by a seed, and a `further` one by related code.
TieSort = Literal["leftover", "caller", "override", "used", "importer", "further"]
_SORTS = "leftover", "caller", "override", "used", "importer", "further"


class Tie(NamedTuple):
    """A reference between these lines and the definition called `name`. `weight` is how much that one matters."""

    file: str
    first: int
    last: int
    sort: TieSort
    name: str
    is_sure: bool
    is_by_word: bool = False
    is_in_focus: bool = False
    weight: float = 1


class SeedText(NamedTuple):
    """`focus` is the part of it that changed or failed, and `names` are those of its definitions."""

    file: str
    ranges: Ranges
    names: Sequence[tuple[str, ...]]
    text: str
    focus: str
    is_failing_test: bool


class Neighbour(NamedTuple):
    file: str
    passages: Sequence[Passage]


class Signals(NamedTuple):
    """Each is from 0 to about 1."""

    # Words: of the question, of the seeds, and of what changed or failed.
    question: float = 0
    question_in_name: float = 0
    seed_words: float = 0
    seed_identifiers: float = 0
    focus_words: float = 0
    focus_identifiers: float = 0
    seed_words_in_name: float = 0
    same_code: float = 0
    # References
    caller: float = 0
    override: float = 0
    used: float = 0
    used_in_focus: float = 0
    in_used_class: float = 0
    importer: float = 0
    further: float = 0
    namesake: float = 0
    # Its file
    file_words: float = 0
    file_tied: float = 0
    same_file: float = 0
    same_folder: float = 0
    same_stem: float = 0
    changed_together: float = 0
    # How many passages the file has. Its words are spread over them all.
    crowding: float = 0
    is_test: float = 0
    is_example: float = 0
    # Itself
    is_function: float = 0
    # The imports, which a change so often adds to.
    is_opening: float = 0
    code_share: float = 0
    length: float = 0


# The first two were fitted to the places that real commits changed, in 14 projects, and rounded. Words matter most,
# since what has to change with a function is seldom just one reference away. A test is seldom such a place, so the
# best tests are sent whatever their score.
_FOR_A_CHANGE = Signals(
    question=3.5, question_in_name=0.6, seed_words=1.7, seed_identifiers=1, focus_words=1.5, focus_identifiers=1.5,
    seed_words_in_name=0.8, same_code=0.7, caller=1, override=1.8, used=0.5, used_in_focus=0.2, importer=0.4,
    further=0.1, file_words=0.6, file_tied=0.7, same_folder=0.5, same_stem=0.3, changed_together=1.4, crowding=-2,
    is_test=-4.2, is_example=-1.3, is_opening=1, code_share=0.7, length=0.4,
)  # fmt: skip
_FOR_A_TEST = Signals(
    question=0.5, seed_words=2.8, seed_identifiers=2, focus_words=1.3, focus_identifiers=0.5, seed_words_in_name=1.3,
    used=0.4, used_in_focus=0.3, in_used_class=0.3, further=1.3, file_words=1.8, file_tied=1.2, same_stem=1.4,
    changed_together=2.2, crowding=-1.8, is_test=-5, is_example=-2, is_function=1.3, is_opening=1.5, code_share=1.4,
    length=0.7,
)  # fmt: skip
_FOR_A_FILE = Signals(
    file_words=2, file_tied=2, same_folder=0.4, same_stem=1.5, changed_together=1.5, is_test=-2.5, is_example=-1.5
)
_FILES_BY_WORDS = 400

# A passage with less chance than this for each 1,000 characters is not worth sending, unless a reference ties it.
_LEAST_DENSITY = 0.002
# Nor is one whose only shared words are in more than this share of the files, or of the passages, as keywords are.
_EVERYDAY_IN_FILES, _EVERYDAY_IN_PASSAGES = 0.5, 0.25
# This many of the callers, of the tests and of what the seeds use come first, whatever their score.
_OF_EACH = 3
# A passage costs this much besides its text, and counts as at least this long.
_OVERHEAD, _SHORTEST = 120, 150
_MAX_TERMS, _MAX_SEED_CHARS = 200, 30_000
# A word that more than this share of the files have says nothing of why a passage came.
_COMMON, _COMMON_HERE, _WORDS_SHOWN = 0.1, 0.03, 2
_KEYWORDS = frozenset(
    b"async await const def else export extends func function impl import let package pub static struct var".split()
)
# A word in this few places is rare, however small the project.
_FEW = 3
# What a tie counts for if it is only possible.
_POSSIBLE = 0.5
_OPENING_LINES = 60
_ONCE_TOGETHER = math.log1p(1) / 3
_TEST_AFFIX = re.compile(r"^(?:test_?|_)|(?:[._-]?(?:tests?|spec))$")


class Ranked(NamedTuple):
    """`chance` is its share of what the job is likely to need. Its `ties` come strongest first."""

    file: str
    passage: Passage
    signals: Signals
    chance: float
    ties: Sequence[Tie]
    has_telling_word: bool

    @property
    def name(self) -> str:
        return ".".join(self.passage.definition.names[-2:]) if self.passage.definition else ""

    @property
    def density(self) -> float:
        return 1_000 * self.chance / (len(self.passage.text) + _OVERHEAD)


class _Row(NamedTuple):
    file: str
    passage: Passage
    counts: Counter[str]
    identifiers: frozenset[bytes]
    phrases: frozenset[tuple[bytes, ...]]
    in_name: Counter[str]


def terms_of(seeds: Sequence[SeedText]) -> list[str]:
    """Those that the index is asked about: of what changed or failed first, and of whole identifiers before parts."""
    found: dict[str, None] = {}
    for text in "\n".join(seed.focus for seed in seeds), "\n".join(seed.text for seed in seeds):
        each = [terms(word) for word, _ in Counter(words(text[:_MAX_SEED_CHARS])).most_common()]
        found |= dict.fromkeys([*(some[0] for some in each if some), *chain(*each)])
    return list(found)[:_MAX_TERMS]


class Ranking:
    """It starts with what the index knows of all the files, and is then given the passages of the likeliest."""

    def __init__(
        self, seeds: Sequence[SeedText], question: Question | None, corpus: Corpus, together: Mapping[str, int]
    ) -> None:
        self._seeds = seeds
        self._asked = question.weights if question else {}
        self._together = together
        self.is_for_a_test = all(seed.is_failing_test for seed in seeds)
        self._weights = _FOR_A_TEST if self.is_for_a_test else _FOR_A_CHANGE
        whole = "\n".join(seed.text for seed in seeds)[:_MAX_SEED_CHARS]
        focus = "\n".join(seed.focus for seed in seeds)[:_MAX_SEED_CHARS]

        total = len(corpus.paths)
        having = {term: sum(map(len, by_count.values())) for term, by_count in corpus.postings.items()}
        self._rarity = {term: bm25.rarity(count, total) / bm25.rarity(1, total) for term, count in having.items()}
        self._is_common = {term for term, count in having.items() if count > max(_FEW, _COMMON * total)}
        self._everyday = {term for term, count in having.items() if count > max(_FEW, _EVERYDAY_IN_FILES * total)}
        self._seed_terms, self._focus_terms = self._weighted(whole), self._weighted(focus)
        self._seed_words, self._focus_words = self._identifiers(whole), self._identifiers(focus)
        self._phrases = frozenset(phrases(words(focus or whole)))
        self._wanted = {*self._asked, *self._seed_terms, *self._focus_terms}

        queries = [one for one in (self._asked, self._seed_terms, self._focus_terms) if one]
        columns = [bm25.scores(weights, corpus.postings, corpus.lengths) for weights in queries]
        by_words = bm25.scaled([sum(row) for row in zip(*columns, strict=True)])
        scores = enumerate(by_words)
        self._by_words = {corpus.paths[n]: score for n, score in scores if score and n not in corpus.generated}
        self._rows: list[_Row] = []
        self._having: Counter[bytes] = Counter()
        self._ties: dict[str, list[Tie]] = defaultdict(list)
        self._ranked: list[Ranked] = []

    def add(self, neighbours: Sequence[Neighbour], ties: Sequence[Tie]) -> None:
        for tie in ties:
            self._ties[tie.file].append(tie)
        for file, passages in neighbours:
            own = [run for seed in self._seeds if seed.file == file for run in seed.ranges]
            outside = (one for one in passages if not any(a <= one.first and one.last <= b for a, b in own))
            self._rows += [self._row(file, passage) for passage in outside]
        self._having = Counter(chain.from_iterable(row.identifiers for row in self._rows))
        scored = list(self._scored())
        total = math.fsum(one.chance for one in scored)
        self._ranked = sorted((one._replace(chance=one.chance / total) for one in scored), key=lambda one: -one.density)

    def likeliest_files(self, ties: Sequence[Tie], may_matter: Callable[[str], bool]) -> list[str]:
        """The files that are worth parsing, in order, with the best tests among the first."""
        by_file: dict[str, list[Tie]] = defaultdict(list)
        for tie in ties:
            by_file[tie.file].append(tie)
        by_words = sorted(self._by_words, key=lambda file: -self._by_words[file])[:_FILES_BY_WORDS]
        files = filter(may_matter, dict.fromkeys([*by_file, *self._together, *by_words]))
        signals = {file: self._of_a_file(file, by_file[file]) for file in files}
        ordered = sorted(signals, key=lambda file: -_score(signals[file], _FOR_A_FILE))
        tests = [file for file in ordered if signals[file].is_test and signals[file].file_tied]
        return list(dict.fromkeys([*tests[:_OF_EACH], *ordered]))

    def functions(self) -> list[Ranked]:
        """Those of the product, the likeliest first."""
        found = (one for one in self._ranked if one.signals.is_function and not one.signals.is_test)
        return sorted(filter(self._is_worth_sending, found), key=lambda one: -one.chance)

    def best(self) -> list[Ranked]:
        """What is worth sending, in order. What a reviewer must see, and a few of each sort of tie, come first."""

        def tied(sorts: Sequence[TieSort], in_tests: bool) -> list[Ranked]:
            found = (one for one in self._ranked if one.ties and bool(one.signals.is_test) == in_tests)
            direct = (one for one in found if one.ties[0].sort in sorts)
            return sorted(direct, key=lambda one: not one.ties[0].is_sure)

        first = [*tied(["leftover"], False), *tied(["leftover"], True)]
        lists = [tied(["caller", "override"], False), tied(["used"], False), tied(["caller", "used"], True)]
        # A test has many namesakes, so a guess at which one is meant is seldom right.
        lists[-1] = [one for one in lists[-1] if one.ties[0].sort == "caller" or _is_no_guess(one)]
        for place in range(_OF_EACH):
            first += [some[place] for some in lists if some[place:]]
        rest = (one for one in self._ranked if self._is_worth_sending(one))
        return list(_with_openings_last(list({id(one): one for one in [*first, *rest]}.values())))

    def unranked_callers(self) -> list[Tie]:
        """Those in the files that were not among the likeliest."""
        ranked = {row.file for row in self._rows} | {seed.file for seed in self._seeds}
        ties = (tie for file, some in self._ties.items() if file not in ranked for tie in some)
        return sorted((tie for tie in ties if tie.sort in ("leftover", "caller")), key=lambda tie: not tie.is_sure)

    def shared_words(self, one: Ranked) -> list[str]:
        """The rarest identifiers that it has in common with the seeds."""
        weights = self._seed_words | {word: 2 * weight for word, weight in self._focus_words.items()}
        shared = weights.keys() & words(one.passage.text)
        shared = {word for word in shared if terms(word)[0] not in self._is_common and self._is_rare_here(word)}
        rarest = sorted(shared, key=lambda word: (-weights[word], word))
        return [word.decode(errors="replace") for word in rarest[:_WORDS_SHOWN]]

    def _of_a_file(self, file: str, ties: Sequence[Tie]) -> Signals:
        folder, stem = file.rpartition("/")[0], _stem(file)
        direct = {(tie.first, tie.is_sure) for tie in ties if tie.sort != "further"}
        return Signals(
            file_words=self._by_words.get(file, 0),
            file_tied=min(1, math.log1p(sum(1 if is_sure else _POSSIBLE for _, is_sure in direct)) / 2),
            same_file=any(seed.file == file for seed in self._seeds),
            same_folder=any(seed.file.rpartition("/")[0] == folder for seed in self._seeds),
            same_stem=any(seed.file != file and _stem(seed.file) == stem for seed in self._seeds),
            changed_together=math.log1p(self._together.get(file, 0)) / 3,
            is_test=is_test(file),
            is_example=is_example(file),
        )

    def _is_worth_sending(self, one: Ranked) -> bool:
        signals = one.signals
        is_direct = bool(one.ties) and one.ties[0].sort not in ("further", "importer")
        if self.is_for_a_test and signals.is_test:
            # Its helpers, and not the tests beside it.
            return is_direct and _is_no_guess(one)
        is_close = signals.same_file or signals.same_stem or signals.changed_together > _ONCE_TOGETHER
        return is_direct or (one.density >= _LEAST_DENSITY and bool(one.ties or one.has_telling_word or is_close))

    def _is_rare_here(self, word: bytes) -> bool:
        """An import's alias may be in few of a project's files, and still be all over the nearby ones."""
        return self._having[word] <= max(_FEW, _COMMON_HERE * len(self._rows))

    def _weighted(self, text: str) -> dict[str, float]:
        counts = count_terms(text).items()
        return {term: (1 + math.log(count)) * self._rarity[term] for term, count in counts if term in self._rarity}

    def _identifiers(self, text: str) -> dict[bytes, float]:
        """By how rare each is in the whole project."""
        found = (
            (word, terms(word)) for word in dict.fromkeys(words(text)) if not (word.isdigit() or word in _KEYWORDS)
        )
        return {word: self._rarity[some[0]] for word, some in found if some and some[0] in self._rarity}

    def _row(self, file: str, passage: Passage) -> _Row:
        found = words(passage.text)
        counts = Counter(filter(self._wanted.__contains__, chain.from_iterable(map(terms, found))))
        identifiers = frozenset(word for word in set(found) if word in self._seed_words or word in self._focus_words)
        name = passage.definition.names[-1] if passage.definition else ""
        in_name = Counter(term for term in count_terms(name) if term in self._wanted)
        return _Row(file, passage, counts, identifiers, self._phrases.intersection(phrases(found)), in_name)

    def _scored(self) -> Iterator[Ranked]:
        rows = self._rows
        lengths, same = [max(_SHORTEST, len(row.passage.text)) for row in rows], [1] * len(rows)
        in_text = bm25.postings_of(row.counts for row in rows)
        in_names = bm25.postings_of(row.in_name for row in rows)
        columns = zip(
            bm25.scores(self._asked, in_text, lengths),
            bm25.scores(self._asked, in_names, same),
            bm25.scores(self._seed_terms, in_text, lengths),
            _shared([row.identifiers for row in rows], self._seed_words),
            bm25.scores(self._focus_terms, in_text, lengths),
            _shared([row.identifiers for row in rows], self._focus_words),
            bm25.scores(self._focus_terms or self._seed_terms, in_names, same),
            _shared([row.phrases for row in rows], dict.fromkeys(self._phrases, 1)),
            strict=True,
        )
        most = max(_FEW, _EVERYDAY_IN_PASSAGES * len(rows))
        telling = {term for term, by_count in in_text.items() if sum(map(len, by_count.values())) <= most}
        telling -= {*self._everyday, *filter(str.isdigit, telling)}
        sizes = Counter(row.file for row in rows)
        of_files = {file: self._of_a_file(file, self._ties[file]) for file in sizes}
        for row, by_words in zip(rows, columns, strict=True):
            ties = _ties_of(row.passage, self._ties[row.file])
            of_file = of_files[row.file]._replace(crowding=math.log(sizes[row.file]) / 5)
            signals = Signals(*by_words, *self._of_a_passage(row, ties, of_file)[len(by_words) :])
            odds = math.exp(_score(signals, self._weights))
            yield Ranked(row.file, row.passage, signals, odds, ties, not telling.isdisjoint(row.counts))

    def _of_a_passage(self, row: _Row, ties: Sequence[Tie], of_file: Signals) -> Signals:
        passage, definition = row.passage, row.passage.definition
        names = definition.names if definition else ()

        def strongest(sort: TieSort, in_focus: bool = False) -> float:
            fitting = (tie for tie in ties if tie.sort == sort and tie.is_in_focus >= in_focus)
            return max((tie.weight * (1 if tie.is_sure else _POSSIBLE) for tie in fitting), default=0)

        around = (tie for tie in self._ties[row.file] if tie.first < passage.first <= tie.last and tie not in ties)
        return of_file._replace(
            caller=max(strongest("caller"), strongest("leftover")),
            override=strongest("override"),
            used=strongest("used"),
            used_in_focus=strongest("used", in_focus=True),
            in_used_class=any(tie.sort == "used" for tie in around),
            importer=strongest("importer"),
            further=math.sqrt(strongest("further")),
            namesake=any(names[-1:] == one[-1:] for seed in self._seeds for one in seed.names),
            is_test=of_file.is_test or (row.file.endswith(".rs") and is_test_code(row.file, names)),
            is_function=bool(definition and definition.role == "function"),
            is_opening=definition is None and passage.first < _OPENING_LINES,
            code_share=passage.code_share,
            length=math.log(len(passage.text) + _OVERHEAD) - math.log(_OVERHEAD),
        )


def _is_no_guess(one: Ranked) -> bool:
    return one.ties[0].is_sure or bool(one.signals.same_file)


def _with_openings_last(wanted: Sequence[Ranked]) -> Iterator[Ranked]:
    """A file's imports are of use only with some of its code, so they wait for that."""
    waiting: dict[str, list[Ranked]] = defaultdict(list)
    begun = set()
    for one in wanted:
        if one.signals.is_opening and not (one.ties or one.signals.same_file or one.file in begun):
            waiting[one.file].append(one)
        else:
            begun.add(one.file)
            yield from (one, *waiting.pop(one.file, ()))


def _score(signals: Signals, weights: Signals) -> float:
    return math.fsum(map(mul, weights, signals))


def _shared(have: Sequence[frozenset[Key]], weights: Mapping[Key, float]) -> list[float]:
    """For each set, the weight of what it has. What many of the sets have counts for less."""
    having = Counter(chain.from_iterable(have))
    worth = {key: weight * bm25.rarity(having[key], len(have)) ** 2 for key, weight in weights.items() if having[key]}
    return bm25.scaled([math.sqrt(math.fsum(worth.get(key, 0) for key in some)) for some in have])


def _ties_of(passage: Passage, ties: Sequence[Tie]) -> list[Tie]:
    """A tie to a function holds for all its passages, and one to a class for its opening and its constructor."""
    definition = passage.definition
    header = definition and (definition.header or definition.first)
    is_constructor = bool(definition) and _is_constructor(definition.names if definition else ())
    found = [
        tie
        for tie in ties
        if passage.first <= tie.first <= passage.last
        or (tie.sort in ("used", "further") and tie.first == header and definition and definition.role != "class")
        or (is_constructor and tie.sort == "used" and tie.first < passage.first <= tie.last)
    ]
    return sorted(found, key=lambda tie: (_SORTS.index(tie.sort), not tie.is_sure))


def _is_constructor(names: tuple[str, ...]) -> bool:
    return len(names) > 1 and names[-1] in ("__init__", "constructor", "initialize", "__construct", names[-2])


def _stem(file: str) -> str:
    """What a file has in common with its test, or a header with its source."""
    *folders, name = file.lower().split("/")
    stem = _TEST_AFFIX.sub("", name.rpartition(".")[0] or name)
    return folders[-1] if folders and stem in ("index", "mod", "_init__") else stem
