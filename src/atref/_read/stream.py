"""A text as it can be read again and again, block by block, and what its first lines show it to be."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from atref._code.languages import language_of
from atref._lazy import cached_property
from atref._limits import Steps, Work
from atref._read.document import Header, Shape, TableSpan, Text
from atref._text import split_lines

if TYPE_CHECKING:
    from atref._read.rows import Line, Rows

_SAMPLE_CHARS = 1 << 16
# A document with a larger share of its text outside tables is read as prose.
_MOST_PROSE = 0.25
_TABLES = (".csv", ".tsv", ".tab")
_JSON_LINES = (".jsonl", ".ndjson")


class Stream:
    """One that `is_converted` is Markdown that was made from a document, from its `first_line` on.

    It `has_points` if its numbers were written by us, and so with a decimal point. Reading its rows counts as `work`.
    """

    def __init__(
        self,
        name: str,
        read: Callable[[], Iterable[str]],
        line_format: str | None,
        is_converted: bool = False,
        first_line: int = 1,
        has_points: bool = False,
        work: Work | None = None,
    ) -> None:
        self._is_converted = is_converted
        self._first_line = first_line
        self.has_points = has_points
        self._work = work or Work(0)
        self._name = name.lower()
        self._read = read
        self._line_format = line_format

    def __iter__(self) -> Iterator[str]:
        return iter(self._read())

    @cached_property
    def shape(self) -> Shape:
        """A name that tells wins. What is piped in has none, so it is judged by its first lines."""
        from atref._read.logs import is_log
        from atref._read.tables import is_table

        if self._is_converted:
            chars = sum(map(len, self))
            prose = sum(len(line) for block in self for line in re.findall(r"\n[^|\n].*", f"\n{block}"))
            return "sheets" if prose < _MOST_PROSE * chars else "text"
        if self._name.endswith(_TABLES):
            return "table"
        if self._name.endswith((".diff", ".patch")) or "".join(self._first_lines[:1]).startswith("diff --git "):
            return "patch"
        language = language_of(self._name, "")
        if language not in (None, "json"):
            return "text"
        if is_log(self._first_lines):
            return "log"
        if language == "json" or "".join(self._first_lines[:5]).lstrip().startswith(("{", "[")):
            return "json"
        is_nameless = "." not in self._name.rpartition("/")[2]
        return "table" if is_nameless and is_table(self._first_lines) else "text"

    @cached_property
    def header(self) -> Header | None:
        from atref._read.tables import header_of

        return header_of(self._first_lines) if self.shape == "table" else None

    def table_headers(self) -> list[TableSpan]:
        """What a row needs above it, to be understood."""
        if self._is_converted:
            from atref._read.tables import markdown_tables

            texts = split_lines("".join(self))
            return [TableSpan(first, texts[first - 1], last) for first, last in markdown_tables(texts)]
        return [TableSpan(self.header.number, self.header.text, sys.maxsize)] if self.header else []

    @property
    def is_json(self) -> bool:
        """A file of JSON stays one, though its records have the shape of a log."""
        return self.shape == "json" or language_of(self._name, "") == "json"

    @property
    def has_records(self) -> bool:
        """Whether it is JSON Lines."""
        is_lines = len(self._first_lines) > 1 and all(line[:1] + line[-1:] == "{}" for line in self._first_lines[:2])
        return self._name.endswith(_JSON_LINES) or is_lines

    @property
    def has_rows(self) -> bool:
        return self.shape == "sheets" or self.header is not None

    def rows(self) -> Iterator["Rows | Line"]:
        """Of one that `has_rows`."""
        from atref._read.rows import csv_rows, markdown_rows

        def blocks() -> Iterator[str]:
            for block in self:
                self._work.spend(len(block) * Steps.TABLE_BYTE)
                yield block

        return csv_rows(blocks(), self.header) if self.header else markdown_rows(blocks(), self._first_line)

    def digest(self) -> Text | None:
        if self.has_rows:
            from atref._read.table_digest import table_digest

            return table_digest(self.rows(), self._line_format, self.has_points)
        if self.shape == "log":
            from atref._read.logs import log_digest

            return log_digest(self, self._line_format)
        if self.shape == "json":
            from atref._read.json_values import json_digest

            return json_digest(self)
        return None

    def folded_search(self, needle: str) -> Text:
        from atref._read.logs import folded_search

        return folded_search(self, needle, self._line_format)

    @cached_property
    def _first_lines(self) -> list[str]:
        sample = ""
        for block in self:
            sample += block[:_SAMPLE_CHARS]
            if len(sample) >= _SAMPLE_CHARS:
                break
        return split_lines(sample)
