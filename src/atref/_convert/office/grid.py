"""Holds a sheet's cells, and lays them out as a table."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby, islice, pairwise

from atref._convert.markup import table_lines
from atref._convert.office.cells import column_letters
from atref._convert.office.markdown import repeated
from atref._convert.office.package import unpacks_too_large
from atref._limits import Limits

# Up to this many empty rows or columns in a run are kept, so that the rest stay where they are.
_MAX_EMPTY = 10
# A cell's own bars are escaped, so this is in none.
_BETWEEN = " | "
_JOINED_ROWS = 10_000


class Allowance:
    """What the sheets of one workbook may still take."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._cells = self._chars = 0

    def take(self, cells: int = 0, chars: int = 0) -> None:
        self._cells += cells
        self._chars += chars
        self.check()

    def check(self, cells: int = 0) -> None:
        """Refuses if this many more would be too many."""
        if self._cells + cells > self._limits.workbook_cells:
            raise unpacks_too_large(f"> {self._limits.workbook_cells:,} cells")
        if self._chars > self._limits.workbook_chars:
            raise unpacks_too_large(f"> {self._limits.workbook_chars:,} characters")


class Grid:
    """A merge is (top, left, bottom, right).

    A row is one string, which takes a tenth of the memory that its cells would. They stand in the order in which their
    columns were first met, and a row ends where the columns did when it was written.
    """

    def __init__(self, allowance: Allowance) -> None:
        self._rows: dict[int, str] = {}
        self._places: dict[int, int] = {}
        self.hidden_rows: set[int] = set()
        self.hidden_columns: list[tuple[int, int]] = []
        self.merges: list[tuple[int, int, int, int]] = []
        self.found: Counter[str] = Counter()
        self.allowance = allowance

    def cells(self, row: int) -> dict[int, str]:
        """Those that have something in them, by column."""
        texts = self._rows.get(row, "").split(_BETWEEN)
        return {column: text for column, text in zip(self._places, texts, strict=False) if text}

    def add(self, row: int, texts: Mapping[int, str]) -> None:
        """After what each of those columns has already."""
        self.allowance.take(chars=sum(map(len, texts.values())))
        cells = self.cells(row) if row in self._rows else {}
        for column, text in texts.items():
            if text:
                cells[column] = f"{cells[column]} {text}" if column in cells else text
        self._put(row, cells)

    def add_columns(self, rows: Sequence[int], columns: Mapping[int, Sequence[str]]) -> None:
        """Many rows at once."""
        if not self._rows.keys().isdisjoint(rows) or len(set(rows)) < len(rows):
            for at, row in enumerate(rows):
                self.add(row, {column: texts[at] for column, texts in columns.items()})
            return
        for column, texts in columns.items():
            if any(texts):
                self._places.setdefault(column, len(self._places))
        self.allowance.check(cells=(len(self._rows) + len(rows)) * len(self._places))
        self.allowance.take(chars=sum(sum(map(len, texts)) for texts in columns.values()))
        blank = [""] * len(rows)
        lines = list(map(_BETWEEN.join, zip(*(columns.get(column, blank) for column in self._places), strict=True)))
        empty = _BETWEEN * (len(self._places) - 1)
        self._rows.update(compress(zip(rows, lines, strict=False), map(empty.__ne__, lines)))

    def fill_merged_cells(self) -> None:
        """Only in rows and columns that have something else in them. A title across the table stays one cell."""
        rows, columns = sorted(self._rows), sorted(self._places)
        for top, left, bottom, right in self.merges:
            first = self.cells(top)
            down, across = _between(rows, top, bottom), _between(columns, left, right)
            self.allowance.take(cells=len(down) + len(across) + len(down) * len(across))
            if left not in first:
                continue
            if len(first) == 1 and left == columns[0]:
                across = [left]
            if len(down) * len(across) > 1:
                self.found["merged_cells"] += 1
                again = repeated(first[left])
                self.allowance.take(chars=len(again) * len(down) * len(across))
                for row in down:
                    own = {left: first[left]} if row == top else {}
                    self._put(row, self.cells(row) | dict.fromkeys(across, again) | own)

    def text(self) -> str:
        """It leaves the grid empty."""
        if not self._rows:
            return ""
        filled = sorted(self._places)
        rows, columns = _with_short_gaps(sorted(self._rows)), _with_short_gaps(filled)
        self.allowance.take(cells=len(rows) * len(columns))
        self._mark_hidden_columns(rows, filled)
        lines = self._lines(rows, columns)
        parts = table_lines([next(lines).split(_BETWEEN)])
        while some := list(islice(lines, _JOINED_ROWS)):
            parts.append("| " + " |\n| ".join(some) + " |")
        if self.found["formulas_unsaved"]:
            # A formula names its cells, so the table must say where it lies.
            across = ", ".join(":".join(map(column_letters, run)) for run in _ends(columns))
            down = ", ".join(":".join(map(str, run)) for run in _ends(rows))
            parts.insert(0, f"[columns {across}; rows {down}]\n")
        return "\n".join(parts)

    def _put(self, row: int, cells: Mapping[int, str]) -> None:
        if cells:
            for column in cells:
                self._places.setdefault(column, len(self._places))
            self._rows[row] = _BETWEEN.join([cells.get(column, "") for column in self._places])
            self.allowance.check(cells=len(self._rows) * len(self._places))

    def _mark_hidden_columns(self, rows: list[int], columns: list[int]) -> None:
        """In the row that names the columns, which a search or a sample brings with it."""
        hidden: set[int] = set()
        for first, last in self.hidden_columns:
            within = _between(columns, first, last)
            self.allowance.take(cells=len(within))
            hidden.update(within)
        header = next((row for row in rows[:8] if 2 * len(self.cells(row)) > len(columns)), rows[0])
        self.add(header, dict.fromkeys(hidden, "[hidden column]"))
        self.found["hidden_columns"] += len(hidden)

    def _lines(self, rows: list[int], columns: list[int]) -> Iterator[str]:
        """Without the bars at their ends."""
        is_in_order, width = list(self._places) == columns, len(self._places)
        # An empty column takes the blank that is added after the last.
        places = [self._places.get(column, width) for column in columns]
        for row in rows:
            is_hidden = row in self.hidden_rows and row in self._rows
            line = self._rows.pop(row, "")
            if is_hidden or not is_in_order or line.count(_BETWEEN) != width - 1:
                stored = line.split(_BETWEEN)
                stored += [""] * (width + 1 - len(stored))
                texts = [stored[place] for place in places]
                if is_hidden:
                    self.found["hidden_rows"] += 1
                    texts[0] = f"[hidden row] {texts[0]}".rstrip()
                line = _BETWEEN.join(texts)
            yield line


def _between(numbers: list[int], first: int, last: int) -> list[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


def _with_short_gaps(numbers: list[int]) -> list[int]:
    """Of a longer gap, one is kept."""
    if numbers[-1] - numbers[0] < len(numbers):
        return numbers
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
