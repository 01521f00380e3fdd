"""Finds the lines that stand in columns, and writes them as a table with its empty cells."""

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from atref._convert.converted import table_cell, table_lines
from atref._convert.pdf.cell import Cell, Row, as_prose

MAX_COLUMNS = 60
MAX_WRAPPED_LINES = 12
# In heights of a line: the gap that ends a table, before a line of one cell and before another row.
_GAP_TO_TEXT, _GAP_TO_ROW = 3.5, 8
# In heights of a line: the width of a line of prose, and the widest gap that justifying it leaves.
_PROSE, _JUSTIFIED = 20, 1.5
# In points.
_ALIGNED = 1.5
_HEADER_ROWS, _SHORT_ROWS = 3, 4
_MARKER = re.compile(r".|\W?\w{1,3}[.)]|\[\w+\]")
_NUMBER = re.compile(r"\W{0,3}\d[\d.,' ]*\W{0,2}")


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
    def aligned(self) -> int:
        """How many of its cells share an edge or a centre with another, which words in prose seldom do."""
        edges = [(cell.left, cell.right, (cell.left + cell.right) / 2) for _, cell in self.cells]
        sharing: set[int] = set()
        for edge in zip(*edges, strict=True):
            for before, after in pairwise(sorted(range(len(edge)), key=edge.__getitem__)):
                if edge[after] - edge[before] < _ALIGNED:
                    sharing |= {before, after}
        return len(sharing)


def runs(rows: list[Row]) -> Iterator[list[Row]]:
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


def table(rows: list[Row], found: Counter[str]) -> list[str] | None:
    """None if they read as well as plain lines, or if their gaps are only those of justified prose."""
    if len(rows) < 2:
        return None
    rows = sorted(rows, key=lambda row: -row[0].middle)
    columns = _under_their_headings(_columns(rows))
    if not 2 <= len(columns) <= MAX_COLUMNS:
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
    return table_lines([table_cell(as_prose(cells)) for cells in row] for row in texts)


def _ends_a_table(row: Row, run: list[Row], lone: list[Row]) -> bool:
    cell = row[0]
    gap = min(abs(other[0].middle - cell.middle) for other in (*run[-MAX_WRAPPED_LINES:], *lone[-1:]))
    if gap > (_GAP_TO_ROW if len(row) > 1 else _GAP_TO_TEXT) * max(cell.height, run[-1][0].height):
        return True
    if _is_tabular(row) or _NUMBER.fullmatch(cell.text):
        return False
    spans = (sum(cell.left < one.right and one.left < cell.right for one in run[-1]) > 1 for cell in row)
    return len(lone) >= MAX_WRAPPED_LINES or any(spans)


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
