"""What one expansion works with."""

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from atref._disk.gate import Gate
from atref._disk.lookup import Lookup
from atref._disk.walk import Walker
from atref._settings.values import Settings
from atref._sources.item import Item
from atref._syntax.spelling import spell
from atref._text import visible
from atref._types import Request

if TYPE_CHECKING:
    import httpx2

MIN_FILE_BYTES = 200_000
# Few texts take more bytes than this for a token, so a larger file cannot fit.
BYTES_PER_TOKEN = 6
# A cut that hides more than nine tenths misleads more than it tells.
TOO_LARGE = 10


class Cancelled(BaseException):
    """Unwinds the worker of an `aexpand` that nobody waits for any more."""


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

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def mention_of(self, item: Item) -> str:
        """What to type to get this very source again."""
        elsewhere = item.entry and item.root != self.gate.roots[0]
        return visible(spell(item.entry.path.replace(os.sep, "/") if item.entry and elsewhere else item.target))
