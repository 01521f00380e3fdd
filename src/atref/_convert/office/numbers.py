"""A cell's number as a person sees it. Dates are written year first, since `3/9` is two different days."""

import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from html import escape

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
    decimals = re.search(r"s\.(0+)", fields)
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


def formatted(numbers: Sequence[tuple[str, float]]) -> Iterator[str]:
    """Each (format, value) as Markdown. anydoc knows Excel's formats, but only as part of a workbook."""
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        rows = to_markdown(_workbook_of(batch), "xlsx").split("\n")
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


def _workbook_of(numbers: Sequence[tuple[str, float]]) -> bytes:
    styles = {code: index for index, code in enumerate(dict.fromkeys(["General", *(code for code, _ in numbers)]))}
    # Numbers below 164 are the built-in formats'.
    codes = "".join(
        f'<numFmt numFmtId="{164 + at}" formatCode="{escape(_plain_code(c))}"/>' for c, at in styles.items()
    )
    uses = "".join(f'<xf numFmtId="{164 + at}"/>' for at in styles.values())
    edge = '<c t="str"><v>n</v></c>'
    rows = "".join(f'<row>{edge}<c s="{styles[code]}"><v>{value!r}</v></c>{edge}</row>' for code, value in numbers)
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
