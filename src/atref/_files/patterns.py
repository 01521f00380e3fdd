"""Glob patterns matched one folder at a time, so that a walk only enters folders where a pattern can still match.

A pattern is a tuple of segments. Entering a folder leaves the *rests* that apply inside it:
`("src", "**", "*.py")` entering `src` leaves `("**", "*.py")`, which stays as it is in every folder below.
Mentioned globs, ignore rules and `allow_files` all run on this.
"""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable
from functools import lru_cache

Segments = tuple[str, ...]
ANY_DEPTH = "**"


def segments(pattern: str) -> Segments:
    parts: list[str] = []
    for part in pattern.split("/"):
        if part not in ("", ".") and not (part == ANY_DEPTH and parts[-1:] == [ANY_DEPTH]):
            parts.append(part)
    return (*parts, "*") if parts[-1:] == [ANY_DEPTH] else tuple(parts)


def composed(name: str) -> str:
    """As it is typed. macOS may store `é` or `한` as several code points, and a rule must hide such a name too."""
    return unicodedata.normalize("NFC", name)


def is_floating(rest: Segments) -> bool:
    """Whether it is one name at any depth, and so the same in every folder below."""
    return len(rest) == 2 and rest[0] == ANY_DEPTH


def is_literal(segment: str) -> bool:
    return not any(mark in segment for mark in "*?[\\")


@lru_cache(maxsize=4096)
def compiled(*alternatives: str) -> re.Pattern[str]:
    """A regex for the names that match any of these segments."""
    from wcmatch import fnmatch

    regexes, _ = fnmatch.translate(alternatives, flags=fnmatch.DOTMATCH | fnmatch.FORCEUNIX, limit=0)
    return re.compile("|".join(regexes) or "(?!)")


def chooser(alternatives: frozenset[str]) -> Callable[[list[str]], list[str]]:
    """Picks the names that match any of these segments. Most are like `*.py`, which needs no regex."""
    endings = tuple(one[1:] for one in alternatives if one.startswith("*") and is_literal(one[1:]))
    if len(endings) == len(alternatives):
        return lambda names: [name for name in names if name.endswith(endings)]
    match = compiled(*sorted(alternatives)).match
    return lambda names: list(filter(match, names))


def matches(segment: str, name: str, siblings: Container[str] = ()) -> bool:
    """A segment that is itself one of `siblings`, like `[id]`, matches that name alone."""
    if segment in siblings or is_literal(segment):
        return segment == name
    return compiled(segment).match(name) is not None


def enter(rest: Segments, folder: str, siblings: Container[str] = ()) -> list[Segments]:
    if rest[0] == ANY_DEPTH:
        return [rest, *enter(rest[1:], folder, siblings)]
    return [rest[1:]] if len(rest) > 1 and matches(rest[0], folder, siblings) else []


def enter_all(rests: Iterable[Segments], folder: str, siblings: Container[str] = ()) -> frozenset[Segments]:
    return frozenset(inner for rest in rests for inner in enter(rest, folder, siblings))


def final(rest: Segments) -> str | None:
    """The segment that a name in this very folder must match, if the pattern can end here."""
    return rest[-1] if len(rest) == 1 or is_floating(rest) else None
