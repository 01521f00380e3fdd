"""The errors that callers can catch."""

from typing import Literal, get_args

Reason = Literal[
    "not_found", "no_match", "ambiguous", "binary", "too_large", "outside", "denied", "unreadable", "unsupported",
    "bad_range", "no_symbol", "fetch_failed", "blocked", "no_text", "missing_extra", "budget", "unchanged",
    "low_match",
]  # fmt: skip


class AtrefError(Exception):
    """The base of every error that atref raises."""


class UsageError(AtrefError, ValueError):
    """A caller's mistake: a bad argument, root or setting."""


class MissingExtra(AtrefError, ImportError):
    """A front end was imported without the libraries that it needs."""


class Refusal(AtrefError):
    """A source that will not be sent. `message` gives the cause and the next step."""

    def __init__(self, reason: Reason, message: str) -> None:
        if reason not in get_args(Reason):
            raise UsageError(f"unknown reason {reason!r}; use one of: {', '.join(get_args(Reason))}")
        super().__init__(reason, message)
        self.reason: Reason = reason
        self.message = message or reason

    def __str__(self) -> str:
        return self.message


def bare(refusal: Refusal) -> Refusal:
    """A copy to keep. One that was raised holds its frames, and they hold all that was read."""
    return Refusal(refusal.reason, refusal.message)
