"""Makes lines of text from pieces and their places: each piece goes on the line where a person sees it."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator
from statistics import median

from atref._convert.pdf import columns
from atref._convert.pdf.cell import Cell, Row, as_prose
from atref._convert.pdf.columns import MAX_COLUMNS, MAX_WRAPPED_LINES

# In heights of a line: the widest column that is taken for values and not for prose.
_NARROW = 12
# Finding each one's line takes a pass over the page's.
_MAX_PLACED = 2_000


def lines(rows: list[Row], fields: list[Cell], found: Counter[str]) -> list[str]:
    rows = [row for row in rows if row]
    if len(rows) + len(fields) > _MAX_PLACED:
        found["pages_unplaced"] = 1
        return [*map(as_prose, rows), *(one.text for one in fields)]
    rows = _with_columns_joined(rows)
    for one in fields:
        _place(one, rows)
    written: list[str] = []
    for run in columns.runs(rows):
        if table := columns.table(run, found):
            if written and written[-1].startswith("|"):
                written.append("")
            written += table
        else:
            written += map(as_prose, run)
    return written


def _with_columns_joined(rows: list[Row]) -> list[Row]:
    """Programs draw a table cell by cell, or column by column, and a form's values after its labels."""
    joined: list[Row] = []
    for block in _blocks(rows):
        beside = [_row_beside(row, joined) for row in block]
        is_values = _are_values(block, beside, joined[-MAX_WRAPPED_LINES:])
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


def _is_narrow(cells: list[Cell]) -> bool:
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
        is_level = abs(other[0].middle - middle) <= near and len(other) + len(row) <= MAX_COLUMNS
        if is_level and all(one.right <= cell.left or cell.right <= one.left for one in other for cell in row):
            return other
    return None


def _place(one: Cell, rows: list[Row]) -> None:
    """A field goes beside the nearest text on its line, or else below the nearest that is above it."""

    def distance(row: Row) -> float:
        across = min(max(0, cell.left - one.right, one.left - cell.right) for cell in row)
        return across / 10 + abs(row[0].middle - one.middle)

    level = [row for row in rows if one.bottom <= row[0].middle <= one.top and len(row) < MAX_COLUMNS]
    if level:
        row = min(level, key=distance)
        insort(row, one._replace(bottom=row[0].bottom, top=row[0].top), key=lambda cell: cell.left)
    else:
        above = [index for index, row in enumerate(rows) if row[0].middle > one.middle]
        rows.insert(min(above, key=lambda index: distance(rows[index]), default=-1) + 1, [one])
