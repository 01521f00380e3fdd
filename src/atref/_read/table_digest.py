"""What stands in for tables that do not fit: each one's header, first and last rows, and totals."""

from collections.abc import Iterable
from itertools import groupby

from atref._read.digest import Digest, DigestPart, quoted
from atref._read.lines import GAP
from atref._read.rows import Line, NotATableError, Rows, Table
from atref._read.totals import ALL, Totals
from atref._wording import phrase

_FIRST_ROWS, _LAST_ROWS = 10, 5
MAX_HEADER = 4_000
# Totals give way after all but the first row or two, and a sheet's text boxes and comments before those rows.
_TOTALS_RANK, _OTHER_RANK = 0.75, 3
_OTHER_LINES = 20


def table_digest(parts: Iterable[Rows | Line], line_format: str | None, has_points: bool) -> Digest | None:
    """None if it has no table after all."""
    entries: list[DigestPart] = []
    counts: dict[Table, int] = {}
    others = 0
    try:
        for table, run in groupby(parts, lambda part: part.table if isinstance(part, Rows) else None):
            if table:
                batches = (part for part in run if isinstance(part, Rows))
                counts[table], own = _of_a_table(table, batches, line_format, has_points)
                entries += own
                continue
            lines = [part for part in run if not isinstance(part, Rows)]
            entries += [_part(_OTHER_RANK, line, line_format) for line in lines[: max(0, _OTHER_LINES - others)]]
            others += len(lines)
    except NotATableError:
        return None
    if others > _OTHER_LINES:
        entries.append(DigestPart(-1, f"[{GAP} {others - _OTHER_LINES:,} more lines outside the tables]"))
    if len(counts) == 1:
        ((table, count),) = counts.items()
        return Digest(entries, "first and last rows", phrase("table_digest", rows=count, columns=_width(table)))
    message = phrase("sheets_digest", count=len(counts), rows=sum(counts.values()))
    return Digest(entries, "first and last rows of each table", message) if counts else None


def _of_a_table(
    table: Table, batches: Iterable[Rows], line_format: str | None, has_points: bool
) -> tuple[int, list[DigestPart]]:
    totals = Totals(table, has_points)
    first: list[Line] = []
    last: list[Line] = []
    count = 0
    for rows in batches:
        totals.add(rows, {})
        count += len(rows.texts)
        taken = _FIRST_ROWS - len(first)
        first += zip(rows.numbers[:taken], rows.texts[:taken], strict=True)
        last = [*last, *zip(rows.numbers[taken:][-_LAST_ROWS:], rows.texts[taken:][-_LAST_ROWS:], strict=True)]
        last = last[-_LAST_ROWS:]
    above = [line for line in table.heading if line[0] < table.number]
    parts = [_part(-3 if line[1].startswith(("#", "[")) else _OTHER_RANK, line, line_format) for line in above]
    parts.append(DigestPart(-1, f"[{count:,} rows of {_width(table):,} columns, below this header]"))
    parts += [_part(-2, line, line_format, MAX_HEADER) for line in table.heading[len(above) :]]
    parts += [_part(place, line, line_format) for place, line in enumerate(first)]
    among = [line for line in totals.totals_rows if line not in first and line not in last]
    if between := count - len(first) - len(last):
        parts.append(DigestPart(-1, f"[{GAP} {between:,} more rows{', with these among them' if among else ''}]"))
    parts += [_part(_OTHER_RANK, line, line_format) for line in among]
    if among:
        parts.append(DigestPart(-1, GAP))
    # Counting inwards from both ends, two of the first rows are kept for each of the last.
    parts += [_part(2 * (len(last) - place) - 1.5, line, line_format) for place, line in enumerate(last)]
    if between and (figures := totals.lines(ALL, "of the table")):
        parts.append(_shrinking(figures))
    return count, parts


def _shrinking(figures: list[str]) -> DigestPart:
    """One part, since a figure means nothing without the line that says what it covers."""
    part, kept = None, 2
    while kept < len(figures):
        rest = f"[{GAP} the totals of {len(figures) - kept:,} more columns did not fit]"
        part, kept = DigestPart(_TOTALS_RANK, "\n".join([*figures[:kept], rest]), shorter=part), 2 * kept
    return DigestPart(_TOTALS_RANK, "\n".join(figures), shorter=part)


def _part(rank: float, line: Line, line_format: str | None, *max_row: int) -> DigestPart:
    number, texts = line[0], line[1].split("\n")
    return DigestPart(rank, quoted(number, texts, line_format, *max_row), range(number, number + len(texts)))


def _width(table: Table) -> int:
    """Some programs end each row with a delimiter."""
    return len(table.columns) - (table.columns[-1:] == ("",))
