"""Picks the reading of each mention: the longest that a kind is sure of, else a kind's guess, a miss or prose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from atref._errors import Refusal
from atref._faults import refusing_faults
from atref._kinds.call import Call
from atref._kinds.kind import Found, Recognised
from atref._kinds.registry import Kinds
from atref._syntax.readings import plain_reading
from atref._syntax.scan import MAX_READING, Token, passed_over, scan
from atref._syntax.selectors import Symbol, unread_suffix
from atref._text import clip
from atref._wording import joined, phrase

_MAX_PASSED_OVER = 100


class Resolved(NamedTuple):
    """A mention's span, and what it names. Prose names nothing."""

    start: int
    end: int
    found: Found | None
    message: str = ""


def resolve(text: str, pasted: Sequence[tuple[int, int]], call: Call) -> list[Resolved]:
    """Reads mentions up to the limit on their number. `call.paths` words the refusal of one that no kind knows."""
    resolved = list(_scanned(text, pasted, call))
    if "@" in text and len(resolved) <= call.limits.mentions and any(mark in text for mark in ("`", "~~~", "_@")):
        resolved += list(_in_markdown(text, pasted, resolved, call))
    return sorted(resolved, key=lambda one: one.start)


def _in_markdown(
    text: str, pasted: Sequence[tuple[int, int]], resolved: list[Resolved], call: Call
) -> Iterator[Resolved]:
    """Real files that Markdown kept from being mentions. It is easy to forget that backticks do."""
    taken = {at for one in resolved for at in range(one.start, one.end)}
    sent = {one.found.ref.entry for one in resolved if one.found}
    for token in islice(passed_over(text, pasted, taken), _MAX_PASSED_OVER):
        found = None if call.resolving.is_used_up else call.paths.resolve(token)
        entry = found and found.found.ref.entry
        if found and entry and entry not in sent and (not entry.is_folder or found.name.endswith("/")):
            sent.add(entry)
            yield Resolved(token.start, found.end, None, phrase("in_markdown"))


def _scanned(text: str, pasted: Sequence[tuple[int, int]], call: Call) -> Iterator[Resolved]:
    kinds, paths, work = Kinds(call), call.paths, call.resolving
    tokens = scan(text, pasted)
    done = tried = 0
    for token in tokens:
        if token.start < done or not (token.quoted or (token.quoted is None and token.run.strip("@"))):
            continue
        work.spend()
        if tried == call.limits.mentions or work.is_used_up:
            rest = paths.refused(plain_reading(token), Refusal("too_large", phrase("too_many_mentions", limit=tried)))
            yield Resolved(token.start, rest.end, rest.found._replace(stands_for=1 + sum(1 for _ in tokens)))
            return
        tried += 1
        try:
            with refusing_faults():
                recognised = _recognised(token, kinds) or paths.miss(token)
        except Refusal as refusal:
            recognised = paths.refused(plain_reading(token), refusal)
        end = recognised.end if recognised else plain_reading(token).end
        if recognised:
            done = end
            yield Resolved(token.start, end, _within_length(_with_suffix(recognised, text)))
        elif any(map(str.isalnum, text[token.start : end])):
            done = end
            yield Resolved(token.start, end, None, joined(kind.why_prose(token) for kind in kinds.all))


def _recognised(token: Token, kinds: Kinds) -> Recognised | None:
    certain = [reading for kind in kinds.that_may_be_sure_of(token) if (reading := kind.resolve(token))]
    if certain:
        return max(certain, key=lambda reading: (not _is_unknown(reading), len(reading.name)))
    return next(filter(None, (kind.guess(token) for kind in kinds.all)), None)


def _is_unknown(reading: Recognised) -> bool:
    """Where a folder cannot be listed, any name may be a file in it. That must not cost the other kinds theirs."""
    return reading.found.refusal is not None and reading.found.refusal.reason == "unreadable"


def _with_suffix(recognised: Recognised, text: str) -> Found:
    found, suffix = recognised.found, unread_suffix(text, recognised.end)
    # Only the file can tell where a name ends. An `@` after a digit starts no mention, and after a name it may.
    if (
        not suffix
        or (suffix[0] == "@" and found.ref.selector is None)
        or found.refusal
        or isinstance(found.ref.selector, Symbol)
    ):
        return found
    return found._replace(unread_suffix=suffix)


def _within_length(found: Found) -> Found:
    if len(found.ref.target) <= MAX_READING or found.ref.kind.effect(found.ref) is not None:
        return found
    ref = replace(found.ref, target=clip(found.ref.target, 80), selector=None)
    return Found(ref, Refusal("too_large", phrase("reading_too_long", limit=MAX_READING)))
