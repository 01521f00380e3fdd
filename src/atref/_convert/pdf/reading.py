"""A PDF, page by page. Each page is cached by itself, so a read that is abandoned half way is not lost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from atref._cache import Cache
from atref._code.definition import Definition, sections
from atref._convert.converted import Piece
from atref._convert.failures import damaged, missing_extra
from atref._errors import Refusal
from atref._forks import shared_lock
from atref._limits import Limits, Steps, Work
from atref._read.blob import Blob
from atref._read.paged import Contents
from atref._wording import ModelNote, model_note, phrase

_BOOKMARK_BYTES = 200
# A page that is mostly a picture, with less text than this, is a scan with a stamp or a footer typed on it.
_SCAN_COVER, _SCAN_CHARS = 0.35, 400
# pdfium is not safe to call from two threads, even on different documents.
_PDFIUM = shared_lock()


class _Overview(NamedTuple):
    contents: Contents
    # (level, title, page)
    bookmarks: list[tuple[int, str, int]]


class Pdf:
    noun = "page"

    def __init__(self, blob: Blob, limits: Limits, cache: Cache, work: Work) -> None:
        self._blob = blob
        self._limits = limits
        self._cache = cache
        self._work = work
        self._document: Any = None
        self._form: Any = None
        self._bookmarks: list[tuple[int, str, int]] = []

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._work.holding(_PDFIUM):
            try:
                yield
            finally:
                if self._form is not None:
                    self._form.close()
                if self._document is not None:
                    self._document.close()
                self._document = self._form = None

    def contents(self) -> Contents:
        key = "contents", self._blob.stamp
        contents, self._bookmarks = self._cache.get(key, self._overview, _weigh_overview, self._work)
        return contents

    def page(self, number: int) -> Piece:
        key = "page", self._blob.stamp, number
        return self._cache.get(key, partial(self._page, number), lambda page: page.size, self._work)

    def sections(self, texts: Sequence[str]) -> list[Definition]:
        """Its bookmarks. Each runs through the page on which the next one starts, since it may end there."""
        marks = sorted((mark for mark in self._bookmarks if mark[2] <= len(texts)), key=lambda mark: mark[2])
        return [one._replace(last=min(one.last + 1, len(texts))) for one in sections(marks, len(texts))]

    def _loaded(self) -> Any:
        """The document is opened only once something is not in the cache."""
        if self._document is None:
            self._document = _open(self._blob.read(self._limits.document_bytes))
            from atref._convert.pdf.annotations import Form

            self._form = Form(self._document)
        return self._document

    def _overview(self) -> _Overview:
        self._work.spend(Steps.PDF_PAGE)
        document = self._loaded()
        contents = Contents(len(document), list(_notices(document)))
        return _Overview(contents, list(_bookmarks(document, self._limits.pdf_pages)))

    def _page(self, number: int) -> Piece:
        self._work.spend(Steps.PDF_PAGE)
        document = self._loaded()
        import pypdfium2

        try:
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
                return _read(page, layer, self._form, self._work)
        except pypdfium2.PdfiumError:
            return Piece("", {"pages_damaged": 1})


def _read(page: Any, layer: Any, form: Any, work: Work) -> Piece:
    from atref._convert.pdf import annotations, graphics, words

    found: Counter[str] = Counter()
    fields, comments = annotations.on_page(page, layer, form, found)
    text = words.text_of(layer, fields, found, work)
    seen = graphics.on_page(page)
    if not text and not comments:
        return Piece("", {"pages_scanned" if seen.has_images else "pages_blank": 1})
    marks = []
    if seen.cover >= _SCAN_COVER and len(text) < _SCAN_CHARS:
        found["pages_mostly_scanned"] = 1
        marks.append("[most of this page is a scan or a picture, which is not read]")
    elif seen.pictures:
        found["pictures_left_out"] = seen.pictures
        marks.append("[picture]" if seen.pictures == 1 else f"[{seen.pictures:,} pictures]")
    if seen.has_drawing:
        found["pages_drawn"] = 1
        marks.append("[drawing]")
    return Piece("\n".join(filter(None, [text, *marks, *comments])), found)


def _open(data: bytes) -> Any:
    try:
        import pypdfium2
    except ImportError:
        raise missing_extra("documents") from None
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Refusal("unreadable", phrase("encrypted")) from None
        raise damaged(error) from None


def _notices(document: Any) -> Iterator[ModelNote]:
    import pypdfium2

    if document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
        yield model_note("xfa_form")
    if count := document.count_attachments():
        yield model_note("attachments_left_out", count=count)


def _weigh_overview(overview: _Overview) -> int:
    return _BOOKMARK_BYTES * len(overview.bookmarks)


def _bookmarks(document: Any, limit: int) -> Iterator[tuple[int, str, int]]:
    for bookmark in islice(document.get_toc(), limit):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            yield bookmark.level + 1, bookmark.get_title(), index + 1
