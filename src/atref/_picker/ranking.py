"""The definition of the ranking, one path at a time. The index must agree with it, and a test holds it to that.

A path is root-relative, and ends in `/` if it is a folder. Lower tiers come first, then lower costs.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from atref._picker import pinyin
from atref._picker.pinyin import Fit, holds_han
from atref._text import fold

# The tiers of a query without a slash. Pinyin follows every match that a person would mean by the letters themselves,
# and comes before stray letters, which in a large tree would fill the list.
EXACT, PREFIX, SUBSTRING, WORDS, PINYIN, SUBSEQUENCE, SCATTERED_PINYIN, TYPO, INSIDE, INSIDE_PINYIN = range(10)
# With a slash inside it, and at its end.
SUFFIX, SEGMENTS = range(2)
ROOTED, INNER, ROOTED_PINYIN, INNER_PINYIN = range(4)

# What a name costs on top of its length. The gaps keep a better kind of match ahead when segments are summed.
PREFIX_COST, SUBSTRING_COST, SUBSEQUENCE_COST = 500, 1000, 2000
# A segment has no tier for word starts, so here pinyin follows every match of the letters themselves.
PINYIN_COST, SCATTERED_PINYIN_COST = 2500, 3500
# 98% of the characters in words have their usual reading. Any other counts as much as starting four characters later.
UNUSUAL_READING_COST = 40
# A late start is worse than a skipped letter: people type the beginning of what they remember.
OFFSET_COST, SKIP_COST = 10, 5
# The last segment of a query usually means the file, not a folder above it.
NOT_BASE_NAME_COST = 1000
DEPTH_COST = 100
# One edit away from anything shorter is almost any name.
MIN_TYPO_LENGTH = 4

_WORD = re.compile(r"[A-Z]+[a-z]*|[a-z]+|[0-9]+|.", re.DOTALL)


class Query(NamedTuple):
    segments: tuple[str, ...]
    browsing: bool


class Rank(NamedTuple):
    """`hits` are (path segment, offsets in its folded name)."""

    tier: int
    cost: int
    hits: Sequence[tuple[int, Sequence[int]]] = ()


# A tier, a cost, and the offsets in the folded name. It is no class, since a keystroke makes hundreds.
_NameMatch = tuple[int, int, Sequence[int]]


def parse(text: str) -> Query:
    parts = fold(text).replace("\\", "/").split("/")
    segments = [part for part in parts[:-1] if part not in ("", ".")] + parts[-1:]
    browsing = len(segments) > 1 and not segments[-1]
    return Query(tuple(filter(None, segments)), browsing)


def shape(name: str) -> str:
    """The folded name, but with its ASCII capitals, which show where words start."""
    if name.isascii():
        return name
    folded, composed = fold(name), unicodedata.normalize("NFC", name)
    if len(folded) != len(composed):
        return folded
    return "".join(old if old.isascii() else new for old, new in zip(composed, folded, strict=True))


def order(path: str, rank: Rank) -> tuple[int, int, bool, int, str]:
    """Ties go to files, then to the shorter path, then by code point."""
    return rank.tier, rank.cost, path.endswith("/"), len(path), path


def rank(query: Query, path: str) -> Rank | None:
    bare = path.removesuffix("/")
    if not query.segments:
        return Rank(0, 2 * bare.count("/") + (bare == path))
    names = fold(bare).split("/")
    if query.browsing:
        return _under(query.segments, names, len(bare))
    if len(query.segments) > 1:
        return _by_segments(query.segments, names, len(bare))
    found = rank_name(query.segments[0], bare.rpartition("/")[2], len(names) - 1)
    is_folder = bare != path
    if found or is_folder:
        return found
    inside = _under(query.segments, names, len(bare))
    if inside is None:
        return None
    return inside._replace(tier=INSIDE if inside.tier in (ROOTED, INNER) else INSIDE_PINYIN)


def is_loose(query: Query, path: str) -> bool:
    """Whether the path is found only by stray letters or a typo, as `slice.py` is by `alice`."""
    found = rank(query, path)
    if found is None:
        return False
    names = path.removesuffix("/").split("/")
    for text, (index, _) in zip(query.segments, found.hits, strict=False):
        by_name = rank_name(text, names[index])
        if by_name is None or by_name.tier in (SUBSEQUENCE, SCATTERED_PINYIN, TYPO):
            return True
    return False


def rank_name(text: str, name: str, index: int = 0) -> Rank | None:
    folded = fold(name)
    found = _match(text, folded)
    if found and found[0] == SUBSEQUENCE:
        if at_words := _word_starts(text, shape(name)):
            # Skips are what an abbreviation is made of, so they cost nothing here.
            return Rank(WORDS, OFFSET_COST * found[2][0] + len(folded), [(index, at_words)])
        found = _spelled(text, folded, Fit.RUN) or found
    if found is None:
        found = _match_pinyin(text, folded)
    if found:
        tier, cost, offsets = found
        return Rank(tier, cost, [(index, offsets)])
    if len(text) >= MIN_TYPO_LENGTH and _one_edit_prefix(text, folded):
        return Rank(TYPO, len(folded), [(index, range(min(len(text), len(folded))))])
    return None


def _match(text: str, name: str) -> _NameMatch | None:
    start = name.find(text)
    if start == 0:
        if name == text:
            return EXACT, 0, range(len(text))
        return PREFIX, PREFIX_COST + len(name), range(len(text))
    if start > 0:
        return SUBSTRING, SUBSTRING_COST + OFFSET_COST * start + len(name), range(start, start + len(text))
    offsets, at = [], -1
    for letter in text:
        at = name.find(letter, at + 1)
        if at < 0:
            return None
        offsets.append(at)
    skipped = at + 1 - offsets[0] - len(text)
    return SUBSEQUENCE, SUBSEQUENCE_COST + OFFSET_COST * offsets[0] + SKIP_COST * skipped + len(name), offsets


def _match_pinyin(text: str, name: str) -> _NameMatch | None:
    return _spelled(text, name, Fit.RUN) or _spelled(text, name, Fit.SCATTERED)


def _spelled(text: str, name: str, fit: Fit) -> _NameMatch | None:
    offsets = pinyin.match(text, name, fit)
    if not offsets:
        return None
    tier, cost = (PINYIN, PINYIN_COST) if fit is Fit.RUN else (SCATTERED_PINYIN, SCATTERED_PINYIN_COST)
    if not pinyin.match(text, name, fit, usual_only=True):
        cost += UNUSUAL_READING_COST
    # An early end means an early start, few skips, and whole syllables: `shan` is 山 before it is 四海安宁.
    return tier, cost + OFFSET_COST * offsets[-1] + len(name), offsets


def _word_starts(text: str, name: str) -> list[int] | None:
    """Offsets at which each letter starts a word or follows the letter before it: `usse` in `user_service`."""
    starts, lower = [word.start() for word in _WORD.finditer(name)], name.lower()
    ways: dict[int, list[int]] = {-1: []}
    for letter in text:
        earliest = min(ways)
        jumps = {at: [*ways[earliest], at] for at in starts if at > earliest and lower[at] == letter}
        ways = jumps | {at + 1: [*way, at + 1] for at, way in ways.items() if lower[at + 1 : at + 2] == letter}
        if not ways:
            return None
    return ways[min(ways)]


def _one_edit_prefix(text: str, name: str) -> bool:
    at = next((index for index, letter in enumerate(text) if name[index : index + 1] != letter), len(text))
    typed, rest = text[at:], name[at:]
    extra = rest.startswith(typed[1:])
    wrong = rest[1:].startswith(typed[1:])
    missing = rest[1:].startswith(typed)
    swapped = rest.startswith(typed[1:2] + typed[:1] + typed[2:])
    return extra or wrong or missing or swapped


def _by_segments(segments: tuple[str, ...], names: list[str], length: int) -> Rank | None:
    if tuple(names[-len(segments) :]) == segments:
        return Rank(SUFFIX, length, _whole(names, len(names) - len(segments), len(names)))
    cost = length
    hits: list[tuple[int, Sequence[int]]] = []
    for index, name in enumerate(names):
        text = segments[len(hits)]
        found = _match(text, name) or _match_pinyin(text, name)
        if found is None:
            continue
        _, name_cost, offsets = found
        cost += name_cost
        hits.append((index, offsets))
        if len(hits) == len(segments):
            if index < len(names) - 1:
                cost += NOT_BASE_NAME_COST
            return Rank(SEGMENTS, cost, hits)
    return None


def _under(segments: tuple[str, ...], names: list[str], length: int) -> Rank | None:
    """What lies under the topmost folder whose path ends in these segments."""
    for end in range(len(segments), len(names)):
        start = end - len(segments)
        if tuple(names[start:end]) == segments:
            return Rank(INNER if start else ROOTED, DEPTH_COST * (len(names) - end) + length, _whole(names, start, end))
    if not holds_han("".join(names[:-1])):
        return None
    for end in range(len(segments), len(names)):
        start = end - len(segments)
        if all(map(_is_called, segments, names[start:end])):
            tier = INNER_PINYIN if start else ROOTED_PINYIN
            return Rank(tier, DEPTH_COST * (len(names) - end) + length, _whole(names, start, end))
    return None


def _is_called(text: str, name: str) -> bool:
    return text == name or pinyin.match(text, name, Fit.WHOLE) is not None


def _whole(names: list[str], start: int, end: int) -> list[tuple[int, range]]:
    return [(index, range(len(names[index]))) for index in range(start, end)]


def positions(path: str, rank: Rank, offset: int = 0) -> tuple[int, ...]:
    """The offsets in the path to highlight."""
    names = path.split("/")
    found: list[int] = []
    for index, hits in rank.hits:
        name, start = names[index], offset + sum(map(len, names[:index])) + index
        if not name.isascii():
            # Folding can merge a letter with its accent. Both light up.
            hits = [at for at in range(len(name)) if len(fold(name[: at + 1])) - 1 in hits]
        found += [start + at for at in hits]
    return tuple(found)
