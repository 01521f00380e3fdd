"""Reads a sheet's cells a row at a time. The converter would hold all of its XML, and drops what is hidden."""

import math
import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from atref._convert.converted import labelled, table_cell
from atref._convert.office import cells, numbers
from atref._convert.office.cells import PLAIN, Font, S, SharedStrings, Style
from atref._convert.office.elements import integer, is_true
from atref._convert.office.grid import Grid
from atref._convert.office.package import BrokenPartError, Package

_ROW, _VALUE, _FORMULA, _INLINE = (S + name for name in ("row", "v", "f", "is"))
_COLUMN, _MERGE, _OBJECT = (S + name for name in ("col", "mergeCell", "oleObject"))
_UNSTYLED = Style()
# A format such as `@" kg"` adds to a text.
_TEXT_FORMAT = re.compile(r'(?:.*;)?(?:"([^"]*)")?@(?:"([^"]*)")?')


class WorkbookData(NamedTuple):
    """What all sheets share. `is_stale` if the workbook asks to be calculated on opening."""

    styles: dict[str, Style]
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
                package.work.spend()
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

    def _string(self, string: str | cells.Runs | None, style: Style) -> str:
        if string is None:
            self._grid.found["parts_damaged"] += 1
            return "[damaged]"
        text = cells.shown(string, style.font, self._grid.found)
        around = _TEXT_FORMAT.fullmatch(style.code)
        if text and around:
            text = f"{around[1] or ''}{text}{around[2] or ''}"
        return table_cell(" ".join(text.splitlines()))

    def _number(self, text: str, style: Style, column: int) -> str:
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
