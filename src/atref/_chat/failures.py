"""What a provider's error means, and whether to try the request again.

Servers share no codes, so most errors are known by their words. The SDKs would try again by themselves, but in silence.
"""

import json
import math
import os
import re
from contextlib import suppress
from typing import Literal, NamedTuple

from pydantic_ai import exceptions

from atref._text import clip
from atref._wording import phrase

FailureKind = Literal[
    "key", "rate", "quota", "overflow", "no_images", "image_count", "bad_image", "no_tools", "filtered", "other",
]  # fmt: skip

_MAX_CAUSE = 400

_DOES_NOT_SUPPORT = r"(?:does not|doesn['’]t) support"
# The refusal must end with the feature: "does not support image/webp" and "… images over 5 MB" are about one image.
_ENDS = r"(?=\s*(?:$|[.,;:(\"'\\]|- |(?:for|by|with|on|in) this (?:model|server)))"
# A refused key is often quoted in part, with stars for the rest.
_QUOTED_KEY = re.compile(r"\bsk-[\w*-]{4,}|(?<![\w-])[\w-]*+\*{3,}[\w-]*")

# One for each further try, where the server names no delay.
BACKOFF_S = (1.0, 2.0, 4.0)
# Past this, the person had better decide whether to wait.
LONGEST_WAIT_S = 30
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_NO_IMAGES = _any_of(
    rf"{_DOES_NOT_SUPPORT} (?:images|image inputs?|vision|multi-?modal(?: \w+)?){_ENDS}",  # Ollama, LM Studio
    r"missing data required for image input",  # Ollama
    rf"\b(?:image inputs?|(?<!\w )images) (?:is|are) not supported{_ENDS}",  # llama.cpp
    r"is not a multi-?modal model|at most 0 image",  # vLLM
    r"image_url is only supported by certain models",  # OpenAI
    r"unknown variant `image_url`",  # DeepSeek
    r"no endpoints found that support image input",  # OpenRouter
)
_NO_TOOLS = _any_of(
    rf"{_DOES_NOT_SUPPORT} (?:tools|tool use|(?:tool|function) calling){_ENDS}",  # Ollama, DeepSeek
    rf"(?:\btools['\"]?|\btool use|(?:tool|function) calling) (?:is|are) not supported{_ENDS}",  # OpenAI
    r"tool choice requires --enable-auto-tool-choice",  # vLLM
    r"tools param requires --jinja",  # llama.cpp
    r"no endpoints found that support tool use",  # OpenRouter
    r"rejects tools.{0,60} while reasoning is enabled",  # pydantic-ai, of OpenAI's newer models on Chat Completions
)
_IMAGE_COUNT = _any_of(r"(?:at most|supports up to) (\d{1,6}) image")  # vLLM, Groq
# A word of its own or part of a field's path, and not part of a model's name.
_ABOUT_AN_IMAGE = _any_of(r"(?<![\w-])image(?:s|_url)?(?![\w-])")
# pydantic-ai knows a provider's overflow only on that provider's own protocol, and a gateway passes on anyone's words.
_OVERFLOW = _any_of(
    r"exceed_context_size_error|exceeds the available context size|context size has been exceeded",  # llama.cpp
    r"longer than the maximum model length|maximum context length",  # vLLM
    r"tokens when context (?:the )?overflows|n_keep.{0,20}>= n_ctx|greater than the context length",  # LM Studio
    r"reached context length of",  # LM Studio
    r"exceeds? (?:the )?context (?:length|window|limit)",  # Ollama, OpenAI's Responses, Anthropic with `max_tokens`
    r"(?:prompt|input) is too long",  # Claude, and Claude on Bedrock
    r"input token count.{0,30} exceeds the maximum",  # Gemini
    r"maximum prompt length is",  # xAI
    r"exceeded model token limit",  # Kimi
    r"range of input length should be",  # Qwen
    r"prompt exceeds max length|prompt ?超长|more than max tokens allowed",  # Z.ai
    r"longer than the model's context length|`inputs` tokens \+ `max_new_tokens` must be",  # Together
    r"context window exceeds limit",  # MiniMax
    r"prompt token count of \d+ exceeds the limit",  # Copilot
    # One request is over the account's whole allowance, so no wait lets it pass.
    r"request too large for .{1,300} on (?:input )?tokens per ",  # OpenAI, Groq
)
_WINDOW = _any_of(
    r"(?:context (?:size|length)|(?:model|prompt) length|n_ctx)(?: is| of| only|[ :('\"])+(\d{3,9})",
    r"(?:tokens allowed|token limit|exceeds the limit of|must be <=|should be \[1,|\): Limit)[ :(]+(\d{3,9})",
    r"> (\d{3,9}) maximum",
)
# OpenRouter's 403, where it comes without the metadata that pydantic-ai knows it by.
_FLAGGED = _any_of(r"input was flagged")


