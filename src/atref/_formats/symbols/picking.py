"""The lines of the definitions, or sections, that a name stands for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from atref._errors import Refusal
from atref._formats.lines import Lines
from atref._formats.symbols.definition import Definition
from atref._syntax.selectors import Symbol
from atref._text import fold
from atref._wording import joined, say

_MAX_COMPARED = 5_000


def pick(symbol: Symbol, lines: Lines, search_instead: str) -> Lines:
    try:
        known = lines.definitions()
    except Refusal as refusal:
        raise Refusal(refusal.reason, joined([refusal.message, search_instead])) from None
    for name in symbol.shortenings():
        if chosen := _named(name, known):
            break
    else:
        near = _near(symbol.likely, known)
        next_step = say("did_you_mean", names=", ".join(near)) if near else search_instead
        raise Refusal("no_symbol", say("no_symbol", name=symbol.likely, next=next_step))
    spans = {(one.first, one.last) for one in chosen}
    inside = {number for first, last in spans for number in range(first, last + 1)}
    numbers = sorted(inside)
    picked = replace(
        lines,
        numbers=numbers,
        texts=[lines.texts[number - 1] for number in numbers],
        parse=lambda: [one for one in known if one.first in inside],
        selector=Symbol(symbol.sigil + name, symbol.sigil, name),
        how_to_narrow=say("narrow_selection"),
        stream=None,
    )
    return picked.remarking(say("definitions", count=len(spans))) if len(spans) > 1 else picked


def may_define(language: str | None, text: str, symbol: Symbol) -> bool:
    """False if it is certain, without parsing, that the text lacks the name. Headings and indexes are not literal."""
    folded = fold(text)
    last_names = (re.split(r"\.|::", name)[-1] for name in symbol.shortenings())
    return language in ("markdown", "json", "yaml", "toml") or any(fold(name) in folded for name in last_names)


def _named(name: str, known: Sequence[Definition]) -> list[Definition]:
    if known and known[0].role == "heading":
        wanted = _letters(name)
        # `#install` also finds "2.1 Install" and `#安装` finds "二、安装".
        return [one for one in known if _letters(one.names[0]) == wanted] or [
            one for one in known if _letters(re.sub(r"^(?:[\d一二三四五六七八九十]+-)+", "", one.names[0])) == wanted
        ]
    names = tuple(re.split(r"\.|::", name))
    # In data, `#name` is the key at the top if there is one, and not every `name` at any depth.
    if exact := [one for one in known if one.role == "key" and one.names == names]:
        return exact
    folded = tuple(map(fold, names))
    return [one for one in known if one.names[-len(names) :] == names] or [
        one for one in known if tuple(map(fold, one.names[-len(names) :])) == folded
    ]


def _letters(name: str) -> str:
    """Sites differ in what they make of a heading's spaces and punctuation."""
    return re.sub(r"[\W_]+", "", fold(name))


def _near(name: str, known: Sequence[Definition]) -> list[str]:
    by_name = {fold(one.names[-1]): ".".join(one.names) for one in reversed(known[:_MAX_COMPARED])}
    last = fold(re.split(r"\.|::", name)[-1])
    near = get_close_matches(last, by_name, 3, 0.7) or [other for other in by_name if last in other][:3]
    return [by_name[other] for other in near]
