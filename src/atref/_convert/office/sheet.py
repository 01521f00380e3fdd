"""Reads a sheet's cells a row at a time, and lays them out as a table.

anydoc would hold all of the sheet's XML, and drops what is hidden.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from atref._convert.markup import labelled, table_cell, table_lines
from atref._convert.office import cells, numbers
from atref._convert.office.cells import PLAIN, CellStyle, Font, S, SharedStrings, column_letters
from atref._convert.office.markdown import repeated
from atref._convert.office.package import BrokenPartError, Package, integer, is_true, unpacks_too_large
from atref._limits import Limits

# Up to this many empty rows or columns in a run are kept, so that the rest stay where they are.
_MAX_EMPTY = 10

_ROW, _VALUE, _FORMULA, _INLINE = (S + name for name in ("row", "v", "f", "is"))
_COLUMN, _MERGE, _OBJECT = (S + name for name in ("col", "mergeCell", "oleObject"))
_UNSTYLED = CellStyle()
# A format such as `@" kg"` adds to a text.
_TEXT_FORMAT = re.compile(r'(?:.*;)?(?:"([^"]*)")?@(?:"([^"]*)")?')


class Allowance:
    """What the sheets of one workbook may still take."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._cells = self._chars = 0

    def take(self, cells: int = 0, chars: int = 0) -> None:
        self._cells += cells
        self._chars += chars
        if self._cells > self._limits.workbook_cells:
            raise unpacks_too_large(f"> {self._limits.workbook_cells:,} cells")
        if self._chars > self._limits.workbook_chars:
            raise unpacks_too_large(f"> {self._limits.workbook_chars:,} characters")


class Grid:
    """`rows` holds each cell that has something in it, by row and column. A merge is (top, left, bottom, right)."""

    def __init__(self, allowance: Allowance) -> None:
        self.rows: dict[int, dict[int, str]] = defaultdict(dict)
        self.hidden_rows: set[int] = set()
        self.hidden_columns: list[tuple[int, int]] = []
        self.merges: list[tuple[int, int, int, int]] = []
        self.found: Counter[str] = Counter()
        self.allowance = allowance

    def add(self, row: int, column: int, text: str) -> None:
        """After what the cell has already."""
        self.allowance.take(chars=len(text))
        cells = self.rows[row]
        cells[column] = f"{cells[column]} {text}" if column in cells else text

    def fill_merged_cells(self) -> None:
        """Only in rows and columns that have something else in them. A title across the table stays one cell."""
        rows, columns = sorted(self.rows), self._columns()
        for top, left, bottom, right in self.merges:
            text = self.rows.get(top, {}).get(left)
            down, across = _between(rows, top, bottom), _between(columns, left, right)
            self.allowance.take(cells=len(down) + len(across) + len(down) * len(across))
            if text is None:
                continue
            if len(self.rows[top]) == 1 and left == columns[0]:
                across = [left]
            if len(down) * len(across) > 1:
                self.found["merged_cells"] += 1
                again = repeated(text)
                self.allowance.take(chars=len(again) * len(down) * len(across))
                for row in down:
                    self.rows[row].update(dict.fromkeys(across, again))
                self.rows[top][left] = text

    def lines(self) -> list[str]:
        if not self.rows:
            return []
        filled = self._columns()
        rows, columns = _with_short_gaps(sorted(self.rows)), _with_short_gaps(filled)
        self.allowance.take(cells=len(rows) * len(columns))
        self._mark_hidden_columns(rows, filled)
        lines = table_lines(self._table(rows, columns))
        if self.found["formulas_unsaved"]:
            # A formula names its cells, so the table must say where it lies.
            across = ", ".join(":".join(map(column_letters, run)) for run in _ends(columns))
            down = ", ".join(":".join(map(str, run)) for run in _ends(rows))
            return [f"[columns {across}; rows {down}]", "", *lines]
        return lines

    def _columns(self) -> list[int]:
        return sorted({column for cells in self.rows.values() for column in cells})

    def _mark_hidden_columns(self, rows: list[int], columns: list[int]) -> None:
        """In the row that names the columns, which a search or a sample brings with it."""
        hidden: set[int] = set()
        for first, last in self.hidden_columns:
            within = _between(columns, first, last)
            self.allowance.take(cells=len(within))
            hidden.update(within)
        header = next((row for row in rows[:8] if 2 * len(self.rows.get(row, ())) > len(columns)), rows[0])
        for column in hidden:
            self.add(header, column, "[hidden column]")
        self.found["hidden_columns"] += len(hidden)

    def _table(self, rows: list[int], columns: list[int]) -> Iterator[list[str]]:
        for row in rows:
            cells = self.rows.pop(row, {})
            texts = [cells.get(column, "") for column in columns]
            if cells and row in self.hidden_rows:
                self.found["hidden_rows"] += 1
                texts[0] = f"[hidden row] {texts[0]}".rstrip()
            yield texts


