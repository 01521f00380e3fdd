"""Tells which of a table's cells a question names, as conditions that can be put into words exactly."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

from atref._rank import vocabulary
from atref._rank.question import parse
from atref._rank.words import UNSPACED, count_terms, start_of, terms, words
from atref._read.rows import Rows, Table, unmarked
from atref._text import clip

# Each word is one more look through every column.
_MAX_CHARS, _MAX_WORDS = 2_000, 40
# Below this length a common word, a letter or a number is a value only if the question marks it as one.
_SHORT_WORD, _SHORT_NUMBER = 4, 3
_MAX_VALUE, _REMEMBERED_CELLS = 200, 50_000
_LISTED, _QUOTED_CHARS = 4, 60
# These ask for a calculation, and name no row.
_CALCULATING = frozenset(
    """
    total totals sum average mean count number rows row table sheet highest lowest largest smallest maximum minimum
    合计 总计 总和 总数 总共 一共 求和 平均 统计 汇总 最大 最小 最高 最低 表格
    """.split()  # noqa: SIM905
)
# A number that is a bound is not a value to look for.
_BOUND = re.compile(
    r"(?:\b(?:over|above|under|below|than|least|most|top|first|last|exceeds?|exceeding)|[<>≤≥]=?|超过|[大小高低多少]于|前)"
    r"\s*[$€£¥]?\d[\d.,]*+(?![-/:]\d)|\d[\d.,]*+\s*元?以[上下]",
    re.IGNORECASE,
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?:[-/]| ?年 ?)(?P<number>0?[1-9]|1[0-2])(?![-/]?\d|月 ?\d+ ?[日号])"
    rf"|\b(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?,? (?P<of>(?:19|20)\d\d)\b"
)
# A date, a time, a version or an address, whose numbers mean something only together.
_FIGURE = re.compile(r"\d+(?:[-:./]\d+)+")
_LETTER = rf"[^\W{UNSPACED}]"
_TOKEN = re.compile(rf"{_LETTER}+")
_MERGED = re.compile(r"\[merged: (.*)\]")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]")


class Condition(NamedTuple):
    """That a column's cell is the value `text`, or else has that word of the question.

    It accounts for the parts of the question in `covers`. A whole value accounts for more than its words do.
    """

    column: int
    text: str
    is_whole: bool
    covers: frozenset[str]


Conditions = frozenset[Condition]


def folded(text: str) -> str:
    """Without the case and the accents, which people leave out when they type."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    for letter, plain in ("øo", "łl", "đd", "ıi"):
        bare = bare.replace(letter, plain)
    return unicodedata.normalize("NFC", bare)


