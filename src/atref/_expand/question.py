"""The words that count as the question: the prompt without its mentions, or what the caller gave instead."""

from collections.abc import Sequence

from atref._expand.resolve import Resolved
from atref._syntax.characters import has_extension
from atref._syntax.readings import plain_reading
from atref._syntax.scan import scan

_MAX_CHARS = 100_000


def question_texts(prompt: str, resolved: Sequence[Resolved], given: Sequence[str] | None) -> list[str]:
    """The question first, and then the earlier turns. One that is the prompt itself is read as the prompt is."""
    own = _without(prompt, [(one.start, one.end) for one in resolved if one.found])
    if given is None:
        return [own]
    return [own if text == prompt else _without_mentions(text[:_MAX_CHARS]) for text in given] or [""]


def _without_mentions(text: str) -> str:
    """These are never resolved, so their look has to tell them from `@decorator`."""
    spans = []
    for token in scan(text):
        reading = plain_reading(token)
        path = reading.path
        if has_extension(path) or any(mark in path for mark in "/*:") or path in ("codebase", "stdin"):
            spans.append((token.start, reading.end))
    return _without(text, spans)


def _without(text: str, spans: Sequence[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts.append(text[done:start])
        done = max(done, end)
    return " ".join([*parts, text[done:]])
