"""What one cell of a workbook shows, given the styles and strings that all of its sheets share."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element

from atref._convert.markup import SCRIPTS, Script, in_font, is_symbol_font, scripted
from atref._convert.office.numbers import BUILT_IN, MAX_CODE, is_date
from atref._convert.office.package import BrokenPartError, Elements, Package, attribute, integer
from atref._text import well_formed

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
# Strings with no runs and no escapes, as nearly all are, need no parser.
_PLAIN_STRING = re.compile(r'<si><t(?: xml:space="preserve")?>([^<&\r]*+)</t></si>')
_REFERENCE = re.compile(r"(\$?)([A-Z]{1,3})(\$?)([0-9]{1,7})")
_IN_A_FORMULA = re.compile(
    r"""("[^"]*"|'[^']*'|\[[^\]]*\])|(?<![\w.$])"""
    r"(\$?[A-Z]{1,3}\$?\d{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d{1,7}:\$?\d{1,7})(?![\w(!])"
)


class Font(NamedTuple):
    """As far as it changes what a text means."""

    is_struck: bool = False
    script: Script | None = None
    symbols: str | None = None

    def shown(self, text: str, found: Counter[str]) -> str:
        text = in_font(text, self.symbols, found)
        if self.script:
            text = scripted(text, self.script)
        if self.is_struck and text.strip():
            found["struck_out"] += 1
            return text.replace(text.strip(), f"~~{text.strip()}~~", 1)
        return text


PLAIN = Font()
# A run with no font of its own has its cell's.
Runs = tuple[tuple[str, Font | None], ...]


class CellStyle(NamedTuple):
    """`code` is the number format, and is empty for General."""

    code: str = ""
    is_date: bool = False
    font: Font = PLAIN


def styles_in(root: Element) -> dict[str, CellStyle]:
    """By a cell's `s` attribute."""
    own = {integer(one.get("numFmtId")): one.get("formatCode", "") for one in root.iterfind(f"{S}numFmts/{S}numFmt")}
    fonts = dict(enumerate(map(_font, root.iterfind(f"{S}fonts/{S}font"))))
    styles = {}
    for index, style in enumerate(root.iterfind(f"{S}cellXfs/{S}xf")):
        number = integer(style.get("numFmtId"))
        code = own.get(number, BUILT_IN.get(number, ""))
        if code.lower() in ("general", "@") or len(code) > MAX_CODE:
            code = ""
        styles[str(index)] = CellStyle(code, is_date(code), fonts.get(integer(style.get("fontId")), PLAIN))
    return styles


class SharedStrings:
    """They are read only as far as a cell needs them."""

    def __init__(self, package: Package, part: str) -> None:
        self._rest = self._batches(package, part)
        self._known: list[str | Runs] = []

    def at(self, index: int) -> str | Runs | None:
        return self._known[index] if index >= 0 and self._reach(index) else None

    def all_at(self, indexes: list[int]) -> list[str | Runs] | None:
        """None if any is missing."""
        return list(map(self._known.__getitem__, indexes)) if min(indexes) >= 0 and self._reach(max(indexes)) else None

    def _reach(self, index: int) -> bool:
        while index >= len(self._known):
            batch = next(self._rest, None)
            if batch is None:
                return False
            self._known += batch
        return True

    @staticmethod
    def _batches(package: Package, part: str) -> Iterator[Sequence[str | Runs]]:
        parser = Elements(part, {f"{S}si"}, package.limits)
        try:
            for at, xml in enumerate(package.chunks(part, package.limits.shared_strings_bytes, b"</si>")):
                if at and not _PLAIN_STRING.sub("", text := xml.decode(errors="replace")) and b"_x" not in xml:
                    yield _PLAIN_STRING.findall(text)
                    continue
                items = parser.ending_in(xml)
                yield list(map(string_in, items))
                for item in items:
                    item.clear()
        except BrokenPartError:
            # Each cell that needs one of the rest says so.
            return


def string_in(item: Element) -> str | Runs:
    """Without its phonetic guides."""
    plain = unescaped(item.findtext(f"{S}t", ""))
    if item.find(f"{S}r") is None:
        return plain
    runs: list[tuple[str, Font | None]] = [(plain, None)]
    for run in item.iterfind(f"{S}r"):
        font = run.find(f"{S}rPr")
        runs.append((unescaped(run.findtext(f"{S}t", "")), None if font is None else _font(font)))
    return tuple(runs)


def shown(string: str | Runs, font: Font, found: Counter[str]) -> str:
    if isinstance(string, str):
        return font.shown(string, found)
    stretches = groupby(string, lambda run: run[1] or font)
    return "".join(own.shown("".join(text for text, _ in runs), found) for own, runs in stretches)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return well_formed(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)).replace("\0", "")


def place_of(reference: str) -> tuple[int, int] | None:
    """(row, column), each from 1."""
    found = _REFERENCE.fullmatch(reference.upper())
    return (int(found[4]), column_number(found[2])) if found else None


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number > 0:
        number, digit = divmod(number - 1, 26)
        letters = chr(ord("A") + digit) + letters
    return letters


def moved(formula: str, down: int, right: int) -> str:
    """A formula that was filled across cells is saved only in the first of them."""

    def move(half: re.Match[str]) -> str:
        if half[0].startswith("$"):
            return half[0]
        return str(int(half[0]) + down) if half[0].isdigit() else column_letters(column_number(half[0]) + right)

    return _IN_A_FORMULA.sub(lambda found: found[1] or re.sub(r"\$?(?:[A-Z]+|\d+)", move, found[2]), formula)


def _font(font: Element) -> Font:
    strike = font.find(f"{S}strike")
    name = attribute(font, f"{S}name", "val") or attribute(font, f"{S}rFont", "val")
    return Font(
        strike is not None and strike.get("val") not in ("0", "false"),
        SCRIPTS.get(attribute(font, f"{S}vertAlign", "val")),
        name if is_symbol_font(name) else None,
    )
