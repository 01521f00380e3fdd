"""The refusals that several formats share."""

from atref._errors import Refusal
from atref._text import byte_size, clip
from atref._wording import say


def missing_extra(extra: str) -> Refusal:
    return Refusal("missing_extra", say("missing_extra", extra=extra))


def damaged(error: object) -> Refusal:
    return Refusal("unreadable", say("damaged", cause=clip(str(error) or type(error).__name__, 120)))


def too_large(size: int, limit: int, next_step: str) -> Refusal:
    return Refusal("too_large", say("too_large", size=byte_size(size), limit=byte_size(limit), next=next_step))


def not_binary(text: str) -> str:
    if "\0" in text:
        raise Refusal("binary", say("binary"))
    return text
