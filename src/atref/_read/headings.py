"""The sections that an anchor or a title stands for. Sites differ in what they make of spaces and punctuation."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from atref._code.definition import Definition
from atref._text import fold

_DIGITS = r"\d一二三四五六七八九十百零"
# In a slug: "2.1", "二、", "第四章", "Chapter 4" and "附录 A".
_NUMBER = (
    rf"(?:第-?[{_DIGITS}]+-?(?:部分|[章节条篇课讲步卷])-?|(?:chapter|section|part|step|appendix|附录)-?(?:\d+|[a-z]|[ivx]+)-"
    rf"|[{_DIGITS}]+-)+"
)


def headings_named(name: str, known: Sequence[Definition], exactly: bool) -> list[Definition]:
    """Those of the closest spelling that finds any, or if `exactly` only those with this very title."""
    title, slug = fold(name), "-".join(re.findall(r"\w+", fold(name)))
    tests: list[Callable[[Definition], bool]] = [
        lambda one: fold(one.title) == title,
        lambda one: one.names[0] == slug,
        lambda one: _is_alike(title, one.names[0]),
        lambda one: _is_alike(title, _split(one)[1]),
        lambda one: not slug.isascii() and _is_alike(title, _split(one)[0]),
    ]
    if exactly or not slug:
        return list(filter(tests[0], known))
    for test in tests:
        if found := list(filter(test, known)):
            return found
    # GitHub's anchor for the second "Usage" is `usage-1`.
    repeat = re.fullmatch(r"(.*\D)-([1-9]\d{0,3})", slug)
    if repeat is None:
        return []
    namesakes = [one for one in known if _is_alike(repeat[1], one.names[0])]
    index = int(repeat[2])
    return namesakes[index : index + 1]


def _split(heading: Definition) -> tuple[str, str]:
    """Its number and its title."""
    slug = heading.names[0]
    number = re.match(_NUMBER, slug)
    return (number[0], slug[number.end() :]) if number else ("", slug)


def _is_alike(asked: str, slug: str) -> bool:
    """`v120` may be "v1.2.0" as GitHub spells it, but `v1.2.0` is never "v12.0"."""
    if not slug or re.sub(r"[\W_]+", "", asked) != re.sub(r"[\W_]+", "", slug):
        return False
    theirs, ours = _number_ends(asked), _number_ends(slug)
    return theirs == ours if re.search(r"\d\.\d", asked) else theirs <= ours


def _number_ends(slug: str) -> set[int]:
    """After how many digits each number ends."""
    return set(accumulate(map(len, re.findall(r"\d+", slug))))
