"""Tables, in CSV or in Markdown: where the header and the rows are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

ENDINGS = (".csv", ".tsv", ".tab")
_DELIMITERS = "\t;|,"
_RULE = re.compile(r"\|(?: *:?-+:? *\|)+ *")
_SAMPLE_LINES = 30
_TITLE_ROWS = 10
_MAX_SAMPLED_LINE = 20_000


class Header(NamedTuple):
    """`number` is its line, below any title rows."""

    number: int
    text: str
    delimiter: str
    columns: list[str]


class Heading(NamedTuple):
    """A header's line, and the last line of the table below it."""

    number: int
    text: str
    last: int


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
    import csv

    return next(csv.reader([re.sub("[\r\0]", " ", line[:_MAX_SAMPLED_LINE])], delimiter=delimiter), [])
