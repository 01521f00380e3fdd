"""A source that is too large to send whole. It is read only if something less than all of it is asked for."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from atref._code.definition import Definition
from atref._errors import bare
from atref._read.document import Document, Unreadable
from atref._read.lines import Lines


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Oversized(Unreadable):
    """`read` raises `Refusal` unless it `can_be_held`. Parts of its `stream` are then shown in a `blank`."""

    read: Callable[[], Lines]
    can_be_held: bool = True
    blank: Callable[[], Lines] | None = None
    # How much of it may be sent.
    most_chars: int = sys.maxsize

    def definitions(self) -> Sequence[Definition]:
        return self.read().definitions()


def text_of(document: Document | None) -> str:
    """All its text, with no line numbers. Raises `Refusal` if it has none that can be held."""
    if isinstance(document, Oversized):
        document = document.read()
    if isinstance(document, Unreadable):
        raise bare(document.refusal)
    return "\n".join(document.texts) if isinstance(document, Lines) else ""
