"""Makes lines of text from pieces and their places. Those that stand in columns become a table, empty cells and all."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from atref._formats.converted import table_cell, table_lines

# In heights of a line: the widest column that is taken for values and not for prose, and the gap that ends a table.
_NARROW, _TABLE_GAP = 12, 3.5
# In points.
_ALIGNED = 1.5
# Lines of one cell that a table may have in a run, such as the rest of a long description.
_MAX_LONE_LINES = 4
_MAX_COLUMNS = 60
_HEADER_ROWS = 3
# Finding each one's line takes a pass over the page's.
_MAX_PLACED = 2_000


class Cell(NamedTuple):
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

    def joined(self, other: "Cell", between: str) -> "Cell":
        return Cell(self.text + between + other.text, self.left, self.bottom, max(self.right, other.right), self.top)


Row = list[Cell]


@dataclass
class _Column:
    left: float
    right: float
    # Each with the index of its row.
    cells: list[tuple[int, Cell]] = field(default_factory=list)

    @property
    def rows(self) -> set[int]:
        return {row for row, _ in self.cells}

    @property
    def is_words(self) -> bool:
        texts = (cell.text for _, cell in self.cells)
        return all(sum(map(str.isalpha, text)) > sum(map(str.isdigit, text)) for text in texts)

    @property
    def is_aligned(self) -> bool:
        """Whether two of its cells share an edge or a centre, which the gaps in justified prose seldom do."""
        cells = [cell for _, cell in self.cells]
        edges = [c.left for c in cells], [c.right for c in cells], [(c.left + c.right) / 2 for c in cells]
        return any(after - before < _ALIGNED for one in edges for before, after in pairwise(sorted(one)))


def shares_a_line(one: Cell, other: Cell) -> bool:
    return min(one.top, other.top) - max(one.bottom, other.bottom) > min(one.height, other.height) / 3


def lines(rows: list[Row], fields: list[Cell], found: Counter[str]) -> list[str]:
    rows = [row for row in rows if row]
    if len(rows) + len(fields) > _MAX_PLACED:
        return [*map(_as_prose, rows), *(one.text for one in fields)]
    rows = _with_columns_joined(rows)
    for one in fields:
        _place(one, rows)
    written: list[str] = []
    for run in _runs(rows):
        if table := _table(run):
            found["pages_with_tables"] = 1
            written += ["", *table] if written and written[-1].startswith("|") else table
        else:
            written += map(_as_prose, run)
    return written


def _as_prose(row: Row) -> str:
    return " ".join(cell.text for cell in row)


def _with_columns_joined(rows: list[Row]) -> list[Row]:
    """Some programs draw a table column by column, or a form's values after its labels."""
    joined: list[Row] = []
    for block in _blocks(rows):
        beside = [_row_beside(row, joined) for row in block]
        cells = [cell for row, other in zip(block, beside, strict=True) if other for cell in row]
        is_values = cells and median(cell.width - _NARROW * cell.height for cell in cells) <= 0
        # Short lines beside a paragraph, such as a caption or a second column, meet its lines only by chance.
        is_values = is_values and 2 * sum(other is not None for other in beside) >= len(block)
        for row, other in zip(block, beside, strict=True):
            if other and is_values:
                other[:] = sorted(other + row, key=lambda cell: cell.left)
            else:
                joined.append(row)
    return joined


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


def _place(one: Cell, rows: list[Row]) -> None:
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


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """All the rows, with those that may be one table together."""
    run: list[Row] = []
    lone: list[Row] = []
    for row in rows:
        last = (lone or run or [row])[-1][0]
        is_far = abs(last.middle - row[0].middle) > _TABLE_GAP * max(last.height, row[0].height)
        if run and (is_far or (len(row) == 1 and (len(lone) == _MAX_LONE_LINES or _spans(row[0], run[-1])))):
            yield from _ended(run, lone)
            run, lone = [], []
        if len(row) > 1:
            run, lone = [*run, *lone, row], []
        elif run:
            lone.append(row)
        else:
            yield [row]
    yield from _ended(run, lone)


def _ended(run: list[Row], lone: list[Row]) -> Iterator[list[Row]]:
    """A last line that is indented is a value in its column. One at the margin is the text that follows."""
    margin = min((row[0].left for row in run), default=0)
    while lone and lone[0][0].left > margin + lone[0][0].height:
        run, lone = [*run, lone[0]], lone[1:]
    yield run
    yield from ([row] for row in lone)


def _spans(cell: Cell, row: Row) -> bool:
    return sum(cell.left < one.right and one.left < cell.right for one in row) > 1


def _table(rows: list[Row]) -> list[str] | None:
    """Two columns read as well as plain lines do."""
    if sum(len(row) > 1 for row in rows) < 2:
        return None
    columns = _under_their_headings(_columns(rows))
    if not 3 <= len(columns) <= _MAX_COLUMNS or 2 * sum(column.is_aligned for column in columns) < len(columns):
        return None
    texts: list[list[list[Cell]]] = [[[] for _ in columns] for _ in rows]
    for index, column in enumerate(columns):
        for row, cell in column.cells:
            insort(texts[row][index], cell, key=lambda one: one.left)
    return table_lines([table_cell(_as_prose(cells)) for cells in row] for row in texts)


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
            start = stop - 1 if abs(columns[stop - 1].right - cell.right) < _ALIGNED else start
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
