"""Rewrites a part of a Word file so that all it shows, and all that its styles mean, is text that anydoc keeps."""

import re
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from atref._convert.markup import UNKNOWN, Script, by, in_font, labelled, scripted
from atref._convert.office import drawings
from atref._convert.office.markdown import Marks, repeated, without_tokens
from atref._convert.office.package import Package, attribute, integer, put_in_first
from atref._convert.office.word_code import with_indentation
from atref._convert.office.word_styles import (
    PARAGRAPH,
    RUN,
    TEXT,
    VAL,
    Look,
    Styles,
    W,
    is_on,
    paragraph_of,
    run_of,
    style_of,
)

_CHANGES = {f"{W}ins": "inserted", f"{W}del": "deleted", f"{W}moveTo": "moved here", f"{W}moveFrom": "moved away"}
_REMOVALS = (f"{W}del", f"{W}moveFrom")
_WRAPPERS = (f"{W}sdt", f"{W}sdtContent", f"{W}customXml", f"{W}smartTag")
_DRAWINGS = (f"{W}drawing", f"{W}pict", f"{W}object")
_SPACES = (PARAGRAPH, f"{W}tab", f"{W}ptab", f"{W}br", f"{W}cr")
_EXPONENT = re.compile(r"[-−+]?\d{1,3}")
# Word's own limit.
_MAX_COLUMNS = 63


class Repair:
    def __init__(self, package: Package, part: str, styles: Styles, marks: Marks) -> None:
        self._package = package
        self._part = part
        self._styles = styles
        self._marks = marks
        self._found = marks.found

    def blocks(self, parent: Element) -> None:
        """Repairs everything in it."""
        repaired = []
        for child in _unwrapped(parent):
            if child.tag == f"{W}altChunk":
                self._found["objects_left_out"] += 1
                repaired.append(paragraph_of(self._marks.token("[embedded document]")))
            elif child.tag == PARAGRAPH:
                repaired += [child, *self._paragraph(child)]
            else:
                if len(child):
                    self.blocks(child)
                if child.tag == f"{W}tbl":
                    self._fill_merged_cells(child)
                is_around_blocks = child.tag in _CHANGES and len(child) > 0
                # Even a count of 0 gives the notice its place among the others.
                self._found["tracked_changes"] += int(is_around_blocks)
                if is_around_blocks and child.tag not in _REMOVALS:
                    repaired += list(child)
                else:
                    repaired.append(child)
        parent[:] = list(with_indentation(repaired, self._styles, self._marks, parent.tag == f"{W}tc"))

    def _paragraph(self, paragraph: Element) -> list[Element]:
        """Returns what must follow it. A heading keeps its own words only, so that its section can be asked for."""
        self._inlines(paragraph, style_of(paragraph))
        self._styles.spell_out_numbering(paragraph)
        _part_equations(paragraph)
        asides: list[str] | None = [] if self._styles.is_heading(paragraph) else None
        self._mark_changes(paragraph, asides)
        return [paragraph_of(self._marks.token(aside)) for aside in asides or ()]

    def _inlines(self, parent: Element, style: str | None) -> None:
        children = list(_unwrapped(parent))
        looks = {child: self._styles.look(style, child) for child in children if child.tag == RUN}
        for child in children:
            if child.tag == RUN:
                child[:] = [inner for one in child for inner in self._in_a_run(one, looks[child], style)]
            elif child.tag.startswith(W) and child.tag != f"{W}pPr" and len(child):
                self._inlines(child, style)
        written = [run for run in looks if run.find(TEXT) is not None]
        is_all_shifted = all(looks[run].shifted for run in written)
        for script, runs in groupby(written, lambda run: _script(run, looks[run], is_all_shifted)):
            if script:
                self._raise_or_lower([text for run in runs for text in run.iterfind(TEXT)], script)
        for is_hidden, runs in groupby(written, lambda run: looks[run].is_hidden):
            if is_hidden:
                self._mark_hidden([text for run in runs for text in run.iterfind(TEXT)])
        parent[:] = children

    def _mark_hidden(self, texts: list[Element]) -> None:
        if any((text.text or "").strip() for text in texts):
            self._found["hidden_text"] += 1
            texts[0].text = self._marks.token("[hidden: ") + (texts[0].text or "")
            texts[-1].text = (texts[-1].text or "") + self._marks.token("]")

    def _in_a_run(self, element: Element, look: Look, style: str | None) -> list[Element]:
        tag = element.tag
        if tag in (TEXT, f"{W}delText"):
            return [_text(in_font(element.text or "", look.font, self._found))]
        if tag == f"{W}noBreakHyphen":
            return [_text("-")]
        if tag == f"{W}sym":
            return [_text(self._symbol(element))]
        if tag == f"{W}ruby":
            self._inlines(element, style)
            base, guide = ("".join(map(text_in, element.iterfind(W + name))) for name in ("rubyBase", "rt"))
            return [_text(f"{base}({guide})")]
        if tag == f"{W}fldChar":
            state = _form_field(element)
            return [_text(f"{state} "), element] if state else [element]
        if tag in _DRAWINGS or tag == f"{W}contentPart":
            return self._drawing(element)
        return [element]

    def _symbol(self, symbol: Element) -> str:
        digits = symbol.get(f"{W}char", "")
        code = int(digits, 16) if re.fullmatch("[0-9A-Fa-f]{2,4}", digits) else 0
        if not chr(code).isprintable() and not 0xF020 <= code <= 0xF0FF:
            self._found["unknown_symbols"] += 1
            return UNKNOWN
        return in_font(chr(code), symbol.get(f"{W}font"), self._found)

    def _drawing(self, drawing: Element) -> list[Element]:
        holder = Element(RUN)
        holder.append(drawing)
        stand_ins = drawings.stand_ins(holder, self._package, self._part, self._found)
        boxes = Element(f"{W}pict")
        boxes.extend(_text_boxes(drawing))
        for box in boxes:
            self.blocks(box)
        text = "" if len(boxes) else drawings.text_in(drawing)
        if text:
            stand_ins.append(labelled("text box", text))
        repaired = [_text(self._marks.token(one)) for one in stand_ins]
        if len(boxes):
            repaired.append(boxes)
        return repaired

    def _raise_or_lower(self, texts: list[Element], script: Script) -> None:
        whole = "".join(text.text or "" for text in texts)
        if whole == without_tokens(whole):
            put_in_first(texts, scripted(whole, script))

    def _mark_changes(self, parent: Element, asides: list[str] | None) -> None:
        marked = []
        for (label, author), same in groupby(parent, lambda one: (_CHANGES.get(one.tag), one.get(f"{W}author"))):
            children = list(same)
            for child in children:
                if child.tag.startswith(W) and child.tag not in (RUN, f"{W}pPr") and len(child):
                    self._mark_changes(child, asides)
            if label is None:
                marked += children
                continue
            inner = [one for child in children for one in child]
            text = "".join(map(text_in, inner))
            is_removed = children[0].tag in _REMOVALS
            if text:
                self._found["tracked_changes"] += 1
                if asides is None:
                    opening, closing = self._marks.token(f"[{by(label, author)}: "), self._marks.token("]")
                    marked += [run_of(opening), *inner, run_of(closing)]
                    continue
                asides.append(labelled(by(label, author), without_tokens(text)))
            if not is_removed:
                marked += inner
        parent[:] = marked

    def _fill_merged_cells(self, table: Element) -> None:
        """A cell that spans rows is repeated in each. One that spans columns is too, unless it is all of its row."""
        above: dict[int, str] = {}
        for row in table.iterfind(f"{W}tr"):
            column = integer(attribute(row, f"{W}trPr/{W}gridBefore", VAL))
            is_alone = len(row.findall(f"{W}tc")) == 1
            filled = []
            for cell in row:
                filled.append(cell)
                if cell.tag != f"{W}tc":
                    continue
                span = min(_MAX_COLUMNS, max(1, integer(attribute(cell, f"{W}tcPr/{W}gridSpan", VAL))))
                merge = cell.find(f"{W}tcPr/{W}vMerge")
                if merge is not None or (span > 1 and not is_alone):
                    continues = merge is not None and merge.get(VAL) != "restart" and column in above
                    if not continues:
                        above[column] = self._to_repeat(cell)
                    cell[:] = [one for one in cell if one.tag != f"{W}tcPr"]
                    if continues:
                        cell.insert(0, paragraph_of(self._marks.token(above[column]) if above[column] else ""))
                    filled += [self._cell_of(above[column]) for _ in range(span - 1)]
                else:
                    above.pop(column, None)
                column += span
            row[:] = filled

    def _to_repeat(self, cell: Element) -> str:
        text = " ".join(text_in(cell).split())
        if not text:
            return ""
        self._found["merged_cells"] += 1
        # Its words without our marks could be ones that were deleted.
        return repeated(text) if text == without_tokens(text) else "[merged]"

    def _cell_of(self, text: str) -> Element:
        cell = Element(f"{W}tc")
        cell.append(paragraph_of(self._marks.token(text) if text else ""))
        return cell


