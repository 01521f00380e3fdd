"""A source's element as a person reads it: without its tags, in numbered and coloured lines, with some words marked."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from atref import Source
from atref._rank.words import start_of, stem
from atref._wording.reading import phrases_in
from atref.web._contract import Piece, Row
from atref.web._markdown import coloured, language_of

_NUMBERED = re.compile(r"(\d{1,9})\t(.*)", re.DOTALL)
# The phrases that say which words chose a passage, or which name ties it to another.
_ABOUT_WORDS = ("focused", "rows_", "why_")
# Colouring takes about a second for each megabyte.
_MAX_COLOURED_CHARS = 300_000
# A shorter stem is inside too many other words.
_SHORTEST_STEM = 4


def rows(source: Source, words: Iterable[str]) -> list[Row]:
    """None for an element that is only a tag."""
    lines = [_numbered(line, source) for line in source.content.split("\n")[1:-1]]
    is_a_patch = source.kind == "git" and any(text.startswith("@@ ") for _, text in lines)
    language = "diff" if is_a_patch else language_of(source.target)
    if len(source.content) > _MAX_COLOURED_CHARS or source.kind == "document":
        language = ""
    has_numbers = any(number for number, _ in lines)
    wanted = _pattern(words)
    found: list[Row] = []
    # A gap may hide where a string or a comment ends, so each run of lines is coloured by itself.
    for is_numbered, group in groupby(lines, key=lambda line: line[0] is not None):
        numbers, texts = zip(*group, strict=True)
        text = "\n".join(texts)
        is_a_remark = has_numbers and not is_numbered
        parts = [("comment", text)] if is_a_remark else coloured(text, language, _MAX_COLOURED_CHARS)
        for number, pieces in zip(numbers, _by_line(parts, None if is_a_remark else wanted), strict=True):
            found.append(Row(number=number, pieces=pieces))
    return found


def matched_words(sources: Iterable[Source]) -> set[str]:
    """Those that their messages give as the reason why they came."""
    parts = [part for one in sources for part in phrases_in(one.message) if part.key.startswith(_ABOUT_WORDS)]
    listed = (part.values.get("words") or part.values.get("name", "").rpartition(".")[2] for part in parts)
    return {word for words in listed for word in words.split(", ") if word.strip("…")}


def matching_first(source: Source) -> list[str]:
    """Its definitions. A row has room for few, and those with a matched word tell most."""
    wanted = _pattern(matched_words([source])) if source.definitions else None
    return sorted(source.definitions, key=lambda name: not (wanted and wanted.search(name.rpartition(".")[2])))


def _numbered(line: str, source: Source) -> tuple[int | None, str]:
    found = _NUMBERED.fullmatch(line)
    if found and any(first <= int(found[1]) <= last for first, last in source.ranges):
        return int(found[1]), found[2]
    return None, line


def _pattern(words: Iterable[str]) -> re.Pattern[str] | None:
    """A plain word is marked in its other forms too, as it was matched."""
    forms = set()
    for word in words:
        start = start_of(stem(word.lower())) if re.fullmatch("[A-Za-z][a-z]+", word) else ""
        forms.add(f"{re.escape(start)}(?-i:[a-z]*)" if len(start) >= _SHORTEST_STEM else re.escape(word))
    return re.compile(f"({'|'.join(sorted(forms, key=len, reverse=True))})", re.IGNORECASE) if forms else None


def _by_line(parts: list[tuple[str, str]], wanted: re.Pattern[str] | None) -> Iterator[list[Piece]]:
    pieces: list[Piece] = []
    for look, run in groupby(parts, key=lambda part: part[0]):
        for index, line in enumerate("".join(text for _, text in run).split("\n")):
            if index:
                yield pieces
                pieces = []
            texts = wanted.split(line) if wanted else [line]
            pieces += [Piece(tag="mark" if at % 2 else "", look=look, text=one) for at, one in enumerate(texts) if one]
    yield pieces