class Asked:
    """A question as it bears on tables. `terms` has the forms under which each of its words can be found."""

    def __init__(self, text: str) -> None:
        self._text = " ".join(_BOUND.sub(" ; ", text[:_MAX_CHARS]).split())
        self._folded = folded(self._text)
        question = parse(self._text)
        self.terms: dict[str, set[str]] = defaultdict(set)
        for term in question.terms.values() if question else ():
            word = folded(term.word)
            is_new = word not in self.terms and len(self.terms) >= _MAX_WORDS
            if term.is_telling and " " not in word and word not in _CALCULATING and not (is_new or _is_short(word)):
                self.terms[word].add(term.text)
        self.figures = dict(islice(_figures(self._folded), _MAX_WORDS))
        self._tokens = list(dict.fromkeys(_TOKEN.findall(self._folded)))[:_MAX_WORDS]
        self._characters = list(dict.fromkeys(re.findall(f"[{UNSPACED}]", self._folded)))[: 2 * _MAX_WORDS]

    def cells_to_try(self, cells: Sequence[str], word_needles: Sequence[str]) -> set[str]:
        """Those that may be named. Most columns have none, which one look at all of their text shows."""
        text = folded("\0".join(cells))
        needles = [needle for needle in word_needles if needle in text]
        tokens = [token for token in self._tokens + self._characters if token in text]
        if not needles and not tokens:
            return set()
        distinct = list(set(cells))
        own = folded("\0".join(distinct)).split("\0")
        found = set(compress(distinct, map(self._folded.__contains__, map(str.strip, own)))) - {""}
        # A value that has a converter's mark, or spaces of its own, is not in the question as it stands.
        if "[" in text or "  " in text:
            needles += tokens
        if needles:
            found.update(compress(distinct, map(re.compile("|".join(map(re.escape, needles))).search, own)))
        return found

    def words_in(self, text: str) -> dict[str, set[str]]:
        """Those of its words that a text has, each with the forms that it takes there."""
        found = {figure: forms for figure, pattern in self.figures.items() if (forms := set(pattern.findall(text)))}
        present = count_terms(text).keys()
        for word, own in self.terms.items():
            if own.isdisjoint(present):
                continue
            if word in own and not word.isascii() and word in folded(text) and re.match(f"[{UNSPACED}]", word):
                found[word] = {word}
                continue
            # The terms of a word in another alphabet are its runs of letters, of which one alone proves little.
            needed = 1 if all(map(str.isascii, own)) else len(own) // 2 + 1
            if forms := {one.decode() for one in words(text) if len(own.intersection(terms(one))) >= needed}:
                found[word] = forms
        return found

    def names(self, value: str, column_name: str) -> bool:
        """Whether the question has all of the value, and not as part of a longer word or number."""
        own = folded(value)
        if own in _CALCULATING or own not in self._folded or not any(map(str.isalnum, own)):
            return False
        if not re.search(_alone(own), self._folded):
            return False
        if not _is_short(own):
            return True
        name = re.escape(folded(column_name).replace("_", " ").rpartition(" ")[2])
        joint = r"s?\s*(?:is|of|=|:|是|为)?\s*"
        beside = rf"{name}{joint}(?:\w{{1,3}}(?:,| or| and|或|和)\s*)*{_alone(own)}"
        if (name and re.search(beside, self._folded)) or re.search(rf"[\"'`“‘「#]{_alone(own)}", self._folded):
            return True
        if own.isdigit():
            return not self.terms
        if own in vocabulary.CHINESE_PARTICLES or own in vocabulary.CHINESE_FILLER:
            return False
        # `IT` and `May` are values, but any sentence may start with `A`, and `I` is the one who asks.
        capitals = (found for found in re.finditer(_alone(own), self._text, re.IGNORECASE) if not found[0].islower())
        return any(
            found[0] != "I"
            and not self._text.isupper()
            and ((len(own) > 1 and found[0].isupper()) or self._text[: found.start()].rstrip()[-1:] not in ".?!")
            for found in capitals
        ) or (len(self._tokens) == 1 and not self.terms)


def _figures(question: str) -> Iterator[tuple[str, re.Pattern[str]]]:
    """Each with a pattern for it inside a cell. A month is found in the dates that are written year first."""
    for found in _MONTH.finditer(question):
        year, month = found["year"] or found["of"], int(found["number"] or _MONTHS.index(found["name"]) + 1)
        yield f"{year}-{month:02}", re.compile(rf"(?<!\d){year}[-/.年]0?{month}(?!\d)")
    for figure in _FIGURE.findall(_MONTH.sub(" ", question)):
        yield figure, re.compile(rf"(?<![\d.]){re.escape(figure)}(?!\d)")


def _is_short(word: str) -> bool:
    if word.isdigit():
        return len(word) < _SHORT_NUMBER
    if re.match(f"[{UNSPACED}]", word):
        return word in vocabulary.CHINESE_PARTICLES or word in vocabulary.CHINESE_FILLER
    return len(word) == 1 or (len(word) < _SHORT_WORD and word in vocabulary.ENGLISH_FILLER)


def _alone(text: str) -> str:
    """A pattern for it where no letter or digit runs on, as in `what's` or `1.50`."""
    before = rf"(?<!{_LETTER})(?<!\w['’])(?<!\d[-.,:/])" if _TOKEN.match(text[0]) else ""
    after = rf"(?!{_LETTER})(?![-.,:/]\d)" if _TOKEN.match(text[-1]) else ""
    return before + re.escape(text) + after


