"""Tells what a blob holds, and hands it to the code for that format."""

from dataclasses import replace

from atref._cache import CONVERTING, Cache
from atref._convert.sniff import HEAD_BYTES, kind_of, sniff
from atref._errors import Refusal
from atref._limits import Limits, Work
from atref._read.blob import Blob, size_of
from atref._read.cleaning import Cleaner
from atref._read.document import Document, Picture, too_large, unreadable_for
from atref._read.lines import Lines, text_of
from atref._read.text import TextOptions, TextReader
from atref._syntax.selectors import Selector, Several, Symbol
from atref._wording import phrase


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
            form = sniff(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if form is None and blob.served:
                from atref._read import web_reader

                return web_reader.read(file.read(), blob.served, self._text, self._work)
            if form is None:
                return self._text.read(blob, file, size, selector, expects_misses)
        kind = kind_of(form)
        try:
            read = self._image if kind == "image" else self._document
            return replace(read(blob, form, size, selector), kind=kind)
        except Refusal as refusal:
            return unreadable_for(refusal, kind)

    def plain(self, text: str, is_allowed: bool) -> Lines:
        return self._text.plain(text, is_allowed=is_allowed)

    def words(self, blob: Blob) -> str:
        """The text to rank a whole file by. It has no secret. An image has none, and is not decoded."""
        with blob.open() as file:
            size = size_of(file)
            form = sniff(file.read(HEAD_BYTES), blob.name)
            file.seek(0)
            if form is None:
                self._work.spend(min(size, self._limits.parsed_bytes))
                return self._text.start_of(blob, file, size)
        if kind_of(form) == "image":
            return ""
        text = text_of(self._document(blob, form, size, None))[: self._limits.parsed_bytes]
        is_redacted = self._options.redacts and not blob.is_allowed
        return text if is_redacted else Cleaner(redacts=True, name=blob.name).clean(text)

    def _image(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        from atref._convert import images

        if form not in images.FORMS:
            raise Refusal("unsupported", phrase("image_format", format=form))
        if selector:
            raise Refusal("unsupported", phrase("image_selector"))
        if not self._wants_images:
            raise Refusal("unsupported", phrase("images_off"))
        if size > self._limits.image_bytes:
            raise too_large(size, self._limits.image_bytes, phrase("shrink_image"))
        blob = blob.stamped(size)

        def convert() -> Picture:
            with self._work.holding(CONVERTING):
                return images.read(form, blob.read(size), self._limits.image_megapixels, self._work)

        return self._cache.get(("image", blob.stamp), convert, lambda picture: len(picture.image.data), self._work)

    def _document(self, blob: Blob, form: str, size: int, selector: Selector | None) -> Document:
        from atref._read.document_reader import DocumentReader

        return DocumentReader(self._text, self._limits, self._cache, self._work).read(blob, form, size, selector)
