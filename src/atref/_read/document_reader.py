"""Hands a document to its converter. Lines, searches and sections apply to the text that is taken from it."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from atref._cache import CONVERTING, Cache
from atref._code.definition import Definition, sections
from atref._convert.converted import Converted, Piece, has_text, notices
from atref._errors import Refusal
from atref._limits import Limits, Work
from atref._read.blob import Blob
from atref._read.document import Document, too_large
from atref._read.lines import Lines
from atref._read.paged import Contents, PageReader
from atref._read.stream import Stream
from atref._read.text import TextReader
from atref._syntax.selectors import LineRange, Search, Selector, Symbol
from atref._text import byte_size, clip
from atref._wording import joined, phrase

_TITLE = re.compile(r"^## (.+)", re.MULTILINE)


class DocumentReader:
    def __init__(self, text: TextReader, limits: Limits, cache: Cache, work: Work) -> None:
        self._text = text
        self._options = text.options
        self._limits = limits
        self._cache = cache
        self._work = work

    def read(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        if size > self._limits.document_bytes:
            raise too_large(size, self._limits.document_bytes, phrase("split_document"))
        blob = blob.stamped(size)
        if form == "PDF":
            from atref._convert.pdf.reading import Pdf

            pdf = Pdf(blob, self._limits, self._cache, self._work)
            return PageReader(pdf, blob, self._text, self._limits).read(selector)
        converted = self._converted(blob, form, size)
        if converted.is_slides:
            return PageReader(_Slides(converted.pieces), blob, self._text, self._limits).read(selector)
        if converted.sheets:
            return self._named_sheets(blob, size, converted.sheets, selector)
        document = self._part_of(converted.pieces, selector, blob, self._options.line_format)
        if selector is not None or not isinstance(document, Lines):
            return document
        # These line numbers exist nowhere but here. They matter only to someone who asks for a part.
        if blob.served:
            return replace(document, line_format=None, mention=None, how_to_narrow=phrase("raise_budget"))
        return replace(document, line_format=None)

    def _converted(self, blob: Blob, form: str, size: int, sheets: tuple[int, ...] | None = None) -> Converted:
        def convert() -> Converted:
            with self._work.holding(CONVERTING):
                self._work.spend(size)
                if form == "notebook":
                    from atref._convert import notebook

                    return notebook.convert(blob.read(size), self._options.encoding)
                from atref._convert.office import reading

                return reading.convert(blob.read(size), self._limits, self._work, sheets)

        key = form, self._options.encoding, blob.stamp, sheets
        return self._cache.get(key, convert, lambda converted: converted.size, self._work)

    def _part_of(
        self, pieces: Sequence[Piece], selector: Selector | None, blob: Blob, line_format: str | None
    ) -> Document:
        """Every converted text but a slide's passes through here, before any search, cut or ranking."""
        cleaner = self._text.cleaner(blob.is_allowed, name=blob.name)
        text = cleaner.clean("\n\n".join(piece.text for piece in pieces))
        if not has_text(text):
            raise Refusal("no_text", phrase("no_document_text"))
        stream = Stream("", lambda: [text], line_format, is_converted=True)
        document = self._text.part_of(text, selector, blob.mention, self._text.parser("markdown", text), stream)
        if isinstance(document, Lines) and document.numbers and not isinstance(selector, Search):
            pieces = _touched(pieces, document.numbers[0], document.numbers[-1])
        return document.remarking(*notices(pieces), *cleaner.remarks(document.line_numbers))

    def _named_sheets(
        self, blob: Blob, size: int, sheets: Sequence[tuple[str, int]], selector: Selector | None
    ) -> Document:
        """Of a workbook that is too large to read at once."""
        # With one heading a line, the lines that a selector picks are the sheets that it names.
        headings = [Piece("\n".join(f"## {name}" for name, _ in sheets), {})]
        if not _may_be_a_name(selector):
            raise self._too_many_sheets(blob, sheets)
        named = self._part_of(headings, selector, blob, None)
        if not isinstance(named, Lines):
            raise self._too_many_sheets(blob, sheets)
        converted = self._converted(blob, "Office", size, tuple(number - 1 for number in named.numbers))
        if converted.sheets:
            raise self._too_many_sheets(blob, sheets)
        document = self._part_of(converted.pieces, None, blob, None)
        assert isinstance(document, Lines)
        # No range of lines could bring back what is cut.
        return replace(
            document, selector=named.selector, line_format=None, mention=None, how_to_narrow=phrase("export_sheet")
        )

    def _too_many_sheets(self, blob: Blob, sheets: Sequence[tuple[str, int]]) -> Refusal:
        limit = self._limits.xml_bytes
        small = ["-".join(re.findall(r"\w+", name)) for name, size in sheets if size <= limit]
        large = [name for name, size in sheets if size > limit]
        steps = []
        if small:
            steps.append(phrase("ask_for_a_sheet", mention=blob.mention, names=clip(", #".join(small), 200)))
        if large:
            steps.append(phrase("export_sheets", names=clip(", ".join(large), 200)))
        return Refusal("too_large", phrase("sheets_too_large", limit=byte_size(limit), next=joined(steps)))


class _Slides:
    noun = "slide"

    def __init__(self, slides: Sequence[Piece]) -> None:
        self._slides = slides

    def opened(self) -> AbstractContextManager[object]:
        return nullcontext()

    def contents(self) -> Contents:
        return Contents(len(self._slides))

    def page(self, number: int) -> Piece:
        return self._slides[number - 1]

    def sections(self, texts: Sequence[str]) -> list[Definition]:
        titles = ((number, _TITLE.search(text)) for number, text in enumerate(texts, 1))
        return sections([(2, title[1], number) for number, title in titles if title], len(texts))


def _may_be_a_name(selector: Selector | None) -> bool:
    """`#2024` is read as a line, and may be a sheet's name."""
    return isinstance(selector, Symbol) or (isinstance(selector, LineRange) and selector.text.startswith("#"))


def _touched(pieces: Sequence[Piece], first: int, last: int) -> list[Piece]:
    """Those that have any of these lines, when a blank line parts each from the next."""
    touched = []
    start = 1
    for piece in pieces:
        stop = start + piece.text.count("\n") + 1
        if start <= last and first < stop:
            touched.append(piece)
        start = stop + 1
    return touched
