"""What Word, Excel and PowerPoint draw alike: text in shapes, pictures, diagrams, charts and embedded objects."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from atref._convert.markup import (
    PRIVATE_SYMBOL,
    Script,
    in_font,
    labelled,
    scripted,
    shortened,
    table_cell,
    table_lines,
)
from atref._convert.office.numbers import date_text, general, is_date
from atref._convert.office.package import (
    BrokenPartError,
    Package,
    R,
    attribute,
    integer,
    is_true,
    local_name,
    put_in_first,
)

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RUNS = (f"{A}r", f"{A}fld")

# A table that would be emptier than this is written with one value a row.
_MOST_CELLS_A_VALUE = 10
_MAX_NAME = 200
_ARROW_SHAPE = re.compile("Connector|Arrow")


def repair_runs(root: Element, found: Counter[str]) -> None:
    """Writes into the text what its font and its baseline mean."""
    for paragraph in root.iter(f"{A}p"):
        for script, same in groupby(paragraph, _script):
            texts = []
            for run in same:
                text = run.find(f"{A}t")
                if text is not None and text.text:
                    text.text = _in_its_fonts(text.text, run, found)
                    texts.append(text)
            if script and texts:
                put_in_first(texts, scripted("".join(text.text or "" for text in texts), script))


def text_in(shape: Element) -> str:
    """Its paragraphs, one a line."""
    paragraphs = ("".join(map(_run_text, paragraph)) for paragraph in shape.iter(f"{A}p"))
    return "\n".join(paragraph for paragraph in paragraphs if paragraph.strip())


def stand_ins(drawing: Element, package: Package, part: str, found: Counter[str], with_data: bool = True) -> list[str]:
    """What to write for each thing in it that is not text. A chart comes `with_data`, or only names its cells."""
    description = attribute(drawing, ".//{*}docPr", "descr") or attribute(drawing, ".//{*}cNvPr", "descr") or ""
    inside = list(_outside_text_boxes(drawing))
    for element in inside:
        name = local_name(element)
        if name in ("OLEObject", "oleObj", "control", "contentPart", "videoFile", "audioFile", "wavAudioFile"):
            # The picture beside it is only its preview.
            found["objects_left_out"] += 1
            kind = element.get("ProgID") or element.get("name") or element.get("progId") or ""
            return [labelled("audio or video" if name.endswith("File") else "embedded object", description or kind)]
    if arrows := sum(map(_is_an_arrow, [drawing, *inside])):
        found["arrows_left_out"] += arrows
    written = []
    for element in inside:
        name = local_name(element)
        try:
            if name == "chart" and element.get(f"{R}id"):
                written.append(chart_text(package.xml(package.target(part, element.get(f"{R}id"))), with_data))
                found["charts"] += 1
            elif name == "relIds":
                written.append(_diagram(package.xml(package.target(part, element.get(f"{R}dm"))), found))
        except BrokenPartError:
            found["parts_damaged"] += 1
            written.append("[damaged]")
        if name == "blip" or (name == "imagedata" and any(key.startswith(R) or key == "src" for key in element.attrib)):
            found["pictures_left_out"] += 1
            written.append(labelled("picture", description))
            description = ""
        elif name == "textpath" and element.get("string"):
            written.append(element.get("string", ""))
    if not written and description.strip():
        return [labelled("shape", description)]
    return written


def connection(connector: Element, shapes: dict[str | None, Element]) -> str:
    """Which two shapes a connector joins, if it is fixed to two that have text. `shapes` are by their ids."""
    ends = [shapes.get(attribute(connector, f".//{A}{end}", "id") or "") for end in ("stCxn", "endCxn")]
    names = [shortened(" ".join(text_in(end).split()), _MAX_NAME) for end in ends if end is not None]
    if len(names) < 2 or not all(names):
        return ""
    heads = tuple(attribute(connector, f".//{A}{end}", "type") not in (None, "none") for end in ("headEnd", "tailEnd"))
    sign = {(False, True): "→", (True, False): "←", (True, True): "↔"}.get((heads[0], heads[1]), "—")
    return labelled("connector", f" {sign} ".join(names))


def _is_an_arrow(element: Element) -> bool:
    """Or a connector. A plain line that has no head and joins nothing is only a rule."""
    name = local_name(element)
    if name in ("line", "shape"):
        # In the older kind of drawing.
        heads = (attribute(element, "{*}stroke", end) for end in ("startarrow", "endarrow"))
        return any(key.endswith("connectortype") for key in element.attrib) or any(set(heads) - {None, "none"})
    if element.find("{*}spPr") is None:
        return False
    has_head = any(
        attribute(element, f"{{*}}spPr/{A}ln/{A}{end}", "type") not in (None, "none") for end in ("headEnd", "tailEnd")
    )
    is_fixed = any(element.find(f".//{A}{end}") is not None for end in ("stCxn", "endCxn"))
    return has_head or is_fixed or bool(_ARROW_SHAPE.search(attribute(element, f"{{*}}spPr/{A}prstGeom", "prst") or ""))


def _outside_text_boxes(element: Element) -> Iterator[Element]:
    """A text box's own pictures are met with its text, and a bullet is no picture."""
    for child in element:
        if local_name(child) not in ("txbxContent", "buBlip"):
            yield child
            yield from _outside_text_boxes(child)


