"""A source that is too large to send whole. It is read only if something less than all of it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from atref._formats.document import Unreadable
from atref._formats.lines import Lines
from atref._formats.symbols.definition import Definition


@dataclass(frozen=True, kw_only=True)
class Oversized(Unreadable):
    """`read` raises `Refusal` if it is too large even to hold."""

    read: Callable[[], Lines]

    def definitions(self) -> Sequence[Definition]:
        return self.read().definitions()
