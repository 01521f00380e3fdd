"""The text of a converted document as a whole or in part, where a workbook's may be too large to hold as lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from atref._code.definition import Definition, sections
from atref._limits import Work
from atref._read.document import Document, too_large
from atref._read.lines import Lines, Oversized
from atref._read.stream import Stream
from atref._read.text import TextReader
from atref._syntax.selectors import Selector
from atref._text import BLOCK, split_lines
from atref._wording import phrase


def blocks_of(text: str) -> Iterator[str]:
    """Each ends where a line does."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + BLOCK) + 1 or len(text)
        yield text[start:stop]
        start = stop


class ConvertedText:
    """`blocks` are clean. If they are tables of more than `held_chars`, they are streamed as a large file is."""

    def __init__(
        self, blocks: list[str], reader: TextReader, mention: str, has_points: bool, held_chars: int, work: Work
    ) -> None:
        self._work = work
        self._blocks = blocks
        self._reader = reader
        self._mention = mention
        self._has_points = has_points
        self._held_chars = held_chars

    def part(self, selector: Selector | None) -> Document:
        # These line numbers exist nowhere but here. They matter only to someone who asks for a part.
        line_format = self._reader.options.line_format if selector else None
        stream = self._stream(self._blocks, line_format, 1)
        if selector is None and self._is_large(stream):
            return self._oversized(stream, self._blank(stream, None), 1)
        text = "".join(self._blocks)
        parse = partial(_sheets, text) if stream.has_rows else self._reader.parser("markdown", text)
        document = self._reader.part_of(text, selector, self._mention, parse, stream)
        if not isinstance(document, Lines):
            return document
        if selector is None:
            return replace(document, line_format=None)
        return self._as_tables(document) if stream.has_rows else document

    def _as_tables(self, part: Lines) -> Document:
        """A sheet that was asked for by name answers a question as the workbook does."""
        if not part.texts or not part.texts[0].startswith("#") or part.numbers[-1] - part.numbers[0] >= len(part.texts):
            return part
        stream = self._stream(list(blocks_of("\n".join(part.texts))), part.line_format, part.numbers[0])
        if not self._is_large(stream):
            return replace(part, stream=stream)
        blank = self._blank(stream, part.line_format)
        return replace(self._oversized(stream, blank, part.numbers[0]), selector=part.selector, remarks=part.remarks)

    def _stream(self, blocks: list[str], line_format: str | None, first: int) -> Stream:
        return Stream("", lambda: blocks, line_format, True, first, self._has_points, self._work)

    def _is_large(self, stream: Stream) -> bool:
        return sum(map(len, stream)) > max(self._held_chars, self._reader.options.whole_bytes) and stream.has_rows

    def _blank(self, stream: Stream, line_format: str | None) -> Lines:
        return Lines((), (), None, line_format, self._mention, stream=stream)

    def _oversized(self, stream: Stream, blank: Lines, first: int) -> Oversized:
        def all_lines() -> Lines:
            text = "".join(stream)
            texts = split_lines(text)
            numbers = range(first, first + len(texts))
            return replace(blank, numbers=numbers, texts=texts, parse=partial(_sheets, text, first))

        most = self._reader.options.whole_bytes
        return Oversized(
            refusal=too_large(sum(map(len, stream)), most, phrase("ask_for_part", mention=self._mention)),
            read=all_lines,
            can_be_held=False,
            blank=lambda: blank,
            most_chars=most,
            stream=stream,
        )


def _sheets(text: str, first: int = 1) -> Sequence[Definition]:
    """A Markdown parser would take seconds over the rows, and find no heading among them."""
    headings, done = [], 0
    for found in re.finditer(r"\n(#{1,6}) (.*)", f"\n{text}"):
        first += text.count("\n", done, found.start())
        done = found.start()
        headings.append((len(found[1]), found[2], first))
    return sections(headings, first + text.count("\n", done, len(text) - 1))
