"""Hands a document to its converter. Lines, searches and sections apply to the text that is taken from it."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from atref._errors import Refusal
from atref._formats import notebook, office, pdf
from atref._formats.blob import Blob
from atref._formats.cache import CONVERTING, Cache
from atref._formats.document import Document
from atref._formats.failures import too_large
from atref._formats.lines import Lines
from atref._formats.stream import Stream
from atref._formats.text import TextReader
from atref._limits import Limits, Work
from atref._syntax.selectors import Selector
from atref._wording import say


class DocumentReader:
    def __init__(self, text: TextReader, limits: Limits, cache: Cache, work: Work) -> None:
        self._text = text
        self._options = text.options
        self._limits = limits
        self._cache = cache
        self._work = work

    def read(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        if size > self._limits.document_bytes:
            raise too_large(size, self._limits.document_bytes, say("split_document"))
        blob = blob.stamped(size)
        if form == "PDF":
            return pdf.PdfReader(blob, self._limits, self._cache, self._work).read(selector, self._text)
        convert: Callable[[bytes], str]
        if form == "Office":
            convert = partial(office.to_markdown, limits=self._limits, work=self._work)
        else:
            convert = partial(notebook.to_markdown, encoding=self._options.encoding)

        def converted() -> str:
            with self._work.holding(CONVERTING):
                self._work.spend(size)
                return convert(blob.read(size))

        text = self._cache.get((form, self._options.encoding, blob.stamp), converted, sys.getsizeof, self._work)
        if not text or text.isspace():
            raise Refusal("no_text", say("no_document_text"))
        stream = Stream("", lambda: [text], self._options.line_format, is_converted=True)
        document = self._text.part_of(text, selector, blob.mention, self._text.parser("markdown", text), stream)
        if selector is not None or not isinstance(document, Lines):
            return document
        # These line numbers exist nowhere but here. They matter only to someone who asks for a part.
        if blob.served:
            return replace(document, line_format=None, mention=None, how_to_narrow=say("raise_budget"))
        return replace(document, line_format=None)
