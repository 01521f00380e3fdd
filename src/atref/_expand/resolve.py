"""Picks the reading of each mention: the longest that a kind is sure of, else a kind's guess, a miss or prose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal
from atref._kinds.kind import Found, Kind, Recognised
from atref._kinds.path import PathKind
from atref._limits import Work
from atref._syntax.readings import plain_reading
from atref._syntax.scan import MAX_READING, Token, scan
from atref._text import clip
from atref._wording import joined, say


class Resolved(NamedTuple):
    """A mention's span, and what it names. Prose names nothing."""

    start: int
    end: int
    found: Found | None
    message: str = ""


def resolve(
    text: str, pasted: Sequence[tuple[int, int]], kinds: Sequence[Kind], paths: PathKind, limit: int, work: Work
) -> Iterator[Resolved]:
    """Reads up to `limit` mentions. `paths` words the refusal of one that no kind knows."""
    tokens = scan(text, pasted)
    done = tried = 0
    for token in tokens:
        if token.start < done or not (token.quoted or (token.quoted is None and token.run.strip("@"))):
            continue
        work.spend()
        if tried == limit or work.is_used_up:
            rest = paths.refused(plain_reading(token), Refusal("too_large", say("too_many_mentions", limit=tried)))
            yield Resolved(token.start, rest.end, rest.found._replace(stands_for=1 + sum(1 for _ in tokens)))
            return
        tried += 1
        recognised = _recognised(token, kinds) or paths.miss(token)
        end = recognised.end if recognised else plain_reading(token).end
        if recognised:
            done = end
            yield Resolved(token.start, end, _within_length(recognised.found))
        elif any(map(str.isalnum, text[token.start : end])):
            done = end
            yield Resolved(token.start, end, None, joined(kind.why_prose(token) for kind in kinds))


def _recognised(token: Token, kinds: Sequence[Kind]) -> Recognised | None:
    certain = [reading for kind in kinds if (reading := kind.resolve(token))]
    if certain:
        return max(certain, key=lambda reading: len(reading.name))
    return next(filter(None, (kind.guess(token) for kind in kinds)), None)


def _within_length(found: Found) -> Found:
    if len(found.ref.target) <= MAX_READING or found.ref.kind.sends_nothing:
        return found
    ref = replace(found.ref, target=clip(found.ref.target, 80), selector=None)
    return Found(ref, Refusal("too_large", say("reading_too_long", limit=MAX_READING)))
