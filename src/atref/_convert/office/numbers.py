"""A cell's number as a person sees it. Dates are written year first, since `3/9` is two different days."""

import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from html import escape
from typing import NamedTuple

from atref._convert.office.markdown import to_markdown

_DATE, _TIME, _DATE_AND_TIME = "yyyy-mm-dd", "hh:mm:ss", "yyyy-mm-dd hh:mm:ss"
# Formats that a workbook refers to by number alone. 27-36 and 50-81 are East Asian and Thai, and some of them are a
# date in one country and a time in another.
BUILT_IN = {
    **dict.fromkeys([*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58, *range(71, 75), 81], _DATE),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 75, 76, 78], _TIME),
    **dict.fromkeys([22, 34, 35, 55, 56, 77], _DATE_AND_TIME),
    **dict.fromkeys([46, 79], "[h]:mm:ss"),
    **dict.fromkeys([47, 80], "mm:ss.0"),
    **dict.fromkeys([1, 59], "0"),
    **dict.fromkeys([2, 60], "0.00"),
    **dict.fromkeys([3, 61], "#,##0"),
    **dict.fromkeys([4, 62], "#,##0.00"),
    **dict.fromkeys([9, 67], "0%"),
    **dict.fromkeys([10, 68], "0.00%"),
    **dict.fromkeys([12, 69], "# ?/?"),
    **dict.fromkeys([13, 70], "# ??/??"),
    **dict.fromkeys([37, 38], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40], "#,##0.00;(#,##0.00)"),
    11: "0.00E+00",
    48: "##0.0E+0",
}
# Excel's own limit.
MAX_CODE = 255

_LITERAL = r'"[^"]*"|[\\_*].'
_NO_FIELD = re.compile(rf"{_LITERAL}|\[(?![hms]+\])[^\]]*\]|general|g/\w+|e[+-]|am/pm|a/p", re.IGNORECASE)
_BARE_WORD = re.compile(rf"({_LITERAL}|\[[^\]]*\])|([^\x00-\x7f]+)")
_NUMERALS = re.compile(r"\[(?:DBNum|NatNum)[^\]]*\]", re.IGNORECASE)
# Each number goes between two other cells, so that its row is there even if it shows as nothing.
_ROW = re.compile(r"\| n \|(.*)\| n \|")
_SIMPLE = re.compile(r"[^0#?.,%@/Ee\[]*(#,##)?0(?:\.(0{1,6}))?(%)?[^0#?.,%@/Ee\[]*")
_SAMPLE = 1_234_567
# Below this, a number with a simple format's decimals has no more digits than a float holds.
_MAX_SIMPLE = 1e9
_NUDGE = 1 + 1e-15
_DAY_SECONDS = 86_400
_LAST_DAY = 2_957_003
# anydoc takes about 2 KB for a cell.
_BATCH = 5_000
_NAMESPACES = "http://schemas.openxmlformats.org"


def general(value: float) -> str:
    """To the 15 digits that Excel keeps."""
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if "e" in text and 1e-20 < abs(value) < 1e20 else text


def is_date(code: str) -> bool:
    """Or a time."""
    fields = re.sub(r"s\.0+", "s", _fields(code))
    return bool(re.search("[ymdhse]|aaa", fields)) and not re.search("[0#?]", fields)


def date_text(value: float, code: str, is_1904: bool) -> str:
    if not math.isfinite(value) or abs(value) > _LAST_DAY:
        return general(value)
    fields = _fields(code)
    decimals = re.search(r"s\.(0+)", fields) if "." in fields else None
    places = min(3, len(decimals[1])) if decimals else 0
    whole, fraction = divmod(round(abs(value) * _DAY_SECONDS * 10**places), 10**places)
    days, seconds = divmod(whole, _DAY_SECONDS)
    rest = f"{seconds // 60 % 60:02}:{seconds % 60:02}"
    if places:
        rest += f".{fraction:0{places}}"
    sign = "-" if value < 0 else ""
    if "[" in fields:
        return f"{sign}{whole // 3600}:{rest}"
    clock = f"{seconds // 3600:02}:{rest}"
    has_time = "h" in fields or "s" in fields
    if has_time and (not days or not re.search("[yde]|mmm", fields)):
        return sign + clock
    # Excel counts a 29 February 1900, which never was.
    if sign or (not is_1904 and days in (0, 60)):
        return general(value)
    day = (_day_zero(days, is_1904) + timedelta(days)).date().isoformat()
    return f"{day} {clock}" if has_time and (seconds or fraction) else day


def _day_zero(days: int, is_1904: bool) -> datetime:
    if is_1904:
        return datetime(1904, 1, 1)
    return datetime(1899, 12, 31) if days < 60 else datetime(1899, 12, 30)


def generals(values: Sequence[float]) -> list[str]:
    texts = list(map("%.15g".__mod__, values))
    return list(map(general, values)) if "e" in "".join(texts) else texts


def formatted(code: str, values: Sequence[float]) -> list[str]:
    """Each as Markdown, and as `0.33 [=0.333]` where the format rounds it. It is empty where the format hides it."""
    simple = _simple_format(code)
    if simple is None or max(map(abs, values)) >= _MAX_SIMPLE:
        distinct = list(set(values))
        texts = zip(distinct, _by_anydoc(code, distinct), strict=True)
        return list(map({value: _with_its_value(text, value, code) for value, text in texts}.__getitem__, values))
    before, after = (text.replace("{", "{{").replace("}", "}}") for text in simple.positive)
    as_it_is, unit = f"{before}{{:{simple.digits}}}{after}".format, 10**simple.decimals
    if simple.scale > 1:
        return list(map(simple.text, values))
    return [as_it_is(one) if one > 0 and round(one * unit) / unit == one else simple.text(one) for one in values]


