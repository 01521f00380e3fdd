"""How much of a page is not text."""

from collections.abc import Iterator
from ctypes import c_float
from typing import Any, NamedTuple

from pypdfium2 import raw

# In square points. Bullets and icons are smaller, and a line of a scan is not.
_LEAST_PICTURE = 400
# A rule or a box has up to five points. A few boxes with round corners have fewer than a plotted line, or than a
# word that is drawn as its outline.
_BOX_POINTS, _DRAWING_POINTS = 5, 60
_MAX_DEPTH = 16


class Graphics(NamedTuple):
    """`cover` is the part of the page that its pictures take."""

    has_images: bool
    pictures: int
    cover: float
    has_drawing: bool


def on_page(page: Any) -> Graphics:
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
    return Graphics(bool(areas), pictures, cover, has_drawing=points >= _DRAWING_POINTS)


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
