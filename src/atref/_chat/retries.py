"""Which failed requests are tried again, and after how long. The SDKs would do it themselves, but in silence."""

import math
from typing import NamedTuple

from pydantic_ai import exceptions

from atref._chat.failures import Failure
from atref._wording import phrase

# One for each further try, where the server names no delay.
BACKOFF_S = (1.0, 2.0, 4.0)
# Past this, the person had better decide whether to wait.
LONGEST_WAIT_S = 30
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)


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
