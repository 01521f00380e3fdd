"""Tells what a blob holds, and hands it to the code for that format."""

from dataclasses import replace
from typing import TYPE_CHECKING

from atref._cache import Cache
from atref._convert.formats import HEAD_BYTES, Raster, converter_for
from atref._errors import Refusal
from atref._limits import Limits, Work
from atref._read.blob import Blob, size_of
from atref._read.cleaning import Cleaner
from atref._read.document import Document, unreadable_for
from atref._read.lines import Lines, text_of
from atref._read.text import TextOptions, TextReader
from atref._syntax.selectors import Selector, Several, Symbol

if TYPE_CHECKING:
    from atref._read.converting_reader import ConvertingReader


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
        if isinstance(selector, Several):
            from atref._read.several import several

            return several(selector, lambda part: self.read(blob, part, expects_misses))
        if isinstance(selector, Symbol) and selector.following:
            from atref._read.several import with_following_names

            return with_following_names(selector, lambda part, guess: self.read(blob, part, guess or expects_misses))
        with blob.open() as file:
            size = size_of(file)
            converter = converter_for(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if converter is None and blob.served:
                return self._converting().served(file.read(), blob.served)
            if converter is None:
                return self._text.read(blob, file, size, selector, expects_misses)
        try:
            document: Document
            if isinstance(converter, Raster):
                document = self._converting().image(converter, blob, size, selector, self._wants_images)
            else:
                document = self._converting().document(converter, blob, size, selector)
        except Refusal as refusal:
            return unreadable_for(refusal, converter.kind)
        return replace(document, kind=converter.kind)

    def plain(self, text: str, is_allowed: bool) -> Lines:
        return self._text.plain(text, is_allowed=is_allowed)

    def words(self, blob: Blob) -> str:
        """The text to rank a whole file by. It has no secret. An image has none, and is not decoded."""
        with blob.open() as file:
            size = size_of(file)
            converter = converter_for(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if converter is None:
                self._work.spend(min(size, self._limits.parsed_bytes))
                return self._text.start_of(blob, file, size)
        if converter.kind == "image":
            return ""
        text = text_of(self._converting().document(converter, blob, size, None))[: self._limits.parsed_bytes]
        is_redacted = self._options.redacts and not blob.is_allowed
        return text if is_redacted else Cleaner(redacts=True, name=blob.name).clean(text)

    def _converting(self) -> "ConvertingReader":
        from atref._read.converting_reader import ConvertingReader

        return ConvertingReader(self._text, self._limits, self._cache, self._work)
