"""Tables, in CSV or in Markdown: where the header and the rows are, and a digest of the first and last rows."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from atref._read.digest import Digest, DigestPart, quoted
from atref._read.document import Header
from atref._read.lines import GAP
from atref._text import split_lines, whole_lines
from atref._wording import phrase

_DELIMITERS = "\t;|,"
_RULE = re.compile(r"\|(?: *:?-+:? *\|)+ *")
_SAMPLE_LINES = 30
_TITLE_ROWS = 10
_MAX_SAMPLED_LINE = 20_000

_FIRST_ROWS, _LAST_ROWS = 10, 5
_MAX_HEADER = 4_000
_TITLES = ("#", "[hidden sheet]")
# The number of its first line, and its lines.
_Row = tuple[int, Sequence[str]]


def header_of(first_lines: Sequence[str]) -> Header | None:
    """The first row that is as wide as most rows are, under the delimiter that the rows agree on best."""
    best: tuple[tuple[int, int], Header] | None = None
    for delimiter in _DELIMITERS:
        split = [_cells(line, delimiter) for line in first_lines[:_SAMPLE_LINES]]
        widths = Counter(len(cells) for cells in split if len(cells) > 1)
        if not widths:
            continue
        width, agreeing = widths.most_common(1)[0]
        at = _first_full_row(split, width)
        if best is None or (agreeing, width) > best[0]:
            best = (agreeing, width), Header(at + 1, first_lines[at], delimiter, _without_empty_end(split[at]))
    if best:
        return best[1]
    return Header(1, first_lines[0], ",", [first_lines[0]]) if first_lines else None


def _first_full_row(rows: list[list[str]], width: int) -> int:
    """A spreadsheet pads a title row with empty cells."""
    for index, cells in enumerate(rows):
        if len(cells) >= width and sum(map(bool, cells)) > max(1, width // 2):
            return index
    return 0


def is_rule(line: str) -> bool:
    """Whether it is the line of dashes under a Markdown table's header."""
    return _RULE.fullmatch(line) is not None


def row_spans(texts: Sequence[str], start: int) -> Iterator[tuple[int, int]]:
    """A quoted cell can hold line breaks. A stray quote does not swallow more than a few lines."""
    while start < len(texts):
        stop = start + 1
        if texts[start].count('"') % 2:
            ahead = range(start + 1, min(len(texts), start + _SAMPLE_LINES))
            stop = next((at + 1 for at in ahead if texts[at].count('"') % 2), stop)
        yield start, stop
        start = stop


def is_table(first_lines: Sequence[str]) -> bool:
    """For a text with no name to go by: whether its first lines all have the header's three or more cells."""
    header = header_of(first_lines)
    if header is None or len(header.columns) < 3 or len(first_lines) < _SAMPLE_LINES:
        return False
    return all(len(_cells(line, header.delimiter)) == len(header.columns) for line in first_lines[:_SAMPLE_LINES])


def markdown_tables(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The numbers of each one's header and of its last row."""
    number = 0
    for in_table, run in groupby(texts, lambda text: text.startswith("|")):
        rows = list(run)
        if in_table and len(rows) > 1 and is_rule(rows[1]):
            yield markdown_header(texts, number) + 1, number + len(rows)
        number += len(rows)


def markdown_header(texts: Sequence[str], start: int) -> int:
    """The index of the row that names the columns. Under a sheet's title, the converter leaves the top row blank."""
    for index in range(start, min(len(texts), start + _TITLE_ROWS)):
        cells = texts[index].split("|")[1:-1]
        if not cells:
            break
        if not is_rule(texts[index]) and 2 * sum(bool(cell.strip()) for cell in cells) > len(cells):
            return index
    return start


def _without_empty_end(cells: list[str]) -> list[str]:
    """Some programs end each row with a delimiter."""
    return cells[:-1] if cells and not cells[-1] else cells


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([re.sub("[\r\0]", " ", line[:_MAX_SAMPLED_LINE])], delimiter=delimiter), [])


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
    found = list(markdown_tables(texts))
    if 2 * sum(last - header for header, last in found) <= len(texts):
        return None
    parts = []
    done = total = 0
    for header, last in found:
        for number in range(done + 1, header):
            if texts[number - 1].startswith(_TITLES):
                parts.append(DigestPart(-3, quoted(number, [texts[number - 1]], line_format), [number]))
        rows = [
            (number, [texts[number - 1]]) for number in range(header + 1, last + 1) if not is_rule(texts[number - 1])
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


def _header_part(number: int, text: str, line_format: str | None) -> DigestPart:
    return DigestPart(-2, quoted(number, [text], line_format, _MAX_HEADER), [number])


def _table_parts(
    head: DigestPart, columns: int, count: int, first: Sequence[_Row], last: Sequence[_Row], line_format: str | None
) -> list[DigestPart]:
    def part(rank: float, row: _Row) -> DigestPart:
        return DigestPart(rank, quoted(*row, line_format), range(row[0], row[0] + len(row[1])))

    parts = [DigestPart(-1, f"[{count:,} rows of {columns:,} columns, below this header]"), head]
    parts += [part(place, row) for place, row in enumerate(first)]
    between = count - len(first) - len(last)
    if between:
        parts.append(DigestPart(-1, f"[{GAP} {between:,} more rows]"))
    # Counting inwards from both ends, two of the first rows are kept for each of the last.
    parts += [part(2 * (len(last) - place) - 1.5, row) for place, row in enumerate(last)]
    return parts
