"""The part of a mention that picks lines, pages, a symbol or a search out of a source."""

import re
from dataclasses import dataclass, field

from atref._syntax.characters import CJK_PUNCTUATION, GLUED, SPACE, shed

# A single line number usually comes from a stack trace, and means little without its neighbours.
AROUND = 20
# The name of every operator that a type defines, since a mention cannot spell `<=>` or `[]`.
OPERATOR = "operator"


@dataclass(frozen=True)
class Selector:
    """`text` is as written, sigil included. Two spellings of one selection are equal."""

    text: str = field(compare=False)


@dataclass(frozen=True)
class LineRange(Selector):
    """`anchor` is the line that must exist. `last` is None for "to the end"."""

    first: int
    last: int | None
    anchor: int


@dataclass(frozen=True)
class Tail(Selector):
    count: int


@dataclass(frozen=True)
class PageRange(Selector):
    first: int
    last: int | None


@dataclass(frozen=True)
class Search(Selector):
    needle: str


@dataclass(frozen=True)
class Symbol(Selector):
    """`name` keeps any prose glued to it, since only the file can say where `#安装步骤是什么` ends.

    The same goes for the end of `#empty?`, `#save!`, `#name=` and `#log:warn`. Of several definitions with the name,
    `line` picks the nearest, as in `#total:12`.
    """

    sigil: str = field(compare=False)
    name: str
    line: int | None = None

    @property
    def likely(self) -> str:
        """The name as far as it can be told without the file."""
        return self.name if self.line else self.text.removeprefix(self.sigil)

    def as_found(self, name: str) -> "Symbol":
        """With the name as the file turned out to have it."""
        return Symbol(self.sigil + name + (f":{self.line}" if self.line else ""), self.sigil, name, self.line)

    def shortenings(self) -> list[str]:
        """The name, and each start of it that could be followed by prose, longest first."""
        ends = [found.start() for found in re.finditer(_MAY_END, self.name)]
        return list(dict.fromkeys([self.name, *(self.name[:end] for end in reversed(ends))]))


_NUMBER = "[0-9]{1,15}"
_COLUMN = f"(?:[C:]{_NUMBER})?"
_ENDS = r"(?![A-Za-z0-9_/+~=%&\\-]|\.[A-Za-z0-9])"
# A `#` starts a private member, as in `Box.#secret`, or joins a class and a method, as in `Cart#total`.
_NAME = r"(?:[\w$~.-]|::|\#(?=[A-Za-z_$])|[?!=](?=\.[A-Za-z_])){1,200}+"
_SETTER = rf"(?<=\w)=(?=[{SPACE}.,;:?!)*]|{GLUED}|\Z)"
# What is as likely the sentence's as the name's.
_MORE = r"(?:(?<=\w):[A-Za-z_][\w.-]{0,100}+(?![\w/=\\])){0,5}(?:(?<=\w)[?!](?![A-Za-z0-9=]))?"
_FORMS = (
    rf"(?:(?::|\#L?)(?P<first>{_NUMBER}){_COLUMN}(?:(?P<dash>[-–])(?:L?(?P<last>{_NUMBER}){_COLUMN})?)?"
    rf"|:-(?P<tail>{_NUMBER})"
    rf"|\#page=(?P<page>{_NUMBER})(?:(?P<page_dash>[-–])(?P<last_page>{_NUMBER})?)?"
    rf"|\#/(?P<needle>(?:(?! @)[^\n]){{1,200}}?)/){_ENDS}"
    rf"|(?P<line_sigil>\#|::)(?P<at_line>{_NAME}(?::[A-Za-z_][\w.-]{{0,100}}+){{0,5}}[?!=]?)"
    rf":(?P<line>[1-9][0-9]{{0,14}}){_ENDS}"
    rf"|(?P<sigil>\#|::)(?P<name>{_NAME})(?:(?P<setter>{_SETTER})|(?![\w/=\\])(?P<more>{_MORE}))"
)
_MAY_END = rf"(?<=[^.:#-])(?={GLUED}|:(?!:)|[?!=])|(?<={GLUED})"
_PROSE_AFTER_ASCII = rf"(?<=[\x00-\x7f])(?<![-_.:]){GLUED}|[{CJK_PUNCTUATION}{SPACE}]"


def selector_at(text: str, position: int) -> Selector | None:
    found = text.startswith((":", "#"), position) and re.compile(_FORMS).match(text, position)
    if not found:
        return None
    if found["first"]:
        first = int(found["first"])
        if not found["dash"]:
            return LineRange(found[0], max(1, first - AROUND), first + AROUND, first)
        return LineRange(found[0], first, _number(found["last"]), first)
    if found["tail"]:
        return Tail(found[0], int(found["tail"]))
    if found["page"]:
        return PageRange(found[0], int(found["page"]), _number(found["last_page" if found["page_dash"] else "page"]))
    if found["needle"]:
        return Search(found[0], found["needle"])
    if found["line"]:
        return Symbol(found[0], found["line_sigil"], found["at_line"], int(found["line"]))
    name = shed(found["name"])
    likely = re.split(_PROSE_AFTER_ASCII, name, maxsplit=1)[0]
    more = found["setter"] or found["more"].rstrip(".")
    return Symbol(found["sigil"] + likely, found["sigil"], name + more) if name else None


def _number(digits: str | None) -> int | None:
    return int(digits) if digits else None
