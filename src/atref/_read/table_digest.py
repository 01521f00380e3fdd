"""A table as its columns, its count of rows, and its first and last rows."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from atref._read import tables
from atref._read.digest import Digest, Part, quoted
from atref._read.lines import GAP
from atref._read.tables import Header
from atref._text import split_lines, whole_lines
from atref._wording import phrase

_FIRST_ROWS, _LAST_ROWS = 10, 5
_MAX_HEADER = 4_000
_TITLES = ("#", "[hidden sheet]")

# The number of its first line, and its lines.
_Row = tuple[int, Sequence[str]]


def csv_digest(blocks: Iterable[str], header: Header, line_format: str | None) -> Digest | None:
    """None if it is not CSV after all."""
    first: list[_Row] = []
    last: deque[_Row] = deque(maxlen=_LAST_ROWS)
    count = 0
    try:
        for row in _csv_rows(blocks, header.delimiter):
            if row[0] > header.number:
                count += 1
                if count <= _FIRST_ROWS:
                    first.append(row)
                else:
                    last.append(row)
    except csv.Error:
        return None
    head = _header_part(header.number, header.text, line_format)
    parts = _table_parts(head, len(header.columns), count, first, last, line_format)
    return Digest(parts, "first and last rows", phrase("table_digest", rows=count, columns=len(header.columns)))


def sheets_digest(texts: Sequence[str], line_format: str | None) -> Digest | None:
    """For a workbook that was converted to Markdown. None if the text is not mostly tables."""
    found = list(tables.markdown_tables(texts))
    if 2 * sum(last - header for header, last in found) <= len(texts):
        return None
    parts = []
    done = total = 0
    for header, last in found:
        for number in range(done + 1, header):
            if texts[number - 1].startswith(_TITLES):
                parts.append(Part(-3, quoted(number, [texts[number - 1]], line_format), [number]))
        rows = [
            (number, [texts[number - 1]])
            for number in range(header + 1, last + 1)
            if not tables.is_rule(texts[number - 1])
        ]
        head = _header_part(header, texts[header - 1], line_format)
        columns = texts[header - 1].replace("\\|", "").count("|") - 1
        parts += _table_parts(
            head, columns, len(rows), rows[:_FIRST_ROWS], rows[_FIRST_ROWS:][-_LAST_ROWS:], line_format
        )
        done, total = last, total + len(rows)
    return Digest(parts, "first and last rows of each table", phrase("sheets_digest", count=len(found), rows=total))


def _csv_rows(blocks: Iterable[str], delimiter: str) -> Iterator[_Row]:
    """Those that have a cell with something in it."""
    pending: list[str] = []

    def lines() -> Iterator[str]:
        for block in whole_lines(blocks):
            for line in split_lines(block):
                pending.append(line)
                yield line

    reader = csv.reader(lines(), delimiter=delimiter)
    for cells in reader:
        if any(map(str.strip, cells)):
            yield reader.line_num - len(pending) + 1, pending.copy()
        pending.clear()


def _header_part(number: int, text: str, line_format: str | None) -> Part:
    return Part(-2, quoted(number, [text], line_format, _MAX_HEADER), [number])


def _table_parts(
    head: Part, columns: int, count: int, first: Sequence[_Row], last: Sequence[_Row], line_format: str | None
) -> list[Part]:
    def part(rank: float, row: _Row) -> Part:
        return Part(rank, quoted(*row, line_format), range(row[0], row[0] + len(row[1])))

    parts = [Part(-1, f"[{count:,} rows of {columns:,} columns, below this header]"), head]
    parts += [part(place, row) for place, row in enumerate(first)]
    between = count - len(first) - len(last)
    if between:
        parts.append(Part(-1, f"[{GAP} {between:,} more rows]"))
    # Counting inwards from both ends, two of the first rows are kept for each of the last.
    parts += [part(2 * (len(last) - place) - 1.5, row) for place, row in enumerate(last)]
    return parts
