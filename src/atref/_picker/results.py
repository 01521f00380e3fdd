"""What `find` and `complete` return."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True, slots=True)
class Match:
    """`path` is what to mention: relative to `root`, or absolute where an earlier root has the same name.

    `positions` are the offsets in it to highlight. Only `complete` has symbols, and forms such as `git:diff`.
    """

    path: str
    kind: Literal["file", "directory", "symbol", "form"]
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


class Row(NamedTuple):
    """One line of the menu, and the `mention` that it inserts. One that `is_a_start` needs more typed after it."""

    match: Match
    mention: str
    detail: str = ""
    is_a_start: bool = False


class Menu(NamedTuple):
    rows: list[Row]
    building: bool = False
    truncated: bool = False
