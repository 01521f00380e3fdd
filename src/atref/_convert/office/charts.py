"""A chart as its titles and the values that were saved with it."""

from xml.etree.ElementTree import Element

from atref._convert.converted import labelled, shortened, table_cell, table_lines
from atref._convert.office.elements import attribute, integer, is_true
from atref._convert.office.numbers import date_text, general, is_date

# A table that would be emptier than this is written with one value a row.
_MOST_CELLS_A_VALUE = 10
_MAX_NAME = 200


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
