"""What lies over a page: the values in its form fields, and comments."""

import re
from collections import Counter
from collections.abc import Callable
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from html import unescape
from typing import Any

from pypdfium2 import raw

from atref._convert.markup import by, labelled, shortened
from atref._convert.pdf.layout import TextBox

_SILENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_PRINTERMARK, raw.FPDF_ANNOT_TRAPNET)
_ON_TEXT = {
    raw.FPDF_ANNOT_HIGHLIGHT: "highlight",
    raw.FPDF_ANNOT_UNDERLINE: "underline",
    raw.FPDF_ANNOT_SQUIGGLY: "underline",
    raw.FPDF_ANNOT_STRIKEOUT: "strike-out",
    raw.FPDF_ANNOT_REDACT: "proposed redaction",
}
_LABELS = {
    raw.FPDF_ANNOT_TEXT: "comment",
    raw.FPDF_ANNOT_FREETEXT: "text box",
    raw.FPDF_ANNOT_CARET: "insertion",
    raw.FPDF_ANNOT_STAMP: "stamp",
    raw.FPDF_ANNOT_WATERMARK: "watermark",
    raw.FPDF_ANNOT_FILEATTACHMENT: "attached file",
    **_ON_TEXT,
}
_DRAWN = (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_WATERMARK)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_MAX_NAME = 80
_MAX_QUOTED = 500
# Each line that is marked takes a pass over the page's text.
_MAX_QUOTED_LINES = 50


class Form:
    """pdfium's own account of the fields, which knows what each takes from its parents. It runs no script.

    pypdfium2's `init_forms` would log a warning for each form that also has an XFA version.
    """

    def __init__(self, document: Any) -> None:
        self._document = document
        self._settings = raw.FPDF_FORMFILLINFO(version=2)
        self._handle: Any = None

    def handle(self) -> Any:
        if self._handle is None:
            self._handle = raw.FPDFDOC_InitFormFillEnvironment(self._document.raw, self._settings)
        return self._handle

    def close(self) -> None:
        if self._handle:
            raw.FPDFDOC_ExitFormFillEnvironment(self._handle)


def on_page(page: Any, layer: Any, form: Form, found: Counter[str]) -> tuple[list[TextBox], list[str]]:
    """The fields, each with its place, and the comments."""
    fields, comments = [], []
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if not annotation or kind in _SILENT or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                continue
            if kind != raw.FPDF_ANNOT_WIDGET:
                comments.append(_comment(annotation, kind, layer, found))
            elif text := _field(annotation, form.handle(), found):
                box = raw.FS_RECTF()
                raw.FPDFAnnot_GetRect(annotation, box)
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                fields.append(TextBox(text, left, bottom, right, top))
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return fields, comments


def _field(widget: Any, form: Any, found: Counter[str]) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    if not name or len(name) > _MAX_NAME:
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, widget) or _entry(widget, b"T")
    # The rest of a long name says which page and part of the form it is in.
    name = " ".join(name.rpartition("].")[2].split()) or "field"
    state = _entry(widget, b"AS")
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON) or (kind < 0 and state):
        choice = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, widget)
        is_ticked = state != "Off" if state else raw.FPDFAnnot_IsChecked(form, widget)
        value = "☒" if is_ticked else "☐"
        if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:
            value += f" {choice}"
    elif kind == raw.FPDF_FORMFIELD_SIGNATURE:
        value = "signed" if raw.FPDFAnnot_HasKey(widget, b"V") else ""
    elif kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        value = ""
    else:
        value = _choices(widget, form) or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget) or _entry(widget, b"V")
        if value and raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD and kind >= 0:
            value = "•••"
    if not value.strip():
        return ""
    found["form_fields"] += 1
    return labelled(shortened(name, _MAX_NAME), value)


def _choices(widget: Any, form: Any) -> str:
    """A list shows its labels, and its value may be a code for one."""
    options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, widget, index)]
    return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index) for index in chosen)


def _comment(annotation: Any, kind: int, layer: Any, found: Counter[str]) -> str:
    label = by(_LABELS.get(kind, "drawn mark"), _entry(annotation, b"T"))
    text = _entry(annotation, b"Contents")
    if not text:
        text = unescape(re.sub(r"<[^<>]*>", " ", _entry(annotation, b"RC")))
    if kind in _ON_TEXT:
        label += f' on "{shortened(_marked_text(annotation, layer), _MAX_QUOTED)}"'
    elif kind == raw.FPDF_ANNOT_STAMP:
        text = text or _entry(annotation, b"Name")
    if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
        found["attachments_left_out"] += 1
    elif kind in _DRAWN or kind not in _LABELS or (kind == raw.FPDF_ANNOT_FREETEXT and not text):
        found["marks_left_out"] += 1
    else:
        found["comments"] += 1
    return labelled(label, text)


def _marked_text(annotation: Any, layer: Any) -> str:
    boxes = []
    for index in range(min(_MAX_QUOTED_LINES, raw.FPDFAnnot_CountAttachmentPoints(annotation))):
        quad = raw.FS_QUADPOINTSF()
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        boxes.append((min(xs), min(ys), max(xs), max(ys)))
    if not boxes:
        box = raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        boxes.append((box.left, box.bottom, box.right, box.top))
    # A box that touches the letters beside it would take them too.
    texts = (layer.get_text_bounded(left + 1, bottom + 1, right - 1, top - 1) for left, bottom, right, top in boxes)
    return " ".join(texts).replace("\ufffe", "").replace("\x02", "").replace("\r\n", " ").strip()


def _entry(annotation: Any, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(get: Callable[..., int], *arguments: Any) -> str:
    size = get(*arguments, None, 0)
    buffer = create_string_buffer(size)
    get(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return buffer.raw.decode("utf-16-le", "replace").replace("\0", "")
