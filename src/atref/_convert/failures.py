"""The refusals that several formats share."""

import re

from atref._errors import Refusal
from atref._text import byte_size, clip
from atref._wording import phrase

# In characters: what is judged on each side of the first NUL, and the least that can pass for a log.
_SAMPLE = 4096
_SHORTEST_LOG = 12
# Text has at most one control character in this many.
_CHARS_AN_ODDITY = 200


def missing_extra(extra: str) -> Refusal:
    return Refusal("missing_extra", phrase("missing_extra", extra=extra))


def damaged(error: object) -> Refusal:
    return Refusal("unreadable", phrase("damaged", cause=clip(str(error) or type(error).__name__, 120)))


def too_large(size: int, limit: int, next_step: str) -> Refusal:
    return Refusal("too_large", phrase("too_large", size=byte_size(size), limit=byte_size(limit), next=next_step))


def checked_as_text(text: str) -> str:
    """A crash leaves a run of NULs among a log's lines. What is not text has them all through, and other controls."""
    first = text.find("\0")
    if first < 0:
        return text
    sample = text[max(0, first - _SAMPLE) : first] + "\0" + text[first:].lstrip("\0")[:_SAMPLE]
    odd = len(re.findall("\0+|[\1-\6\x0e-\x1a\x1c-\x1f\ufffd]", sample))
    if "\n" not in sample or len(sample) < _SHORTEST_LOG or odd > 1 + len(sample) // _CHARS_AN_ODDITY:
        raise Refusal("binary", phrase("binary"))
    return text
