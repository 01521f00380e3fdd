"""What `find` and `complete` return."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Match:
    """`path` is what to mention: relative to `root`, or absolute where an earlier root has the same name.

    `positions` are the offsets in it to highlight.
    """

    path: str
    kind: Literal["file", "directory", "symbol"]
    positions: tuple[int, ...]
    root: str


@dataclass(frozen=True, kw_only=True)
class Found:
    """`building`: ask again soon. `truncated`: `max_indexed` was hit. `unreadable` counts skipped folders."""

    query: str
    matches: tuple[Match, ...]
    building: bool
    truncated: bool
    indexed: int
    unreadable: int
