"""Logs: where a record starts, and which records differ only in their numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

_LEVEL = "TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|SEVERE|CRITICAL|FATAL|PANIC"
TIME = (
    r"\d{4}[-/.]\d\d[-/.]\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?|(?:\d\d[-/]\d\d(?:[-/]\d{2,4})? )?\d\d:\d\d:\d\d"
    r"|(?:[A-Z][a-z]{2} ){1,2}[ \d]\d \d\d:\d\d:\d\d|\d\d?[-/ ][A-Z][a-z]{2}[-/ ]\d{4}[: ]\d\d:\d\d:\d\d"
)
# A time or a level; glog's `E0102`; a kernel's uptime; an access log's address; logfmt; JSON with a level.
START = (
    rf"(?:\x1b\[[0-9;]*m)*[\[(<]?(?:{TIME}|(?:{_LEVEL})\b|[IWEF]\d{{4}} | *\d+\.\d+\]|[\d.]{{7,15}} \S+ \S+ \["
    r'|(?:time|ts|level)=|\{[^\n]{0,200}?"(?:level|severity)" ?:)'
)
_START = re.compile(START)
_SAMPLE_LINES = 200
_LEAST_RECORDS = 3
_VARYING = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{6,}\b|\d+", re.IGNORECASE)


def is_log(first_lines: Sequence[str]) -> bool:
    """Whether most lines start with a time or a level. The indented lines of a traceback do not count against it."""
    flush = [line for line in first_lines[:_SAMPLE_LINES] if line[:1].strip()]
    starts = sum(1 for line in flush if _START.match(line))
    return starts >= _LEAST_RECORDS and 2 * starts > len(flush)


def record_spans(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A record runs up to the next line that starts one, so it takes in its traceback."""
    starts = [index for index, text in enumerate(texts) if index == 0 or _START.match(text)]
    return pairwise([*starts, len(texts)])


def template(record: str) -> str:
    """The record without its numbers and hexadecimal ids."""
    return _VARYING.sub("", record)