def text_in(element: Element) -> str:
    """Of what has been repaired."""
    parts = []
    for one in element.iter():
        if one.tag == TEXT:
            parts.append(one.text or "")
        elif one.tag in _SPACES:
            parts.append(" ")
    return "".join(parts)


def _text(text: str) -> Element:
    element = Element(TEXT)
    element.text = text
    return element


def _unwrapped(parent: Element) -> Iterator[Element]:
    """anydoc does not look inside every content control."""
    for child in parent:
        if child.tag in _WRAPPERS:
            yield from _unwrapped(child)
        elif child.tag not in (f"{W}sdtPr", f"{W}sdtEndPr"):
            yield child


def _part_equations(paragraph: Element) -> None:
    """Two that touch would read as `$a=b$$c=d$`."""
    for at in range(len(paragraph) - 1, 0, -1):
        if paragraph[at].tag.endswith("}oMath") and paragraph[at - 1].tag.endswith("}oMath"):
            paragraph.insert(at, run_of(" "))


def _text_boxes(element: Element) -> Iterator[Element]:
    for child in element:
        if child.tag == f"{W}txbxContent":
            yield child
        else:
            yield from _text_boxes(child)


def _script(run: Element, look: Look, is_all_shifted: bool) -> Script | None:
    if look.script is None and look.shifted and not is_all_shifted and _EXPONENT.fullmatch(text_in(run).strip()):
        return look.shifted
    return look.script


def _form_field(start: Element) -> str:
    """A tick box and a list keep their state in their settings, and not as text."""
    box = start.find(f"{W}ffData/{W}checkBox")
    if box is not None:
        state = box.find(f"{W}checked")
        if state is None:
            state = box.find(f"{W}default")
        return "☒" if is_on(state) else "☐"
    choices = start.find(f"{W}ffData/{W}ddList")
    if choices is None:
        return ""
    entries = {index: entry.get(VAL, "") for index, entry in enumerate(choices.iterfind(f"{W}listEntry"))}
    chosen = attribute(choices, f"{W}result", VAL) or attribute(choices, f"{W}default", VAL)
    return entries.get(integer(chosen), "")
