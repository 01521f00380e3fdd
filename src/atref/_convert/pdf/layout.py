"""Makes lines from boxes of text. Each goes on the line where a person sees it, and columns become a table."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from atref._convert.markup import table_cell, table_lines

# In heights of a line: the widest column that is taken for values and not for prose.
_NARROW = 12
# Finding each one's line takes a pass over the page's.
_MAX_PLACED = 2_000
_MAX_COLUMNS = 60
_MAX_WRAPPED_LINES = 12
# In heights of a line: the gap that ends a table, before a line of one cell and before another row.
_GAP_TO_TEXT, _GAP_TO_ROW = 3.5, 8
# In heights of a line: the width of a line of prose, and the widest gap that justifying it leaves.
_PROSE, _JUSTIFIED = 20, 1.5
# In points.
_ALIGNED = 1.5
_HEADER_ROWS, _SHORT_ROWS = 3, 4
_MARKER = re.compile(r".|\W?\w{1,3}[.)]|\[\w+\]")
_NUMBER = re.compile(r"\W{0,3}\d[\d.,' ]*\W{0,2}")


class TextBox(NamedTuple):
    """A piece of text and its place on a page, in points from the bottom left."""

    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def joined(self, other: "TextBox", between: str) -> "TextBox":
        return TextBox(self.text + between + other.text, self.left, self.bottom, max(self.right, other.right), self.top)


Row = list[TextBox]


def shares_a_line(one: TextBox, other: TextBox) -> bool:
    return min(one.top, other.top) - max(one.bottom, other.bottom) > min(one.height, other.height) / 3


def _as_prose(row: Row) -> str:
    return " ".join(cell.text for cell in row)


def lines(rows: list[Row], fields: list[TextBox], found: Counter[str]) -> list[str]:
    rows = [row for row in rows if row]
    if len(rows) + len(fields) > _MAX_PLACED:
        found["pages_unplaced"] = 1
        return [*map(_as_prose, rows), *(one.text for one in fields)]
    rows = _with_columns_joined(rows)
    for one in fields:
        _place(one, rows)
    written: list[str] = []
    for run in _table_runs(rows):
        if table := _table(run, found):
            if written and written[-1].startswith("|"):
                written.append("")
            written += table
        else:
            written += map(_as_prose, run)
    return written


def _with_columns_joined(rows: list[Row]) -> list[Row]:
    """Programs draw a table cell by cell, or column by column, and a form's values after its labels."""
    joined: list[Row] = []
    for block in _blocks(rows):
        beside = [_row_beside(row, joined) for row in block]
        is_values = _are_values(block, beside, joined[-_MAX_WRAPPED_LINES:])
        for row, other in zip(block, beside, strict=True):
            if other and is_values:
                other[:] = sorted(other + row, key=lambda cell: cell.left)
            else:
                joined.append(row)
    return joined


def _are_values(block: list[Row], beside: list[Row | None], recent: list[Row]) -> bool:
    """Whether its lines belong on the lines beside them, and are not a second column of prose."""
    pairs = [(row, other) for row, other in zip(block, beside, strict=True) if other]
    if not pairs:
        return False
    is_narrow = _is_narrow([cell for row, _ in pairs for cell in row])
    # After a cell that wraps, the next one starts a few lines up.
    if any(pairs[0][1] is row for row in recent):
        return is_narrow or _is_narrow([other[-1] for _, other in pairs])
    # Short lines beside a paragraph, such as a caption, meet its lines only by chance.
    return is_narrow and 2 * len(pairs) >= len(block)


