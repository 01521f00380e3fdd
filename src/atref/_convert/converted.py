"""What a converter hands back, and how what it marked or left out is told."""

import string
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from atref._wording import ModelNote, model_note


class Piece(NamedTuple):
    """A page, a slide, a sheet, or all of a document that has none.

    `found` counts what was marked or left out, by the key of the message that tells of it.
    """

    text: str
    found: Mapping[str, int]

    @property
    def size(self) -> int:
        return sys.getsizeof(self.text)


class Converted(NamedTuple):
    """A workbook that is too large to read at once has no pieces, only the name and size of each of its `sheets`."""

    pieces: Sequence[Piece]
    is_slides: bool = False
    sheets: Sequence[tuple[str, int]] = ()

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces) + sum(sys.getsizeof(name) for name, _ in self.sheets)


def notices(pieces: Iterable[Piece]) -> list[ModelNote]:
    found: Counter[str] = Counter()
    for piece in pieces:
        found.update(piece.found)
    return [model_note(key, count=count) for key, count in found.items() if count]


_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation


def labelled(label: str, text: str) -> str:
    """A mark of ours in a document's text, on one line."""
    words = " ".join(text.split())
    return f"[{label}: {words}]" if words else f"[{label}]"


def has_text(text: str) -> bool:
    return bool(text.replace("[picture]", "").strip())


def shortened(text: str, length: int) -> str:
    """It ends with a whole word. Half a number would be a wrong one, and half a secret would not be known as one."""
    if len(text) <= length:
        return text
    return text[:length].rstrip(_IN_A_WORD) + "…"


def by(label: str, author: str | None) -> str:
    name = " ".join((author or "").split())
    return f"{label} by {name}" if name else label


def table_cell(text: str) -> str:
    return "<br>".join(text.strip().replace("|", "\\|").splitlines())


def table_lines(rows: Iterable[Sequence[str]]) -> list[str]:
    """Rows of `table_cell`s as Markdown, with the first as the header."""
    lines: list[str] = []
    for row in rows:
        lines.append(f"| {' | '.join(row)} |")
        if len(lines) == 1:
            lines.append("|" + " --- |" * len(row))
    return lines
