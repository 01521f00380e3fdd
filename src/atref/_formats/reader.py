"""Tells what a blob holds, and hands it to the code for that format."""

import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from atref._errors import Refusal
from atref._formats.blob import Blob, Served, size_of
from atref._formats.cache import Cache
from atref._formats.document import Document, Picture, unreadable_for
from atref._formats.failures import not_binary, too_large
from atref._formats.lines import Lines, plain
from atref._formats.oversized import text_of
from atref._formats.sniff import HEAD_BYTES, kind_of, sniff
from atref._formats.stream import Stream
from atref._formats.symbols.languages import language_of
from atref._formats.text import TextOptions, TextReader, with_encoding
from atref._limits import Limits, Steps, Work
from atref._syntax.selectors import Selector
from atref._text import clip, decode, is_encoding, split_lines
from atref._wording import say

_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml", "x-sh", "sql")
# A converter takes many times its input in memory, and running several at once is no quicker.
_CONVERTING = threading.Lock()


class Reader:
    """Reads the blobs of one call."""

    def __init__(self, options: TextOptions, wants_images: bool, limits: Limits, cache: Cache, work: Work) -> None:
        self._options = options
        self._wants_images = wants_images
        self._limits = limits
        self._cache = cache
        self._work = work
        self._text = TextReader(options, limits, cache, work)

    def read(self, blob: Blob, selector: Selector | None, expects_misses: bool = False) -> Document:
        """The part that the selector picks. With `expects_misses`, a miss is told as cheaply as it can be."""
        with blob.open() as file:
            size = size_of(file)
            form = sniff(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if form is None and blob.served:
                return self._page(file.read(), blob.served)
            if form is None:
                return self._text.read(blob, file, size, selector, expects_misses)
        kind = kind_of(form)
        try:
            read = self._image if kind == "image" else self._document
            return replace(read(blob, form, size, selector), kind=kind)
        except Refusal as refusal:
            return unreadable_for(refusal, kind)

    def plain(self, text: str, name: str = "") -> Lines:
        """Text that is sent without line numbers."""
        lines = plain(split_lines(text), Stream(name, lambda: [text], None))
        return replace(lines, parse=self._text.parser(language_of(name, text), text))

    def words(self, blob: Blob) -> str:
        """The text to rank a whole file by. An image has none, and is not decoded."""
        with blob.open() as file:
            size = size_of(file)
            form = sniff(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if form is None:
                self._work.spend(min(size, self._limits.parsed_bytes))
                return self._text.start_of(blob, file, size)
        if kind_of(form) == "image":
            return ""
        return text_of(self._document(blob, form, size, None))[: self._limits.parsed_bytes]

    def _image(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        from atref._formats import images

        if form not in images.FORMS:
            raise Refusal("unsupported", say("image_format", format=form))
        if selector:
            raise Refusal("unsupported", say("image_selector"))
        if not self._wants_images:
            raise Refusal("unsupported", say("images_off"))
        if size > self._limits.image_bytes:
            raise too_large(size, self._limits.image_bytes, say("shrink_image"))
        blob = blob.stamped(size)

        def convert() -> Picture:
            with self._work.holding(_CONVERTING):
                return images.read(form, blob.read(size), self._limits.image_megapixels, self._work)

        return self._cache.get(("image", blob.stamp), convert, lambda picture: len(picture.image.data), self._work)

    def _document(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        """Lines, searches and sections apply to the text that is taken from it."""
        from atref._formats import notebook, office, pdf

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
            with self._work.holding(_CONVERTING):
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

    def _page(self, data: bytes, served: Served) -> Document:
        media_type = served.media_type
        is_html = media_type in _HTML or (not media_type and data.lstrip()[:14].lower() == b"<!doctype html")
        if is_html:
            from atref._formats import html

            with self._work.holding(_CONVERTING):
                self._work.spend(len(data) * Steps.XML_BYTE)
                text, encoding = html.to_markdown(data, served.charset, served.url)
        elif not media_type or media_type.startswith("text/") or media_type.endswith(_TEXT_ENDINGS):
            text, encoding = decode(data, served.charset if is_encoding(served.charset) else None)
        else:
            raise Refusal("unsupported", say("content_type", type=clip(media_type, 60)))
        if not not_binary(text).strip():
            raise Refusal("no_text", say("no_page_text"))
        is_markdown = is_html or media_type == "text/markdown" or served.url.endswith(".md")
        name = ".csv" if media_type == "text/csv" else served.url.partition("#")[0].partition("?")[0]
        page = self.plain(text, ".md" if is_markdown else name)
        return with_encoding(page, encoding, is_forced=False)
