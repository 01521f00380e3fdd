"""What Word, Excel and PowerPoint draw alike: text in shapes, pictures, diagrams and embedded objects."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from atref._convert.characters import PRIVATE_SYMBOL, Script, in_font, scripted
from atref._convert.converted import labelled
from atref._convert.office.charts import chart_text
from atref._convert.office.elements import attribute, integer, local_name, put_in_first
from atref._convert.office.package import BrokenPartError, Package, R

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RUNS = (f"{A}r", f"{A}fld")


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
