"""From seeds to pieces: finds the files that may matter, has their passages ranked, and says why each came."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from atref._code.around import definition_around
from atref._code.languages import code_files
from atref._errors import Refusal
from atref._files.roles import is_generated, is_test, is_vendored
from atref._follow import ties as following
from atref._follow.codebase import Codebase, shown
from atref._follow.links import has_links, interleaved, linked
from atref._follow.seeds import Seed, seeds_of
from atref._kinds.call import Call
from atref._kinds.kind import Extras, Found, Others, Piece, ReadSource
from atref._rank.files import Corpus
from atref._rank.question import Question
from atref._rank.related import Neighbour, Ranked, Ranking, SeedText, Tie, terms_of
from atref._read.document import Excerpt
from atref._read.passages import passages
from atref._text import visible
from atref._wording import localise, phrase

# More than this gained almost nothing on real changes, and it is "little else" at the default budget.
_MOST_TOKENS = 7_900
# Parsing is what costs, so only the likeliest files are looked at.
_MAX_FILES, _MAX_BYTES = 30, 500_000
# The references of this many of the best functions are followed one step further, this many times over.
_FURTHER, _STEPS, _STEPS_FROM_A_TEST = 3, 2, 3
_MAX_NAMED = 20
# Beside `@codebase`, the question chooses the rest.
_STEERING_CHARS = 14_000


def related(call: Call, origin: str, others: Others) -> Extras:
    links = linked(call, origin, others)
    sources = [source for source in others.sources() if not (links and has_links(source, others))]
    if not any(source.ref.entry and not source.ref.entry.is_folder for source in sources):
        if links:
            return links._replace(most_tokens=_MOST_TOKENS)
        raise Refusal("no_match", phrase("related_to_what"))
    code = Codebase(call)
    pieces = _pieces(seeds_of(sources, code), others.question, code, origin)
    extras = Extras(pieces, _named, _MOST_TOKENS)
    return interleaved(extras, links) if links else extras


def under_test(call: Call, test: Found, others: Others) -> Extras:
    """An assertion has no frame in the product, so the code that the test exercises comes along."""
    if others.has_related:
        return Extras((), lambda _: None)
    code = Codebase(call)
    seeds = seeds_of([one for one in others.sources() if one.ref == test.ref], code)
    return Extras(_pieces(seeds, others.question, code, "trace"), lambda _: None, _MOST_TOKENS)


def best_places(call: Call, sources: Sequence[ReadSource], question: Question | None) -> list[tuple[str, int]]:
    """For a question about the whole project: the path and the first line of each of the most related passages."""
    code = Codebase(call)
    seeds = seeds_of(sources, code)
    best = ranked(seeds, question, following.changed_with(seeds, code), code).best() if seeds else []
    sizes = accumulate(len(one.passage.text) for one in best)
    kept = (one for one, size in zip(best, sizes, strict=True) if size <= _STEERING_CHARS)
    return [(code.path_of(one.file), one.passage.first) for one in kept]


def _pieces(seeds: Sequence[Seed], question: Question | None, code: Codebase, origin: str) -> list[Piece]:
    if not seeds:
        return []
    together = following.changed_with(seeds, code)
    ranking = ranked(seeds, question, together, code)
    best = [piece for one in ranking.best() for piece in _piece(one, ranking, together, code, origin)]
    return best + [piece for tie in ranking.unranked_callers() for piece in _call(tie, code, origin)]


def ranked(seeds: Sequence[Seed], question: Question | None, together: Counter[str], code: Codebase) -> Ranking:
    texts = [_text_of(seed, code) for seed in seeds]
    ties = [*following.users_of(seeds, code), *following.used_by(seeds, code)]
    words = code.words
    postings = words.postings({*terms_of(texts), *(question.terms if question else ())})
    corpus = Corpus(code.names, words.lengths, postings, frozenset(words.generated))
    ranking = Ranking(texts, question, corpus, together)
    endings = {seed.file.rpartition(".")[2] for seed in seeds}
    may_matter = partial(_may_matter, endings)
    seen: set[str] = set()

    def add(files: Sequence[str], more_ties: Sequence[Tie]) -> None:
        new = [file for file in dict.fromkeys(files) if file not in seen]
        seen.update(new)
        ranking.add([neighbour for file in new for neighbour in _neighbour(file, code)], more_ties)

    leftovers = [tie.file for tie in ties if tie.sort == "leftover"]
    likeliest = _affordable(ranking.likeliest_files(ties, may_matter), code)
    add([*(seed.file for seed in seeds), *leftovers[:_MAX_FILES], *likeliest], ties)
    followed: set[tuple[str, int]] = set()
    for _ in range(_STEPS_FROM_A_TEST if ranking.is_for_a_test else _STEPS):
        functions = ranking.functions()
        new = [one for one in functions if (one.file, one.passage.first) not in followed]
        # A fault may lie several calls below its test, in code that shares no word with it.
        best = [*new[:_FURTHER], *[one for one in new[_FURTHER:] if one.ties and ranking.is_for_a_test][:_FURTHER]]
        followed.update((one.file, one.passage.first) for one in best)
        further = [
            following.tie_to(target, "further", one.name)._replace(weight=one.chance / functions[0].chance)
            for one in best
            for target in code.resolver.targets(one.file, one.passage.first, one.passage.last)
            if target.names[-1:] != tuple(one.name.split(".")[-1:])
        ]
        add([tie.file for tie in further if tie.is_sure and may_matter(tie.file)][:_MAX_FILES], further)
    return ranking


def _may_matter(endings: set[str], file: str) -> bool:
    is_code = bool(code_files([file])) or file.rpartition(".")[2] in endings
    return is_code and not is_generated(file) and not is_vendored(file)


def _affordable(files: Sequence[str], code: Codebase) -> list[str]:
    sizes = dict(zip(code.names, code.words.sizes, strict=True))
    kept: list[str] = []
    left = _MAX_BYTES
    for file in files[: 2 * _MAX_FILES]:
        if len(kept) < _MAX_FILES and sizes.get(file, 0) <= left:
            kept.append(file)
            left -= sizes.get(file, 0)
    return kept


def _text_of(seed: Seed, code: Codebase) -> SeedText:
    lines = code.lines(seed.file)
    texts = lines.texts if lines else []
    whole = "\n".join(text for first, last in seed.ranges for text in texts[first - 1 : last])
    focus = "\n".join([*(texts[number - 1] for number in seed.focus), seed.gone])
    names = [one.names for one in seed.definitions]
    return SeedText(seed.file, seed.ranges, names, whole, focus.strip(), seed.is_failing_test)


def _neighbour(file: str, code: Codebase) -> list[Neighbour]:
    lines = code.lines(file)
    if lines is None or lines.shape != "text":
        return []
    return [Neighbour(file, [one for one in passages(lines, code.definitions(file)) if not one.chars])]


def _piece(one: Ranked, ranking: Ranking, together: Counter[str], code: Codebase, origin: str) -> list[Piece]:
    lines, passage = code.lines(one.file), one.passage
    assert lines
    try:
        source = code.source(one.file, origin)
    except Refusal:
        return []
    numbers = range(passage.first, passage.last + 1)
    essence = sorted({tie.first for tie in one.ties if tie.first in numbers and tie.sort != "further"})
    name = f"{shown(one.file)}#{one.name}" if one.name else f"{shown(one.file)}:{passage.first}-{passage.last}"
    headers = [lines.numbers[index] for index in passage.headers]
    return [Piece(source, lines, numbers, headers, _why(one, ranking, together[one.file]), essence, name)]


def _call(tie: Tie, code: Codebase, origin: str) -> list[Piece]:
    """One line, under the header of the function that it is in."""
    lines, around = code.lines(tie.file), definition_around(tie.first, code.definitions(tie.file))
    if lines is None:
        return []
    headers, name = [around.header or around.first] if around else [], f"{shown(tie.file)}:{tie.first}"
    why = _why_tied(tie, is_test(tie.file))
    return [Piece(code.source(tie.file, origin), lines, [tie.first], headers, why, [tie.first], name)]


def _why_tied(tie: Tie, is_in_a_test: bool) -> str:
    keys = {"leftover": "why_leftover", "override": "why_overrides", "used": "why_used", "further": "why_used"}
    why = phrase(keys.get(tie.sort, "why_tests" if is_in_a_test else "why_uses"), name=tie.name)
    if tie.is_by_word:
        return phrase("why_by_word", why=why)
    return why if tie.is_sure else phrase("why_possibly", why=why)


def _why(one: Ranked, ranking: Ranking, commits: int) -> str:
    """The strongest reason."""
    if one.ties:
        return _why_tied(one.ties[0], bool(one.signals.is_test))
    if one.signals.namesake:
        return phrase("why_namesake", name=one.name.rpartition(".")[2])
    shared = ranking.shared_words(one)
    reasons = [
        phrase("why_shares", words=", ".join(shared)) if shared else "",
        phrase("why_changed_with", count=commits) if commits > 1 else "",
        phrase("why_question") if one.signals.question > 0.5 else "",
        phrase("why_beside") if one.signals.same_file else "",
        phrase("why_tested_file") if one.signals.same_stem and ranking.is_for_a_test else "",
    ]
    return next(filter(None, reasons), phrase("why_near"))


def _named(unsent: Sequence[Piece]) -> Excerpt | None:
    """What is tied by a reference, and had no room even for its signature."""
    tied = list({piece.name: piece for piece in unsent if piece.essence}.values())
    if not tied:
        return None
    rows = [visible(f"{piece.name} ({localise(piece.why, 'en')})") for piece in tied[:_MAX_NAMED]]
    if tied[_MAX_NAMED:]:
        rows.append(f"[… {len(tied) - _MAX_NAMED:,} more]")
    return Excerpt(
        "\n".join(["Also tied to it, and not sent:", *rows]), message=phrase("related_by_name", count=len(tied))
    )
