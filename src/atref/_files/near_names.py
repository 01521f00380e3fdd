"""The names that someone may have meant. A Chinese name is short, so one wrong character is a large part of it."""

from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches

from atref._text import fold

_MAX_COMPARED = 5_000
_SUGGESTED = 3
# Of a name that was plainly meant as one, and of what may as well be prose.
_CLOSE, _CLOSE_IN_CHINESE, _CLOSE_IN_PROSE = 0.8, 0.5, 0.66


def alike(name: str, names: Iterable[str]) -> list[str]:
    """All are folded."""
    if name.isascii():
        similar = [other for other in names if other[:1] == name[:1] and abs(len(other) - len(name)) < 5]
        return get_close_matches(name, similar[:_MAX_COMPARED], _SUGGESTED, _CLOSE)
    stem = _stem(name)
    scores = {other: max(_ratio(stem, _stem(other)), _ratio_of_start(stem, other)) for other in _sharing(stem, names)}
    return _best(scores, _CLOSE_IN_CHINESE)[:_SUGGESTED]


def starting_like(text: str, names: Iterable[str]) -> list[str]:
    """The names with which the text nearly starts, for a sentence that has no space to end one."""
    text = fold(text[:100])
    return _best({name: _ratio_of_start(text, fold(name)) for name in _sharing(text, names)}, _CLOSE_IN_PROSE)


def _sharing(text: str, names: Iterable[str]) -> list[str]:
    letters = {letter for letter in text if not letter.isascii()}
    return sorted(name for name in names if not name.isascii() and not letters.isdisjoint(name))[:_MAX_COMPARED]


def _ratio_of_start(text: str, name: str) -> float:
    stem = _stem(name)
    return _ratio(text[: len(stem)], stem) if len(stem) > 1 else 0


def _ratio(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _best(scores: dict[str, float], least: float) -> list[str]:
    return sorted((name for name, score in scores.items() if score >= least), key=lambda name: -scores[name])
