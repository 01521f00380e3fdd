"""What one expansion works with."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from atref._disk.gate import Entry, Gate
from atref._disk.lookup import Lookup
from atref._disk.walk import Walker
from atref._errors import Refusal
from atref._settings.values import Settings
from atref._sources.item import Item
from atref._syntax.spelling import spell
from atref._text import byte_size, clip, visible
from atref._types import Request
from atref._wording import say

if TYPE_CHECKING:
    import httpx2

MIN_FILE_BYTES = 200_000
# Few texts take more bytes than this for a token, so a larger file cannot fit.
BYTES_PER_TOKEN = 6
# A cut that hides more than nine tenths misleads more than it tells.
TOO_LARGE = 10
# Once the sources of one prompt have taken this much, no further one is started.
MAX_LOADED = 12 << 20
MAX_LOADING_S = 5


class Cancelled(BaseException):
    """Unwinds the worker of an `aexpand` that nobody waits for any more."""


class Effort:
    """What reading one prompt's sources has taken. A thousand that are each within limits can add up to too much."""

    def __init__(self) -> None:
        self._seconds = self._longest = 0.0
        self._chars = 0

    def add(self, item: Item) -> None:
        self._chars += item.body.size if item.body else 0

    def check_size(self, budget: int) -> None:
        limit = max(MAX_LOADED, TOO_LARGE * BYTES_PER_TOKEN * budget)
        if self._chars > limit:
            raise Refusal("too_large", say("too_much_together", limit=byte_size(limit)))

    @contextmanager
    def timed(self) -> Iterator[None]:
        # One huge log may take what it takes, and must not cost the files after it.
        if self._seconds - self._longest > MAX_LOADING_S:
            raise Refusal("too_large", say("too_slow_together", limit=MAX_LOADING_S))
        began = time.monotonic()
        try:
            yield
        finally:
            took = time.monotonic() - began
            self._seconds, self._longest = self._seconds + took, max(self._longest, took)


@dataclass(frozen=True)
class Job:
    settings: Settings
    gate: Gate
    loaders: Mapping[str, Callable[[str], str]]
    policy: Callable[[Request], object] | None
    transport: "httpx2.BaseTransport | None"
    attachments: Mapping[str, str | bytes] = field(default_factory=dict)
    preview: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)
    effort: Effort = field(default_factory=Effort)
    # For each open connection, what ends it from another thread.
    hang_ups: dict[object, Callable[[], None]] = field(default_factory=dict)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.gate, Walker(self.gate, self.settings))

    @property
    def max_file_bytes(self) -> int:
        return self.settings.max_file_bytes or max(MIN_FILE_BYTES, BYTES_PER_TOKEN * self.settings.budget)

    @property
    def max_selected_chars(self) -> int:
        return max(self.max_file_bytes, TOO_LARGE * BYTES_PER_TOKEN * self.settings.budget)

    def permits(self, item: Item) -> bool:
        self.check()
        request = Request(
            kind=item.kind, target=item.target, selector=item.selector_text, tier=item.tier, root=item.root
        )
        return self.policy is None or bool(self.policy(request))

    def vetted(self, item: Item) -> Item | None:
        """The item, refused if the policy says so. None if the policy leaves it to the host."""
        try:
            return item if item.refusal or self.permits(item) else None
        except Refusal as refusal:
            return item.without_content("refused", refusal)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def mention_of(self, item: Item) -> str:
        """What to type to get this very source again."""
        return visible(spell(self.path_of(item.entry) if item.entry else item.target))

    def path_of(self, entry: Entry) -> str:
        """Relative under the first root, and absolute elsewhere, where an earlier root could answer instead."""
        return entry.target if entry.root == self.gate.roots[0] else entry.path.replace(os.sep, "/")


def missing_extra(extra: str) -> Refusal:
    return Refusal("missing_extra", say("missing_extra", extra=extra))


def damaged(error: object) -> Refusal:
    return Refusal("unreadable", say("damaged", cause=clip(str(error) or type(error).__name__, 120)))


def too_large(size: int, limit: int, next_step: str) -> Refusal:
    return Refusal("too_large", say("too_large", size=byte_size(size), limit=byte_size(limit), next=next_step))
