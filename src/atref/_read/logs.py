"""Logs: where a record starts, and digests that fold the records that differ only in their numbers.

A log becomes its distinct errors and its tail, and a search of it its distinct matches. Either takes one pass. Every
ranked text is asked whether it is a log, so the patterns that only a digest needs are compiled where they are used.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, repeat
from operator import add
from typing import NamedTuple

from atref._read.digest import Digest, DigestPart, quoted
from atref._read.lines import GAP
from atref._text import BLOCK, split_lines
from atref._wording import phrase

_LEVEL = "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|SEVERE|CRITICAL|FATAL|PANIC"
_TIME = (
    r"\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|(?:\d\d[-/]\d\d(?:[-/]\d{2,4})? )?\d\d:\d\d:\d\d"
    r"|(?:[A-Z][a-z]{2} ){1,2}[ \d]\d \d\d:\d\d:\d\d|\d\d?[-/ ][A-Z][a-z]{2}[-/ ]\d{4}[: ]\d\d:\d\d:\d\d"
)
# A time or a level; glog's `E0102`; a kernel's uptime; an access log's address; logfmt; JSON with a level.
_START = (
    rf"(?:\x1b\[[0-9;]*m)*[\[(<]?(?:{_TIME}|(?:{_LEVEL})\b|[IWEF]\d{{4}} | *\d+\.\d+\]|[\d.]{{7,15}} \S+ \S+ \["
    r'|(?:time|ts|level)=|\{[^\n]{0,200}?"(?:level|severity)" ?:)'
)
_RECORD_START = re.compile(_START)
_SAMPLE_LINES = 200
_LEAST_RECORDS = 3
_VARYING = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{6,}\b|\d+", re.IGNORECASE)

# The commonest start comes first by itself, which halves the time.
_BETWEEN_RECORDS = rf"\n(?=\d\d\d\d-\d\d-\d\d|{_START})".encode()
# Cheap signs, which narrow a million records to those that `_ERROR` must look at. A NUL marks a record's start.
_SIGNS = (
    "err",
    "exception",
    "traceback",
    "fatal",
    "crit",
    "severe",
    "panic",
    "\0e",
    "\0f",
    '" 5',
    "错误",
    "异常",
    "失败",
)
_ERROR = (
    r"\b(?:ERROR|ERR|SEVERE|CRIT|CRITICAL|FATAL|PANIC|Traceback)\b|(?:Error|Exception)\b|\A[EF]\d{4} "
    r"""|\b(?:error|fatal|panic|crit)[:\]]|[=:] ?"?(?:error|fatal|panic|critical)\b|" 5\d\d |错误|异常|失败"""
)
_MAX_GROUPS = 5_000
# Up to this many, looking for each is quicker than a table of all.
_FEW_MASKS = 8
_TAIL_RECORDS = 40
_TAIL_BYTES = 1 << 16
# Deep recursion can make a traceback of thousands of lines, of which the two ends tell all.
_MAX_RECORD_LINES = 120


def is_log(first_lines: Sequence[str]) -> bool:
    """Whether most lines start with a time or a level. The indented lines of a traceback do not count against it."""
    flush = [line for line in first_lines[:_SAMPLE_LINES] if line[:1].strip()]
    starts = sum(1 for line in flush if _RECORD_START.match(line))
    return starts >= _LEAST_RECORDS and 2 * starts > len(flush)


def record_spans(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A record runs up to the next line that starts one, so it takes in its traceback."""
    starts = [index for index, text in enumerate(texts) if index == 0 or _RECORD_START.match(text)]
    return pairwise([*starts, len(texts)])


def template(record: str) -> str:
    """The record without its numbers and hexadecimal ids."""
    return _VARYING.sub("", record)


class _LogRecord(NamedTuple):
    line: int
    text: str


@dataclass
class _Repeats:
    first: _LogRecord
    last: _LogRecord
    count: int = 0


