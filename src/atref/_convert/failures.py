"""The refusals that several formats share."""

from atref._errors import Refusal
from atref._text import clip
from atref._wording import phrase


def missing_extra(extra: str) -> Refusal:
    return Refusal("missing_extra", phrase("missing_extra", extra=extra))


def damaged(error: object) -> Refusal:
    return Refusal("unreadable", phrase("damaged", cause=clip(str(error) or type(error).__name__, 120)))