def _between(numbers: list[int], first: int, last: int) -> list[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


def _with_short_gaps(numbers: list[int]) -> list[int]:
    """Of a longer gap, one is kept."""
    kept = numbers[:1]
    for before, number in pairwise(numbers):
        if number - before <= _MAX_EMPTY + 1:
            kept += range(before + 1, number + 1)
        else:
            kept += [before + 1, number]
    return kept


def _ends(numbers: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """The first and the last of each run of consecutive ones."""
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        yield (run[0],) if len(run) == 1 else (run[0], run[-1])


class WorkbookData(NamedTuple):
    """What all sheets share. `is_stale` if the workbook asks to be calculated on opening."""

    styles: dict[str, CellStyle]
    strings: SharedStrings
    is_1904: bool
    is_stale: bool


class SheetReader:
    def __init__(self, shared: WorkbookData, grid: Grid) -> None:
        self._shared = shared
        self._grid = grid
        self._row = 0
        self._filled_formulas: dict[str | None, tuple[int, int, str]] = {}
        self._unformatted: dict[tuple[str, float], list[tuple[int, int, Font]]] = defaultdict(list)
        self.objects: dict[str | None, str] = {}

    def read(self, package: Package, part: str) -> None:
        tag = ""
        for element in package.elements(part, package.limits.xml_bytes):
            tag = element.tag
            if tag == _ROW:
                self._read_row(element)
                element.clear()
                package.meter.spend()
            elif tag == _COLUMN and _is_hidden(element, "width"):
                self._grid.hidden_columns.append((integer(element.get("min")), integer(element.get("max"))))
            elif tag == _MERGE:
                first, _, last = element.get("ref", "").partition(":")
                start, end = cells.place_of(first), cells.place_of(last)
                if start and end:
                    self._grid.merges.append((*start, *end))
            elif tag == _OBJECT:
                self.objects[element.get("shapeId")] = element.get("progId", "")
        if not tag.endswith("sheet"):
            raise BrokenPartError(f"{part} is not a sheet")
        self._format_numbers()

    def _read_row(self, row: Element) -> None:
        self._row = integer(row.get("r"), self._row + 1)
        if _is_hidden(row, "ht"):
            self._grid.hidden_rows.add(self._row)
        column = 0
        for cell in row:
            column = _column_of(cell.get("r", "").rstrip("0123456789")) or column + 1
            text = self._text(cell, column) if len(cell) else ""
            if text:
                self._grid.add(self._row, column, text)

    def _text(self, cell: Element, column: int) -> str:
        kind, value = cell.get("t", "n"), cell.findtext(_VALUE)
        style = self._shared.styles.get(cell.get("s", "0"), _UNSTYLED)
        formula = cell.find(_FORMULA)
        if formula is not None:
            unsaved = self._unsaved(formula, kind, value, column)
            if unsaved:
                self._grid.found["formulas_unsaved"] += 1
                return table_cell(style.font.shown(unsaved, self._grid.found))
        if kind == "inlineStr":
            inline = cell.find(_INLINE)
            if inline is not None:
                return self._string(cells.string_in(inline), style)
        if not value:
            return ""
        if kind == "n":
            return self._number(value, style, column)
        if kind == "s":
            return self._string(self._shared.strings.at(integer(value, -1)), style)
        if kind == "e" and cell.get("vm"):
            # A picture in a cell is saved as an error, for programs that cannot show it.
            self._grid.found["pictures_left_out"] += 1
            return "[picture]"
        if kind == "b":
            value = "TRUE" if is_true(value.strip()) else "FALSE"
        return self._string(cells.unescaped(value), style)

    def _unsaved(self, formula: Element, kind: str, value: str | None, column: int) -> str:
        """The formula, if it has no result. Programs that cannot calculate save none, or save a zero."""
        text = formula.text or ""
        is_filled = formula.get("t") == "shared"
        if is_filled and text:
            self._filled_formulas[formula.get("si")] = self._row, column, text
        is_placeholder = value == "0" and self._shared.is_stale
        if (value and not is_placeholder) or (kind == "str" and value == "" and not self._shared.is_stale):
            return ""
        if is_filled and not text and formula.get("si") in self._filled_formulas:
            first_row, first_column, first_text = self._filled_formulas[formula.get("si")]
            text = cells.moved(first_text, self._row - first_row, column - first_column)
        return f"={text.removeprefix('=')}" if text else "[formula]"

    def _string(self, string: str | cells.Runs | None, style: CellStyle) -> str:
        if string is None:
            self._grid.found["parts_damaged"] += 1
            return "[damaged]"
        text = cells.shown(string, style.font, self._grid.found)
        around = _TEXT_FORMAT.fullmatch(style.code)
        if text and around:
            text = f"{around[1] or ''}{text}{around[2] or ''}"
        return table_cell(" ".join(text.splitlines()))

    def _number(self, text: str, style: CellStyle, column: int) -> str:
        try:
            value = float(text)
        except ValueError:
            return self._string(text, style)
        if style.is_date:
            text = numbers.date_text(value, style.code, self._shared.is_1904)
        elif style.code and math.isfinite(value):
            self._unformatted[style.code, value].append((self._row, column, style.font))
            return ""
        else:
            text = numbers.general(value)
        return text if style.font == PLAIN else style.font.shown(text, self._grid.found)

    def _format_numbers(self) -> None:
        waiting = list(self._unformatted)
        for number, text in zip(waiting, numbers.formatted(waiting), strict=True):
            value = number[1]
            for row, column, font in self._unformatted.pop(number):
                if text:
                    self._grid.add(row, column, font.shown(text, self._grid.found))
                elif value:
                    self._grid.found["hidden_text"] += 1
                    self._grid.add(row, column, labelled("hidden", numbers.general(value)))


@lru_cache(maxsize=1024)
def _column_of(letters: str) -> int:
    place = cells.place_of(f"{letters}1")
    return place[1] if place else 0


def _is_hidden(element: Element, size: str) -> bool:
    return is_true(element.get("hidden")) or element.get(size) in ("0", "0.0")