class _FoldedRecords:
    """Records by their template. `unfolded` counts those that came after too many distinct ones."""

    def __init__(self, signs: Sequence[str], confirm: re.Pattern[str] | None) -> None:
        self._signs = [sign.lower().encode(errors="replace") for sign in signs]
        self._has_cased_letters = any(not sign.isascii() and sign.lower() != sign.upper() for sign in signs)
        self._confirm = confirm
        self.groups: dict[str, _Repeats] = {}
        self.unfolded = self.lines = 0
        self.tail = b""

    @property
    def total(self) -> int:
        return sum(group.count for group in self.groups.values()) + self.unfolded

    def scan(self, blocks: Iterable[str]) -> None:
        for block in _whole_records(blocks):
            self._add(block)
            self.lines += block.count(b"\n") + 1
            self.tail = b"\n".join(filter(None, [self.tail, block[-_TAIL_BYTES:]]))[-_TAIL_BYTES:]

    def _add(self, block: bytes) -> None:
        marked = re.compile(_BETWEEN_RECORDS).sub(b"\0", block.replace(b"\0", b" "))
        lowered = b"\0" + (marked.decode().lower().encode() if self._has_cased_letters else marked.lower())
        found = [_records_with(sign, lowered) for sign in self._signs]
        places = list(dict.fromkeys(found[0])) if len(found) == 1 else sorted(set().union(*found))
        if not places:
            return
        records = [b"", *marked.split(b"\0")]
        inner_lines = list(accumulate(map(bytes.count, records, repeat(b"\n")))) if b"\n" in marked else None

        def record_at(place: int) -> _LogRecord:
            line = self.lines + place + (inner_lines[place - 1] if inner_lines else 0)
            return _LogRecord(line, records[place].decode(errors="replace"))

        # Taking out digits from all at once leaves few distinct records to look at one by one.
        masks = b"\0".join(map(records.__getitem__, places)).translate(None, b"0123456789").split(b"\0")
        counts = Counter(masks)
        first, last = _first_places(counts, masks, places), _first_places(counts, masks[::-1], places[::-1])
        for mask, count in counts.items():
            newest = record_at(last[mask])
            if self._confirm is None or self._confirm.search(newest.text):
                self._count(record_at(first[mask]), newest, count)

    def _count(self, oldest: _LogRecord, newest: _LogRecord, count: int) -> None:
        key = template(newest.text)
        if key not in self.groups and len(self.groups) == _MAX_GROUPS:
            self.unfolded += count
            return
        group = self.groups.setdefault(key, _Repeats(oldest, newest))
        group.first = min(group.first, oldest)
        group.last = max(group.last, newest)
        group.count += count


def log_digest(blocks: Iterable[str], line_format: str | None) -> Digest:
    folded = _FoldedRecords(_SIGNS, re.compile(_ERROR))
    folded.scan(blocks)
    errors, distinct = folded.total, len(folded.groups)
    kinds = "1 kind" if distinct == 1 else f"{distinct:,} kinds"
    parts = [
        DigestPart(-2, f"[lines: {folded.lines:,}; records marked as errors: {errors:,}, of {kinds}]"),
        *_group_parts(folded, line_format),
        DigestPart(0.6, "[the end of the log]"),
        *_tail_parts(folded, line_format),
    ]
    return Digest(parts, "distinct errors, then the end", phrase("log_digest", count=distinct, lines=folded.lines))


def folded_search(blocks: Iterable[str], needle: str, line_format: str | None) -> Digest:
    folded = _FoldedRecords([needle], None)
    folded.scan(blocks)
    count = folded.total
    message = phrase("hits_folded", count=count, distinct=len(folded.groups))
    parts, what = _group_parts(folded, line_format), "records that differ only in numbers"
    return Digest(parts, what, message, status_of_a_part="cut", count=count, is_useful_in_part=True)


