"""What a Word file's styles say of a paragraph or a run, and the elements that its repairs are made of."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from atref._convert.markup import SCRIPTS, Script
from atref._convert.office.package import attribute, integer

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
VAL = f"{W}val"
# No real chain of styles is longer, and a damaged one can run in a circle.
_MAX_ANCESTORS = 12
# In half points. Less than this only evens out a line.
_RAISED = 4
_BODY_LEVEL = "9"

PARAGRAPH, RUN, TEXT = f"{W}p", f"{W}r", f"{W}t"


class Look(NamedTuple):
    script: Script | None = None
    font: str | None = None
    is_hidden: bool = False
    # Moved off the line by a distance, which makes an exponent only of a number.
    shifted: Script | None = None

    def under(self, properties: Element | None) -> "Look":
        """With what these run properties change."""
        if properties is None:
            return self
        look = self
        for one in properties:
            value = one.get(VAL)
            if one.tag == f"{W}vertAlign":
                look = look._replace(script=SCRIPTS.get(value))
            elif one.tag == f"{W}rFonts":
                names = (one.get(W + name) for name in ("asciiTheme", "ascii", "hAnsi"))
                look = look._replace(font=next(filter(None, names), look.font))
            elif one.tag == f"{W}vanish":
                look = look._replace(is_hidden=is_on(one))
            elif one.tag == f"{W}position" and abs(integer(value)) >= _RAISED:
                look = look._replace(shifted="superscript" if integer(value) > 0 else "subscript")
        return look


class Styles:
    def __init__(self, root: Element | None) -> None:
        self._styles = {} if root is None else {style.get(f"{W}styleId"): style for style in root.iter(f"{W}style")}
        self._looks: dict[tuple[str | None, str | None], Look] = {}

    def look(self, paragraph_style: str | None, run: Element) -> Look:
        properties = run.find(f"{W}rPr")
        names = paragraph_style, attribute(properties, f"{W}rStyle", VAL)
        if names not in self._looks:
            look = Look()
            for name in names:
                for style in reversed(self._chain(name)):
                    look = look.under(style.find(f"{W}rPr"))
            self._looks[names] = look
        return self._looks[names].under(properties)

    def is_heading(self, paragraph: Element) -> bool:
        for one in (paragraph, *self._chain(style_of(paragraph))):
            if level := attribute(one, f"{W}pPr/{W}outlineLvl", VAL):
                return level != _BODY_LEVEL
            if (attribute(one, f"{W}name", VAL) or "").lower().startswith(("heading ", "title")):
                return True
        return False

    def list_of(self, paragraph: Element) -> str | None:
        """The id of the numbering that it has, by itself or by its style."""
        for one in (paragraph, *self._chain(style_of(paragraph))):
            if list_id := attribute(one, f"{W}pPr/{W}numPr/{W}numId", VAL):
                return list_id
        return None

    def spell_out_numbering(self, paragraph: Element) -> None:
        """Writes into it the level that its style gives, which anydoc finds only if the list names that style."""
        properties = paragraph.find(f"{W}pPr")
        if properties is None or properties.find(f"{W}numPr/{W}ilvl") is not None:
            return
        levels = (attribute(style, f"{W}pPr/{W}numPr/{W}ilvl", VAL) for style in self._chain(style_of(paragraph)))
        level = next(filter(None, levels), None)
        if level and (list_id := self.list_of(paragraph)):
            properties[:] = [one for one in properties if one.tag != f"{W}numPr"]
            numbering = SubElement(properties, f"{W}numPr")
            SubElement(numbering, f"{W}ilvl", {VAL: level})
            SubElement(numbering, f"{W}numId", {VAL: list_id})

    def _chain(self, name: str | None) -> list[Element]:
        chain: list[Element] = []
        while name is not None and name in self._styles and len(chain) < _MAX_ANCESTORS:
            chain.append(self._styles[name])
            name = attribute(chain[-1], f"{W}basedOn", VAL)
        return chain


def style_of(paragraph: Element) -> str | None:
    return attribute(paragraph.find(f"{W}pPr"), f"{W}pStyle", VAL)


def is_on(switch: Element | None) -> bool:
    return switch is not None and switch.get(VAL) not in ("0", "false", "off")


def paragraph_of(text: str) -> Element:
    paragraph = Element(PARAGRAPH)
    paragraph.append(run_of(text))
    return paragraph


def run_of(text: str) -> Element:
    run = Element(RUN)
    SubElement(run, TEXT).text = text
    return run
