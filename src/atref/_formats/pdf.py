"""A PDF, page by page. Each page is cached by itself, so a read that is abandoned half way is not lost."""

import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice
from typing import Any, NamedTuple

from atref._errors import Reason, Refusal, bare
from atref._formats.blob import Blob
from atref._formats.cache import Cache
from atref._formats.document import Document
from atref._formats.failures import damaged, missing_extra
from atref._formats.lines import PAGES, Lines, runs, span
from atref._formats.oversized import Oversized
from atref._formats.stream import Stream
from atref._formats.symbols.definition import Definition, sections
from atref._formats.text import TextReader
from atref._limits import Limits, Steps, Work
from atref._syntax.selectors import PageRange, Selector
from atref._text import clip, split_lines
from atref._wording import joined, say

_PAGE_FORMAT = "[page {number}]\n{text}"
_GAPS = {
    "pages_scanned": "[a scanned image, with no text]",
    "pages_blank": "[no text]",
    "pages_damaged": "[damaged]",
}
_BOOKMARK_BYTES = 200
# pdfium is not safe to call from two threads, even on different documents.
_PDFIUM = threading.Lock()


class _Contents(NamedTuple):
    total: int
    # (level, title, page)
    bookmarks: list[tuple[int, str, int]]


class _Page(NamedTuple):
    """With no text, `gap` says why."""

    text: str
    gap: str | None = None


class PdfReader:
    def __init__(self, blob: Blob, limits: Limits, cache: Cache, work: Work) -> None:
        self._blob = blob
        self._limits = limits
        self._cache = cache
        self._work = work
        self._document: Any = None

    def read(self, selector: Selector | None, text: TextReader) -> Document:
        if selector and not isinstance(selector, PageRange):
            pages = self._pages(None, self._limits.pdf_chars)
            joined_pages = pages.whole().text
            stream = Stream("", lambda: [joined_pages], text.options.line_format, is_converted=True)
            return text.part_of(joined_pages, selector, self._blob.mention, pages.parse, stream).remarking(
                *pages.remarks
            )
        wanted = selector if isinstance(selector, PageRange) else None
        try:
            return self._counted_pages(wanted, text.options.selected_chars)
        except Refusal as refusal:
            if refusal.reason != "too_large":
                raise
            read_all = partial(self._counted_pages, wanted, self._limits.pdf_chars)
            return Oversized(refusal=bare(refusal), read=read_all)

    def _counted_pages(self, wanted: PageRange | None, max_chars: int) -> Lines:
        pages = self._pages(wanted, max_chars)
        pages = replace(pages, parse=tuple) if wanted else pages
        return replace(pages, remarks=(say("pages", count=len(pages.texts)), *pages.remarks))

    def _pages(self, wanted: PageRange | None, max_chars: int) -> Lines:
        how_to_narrow = say("ask_for_pages", mention=self._blob.mention)
        pages: list[_Page] = []
        with self._using_pdfium():
            contents = self._cache.get(("contents", self._blob.stamp), self._contents, _weigh_contents, self._work)
            numbers = _numbers(wanted, contents.total)
            for number in numbers:
                if max_chars < 0 or len(numbers) > self._limits.pdf_pages:
                    raise Refusal("too_large", say("too_many_pages", next=how_to_narrow))
                key = "page", self._blob.stamp, number
                pages.append(self._cache.get(key, partial(self._page, number), _weigh_page, self._work))
                max_chars -= len(pages[-1].text)
        texts = [_GAPS[page.gap] if page.gap else page.text for page in pages]
        return Lines(
            numbers,
            texts,
            contents.total,
            _PAGE_FORMAT,
            self._blob.mention,
            PAGES,
            parse=partial(_definitions, contents, texts),
            remarks=_remarks_on_gaps(numbers, pages),
            how_to_narrow=how_to_narrow,
        )

    @contextmanager
    def _using_pdfium(self) -> Iterator[None]:
        with self._work.holding(_PDFIUM):
            try:
                yield
            finally:
                if self._document is not None:
                    self._document.close()
                self._document = None

    def _opened(self) -> Any:
        """The document is opened only once something is not in the cache."""
        if self._document is None:
            self._document = _open(self._blob.read(self._limits.document_bytes))
        return self._document

    def _contents(self) -> _Contents:
        self._work.spend(Steps.PDF_PAGE)
        document = self._opened()
        return _Contents(len(document), list(_bookmarks(document, self._limits.pdf_pages)))

    def _page(self, number: int) -> _Page:
        self._work.spend(Steps.PDF_PAGE)
        document = self._opened()
        import pypdfium2

        try:
            with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
                # pdfium marks a hyphen at the end of a line with U+FFFE or U+0002.
                text = layer.get_text_range().replace("\ufffe", "").replace("\x02", "").replace("\0", "")
                if text.strip():
                    return _Page("\n".join(split_lines(text.strip())))
                is_scan = any(True for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
                return _Page("", "pages_scanned" if is_scan else "pages_blank")
        except pypdfium2.PdfiumError:
            return _Page("", "pages_damaged")


def _open(data: bytes) -> Any:
    try:
        import pypdfium2
    except ImportError:
        raise missing_extra("documents") from None
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Refusal("unreadable", say("encrypted")) from None
        raise damaged(error) from None


def _weigh_contents(contents: _Contents) -> int:
    return _BOOKMARK_BYTES * len(contents.bookmarks)


def _weigh_page(page: _Page) -> int:
    return sys.getsizeof(page.text)


def _numbers(wanted: PageRange | None, total: int) -> range:
    if wanted is None:
        return range(1, total + 1)
    first, last = wanted.first, wanted.last
    if first < 1 or (last is not None and last < first):
        raise Refusal("bad_range", say("range_backwards"))
    if first > total:
        raise Refusal("bad_range", say("page_past_end", page=first, total=total))
    return range(first, min(last or total, total) + 1)


def _remarks_on_gaps(numbers: range, pages: list[_Page]) -> tuple[str, ...]:
    """Raises `Refusal` if no page has text."""
    gaps: dict[str, list[int]] = defaultdict(list)
    for number, page in zip(numbers, pages, strict=True):
        if page.gap:
            gaps[page.gap].append(number)
    remarks = tuple(say(gap, pages=clip(", ".join(span(*run) for run in runs(some)), 60)) for gap, some in gaps.items())
    if all(page.gap for page in pages):
        reason: Reason = "unreadable" if gaps.keys() == {"pages_damaged"} else "no_text"
        raise Refusal(reason, joined([*remarks, say("run_ocr")]))
    return remarks


def _bookmarks(document: Any, limit: int) -> Iterator[tuple[int, str, int]]:
    for bookmark in islice(document.get_toc(), limit):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            yield bookmark.level + 1, bookmark.get_title(), index + 1


def _definitions(contents: _Contents, texts: Sequence[str]) -> list[Definition]:
    """Bookmarks as sections. Each runs through the page on which the next one starts, since it may end there."""
    starts = list(accumulate((text.count("\n") + 2 for text in texts), initial=1))
    marks = sorted((mark for mark in contents.bookmarks if mark[2] <= len(texts)), key=lambda mark: mark[2])
    return [
        one._replace(
            first=starts[one.first - 1],
            last=starts[min(one.last + 1, contents.total)] - 1,
            label=f"{one.label} (page {one.first})",
        )
        for one in sections(marks, contents.total)
    ]