def _records_with(sign: bytes, lowered: bytes) -> Iterator[int]:
    """For each time that it occurs, the place of its record, from 1."""
    marks = map(bytes.count, lowered.split(sign)[:-1], repeat(b"\0"))
    return accumulate(map(add, marks, repeat(1)) if b"\0" in sign else marks)


def _first_places(distinct: Collection[bytes], masks: list[bytes], places: list[int]) -> dict[bytes, int]:
    if len(distinct) <= _FEW_MASKS:
        return {mask: places[masks.index(mask)] for mask in distinct}
    return dict(zip(reversed(masks), reversed(places), strict=True))


def _whole_records(blocks: Iterable[str]) -> Iterator[bytes]:
    """Runs of lines, each without its last line break, that end where a record does."""
    rest = b""
    for block in blocks:
        rest += block.encode(errors="replace")
        if b"\r" in rest:
            rest = rest.replace(b"\r\n", b"\n")
        ends = [
            found.start() for found in re.compile(_BETWEEN_RECORDS).finditer(rest, max(0, len(rest) - _TAIL_BYTES // 4))
        ]
        if ends:
            end = ends[-1]
        elif len(rest) > BLOCK and b"\n" in rest:
            end = rest.rfind(b"\n")
        else:
            continue
        yield rest[:end]
        rest = rest[end + 1 :]
    if rest:
        yield rest.removesuffix(b"\n")


def _group_parts(folded: _FoldedRecords, line_format: str | None) -> list[DigestPart]:
    """In order of their last time. The newest are the last to give way."""
    groups = sorted(folded.groups.values(), key=lambda group: group.last.line)
    parts = [
        _record_part(len(groups) - place, _repeats_note(group), group.last, line_format)
        for place, group in enumerate(groups, 1)
    ]
    if folded.unfolded:
        parts.append(DigestPart(-1, f"[{GAP} {folded.unfolded:,} more records of further kinds]"))
    return parts


def _repeats_note(group: _Repeats) -> str:
    if group.count <= 1:
        return ""
    time = re.compile(_TIME).search(group.first.text, 0, 200)
    when = f", {time[0]}" if time else ""
    return f"[×{group.count:,} but for their numbers, first at line {group.first.line}{when}; the last:]"


def _tail_parts(folded: _FoldedRecords, line_format: str | None) -> Iterator[DigestPart]:
    texts = folded.tail.decode(errors="replace").split("\n")
    # The first line may have lost its start.
    if len(folded.tail) == _TAIL_BYTES:
        del texts[0]
    before = folded.lines - len(texts)
    records = [_LogRecord(before + start + 1, "\n".join(texts[start:stop])) for start, stop in record_spans(texts)]
    alike = [list(run) for _, run in groupby(records[-_TAIL_RECORDS:], lambda record: template(record.text))]
    for place, run in enumerate(alike, 1):
        note = f"[{GAP} {len(run) - 1} more like the next]" if len(run) > 1 else ""
        # A few errors come before each line further back.
        yield _record_part(3 * (len(alike) - place) + 0.5, note, run[-1], line_format)


def _record_part(rank: float, note: str, record: _LogRecord, line_format: str | None) -> DigestPart:
    texts = split_lines(record.text) or [""]

    def with_ends(count: int, shorter: DigestPart | None) -> DigestPart:
        numbers = range(record.line, record.line + len(texts))
        if len(texts) <= 2 * count:
            return DigestPart(rank, f"{note}\n{quoted(record.line, texts, line_format)}".lstrip("\n"), numbers, shorter)
        head = quoted(record.line, texts[:count], line_format)
        tail = quoted(numbers[-count], texts[-count:], line_format)
        return DigestPart(
            rank, f"{note}\n{head}\n{GAP}\n{tail}".lstrip("\n"), [*numbers[:count], *numbers[-count:]], shorter
        )

    return with_ends(_MAX_RECORD_LINES // 2, with_ends(1, None))