def _diagram(data: Element, found: Counter[str]) -> str:
    found["diagrams"] += 1
    repair_runs(data, found)
    points = (" ".join(text_in(point).split()) for point in data.iterfind(".//{*}pt"))
    return "\n".join(["[diagram]", *(f"- {point}" for point in points if point)])


def _script(run: Element) -> Script | None:
    baseline = integer((attribute(run, f"{A}rPr", "baseline") or "").partition(".")[0].rstrip("%"))
    if run.tag not in _RUNS or not baseline:
        return None
    return "superscript" if baseline > 0 else "subscript"


def _in_its_fonts(text: str, run: Element, found: Counter[str]) -> str:
    """The `sym` font is only for the characters that were moved to the private range."""
    latin = attribute(run, f"{A}rPr/{A}latin", "typeface")
    symbols = attribute(run, f"{A}rPr/{A}sym", "typeface") or latin
    stretches = groupby(text, lambda one: symbols if PRIVATE_SYMBOL.match(one) else latin)
    return "".join(in_font("".join(stretch), font, found) for font, stretch in stretches)


def _run_text(run: Element) -> str:
    text = " " if run.tag == f"{A}br" else run.findtext(f"{A}t", "")
    is_struck = attribute(run, f"{A}rPr", "strike") in ("sngStrike", "dblStrike")
    return f"~~{text}~~" if is_struck and text.strip() else text


def chart_text(chart: Element, with_data: bool) -> str:
    titles = "; ".join(filter(None, map(_title, chart.iterfind(".//{*}title"))))
    if not with_data:
        cells = ", ".join(dict.fromkeys(formula.text or "" for formula in chart.iterfind(".//{*}f")))
        return labelled("chart", f"{titles} ({cells})" if cells else titles)
    is_1904 = is_true(attribute(chart, "{*}date1904", "val"))
    tables: list[tuple[dict[int, str], list[tuple[str, dict[int, str]]]]] = []
    for series in chart.iterfind(".//{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        labels = _points(series.find("{*}cat"), is_1904) or _points(series.find("{*}xVal"), is_1904)
        if not tables or (labels and labels != tables[-1][0]):
            tables.append((labels, []))
        for tag, heading in (("val", name), ("yVal", name), ("bubbleSize", f"{name} size")):
            if values := _points(series.find(f"{{*}}{tag}"), is_1904):
                tables[-1][1].append((heading, values))
    blocks = [_table(labels, columns) for labels, columns in tables if columns]
    return "\n\n".join([labelled("chart" if blocks else "chart, with no values read", titles), *blocks])


def _title(title: Element) -> str:
    return "".join(text.text or "" for text in title.findall(".//{*}t") or title.findall(".//{*}v"))


def _points(source: Element | None, is_1904: bool) -> dict[int, str]:
    """By index, since a gap in a series has no point. Labels on several levels are joined."""
    points: dict[int, str] = {}
    if source is None:
        return points
    code = source.findtext(".//{*}formatCode")
    for point in source.iterfind(".//{*}pt"):
        text = point.findtext("{*}v", "")
        if code is not None:
            text = _number(text, code, is_1904)
        index = integer(point.get("idx"))
        points[index] = f"{text} {points[index]}" if index in points else text
    return points


def _number(text: str, code: str, is_1904: bool) -> str:
    try:
        value = float(text)
    except ValueError:
        return text
    if is_date(code):
        return date_text(value, code, is_1904)
    return f"{general(value * 100)}%" if code.endswith("%") else general(value)


def _table(labels: dict[int, str], columns: list[tuple[str, dict[int, str]]]) -> str:
    indexes = sorted({index for _, values in columns for index in values} | labels.keys())
    if len(indexes) * len(columns) > _MOST_CELLS_A_VALUE * sum(len(values) for _, values in columns):
        rows = [
            [shortened(name, _MAX_NAME), _label(labels, at), value]
            for name, values in columns
            for at, value in values.items()
        ]
        rows.insert(0, ["series", "", "value"])
    else:
        rows = [[_label(labels, at), *(values.get(at, "") for _, values in columns)] for at in indexes]
        rows.insert(0, ["", *(name for name, _ in columns)])
    return "\n".join(table_lines([table_cell(cell) for cell in row] for row in rows))


def _label(labels: dict[int, str], index: int) -> str:
    if not labels:
        return str(index + 1)
    return shortened(labels.get(index, ""), _MAX_NAME)
