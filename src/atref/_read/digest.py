"""What stands in for a source better than its two ends do: an outline, a table's sample, a log's errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from atref._read.document import Excerpt, Text
from atref._read.lines import GAP, runs
from atref._text import clip
from atref._types import Status
from atref._wording import joined, phrase

# One minified line or one huge cell must not crowd out the rest.
_MAX_ROW = 600


class Part(NamedTuple):
    """Parts are written in their order, and the lowest `rank` is the last to give way.

    `numbers` are the lines that it quotes. `shorter` is what to write if all of it does not fit.
    """

    rank: float
    text: str
    numbers: Sequence[int] = ()
    shorter: "Part | None" = None


@dataclass(frozen=True)
class Digest(Text):
    """`what` is for the model, as the tag's attribute, and `message` for the person."""

    parts: Sequence[Part]
    what: str
    message: str
    status_of_a_part: Status = field(default="outline", kw_only=True)

    @property
    def size(self) -> int:
        return sum(len(part.text) + 1 for part in self.parts)

    def whole(self) -> Excerpt:
        return self.cut(self.size)

    def cut(self, keep: int) -> Excerpt:
        kept: dict[int, Part] = {}
        for index in sorted(range(len(self.parts)), key=lambda index: self.parts[index].rank):
            part: Part | None = self.parts[index]
            while part and len(part.text) + 1 > keep:
                part = part.shorter
            if part:
                kept[index] = part
                keep -= len(part.text) + 1
        rows = [kept[index].text for index in sorted(kept)]
        message = self.message
        lacking = sum(kept.get(index) is not part for index, part in enumerate(self.parts))
        if lacking:
            rows.append(f"[{GAP} cut: {lacking:,} more entries are shortened or left out]")
            message = joined([message, phrase("digest_cut", count=lacking)])
        numbers = sorted({number for part in kept.values() for number in part.numbers})
        is_folded = self.status_of_a_part == "cut"
        attribute = "folded" if is_folded else "outline"
        return Excerpt("\n".join(rows), runs(numbers), ((attribute, self.what),), message, partial=is_folded)


def quoted(first: int, texts: Sequence[str], line_format: str | None, max_row: int = _MAX_ROW) -> str:
    """Lines of the source, from line `first`, as a digest shows them."""
    rows = [clip(text, max_row) for text in texts]
    if line_format:
        rows = [line_format.format(number=number, text=row) for number, row in enumerate(rows, first)]
    return "\n".join(rows)
