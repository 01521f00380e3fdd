"""A PDF, page by page."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import accumulate, islice
from typing import Any, NamedTuple

from atref._errors import Refusal
from atref._sources.item import Item
from atref._sources.job import Job, damaged, missing_extra
from atref._sources.lines import PAGES, Lines, runs, span
from atref._sources.symbols.definition import Definition, sections
from atref._sources.text import from_text, outlining
from atref._syntax.selectors import PageRange
from atref._text import clip, split_lines
from atref._wording import joined, say

MAX_PAGES = 2_000
# What a search or a range of lines may look through.
MAX_SEARCHED_CHARS = 10_000_000
_PAGE_FORMAT = "[page {number}]\n{text}"
_GAPS = {
    "pages_scanned": "[a scanned image, with no text]",
    "pages_blank": "[no text]",
    "pages_damaged": "[damaged]",
}
# pdfium is not safe to call from two threads, even on different documents.
_PDFIUM = threading.Lock()


class _Extract(NamedTuple):
    numbers: range
    total: int
    texts: list[str]
    # The pages that have each kind of gap.
    gaps: dict[str, list[int]]
    # (level, title, page)
    bookmarks: list[tuple[int, str, int]]


def load_pdf(item: Item, data: bytes, job: Job) -> Item:
    with _PDFIUM:
        extract = _extract(item, data, job)
    remarks = [
        say(key, pages=clip(", ".join(span(*run) for run in runs(pages)), 60)) for key, pages in extract.gaps.items()
    ]
    if sum(map(len, extract.gaps.values())) == len(extract.numbers):
        reason: Any = "unreadable" if extract.gaps.keys() == {"pages_damaged"} else "no_text"
        raise Refusal(reason, joined([*remarks, say("run_ocr")]))
    pages = Lines(extract.numbers, extract.texts, extract.total, _PAGE_FORMAT, job.mention_of(item), PAGES)
    if item.selector is None or isinstance(item.selector, PageRange):
        outlines = None if item.selector else outlining(lambda: _definitions(extract))
        return replace(item, body=pages, outlines=outlines).remarking(
            say("pages", count=len(extract.numbers)), *remarks
        )
    return from_text(item, pages.whole().text, job, lambda: _definitions(extract)).remarking(*remarks)


def _extract(item: Item, data: bytes, job: Job) -> _Extract:
    try:
        import pypdfium2
    except ImportError:
        raise missing_extra("documents") from None
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Refusal("unreadable", say("encrypted")) from None
        raise damaged(error) from None
    with closing(document):
        numbers = _wanted(item, len(document))
        is_sent = item.selector is None or isinstance(item.selector, PageRange)
        room = job.max_selected_chars if is_sent else MAX_SEARCHED_CHARS
        extract = _Extract(numbers, len(document), [], defaultdict(list), list(_bookmarks(document)))
        for number in numbers:
            job.check()
            if room < 0 or len(numbers) > MAX_PAGES:
                next_step = say("ask_for_pages", mention=job.mention_of(item))
                raise Refusal("too_large", say("too_many_pages", next=next_step))
            text, gap = _page(document, number)
            if gap:
                extract.gaps[gap].append(number)
            extract.texts.append(_GAPS[gap] if gap else text)
            room -= len(text)
    return extract


def _wanted(item: Item, total: int) -> range:
    if not isinstance(item.selector, PageRange):
        return range(1, total + 1)
    first, last = item.selector.first, item.selector.last
    if first < 1 or (last is not None and last < first):
        raise Refusal("bad_range", say("range_backwards"))
    if first > total:
        raise Refusal("bad_range", say("page_past_end", page=first, total=total))
    return range(first, min(last or total, total) + 1)


def _page(document: Any, number: int) -> tuple[str, str | None]:
    """The page's text, or else why it has none."""
    import pypdfium2

    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            # pdfium marks a hyphen at the end of a line with U+FFFE or U+0002.
            text = layer.get_text_range().replace("\ufffe", "").replace("\x02", "").replace("\0", "")
            if text.strip():
                return "\n".join(split_lines(text.strip())), None
            is_scan = any(True for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
            return "", "pages_scanned" if is_scan else "pages_blank"
    except pypdfium2.PdfiumError:
        return "", "pages_damaged"


def _bookmarks(document: Any) -> Iterator[tuple[int, str, int]]:
    for bookmark in islice(document.get_toc(), MAX_PAGES):
        if (destination := bookmark.get_dest()) and (index := destination.get_index()) is not None:
            yield bookmark.level + 1, bookmark.get_title(), index + 1


def _definitions(extract: _Extract) -> list[Definition]:
    """Bookmarks as sections. Each runs through the page on which the next one starts, since it may end there."""
    starts = list(accumulate((text.count("\n") + 2 for text in extract.texts), initial=1))
    marks = sorted((mark for mark in extract.bookmarks if mark[2] in extract.numbers), key=lambda mark: mark[2])
    return [
        one._replace(
            first=starts[one.first - 1],
            last=starts[min(one.last + 1, extract.total)] - 1,
            label=f"{one.label} (page {one.first})",
        )
        for one in sections(marks, extract.total)
    ]
