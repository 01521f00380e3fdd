"""Okapi BM25, over whatever is numbered: files, passages, names or chunks."""

import math
from collections.abc import Iterable, Mapping, Sequence

# For each term, the items that have it, grouped by how often they do.
Postings = Mapping[str, Mapping[int, Sequence[int]]]

# How soon repeating a term stops counting, and how far a long item is marked down. These are the usual values.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75


def rarity(having: int, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def scores(weights: Mapping[str, float], postings: Postings, lengths: Sequence[float]) -> list[float]:
    """One for each of `lengths`, with the best at 1."""
    mean = sum(lengths) / max(1, len(lengths)) or 1
    damping, damping_by_length = _SATURATION * (1 - _LENGTH_EFFECT), _SATURATION * _LENGTH_EFFECT / mean
    found = [0.0] * len(lengths)
    for term, weight in weights.items():
        by_count = postings.get(term)
        if by_count:
            weight *= rarity(sum(map(len, by_count.values())), len(lengths))
            for count, items in by_count.items():
                gain = weight * count
                for item in items:
                    found[item] += gain / (count + damping + damping_by_length * lengths[item])
    return scaled(found)


def scaled(values: Sequence[float]) -> list[float]:
    best = max(values, default=0) or 1
    return [value / best for value in values]


def postings_of(counts: Iterable[Mapping[str, int]]) -> dict[str, dict[int, list[int]]]:
    """From the terms of item 0, item 1 and so on."""
    found: dict[str, dict[int, list[int]]] = {}
    for item, terms in enumerate(counts):
        for term, count in terms.items():
            found.setdefault(term, {}).setdefault(count, []).append(item)
    return found
