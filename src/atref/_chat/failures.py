"""One clear line for whatever a provider answered."""

import os
import re
from typing import Literal, NamedTuple

from pydantic_ai import exceptions

from atref._text import clip
from atref._wording import say


class Failure(NamedTuple):
    """`refused` is what to do without, for the next try to work."""

    message: str
    refused: Literal["images", "tools", "length"] | None = None


def explain(error: Exception, sent_images: bool, sent_tools: bool) -> Failure:
    status = getattr(error, "status_code", None)
    cause = _cause(error)
    if status in (401, 403):
        # These answers often quote part of the key.
        return Failure(say("wrong_key", status=status))
    if status == 429:
        return Failure(say("rate_limit", cause=cause))
    if isinstance(error, exceptions.ModelContextWindowExceededError):
        return Failure(say("too_long_for_model"), "length")
    if status and sent_images and re.search("image|vision|multi-?modal", cause, re.IGNORECASE):
        return Failure(say("refuses_images"), "images")
    if status and sent_tools and re.search("tool|function.call", cause, re.IGNORECASE):
        return Failure(say("refuses_tools"), "tools")
    if status:
        return Failure(say("provider_error", status=status, cause=cause))
    return Failure(say("connection_lost", cause=cause))


def without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_AUTH_TOKEN")) and len(value.strip()) > 5:
            text = text.replace(value.strip(), "[key]")
    return text


def _cause(error: Exception) -> str:
    said = getattr(error, "body", None) or str(error) or type(error).__name__
    while isinstance(said, dict) and (inner := said.get("error") or said.get("message") or said.get("detail")):
        said = inner
    return clip(" ".join(without_keys(str(said)).split()), 240).rstrip(".")
