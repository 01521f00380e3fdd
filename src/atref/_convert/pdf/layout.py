"""Writes a page's lines out in reading order: as prose, as code with its indentation, or as a table."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from atref._convert.pdf import order, ruled, tables
from atref._convert.pdf.boxes import Row, TextBox, as_line, as_prose
from atref._convert.pdf.letters import HYPHENS
from atref._convert.pdf.tables import MAX_COLUMNS, Column

# Finding each one's line takes a pass over the page's.
_MAX_PLACED = 2_000
# The most lines of a page's header or footer that may stand between the two parts of a table.
_MARGIN_LINES = 5
_BULLET = re.compile(r"[•●○◦▪■□☐☒➢❑\ufffd]|\d{1,2}[.)]")
# In heights of a line: the widest gap after a bullet, and the step down that ends a block of code.
_BULLET_GAP, _CODE_STEP = 2.5, 4
_MAX_INDENT = 200


@dataclass
class Seam:
    """Where tables run from page to page: the one that ends each `earlier` page, and then the one that ends this.

    That has no columns if the page has too few of its rows to tell them by.
    """

    earlier: Callable[[], Iterable[list[Column]]]
    ending: list[Column] | None = None


def lines(
    rows: list[Row], fields: list[TextBox], rules: Sequence[TextBox], seam: Seam, found: Counter[str]
) -> list[str]:
    """`fields` are form values and drawn ticks, which are on no line yet."""
    if len(rows) + len(fields) > _MAX_PLACED:
        found["pages_unplaced"] = 1
        return [*map(as_prose, rows), *(one.text for one in fields)]
    rows, fields = ruled.with_tables_written(rows, fields, rules, found)
    rows = order.in_reading_order([_with_bullets_joined(row) for row in rows])
    for one in fields:
        _place(one, rows)
    rows = [_with_bullets_joined(row) for row in rows]
    written: list[str] = []
    plain: list[Row] = []
    done = 0
    for run in tables.runs(rows):
        downwards = sorted(run, key=lambda row: -row[0].middle)
        columns = tables.table(downwards, found)
        table = tables.continued(downwards, seam.earlier()) if done <= _MARGIN_LINES else None
        done += len(run)
        if len(rows) - done <= _MARGIN_LINES and (columns or len(run[0]) > 2):
            seam.ending = columns or seam.ending or []
        if table or columns:
            found["pages_with_tables"] = 1
            table = table or tables.written(columns or (), len(run))
        elif run[0][0].is_table:
            table = run[0][0].text.split("\n")
        if table is None:
            plain += run
            continue
        written += _plain_lines(plain, found) if plain else [""] * bool(written)
        written += table
        plain = []
    return written + list(_plain_lines(plain, found))


def _plain_lines(rows: list[Row], found: Counter[str]) -> Iterator[str]:
    found["pages_out_of_order"] |= order.may_be_spliced(rows)
    for is_code, group in groupby(rows, _is_code):
        if not is_code:
            yield from _as_prose(list(group))
            continue
        block: list[Row] = []
        for row in group:
            if block and not 0 < block[-1][0].middle - row[0].middle < _CODE_STEP * row[0].height:
                yield from _as_code(block)
                block = []
            block.append(row)
        yield from _as_code(block)


def _as_prose(rows: list[Row]) -> Iterator[str]:
    for row, following in zip(rows, [*rows[1:], []], strict=True):
        # A space after a hyphen keeps a note in the margin from being taken for the rest of the word.
        has_a_note = len(following) > 1 and abs(following[1].left - row[-1].left) < 1
        yield as_line(row) + (" " if has_a_note and row[-1].text[-1] in HYPHENS else "")


def _is_code(row: Row) -> bool:
    """It may have its number before it."""
    return all(cell.pitch for cell in row[len(row) > 1 and row[0].text.isdigit() :])


def _as_code(rows: list[Row]) -> Iterator[str]:
    margin = min(row[0].left for row in rows)
    pitch = next(cell.pitch for cell in rows[0] if cell.pitch)
    for row in rows:
        text = ""
        for cell in row:
            column = min(_MAX_INDENT, round((cell.left - margin) / pitch))
            text = (text + " " if text else "").ljust(column) + cell.text
        yield text


def _with_bullets_joined(row: Row) -> Row:
    """A bullet or a tick box is no column of its own."""
    cells = row[:1]
    for cell in row[1:]:
        before = cells[-1]
        is_near = cell.left - before.right < _BULLET_GAP * cell.height
        if is_near and _BULLET.fullmatch(before.text) and cell.text[:1].isalpha():
            cells[-1] = cell._replace(text=f"{before.text} {cell.text}", left=before.left, pitch=before.pitch)
        else:
            cells.append(cell)
    return cells


def _place(one: TextBox, rows: list[Row]) -> None:
    """A field goes beside the nearest text on its line, or else below the nearest that is above it."""

    def distance(row: Row) -> float:
        across = min(max(0, cell.left - one.right, one.left - cell.right) for cell in row)
        return across / 10 + abs(row[0].middle - one.middle)

    lines = (row for row in rows if len(row) < MAX_COLUMNS and not row[0].is_table)
    level = [row for row in lines if one.bottom <= row[0].middle <= one.top]
    if level:
        row = min(level, key=distance)
        insort(row, one._replace(bottom=row[0].bottom, top=row[0].top), key=lambda cell: cell.left)
    else:
        above = [index for index, row in enumerate(rows) if row[0].middle > one.middle]
        rows.insert(min(above, key=lambda index: distance(rows[index]), default=-1) + 1, [one])