def _is_narrow(cells: list[TextBox]) -> bool:
    return median(cell.width - _NARROW * cell.height for cell in cells) <= 0


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Each ends where the text stops going down the page."""
    block: list[Row] = []
    for row in rows:
        if block and row[0].middle > block[-1][0].middle - row[0].height / 4:
            yield block
            block = []
        block.append(row)
    yield block


def _row_beside(row: Row, rows: list[Row]) -> Row | None:
    """One on the same line that has room for it."""
    middle, near = row[0].middle, row[0].height / 6
    for other in reversed(rows):
        is_level = abs(other[0].middle - middle) <= near and len(other) + len(row) <= _MAX_COLUMNS
        if is_level and all(one.right <= cell.left or cell.right <= one.left for one in other for cell in row):
            return other
    return None


def _place(one: TextBox, rows: list[Row]) -> None:
    """A field goes beside the nearest text on its line, or else below the nearest that is above it."""

    def distance(row: Row) -> float:
        across = min(max(0, cell.left - one.right, one.left - cell.right) for cell in row)
        return across / 10 + abs(row[0].middle - one.middle)

    level = [row for row in rows if one.bottom <= row[0].middle <= one.top and len(row) < _MAX_COLUMNS]
    if level:
        row = min(level, key=distance)
        insort(row, one._replace(bottom=row[0].bottom, top=row[0].top), key=lambda cell: cell.left)
    else:
        above = [index for index, row in enumerate(rows) if row[0].middle > one.middle]
        rows.insert(min(above, key=lambda index: distance(rows[index]), default=-1) + 1, [one])


@dataclass
class _Column:
    left: float
    right: float
    # Each with the index of its row.
    cells: list[tuple[int, TextBox]] = field(default_factory=list)

    @property
    def rows(self) -> set[int]:
        return {row for row, _ in self.cells}

    @property
    def is_words(self) -> bool:
        texts = (cell.text for _, cell in self.cells)
        return all(sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) for text in texts)

    @property
    def aligned(self) -> int:
        """How many of its cells share an edge or a centre with another, which words in prose seldom do."""
        edges = [(cell.left, cell.right, (cell.left + cell.right) / 2) for _, cell in self.cells]
        sharing: set[int] = set()
        for edge in zip(*edges, strict=True):
            for before, after in pairwise(sorted(range(len(edge)), key=edge.__getitem__)):
                if edge[after] - edge[before] < _ALIGNED:
                    sharing |= {before, after}
        return len(sharing)


def _table_runs(rows: list[Row]) -> Iterator[list[Row]]:
    """All the rows, with those that may be one table together."""
    run: list[Row] = []
    lone: list[Row] = []
    for row in rows:
        if run and _ends_a_table(row, run, lone):
            yield from _ended(run, lone)
            run, lone = [], []
        if _is_tabular(row) or (run and len(row) > 1):
            run += [*lone, row]
            lone = []
        elif run:
            lone.append(row)
        else:
            yield [row]
    yield from _ended(run, lone)


def _table(rows: list[Row], found: Counter[str]) -> list[str] | None:
    """None if they read as well as plain lines, or if their gaps are only those of justified prose."""
    if len(rows) < 2:
        return None
    rows = sorted(rows, key=lambda row: -row[0].middle)
    columns = _under_their_headings(_columns(rows))
    if not 2 <= len(columns) <= _MAX_COLUMNS:
        return None
    numbers = [{row for row, cell in column.cells if _NUMBER.fullmatch(cell.text)} for column in columns]
    if len(columns) == 2 or sum(len(row) > 1 for row in rows) < 2:
        # Only a number with nothing to its left would be taken for the first column's.
        is_a_table = any(some - columns[0].rows for some in numbers[1:])
    else:
        # Justified prose is aligned at both its edges too.
        inner = columns[1:-1]
        is_aligned = 2 * sum(column.aligned for column in inner) >= sum(len(column.cells) for column in inner)
        # A short table has too few cells to tell by.
        is_a_table = is_aligned or (any(numbers[1:]) and len(rows) <= _SHORT_ROWS)
        found["pages_unplaced"] |= not is_a_table and (any(numbers[1:]) or sum(map(_is_tabular, rows)) > _SHORT_ROWS)
    if not is_a_table:
        return None
    found["pages_with_tables"] = 1
    texts: list[list[Row]] = [[[] for _ in columns] for _ in rows]
    for index, column in enumerate(columns):
        for row, cell in column.cells:
            insort(texts[row][index], cell, key=lambda one: one.left)
    return table_lines([table_cell(_as_prose(cells)) for cells in row] for row in texts)


def _ends_a_table(row: Row, run: list[Row], lone: list[Row]) -> bool:
    cell = row[0]
    gap = min(abs(other[0].middle - cell.middle) for other in (*run[-_MAX_WRAPPED_LINES:], *lone[-1:]))
    if gap > (_GAP_TO_ROW if len(row) > 1 else _GAP_TO_TEXT) * max(cell.height, run[-1][0].height):
        return True
    if _is_tabular(row) or _NUMBER.fullmatch(cell.text):
        return False
    spans = (sum(cell.left < one.right and one.left < cell.right for one in run[-1]) > 1 for cell in row)
    return len(lone) >= _MAX_WRAPPED_LINES or any(spans)


def _is_tabular(row: Row) -> bool:
    """Not an item of a list, a line of prose with a note in the margin, or justified prose."""
    if len(row) < 2:
        return False
    # Prose may have a page's or a line's number beside it.
    is_numbered = len(row) == 2 and row[1].text.isdigit() and row[0].width > _PROSE * row[0].height
    if any(_NUMBER.fullmatch(cell.text) for cell in row[1:]):
        return not is_numbered
    if len(row) == 2:
        return not _MARKER.fullmatch(row[0].text) and all(cell.width < _PROSE * cell.height for cell in row)
    is_close = all(right.left - left.right < _JUSTIFIED * left.height for left, right in pairwise(row))
    return not is_close or 2 * sum(cell.text[0].islower() for cell in row) < len(row)


def _ended(run: list[Row], lone: list[Row]) -> Iterator[list[Row]]:
    """Last lines that are indented, or numbers, are in their columns. Words at the margin are the text that follows."""
    margin = min((row[0].left for row in run), default=0)
    kept = 0
    for (cell,) in lone:
        if cell.left <= margin + cell.height and not _NUMBER.fullmatch(cell.text):
            break
        kept += 1
    yield run + lone[:kept]
    yield from ([row] for row in lone[kept:])


def _columns(rows: list[Row]) -> list[_Column]:
    """Narrow cells go first, so that one that spans two columns does not make them one."""
    columns: list[_Column] = []
    cells = [(index, cell) for index, row in enumerate(rows) for cell in row]
    for index, cell in sorted(cells, key=lambda one: one[1].width):
        start = bisect_right(columns, cell.left, key=lambda column: column.right)
        stop = bisect_left(columns, cell.right, key=lambda column: column.left)
        if start >= stop:
            columns.insert(start, _Column(cell.left, cell.right))
        elif stop - start == 1 or (len(rows[index]) > 1 and _are_one(columns[start:stop])):
            parts = columns[start:stop]
            for part in parts[1:]:
                parts[0].cells += part.cells
            left, right = min(parts[0].left, cell.left), max(parts[-1].right, cell.right)
            columns[start:stop] = [_Column(left, right, parts[0].cells)]
        else:
            # A long number that ends where short ones do belongs with them, and not with what its start is under.
            if abs(columns[stop - 1].right - cell.right) < _ALIGNED:
                start = stop - 1
        columns[start].cells.append((index, cell))
    return columns


def _are_one(columns: list[_Column]) -> bool:
    """Of those that a cell spans. Debits and credits never share a row either, so two of numbers stay two."""
    rows = [column.rows for column in columns]
    share_a_row = len(set().union(*rows)) < sum(map(len, rows))
    return not share_a_row and sum(not column.is_words for column in columns) <= 1


def _under_their_headings(columns: list[_Column]) -> list[_Column]:
    """A heading at the left of its column does not lie over the numbers at its right."""
    kept: list[_Column] = []
    is_paired = False
    for column in columns:
        if kept and not is_paired and _is_a_pair(kept[-1], column):
            kept[-1].cells += column.cells
            is_paired = True
        else:
            kept.append(column)
            is_paired = False
    return kept


def _is_a_pair(one: _Column, other: _Column) -> bool:
    upper, lower = sorted((one, other), key=lambda column: min(column.rows))
    return upper.is_words and max(upper.rows) < min(_HEADER_ROWS, *lower.rows)