class _SimpleFormat(NamedTuple):
    """Digits with fixed text around them. `positive` and `negative` are that text, before and after."""

    digits: str
    decimals: int
    scale: int
    positive: Sequence[str]
    negative: Sequence[str]
    zero: str

    def text(self, value: float) -> str:
        if not value:
            return self.zero
        before, after = self.positive if value > 0 else self.negative
        size = abs(value) * self.scale
        if round(size, self.decimals) == size or round(size, self.decimals) == (size := float(f"{size:.15g}")):
            return f"{before}{size:{self.digits}}{after}"
        # Excel rounds a half up.
        return f"{before}{size * _NUDGE:{self.digits}}{after} {_exact(value, self.scale)}"


@lru_cache(maxsize=256)
def _simple_format(code: str) -> _SimpleFormat | None:
    """Most formats are. Asking anydoc for three numbers shows the text around the digits, and spares it the rest."""
    sections = re.sub(rf"{_LITERAL}|\[[^\]<>=]*\]", "", code).split(";")[:2]
    cores = {found.groups() if (found := _SIMPLE.fullmatch(section)) else None for section in sections}
    core = cores.pop()
    if cores or core is None:
        return None
    grouping, decimals, scale = "," if core[0] else "", len(core[1] or ""), 100 if core[2] else 1
    digits = f"{grouping}.{decimals}f"
    *signed, zero = _by_anydoc(code, [_SAMPLE / scale, -_SAMPLE / scale, 0])
    positive, negative = (text.split(format(_SAMPLE, digits)) for text in signed)
    if len(positive) != 2 or len(negative) != 2:
        return None
    return _SimpleFormat(digits, decimals, scale, positive, negative, zero)


def _with_its_value(text: str, value: float, code: str) -> str:
    if not text or not value:
        return text
    scale = 100 if "%" in _fields(code) else 1
    digits = "".join(re.findall(r"[\d./]|E[-+]", text)).strip(".")
    with suppress(ValueError):
        if float(digits) == float(general(abs(value) * scale)):
            return text
    return f"{text} {_exact(value, scale)}"


def _exact(value: float, scale: int) -> str:
    return f"[={general(value * scale)}{'%' if scale > 1 else ''}]"


def _by_anydoc(code: str, values: Sequence[float]) -> Iterator[str]:
    """It knows Excel's formats, but only as part of a workbook."""
    for start in range(0, len(values), _BATCH):
        rows = to_markdown(_workbook_of(code, values[start : start + _BATCH]), "xlsx").split("\n")
        yield from (row[1].strip() for row in map(_ROW.fullmatch, rows) if row)


@lru_cache(maxsize=256)
def _fields(code: str) -> str:
    """What is left of a format's first section without its literal text."""
    return _NO_FIELD.sub("", code).partition(";")[0].lower()


def _plain_code(code: str) -> str:
    """anydoc gives up on a unit with no quotes, as in `0.00元`, and on other numerals than ours."""
    code = _NUMERALS.sub("", re.sub(r"G/[^\x00-\x7f]+", "General", code))
    return _BARE_WORD.sub(lambda found: found[1] or f'"{found[2]}"', _with_a_minus(code))


def _with_a_minus(code: str) -> str:
    """Where only its colour shows that a number is negative, text needs a sign."""
    positive, *others = code.split(";")
    if not others or re.search(r"[<>=]", positive):
        return code
    negative, *rest = others
    is_coloured = re.search(r"\[(?:red|红色|color ?\d+)\]", negative, re.IGNORECASE)
    is_signed = re.search("[-−(△▲▼]", re.sub(r"\[[^\]]*\]|_.", "", negative))
    if is_signed or not is_coloured:
        return code
    return ";".join([positive, re.sub(r"^((?:\[[^\]$]*\])*)", r"\1-", negative), *rest])


def _workbook_of(code: str, values: Sequence[float]) -> bytes:
    # Numbers below 164 are the built-in formats'.
    codes = f'<numFmt numFmtId="164" formatCode="{escape(_plain_code(code))}"/>'
    uses = '<xf numFmtId="0"/><xf numFmtId="164"/>'
    edge = '<c t="str"><v>n</v></c>'
    rows = "".join(f'<row>{edge}<c s="1"><v>{value!r}</v></c>{edge}</row>' for value in values)
    main, links = f'xmlns="{_NAMESPACES}/spreadsheetml/2006/main"', f"{_NAMESPACES}/officeDocument/2006/relationships"
    parts = {
        "xl/workbook.xml": f'<workbook {main} xmlns:r="{links}"><sheets><sheet name="s" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_NAMESPACES}/package/2006/relationships">'
        f'<Relationship Id="s" Type="{links}/worksheet" Target="s.xml"/></Relationships>',
        "xl/styles.xml": f"<styleSheet {main}><numFmts>{codes}</numFmts><cellXfs>{uses}</cellXfs></styleSheet>",
        "xl/s.xml": f"<worksheet {main}><sheetData>{rows}</sheetData></worksheet>",
    }
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return out.getvalue()
