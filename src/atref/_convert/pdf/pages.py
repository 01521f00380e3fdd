"""A PDF's contents, or some of its pages: the text of each, with marks for what on it is not text."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from ctypes import c_float
from itertools import islice
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from atref._convert.interface import Contents, Converted, Job, Meter, Piece, damaged
from atref._convert.pdf import annotations, words
from atref._errors import Refusal
from atref._limits import Cancelled, Steps
from atref._wording import ModelNote, model_note, phrase

# A call ends with the page that passes this much CPU time, so little is converted that its caller has no room for.
# The time decides only how many calls a document takes, and never its text or its steps.
_CALL_SECONDS = 0.25
# Each call opens the file anew. Where that is slow, a call lasts this many times as long, to keep it a small share.
_OPENINGS_A_CALL = 10
# A page that is mostly a picture, with less text than this, is a scan with a stamp or a footer typed on it.
_SCAN_COVER, _SCAN_CHARS = 0.35, 400

# In square points. Bullets and icons are smaller, and a line of a scan is not.
_LEAST_PICTURE = 400
# A rule or a box has up to five points. A few boxes with round corners have fewer than a plotted line, or than a
# word that is drawn as its outline.
_BOX_POINTS, _DRAWING_POINTS = 5, 60
_MAX_DEPTH = 16


def convert(job: Job, meter: Meter) -> Converted:
    """Of the pages that are wanted it gives the first, and as many of the next as take a moment."""
    if job.parts is None:
        meter.spend(Steps.PDF_PAGE)
    started = time.thread_time()
    with closing(_open(job.data)) as document:
        if job.parts is None:
            bookmarks = list(_bookmarks(document, job.limits.pdf_pages))
            return Converted(contents=Contents(len(document), list(_notices(document)), bookmarks))
        ends_at = started + max(_CALL_SECONDS, _OPENINGS_A_CALL * (time.thread_time() - started))
        pieces: list[Piece] = []
        try:
            for piece in _pages(document, job.parts, ends_at, meter):
                pieces.append(piece)
        except Cancelled:
            # The pages that are done are worth keeping, and the caller stops before it asks for the next.
            if not pieces:
                raise
        return Converted(pieces)


def _pages(document: Any, indexes: Sequence[int], ends_at: float, meter: Meter) -> Iterator[Piece]:
    with closing(annotations.Form(document)) as form:
        for index in indexes:
            before = meter.steps
            meter.spend(Steps.PDF_PAGE)
            try:
                with closing(document[index]) as page, closing(page.get_textpage()) as layer:
                    piece = _piece_of(page, layer, form, meter)
            except pypdfium2.PdfiumError:
                piece = Piece("", {"pages_damaged": 1})
            yield piece._replace(steps=meter.steps - before)
            if time.thread_time() >= ends_at:
                return


def _piece_of(page: Any, layer: Any, form: annotations.Form, meter: Meter) -> Piece:
    found: Counter[str] = Counter()
    fields, comments = annotations.on_page(page, layer, form, found)
    text = words.text_of(layer, fields, found, meter)
    seen = _graphics_on(page)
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
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("unreadable", phrase("encrypted")) from None
        raise damaged(error) from None


def _notices(document: Any) -> Iterator[ModelNote]:
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield model_note("xfa_form")
    if count := document.count_attachments():
        yield model_note("attachments_left_out", count=count)


def _bookmarks(document: Any, limit: int) -> Iterator[tuple[int, str, int]]:
    for bookmark in islice(document.get_toc(), limit):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None:
            yield bookmark.level + 1, bookmark.get_title(), index + 1


class _Graphics(NamedTuple):
    """`cover` is the part of the page that its pictures take."""

    has_images: bool
    pictures: int
    cover: float
    has_drawing: bool


def _graphics_on(page: Any) -> _Graphics:
    handle = page.raw
    areas = []
    points = 0
    objects = (raw.FPDFPage_GetObject(handle, index) for index in range(raw.FPDFPage_CountObjects(handle)))
    for one, kind, scale in _not_text(objects, 1, 0):
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            areas.append(_area(one) * scale)
        elif kind == raw.FPDF_PAGEOBJ_PATH and points < _DRAWING_POINTS:
            points += _points_off_the_grid(one)
    width, height = page.get_size()
    pictures = sum(area >= _LEAST_PICTURE for area in areas)
    # Some scanners and printer drivers cut a picture into thin strips.
    if not pictures and sum(areas) >= 25 * _LEAST_PICTURE:
        pictures = 1
    cover = sum(areas) / max(1, width * height)
    return _Graphics(bool(areas), pictures, cover, has_drawing=points >= _DRAWING_POINTS)


def _not_text(objects: Iterator[Any], scale: float, depth: int) -> Iterator[tuple[Any, int, float]]:
    """Each with its kind, and what the forms around it do to its area."""
    for one in objects:
        kind = raw.FPDFPageObj_GetType(one)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            matrix = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(one, matrix)
            inner = (raw.FPDFFormObj_GetObject(one, index) for index in range(raw.FPDFFormObj_CountObjects(one)))
            yield from _not_text(inner, scale * abs(matrix.a * matrix.d - matrix.b * matrix.c), depth + 1)
        elif kind != raw.FPDF_PAGEOBJ_TEXT:
            yield one, kind, scale


def _area(one: Any) -> float:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(one, left, bottom, right, top)
    return (right.value - left.value) * (top.value - bottom.value)


def _points_off_the_grid(path: Any) -> int:
    """Those that it reaches by a curve or a slant. A table's rules, even all in one path, have none."""
    count = raw.FPDFPath_CountSegments(path)
    if count <= _BOX_POINTS:
        return 0
    x, y = c_float(), c_float()
    before = 0.0, 0.0
    slanted = 0
    for index in range(min(count, 4 * _DRAWING_POINTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if x.value != before[0] and y.value != before[1]:
            slanted += raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_MOVETO
        before = x.value, y.value
    return slanted