class Matcher:
    """For one question and one table. A word that names a column says what is wanted, and not of which rows."""

    def __init__(self, asked: Asked, table: Table) -> None:
        self._asked = asked
        self._table = table
        self._column_words = set(asked.words_in(" ".join(table.columns)))
        wanted = (term for word, some in asked.terms.items() if word not in self._column_words for term in some)
        self._needles = list(
            {*(folded(start_of(term)) for term in wanted), *(_TOKEN.findall(one)[0] for one in asked.figures)}
        )
        self._known: dict[tuple[int, str], Conditions] = {}
        self._values: dict[Condition, set[str]] = defaultdict(set)
        self._forms: dict[Condition, set[str]] = defaultdict(set)

    def matches(self, rows: Rows) -> dict[Conditions, list[int]]:
        """The indexes of the rows that meet any condition, by all that each meets."""
        columns = []
        for at, cells in enumerate(rows.columns):
            hits = {
                cell: met for cell in self._asked.cells_to_try(cells, self._needles) if (met := self._met_by(at, cell))
            }
            if hits:
                columns.append(map(hits.get, cells))
        by_cells: dict[tuple[Conditions | None, ...], list[int]] = defaultdict(list)
        for index, key in enumerate(zip(*columns, strict=True)):
            by_cells[key].append(index)
        return {frozenset().union(*filter(None, key)): indexes for key, indexes in by_cells.items() if any(key)}

    def described(self, conditions: Conditions) -> str:
        """As in `city is "Oslo" and note has "refund"`."""
        whole = {one.column for one in conditions if one.is_whole}
        # One that another of its column takes in, as `2024-03` does `2024`, adds nothing.
        telling = (
            one
            for one in conditions
            if (one.is_whole or one.column not in whole)
            and not any(one.column == other.column and one.covers < other.covers for other in conditions)
        )
        return " and ".join(dict.fromkeys(map(self._described, sorted(telling, key=lambda one: one[:2]))))

    def _described(self, condition: Condition) -> str:
        name, values = clip(self._table.name_of(condition.column), _QUOTED_CHARS), self._values[condition]
        if condition.is_whole or (len(values) < _LISTED and max(map(len, values)) <= _QUOTED_CHARS):
            return f"{name} is {_either(values)}"
        return f"{name} has {_either(self._forms[condition])}"

    def _met_by(self, column: int, cell: str) -> Conditions:
        if (column, cell) not in self._known:
            if len(self._known) >= _REMEMBERED_CELLS:
                self._known.clear()
            self._known[column, cell] = frozenset(self._conditions(column, cell))
        return self._known[column, cell]

    def _conditions(self, column: int, cell: str) -> Iterator[Condition]:
        value = " ".join(_MERGED.sub(r"\1", unmarked(cell)).split())
        found = self._asked.words_in(cell.removeprefix("[hidden row]"))
        is_a_name = value in self._table.columns
        if (
            value
            and len(value) <= _MAX_VALUE
            and not is_a_name
            and self._asked.names(value, self._table.columns[column])
        ):
            parts = {*found, *_TOKEN.findall(folded(value))} or {folded(value)}
            condition = Condition(column, folded(value), True, frozenset({*parts, *(f"={part}" for part in parts)}))
            _note(self._values[condition], value)
            yield condition
        for word in found.keys() - self._column_words:
            condition = Condition(column, word, False, frozenset({word, *_TOKEN.findall(word)}))
            # A word that is only in a comment cannot be told by the cell's value.
            _note(self._values[condition], value if "[" not in cell or self._asked.words_in(value) else cell)
            for form in sorted(found[word]):
                _note(self._forms[condition], form)
            yield condition


def _note(seen: set[str], text: str) -> None:
    """One more than are listed shows that there are others."""
    seen.add(text)
    if len(seen) > _LISTED + 1:
        seen.remove(max(seen))


def _either(texts: set[str]) -> str:
    listed = " or ".join(f'"{text}"' for text in sorted(texts)[:_LISTED])
    return listed + (" or another form of that" if len(texts) > _LISTED else "")
