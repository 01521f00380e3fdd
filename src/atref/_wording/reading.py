"""Reads a finished message back into the phrases that it was made of.

A result and a saved turn hold their messages as plain text in one language. This gives them in the other, and gives
the names and words that were put into them. Text that is no phrase of ours stays as it is.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from string import Formatter
from typing import NamedTuple

from atref._wording import catalog

_LANGUAGES = ("en", "zh")
_SEPARATORS = ("; ", "；")
# No phrase has more clauses than this, and none that is worth reading is longer.
_MOST_CLAUSES, _MOST_CHARS = 4, 1000
# These hold the user's own text, which may happen to read like a phrase.
_VERBATIM = frozenset({"name", "names", "words", "mention", "root", "roots", "written"})
# With fewer bytes of its own, as in `in {root}`, a template fits too much that is not ours.
_TELLING_BYTES = 5


class Part(NamedTuple):
    """`key` is empty for text that is no phrase."""

    key: str
    values: dict[str, str]
    text: str


class _Template(NamedTuple):
    key: str
    literals: list[str]
    fields: list[str]
    pattern: str


def reworded(message: str, lang: str) -> str:
    """`lang` is `en` or `zh`."""
    into = _LANGUAGES.index(lang)
    parts = _parts(message, 1 - into)
    if not any(part.key for part in parts):
        return message
    return _SEPARATORS[into].join(_written(part, into) if part.key else part.text for part in parts)


def phrases_in(message: str) -> Iterator[Part]:
    """In either language, with those that stand inside others."""
    for language in range(len(_LANGUAGES)):
        for part in _parts(message, language):
            if part.key:
                yield part
                for field in part.values.keys() - _VERBATIM:
                    yield from phrases_in(part.values[field])


def _written(part: Part, into: int) -> str:
    values = {key: text if key in _VERBATIM else reworded(text, _LANGUAGES[into]) for key, text in part.values.items()}
    pieces = Formatter().parse(catalog()[part.key][into])
    return "".join(literal + values.get(field or "", "") for literal, field, _, _ in pieces)


@lru_cache(maxsize=4096)
def _parts(message: str, language: int) -> tuple[Part, ...]:
    separator = _SEPARATORS[language]
    clauses, parts = message.split(separator), []
    while clauses:
        for count in range(min(len(clauses), _MOST_CLAUSES), 0, -1):
            if part := _recognised(separator.join(clauses[:count]), language):
                break
        parts.append(part or Part("", {}, clauses[0]))
        del clauses[:count]
    return tuple(parts)


def _recognised(text: str, language: int) -> Part | None:
    for key, literals, fields, pattern in _templates(language) if 0 < len(text) <= _MOST_CHARS else ():
        if literals[0] in text and all(one in text for one in literals) and (found := re.fullmatch(pattern, text)):
            is_telling = len("".join(literals).encode()) >= _TELLING_BYTES
            if is_telling or (fields and any(part.key for part in _parts(found[1], language))):
                return Part(key, dict(zip(fields, found.groups(), strict=True)), text)
    return None


@cache
def _templates(language: int) -> list[_Template]:
    """Those that only join other phrases come first, and then those that say the most."""
    templates = []
    for key, texts in catalog().items():
        pieces = list(Formatter().parse(texts[language]))
        pattern = "".join(re.escape(literal) + (_value(spec) if field else "") for literal, field, spec, _ in pieces)
        if literals := sorted((literal for literal, *_ in pieces if literal), key=len, reverse=True):
            templates.append(_Template(key, literals, [field for _, field, *_ in pieces if field], pattern))
    return sorted(
        templates, key=lambda one: (any(map(str.isalpha, "".join(one.literals))), -sum(map(len, one.literals)))
    )


def _value(spec: str | None) -> str:
    return r"([\d,.]+)" if spec else r"([^;；]+?)"
