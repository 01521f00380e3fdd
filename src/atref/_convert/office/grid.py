"""A sheet's cells, and how they are laid out as a table."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from atref._convert.converted import table_lines
from atref._convert.office.cells import column_letters
from atref._convert.office.converter import repeated
from atref._convert.office.package import unpacks_too_large
from atref._limits import Limits
from atref._read.lines import runs

# Up to this many empty rows or columns in a run are kept, so that the rest stay where they are.
_MAX_EMPTY = 10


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
    for first, last in runs(numbers):
        yield (first,) if first == last else (first, last)