class Filtered(Exception):
    """The provider stopped the reply, or the model declined. It holds what they said of that."""


class Failure(NamedTuple):
    """`cause` is the server's own words. `limit` is how many tokens or images it says that it takes."""

    kind: FailureKind
    cause: str
    status: int | None = None
    limit: int | None = None


def explain(error: Exception, sent_images: bool, sent_tools: bool) -> Failure:
    status = getattr(error, "status_code", None)
    words = _words(error)
    failure = Failure("other", clip(words, _MAX_CAUSE).rstrip("."), status)
    if isinstance(error, Filtered) or (status == 403 and _is_moderation(error, words)):
        return failure._replace(kind="filtered")
    if isinstance(error, exceptions.ModelQuotaExceededError):
        return failure._replace(kind="quota")
    if status in (401, 403) or isinstance(error, exceptions.ModelAuthenticationError):
        return failure._replace(kind="key")
    coded = f"{words} {getattr(error, 'provider_error_type', '')}"
    if isinstance(error, exceptions.ModelContextWindowExceededError) or _OVERFLOW.search(coded):
        return failure._replace(kind="overflow", limit=_number(_WINDOW, f"{words} {getattr(error, 'body', '')}"))
    if status == 429:
        return failure._replace(kind="rate")
    if sent_tools and _NO_TOOLS.search(words):
        return failure._replace(kind="no_tools")
    if sent_images and _NO_IMAGES.search(words):
        return failure._replace(kind="no_images")
    if sent_images and (count := _number(_IMAGE_COUNT, words)):
        return failure._replace(kind="image_count", limit=count)
    if sent_images and status != 404 and (status == 413 or _ABOUT_AN_IMAGE.search(words)):
        return failure._replace(kind="bad_image")
    if status == 413:
        return failure._replace(kind="overflow")
    return failure


def _is_moderation(error: Exception, words: str) -> bool:
    has_a_reason = isinstance(error, exceptions.ModelAuthenticationError | exceptions.ModelContextWindowExceededError)
    return (isinstance(error, exceptions.ModelRequestRejectedError) and not has_a_reason) or bool(
        _FLAGGED.search(words)
    )


def without_keys(text: str) -> str:
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_AUTH_TOKEN")) and len(value.strip()) > 5:
            text = text.replace(value.strip(), "[key]")
    return _QUOTED_KEY.sub("[key]", text)


def _words(error: Exception) -> str:
    said = getattr(error, "body", None) or str(error) or type(error).__name__
    return " ".join(without_keys(_message_in(said)).split())


def _message_in(body: object) -> str:
    # Gemini's Chat Completions wraps its error in a list.
    if isinstance(body, list) and len(body) == 1:
        return _message_in(body[0])
    if not (isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail"))):
        return str(body)
    # OpenRouter says only "Provider returned error", and keeps that provider's own answer here.
    metadata = body.get("metadata")
    if not (isinstance(metadata, dict) and (raw := metadata.get("raw"))):
        return _message_in(inner)
    with suppress(TypeError, ValueError, RecursionError):
        raw = json.loads(raw)
    return f"{_message_in(inner)}: {_message_in(raw)}"


def _number(pattern: re.Pattern[str], text: str) -> int | None:
    found = pattern.search(text)
    return int(found[found.lastindex or 0]) if found else None


class Wait(NamedTuple):
    seconds: float
    notice: str


def asked_delay(error: Exception) -> float | None:
    seconds: float | None = getattr(error, "retry_after", None)
    return seconds if seconds is not None and 0 <= seconds < math.inf else None


def wait_after(error: Exception, failure: Failure, waits_so_far: int) -> Wait | None:
    """None if trying again is of no use, or has been done enough."""
    if waits_so_far == len(BACKOFF_S) or not _may_pass(error, failure):
        return None
    seconds = asked_delay(error)
    if seconds is None:
        seconds = BACKOFF_S[waits_so_far]
    if seconds > LONGEST_WAIT_S:
        return None
    what = phrase("no_connection", cause=failure.cause)
    if failure.status:
        what = phrase("provider_said", status=failure.status, cause=failure.cause)
    notice = phrase("retrying", what=what, seconds=f"{round(seconds, 2):g}", number=waits_so_far + 1, of=len(BACKOFF_S))
    return Wait(seconds, notice)


def _may_pass(error: Exception, failure: Failure) -> bool:
    # Local servers answer 500 for what they will never take, and those have a kind of their own.
    if failure.kind not in ("rate", "other"):
        return False
    if isinstance(error, exceptions.ModelConnectionError):
        return not isinstance(error, exceptions.ModelTimeoutError)
    headers = getattr(error, "headers", None) or {}
    return failure.status in _PASSING_STATUSES and headers.get("x-should-retry") != "false"
