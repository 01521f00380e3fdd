"""A folder, as a tree of names."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from atref._lazy import cached_property
from atref._read.document import Excerpt, Text
from atref._text import visible
from atref._wording import phrase


@dataclass(frozen=True, eq=False, repr=False)
class Listing(Text):
    """`entries` are paths below the folder, shallow first, with a slash on each name that is a folder."""

    entries: list[tuple[str, ...]]
    complete: bool

    @property
    def size(self) -> int:
        return sum(len(entry[-1]) + 2 * len(entry) for entry in self.entries)

    def whole(self) -> Excerpt:
        return self._first(len(self.entries))

    def cut(self, keep: int) -> Excerpt:
        return self._first(bisect_right(self._ends, keep))

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(_row(entry)) + 1 for entry in self.entries))

    def _first(self, count: int) -> Excerpt:
        rows = [_row(entry) for entry in sorted(self.entries[:count])]
        if count == len(self.entries) and self.complete:
            return Excerpt("\n".join(rows), message=phrase("listing", count=count))
        left_out = f"{len(self.entries) - count:,}{'' if self.complete else '+'}"
        rows.append(f"[… cut: {left_out} more entries]")
        return Excerpt("\n".join(rows), message=phrase("listing_cut", count=count, left_out=left_out), partial=True)


def _row(entry: tuple[str, ...]) -> str:
    return "  " * (len(entry) - 1) + visible(entry[-1])
