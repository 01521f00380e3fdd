"""A page's text, with what only its places tell: a raised digit, a wide gap, a font of symbols."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from itertools import groupby
from statistics import median
from typing import Any

from pypdfium2 import raw

from atref._convert.interface import Meter
from atref._convert.markup import PRIVATE_SYMBOL, UNKNOWN, Script, in_font, scripted
from atref._convert.pdf import layout
from atref._convert.pdf.layout import TextBox, shares_a_line
from atref._text import split_lines

# pdfium marks a hyphen at the end of a line with one of these, and goes on with the next line.
_HYPHENS = "\ufffe\x02"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+|[\n{_HYPHENS}]")
_BEFORE_A_VALUE = re.compile(r" (?=[(+\-−$€£¥]{0,2}[0-9]|[^\sa-z]\S{0,2}(?:\r|$))")
# The hyphen of `COVID-19` is not there because the line ends.
_OWN_HYPHEN = re.compile(f"[{_HYPHENS}](?=[0-9])")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d]) (?=[^\W\d])")
_AMOUNT = re.compile(r"\W?[\d,]*\d\.\d+\W?")
_LAST_DIGIT = re.compile(r"[0-9](?![0-9])")
# What a font with no table of its letters comes out as.
_UNREADABLE = re.compile("[\x01\x03-\x08\x0e-\x1f\x80-\x9f\ue000-\uefff\uf100-\uf8ff\ufffd]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]")
# As parts of a line's height: a gap that parts two cells, one that may, and the size and the shift of an exponent.
_CELL_GAP, _TIGHT_GAP, _SMALLER, _SHIFT = 0.6, 0.25, 0.87, 0.12
_SPACE = 1.3
_SAMPLES = 15
# A line that takes this much more room for a letter than the page's others do has a gap in it.
_LOOSE = 1.35
# More than a page can show. Asking for the place of each word would take seconds.
_MAX_PLACED_CHARS = 200_000
_STEPS_A_PLACED_CHAR = 150


def text_of(layer: Any, fields: list[TextBox], found: Counter[str], meter: Meter) -> str:
    text: str = layer.get_text_range(errors="replace")
    # pdfium has put such words in reading order, so their places say nothing of their neighbours.
    is_right_to_left = not text.isascii() and 10 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)
    can_be_placed = len(text) <= _MAX_PLACED_CHARS and not is_right_to_left
    if can_be_placed and (fields or PRIVATE_SYMBOL.search(text) or not _is_plain(layer, text)):
        meter.spend(len(text) * _STEPS_A_PLACED_CHAR)
        places = _TextLayer(layer, text)
        lines = layout.lines(list(places.rows()), [places.upright(field) for field in fields], found)
    else:
        lines = [*split_lines(text), *(field.text for field in fields)]
        found["pages_unplaced"] = int(not can_be_placed)
    text = _OWN_HYPHEN.sub("-", "\n".join(lines)).replace("\ufffe", "").replace("\x02", "").replace("\0", "").strip()
    found["unknown_symbols"] += len(_UNREADABLE.findall(text))
    return text


def _is_plain(layer: Any, text: str) -> bool:
    """Whether each line was drawn in one go, below the last, and with no gap in it. That is quick to tell."""
    lines = [line for line in re.split(f"[\n{_HYPHENS}]", text) if line.strip()]
    handle = layer.raw
    if raw.FPDFText_CountRects(handle, 0, -1) != len(lines):
        return False
    left, top, right, bottom = c_double(), c_double(), c_double(), c_double()
    widths = []
    above = math.inf
    for index, line in enumerate(lines):
        raw.FPDFText_GetRect(handle, index, left, top, right, bottom)
        if top.value >= above or "  " in line:
            return False
        above = bottom.value + (top.value - bottom.value) / 2
        widths.append((right.value - left.value) / len(line))
    if widths and max(widths) > _LOOSE * median(widths):
        return False
    return len(text) == layer.count_chars() and not _has_a_gap(handle, text)


def _has_a_gap(handle: Any, text: str) -> bool:
    """Looks only where a value would stand: before a number, and before a tick or a `Yes` that ends a line."""
    before, after = raw.FS_RECTF(), raw.FS_RECTF()
    for space in _BEFORE_A_VALUE.finditer(text, 1):
        raw.FPDFText_GetLooseCharBox(handle, space.start() - 1, before)
        raw.FPDFText_GetLooseCharBox(handle, space.end(), after)
        if after.left - before.right > _CELL_GAP * (after.top - after.bottom):
            return True
    return False


class _TextLayer:
    """pdfium's letters of one page, with the box of each."""

    def __init__(self, layer: Any, text: str) -> None:
        self._handle = layer.raw
        self._box = raw.FS_RECTF()
        count = layer.count_chars()
        if len(text) != count:
            text = "".join(chr(min(raw.FPDFText_GetUnicode(self._handle, at), 0x10FFFF)) for at in range(count))
        self._text = text
        spaces = [space.start() for space in _BETWEEN_WORDS.finditer(text)]
        sample = spaces[:: len(spaces) // _SAMPLES + 1]
        # TeX writes no spaces at all, and pdfium makes each one up from a gap.
        self._has_typed_spaces = 8 * sum(not raw.FPDFText_IsGenerated(self._handle, at) for at in sample) > len(sample)
        angles = [raw.FPDFText_GetCharAngle(self._handle, at) for at in range(0, count, count // _SAMPLES + 1)]
        turns = Counter(round(angle / (math.pi / 2)) % 4 for angle in angles if angle >= 0)
        self._turns = turns.most_common(1)[0][0] if turns else 0

    def upright(self, cell: TextBox) -> TextBox:
        """As it lies once the page is turned so that its text reads across."""
        for _ in range(self._turns):
            cell = TextBox(cell.text, -cell.top, cell.left, -cell.bottom, cell.right)
        return cell

    def rows(self) -> Iterator[list[TextBox]]:
        """pdfium's lines, each parted at its wide gaps."""
        row: list[TextBox] = []
        end = 0
        before: TextBox | None = None
        is_broken = False
        for match in _WORD.finditer(self._text):
            if match[0] in f"\n{_HYPHENS}":
                is_broken = True
                continue
            between, end = self._text[end : match.start()], match.end()
            word, first, last = self._word(match.start(), match[0], before)
            gap = first.left - before.right if before else 0
            height = max(first.height, before.height) if before else 0
            # pdfium can take a step up to an exponent, or down from it, for a new line.
            is_beside = before is not None and abs(gap) < height / 2 and shares_a_line(before, first)
            if not row:
                row = [word]
            elif is_broken and is_beside:
                has_space = gap > height / 8 or " " in between
                row[-1] = row[-1].joined(word, " " if has_space else "")
            elif is_broken and "\n" not in between:
                # The rest of a word that was hyphenated.
                row[-1] = row[-1]._replace(text=row[-1].text + between + word.text)
                is_broken, before = False, last
                yield row
                row = []
                continue
            elif is_broken:
                yield row
                row = [word]
            elif first.right < row[-1].left or self._parts_cells(gap, height, match.start(), row[-1], word):
                row.append(word)
            else:
                row[-1] = row[-1].joined(word, between)
            is_broken, before = False, last
        yield row

    def _parts_cells(self, gap: float, height: float, start: int, left: TextBox, right: TextBox) -> bool:
        """In a tight table, cells are no further apart than words. But nobody typed the space between them."""
        # A typewriter's one space is as wide as its letters.
        letter = right.width / len(right.text) if right.text.isascii() else 0
        if gap > max(_CELL_GAP * height, min(_SPACE * letter, height)):
            return True
        is_between_numbers = left.text[-1].isdigit() and _AMOUNT.fullmatch(right.text)
        if gap < _TIGHT_GAP * height or not (self._has_typed_spaces or is_between_numbers):
            return False
        return bool(raw.FPDFText_IsGenerated(self._handle, start - 1) == 1)

    def _word(self, start: int, text: str, before: TextBox | None) -> tuple[TextBox, TextBox, TextBox]:
        """The word, and the places of its first letter and of its last that is on the line."""
        first = self._place(start)
        last = self._place(start + len(text) - 1) if len(text) > 1 else first
        base = first
        if before and -before.height / 4 < first.left - before.right < before.height / 8 and _script(first, before):
            base = before
        digits = (self._place(start + digit.start()) for digit in _LAST_DIGIT.finditer(text, 1, len(text) - 1))
        if base is not first or _script(last, base) or any(_script(digit, base) for digit in digits):
            stretches = groupby(enumerate(text, start), lambda one: _script(self._place(one[0]), base))
            written = ""
            for script, letters in stretches:
                stretch = "".join(self._letter(*letter) for letter in letters)
                written += scripted(stretch, script) if script else stretch
            text, first = written, first._replace(bottom=base.bottom, top=base.top)
            last = last._replace(bottom=base.bottom, top=base.top)
        elif not text.isascii():
            text = "".join(self._letter(*letter) for letter in enumerate(text, start))
        if not text.isascii():
            # pdfium gives the halves of a character above U+FFFF one by one.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return TextBox(text, first.left, first.bottom, max(first.right, last.right), first.top), first, last

    def _place(self, index: int) -> TextBox:
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        cell = TextBox("", box.left, box.bottom, box.right, box.top)
        return self.upright(cell) if self._turns else cell

    def _letter(self, index: int, letter: str) -> str:
        if not PRIVATE_SYMBOL.match(letter):
            return letter
        name = create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
        font = re.search(r"Symbol|Webdings|Wingdings(?: ?([23]))?", name.value.decode("latin-1"))
        if font is None:
            return UNKNOWN
        return in_font(letter, f"Wingdings {font[1]}" if font[1] else font[0], Counter())


def _script(letter: TextBox, base: TextBox) -> Script | None:
    if letter.height >= _SMALLER * base.height or not shares_a_line(letter, base):
        return None
    # A box reaches about a fifth of its height below the line that its letter stands on.
    shift = (letter.bottom + letter.height / 5) - (base.bottom + base.height / 5)
    if shift > 0:
        return "superscript" if shift >= _SHIFT * base.height else None
    return "subscript" if -shift >= _SHIFT * base.height / 2 else None
