"""The part of a mention that picks lines, pages, a symbol or a search out of a source."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from atref._syntax.characters import CJK_PUNCTUATION, GLUED, SPACE, is_like_code, shed

# A single line number usually comes from a stack trace, and means little without its neighbours.
AROUND = 20
SIGILS = (":", "#", "：", "＃", "(")
# The name of every operator that a type defines, since a mention cannot spell `<=>` or `[]`.
OPERATOR = "operator"
# The longest name, with its qualifiers, that a mention can have.
MAX_NAME = 200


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
    as_images: bool = False


@dataclass(frozen=True)
class Search(Selector):
    needle: str


@dataclass(frozen=True)
class Symbol(Selector):
    """`name` keeps any prose glued to it, since only the file can say where `#安装步骤是什么` ends.

    The same goes for the end of `#empty?`, `#save!`, `#name=` and `#log:warn`. Of several definitions with the name,
    `line` picks the nearest, as in `#total:12`. Nor can the grammar tell `#alpha, beta` from `#alpha, please`, so
    such words are `following`, and no part of `text`.
    """

    sigil: str = field(compare=False)
    name: str
    line: int | None = None
    following: tuple["Following", ...] = ()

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


class Following(NamedTuple):
    """A word that goes on with a list of names if the file defines it, unless it `starts_a_clause` as in `, run it`."""

    symbol: Symbol
    starts_a_clause: bool


@dataclass(frozen=True)
class Several(Selector):
    """A list, such as `:10-20,100-120` or `#one,three`. The `text` of each part starts with what stands before it."""

    parts: tuple[Selector, ...]


_NUMBER = "[0-9０-９]{1,15}"
_COLUMN = f"(?:[C:：]{_NUMBER})?"
_DASH = r"(?:[-–－~～〜]|—{1,2}|行?[到至]第?|\.{2,3}| - | to )"
_ENDS = r"(?![A-Za-z0-9０-９_/+~=%&\\-]|\.[A-Za-z0-9])"
# After `：` or a comma a number is as often the sentence's, as in `：3个问题`, unless one of these follows.
_NOT_A_COUNT = rf"(?:(?!{GLUED})|(?=[行页的这那里中有是和与跟及附报为在做什怎吗呢{CJK_PUNCTUATION}{SPACE}]))"
# One number there also starts a list, as in `：1、改名`.
_NOT_AN_ITEM = rf"(?![、.．)），,] ?{GLUED}| {GLUED})"
_LINES = (
    rf"[Ll]?(?P<first>{_NUMBER}){_COLUMN}"
    rf"(?:(?P<dash>{_DASH}(?=[Ll]?\d)|[-–]|行(?:[以之往]后|起|开始))(?:[Ll]?(?P<last>{_NUMBER}){_COLUMN})?)?"
)
_PAGES = rf"(?P<page>{_NUMBER})(?:(?P<page_dash>{_DASH}(?=\d)|[-–])(?P<last_page>{_NUMBER})?)?"
_OF_NUMBERS = (
    # Zed and Bitbucket write a range with a colon, where others write a column. tsc and Maven have brackets.
    rf"\#(?:L|lines-)(?P<start>{_NUMBER}):(?P<end>{_NUMBER}){_ENDS}(?![:–])"
    rf"|(?:\((?=\d+(?:,\d+\)|\):))|:\[(?=\d+,\d+\]))(?P<place>{_NUMBER})(?:,{_NUMBER})?[)\]]"
    rf"|(?:(?:[\#＃](?:page|slide|(?P<image>image))=|[:：]第?(?=[\d–~～到至-]+页)){_PAGES}(?:&[\w=,&-]*+)?"
    # `#3-回滚` is GitHub's anchor for a heading.
    rf"|(?::|[\#＃](?:lines-|(?!l|\d+-(?!{_NOT_A_COUNT})))|(?P<wide>：))(?>{_LINES})"
    rf"(?(wide)(?(dash)(?(last){_NOT_A_COUNT})|{_NOT_A_COUNT}{_NOT_AN_ITEM}))"
    rf"|[:：][-－](?P<tail>{_NUMBER})"
    rf"|[\#＃]/(?P<needle>(?:(?! @)[^\n]){{1,200}}?)/){_ENDS}"
)
# A space or a semicolon must have a range after it: in `:5, 3 of them fail` the number is prose.
_COMMA = rf"[行页]?(?:[,，、和及与]第?|[,，;；] ?(?=[Ll]?\d+{_DASH}[Ll]?\d))"

# A `#` starts a private member, as in `Box.#secret`, or joins a class and a method, as in `Cart#total`.
_NAME = rf"(?:[\w$~.-]|%[0-9A-Fa-f]{{2}}|::|\#(?=[A-Za-z_$])|[?!=](?=\.[A-Za-z_])|\+\+(?![A-Za-z0-9])){{1,{MAX_NAME}}}+"
_SETTER = rf"(?<=\w)=(?=[{SPACE}.,;:?!)*]|{GLUED}|\Z)"
# What is as likely the sentence's as the name's.
_MORE = r"(?:(?<=\w):[A-Za-z_][\w.-]{0,100}+(?![\w/=\\])){0,5}(?:(?<=\w)[?!](?![A-Za-z0-9=]))?"
_OF_NAMES = (
    rf"(?P<name_at_line>{_NAME}(?::[A-Za-z_][\w.-]{{0,100}}+){{0,5}}[?!=]?):(?P<line>[1-9][0-9]{{0,14}}){_ENDS}"
    rf"|(?P<name>{_NAME})(?:(?P<setter>{_SETTER})|(?![\w/=\\])(?P<more>{_MORE}))"
)
_MAY_END = rf"(?<=[^.:#-])(?={GLUED}|:(?!:)|[?!=])|(?<={GLUED})"
_PROSE_AFTER_ASCII = rf"(?<=[\x00-\x7f])(?<![-_.:]){GLUED}|[{CJK_PUNCTUATION}{SPACE}]"

_LOOSE_COMMA = r"[,，、;；] ?(?:and )?[#＃]?"
_LAST_JOINT = r" and [#＃]?|[和与及]"
# Chinese has no spaces, so a title in it is a short run that ends with the clause or at a particle.
_CHINESE_TITLE = rf"(?:(?={GLUED})\w){{2,12}}?(?=[的和与及是有]|(?!\w))"
_ANOTHER_WORD = r" (?!(?:and|or|vs)\b)[A-Za-z0-9]|['’][a-z]"

_LIKE_A_SELECTOR = r"(?:[:#＃][A-Za-z0-9/\[+=-]|[：,(\[][Ll]?\d|[,，]/|：[!-.0-~]*/|@\w+[./])[!-?A-~]{0,40}"
_MAX_PARTS = 20


def selector_at(text: str, position: int) -> Selector | None:
    if not text.startswith(SIGILS, position):
        return None
    first = _first_part(text, position)
    if first is None:
        return None
    parts, end = [first], position + len(first.text)
    while len(parts) < _MAX_PARTS:
        part = _further_part(parts[-1], text, end)
        if part is None:
            break
        parts.append(part)
        end += len(part.text)
    if isinstance(last := parts[-1], Symbol):
        parts[-1] = with_following(last, text, end)
    return Several(text[position:end], tuple(parts)) if len(parts) > 1 else parts[0]


def with_following(symbol: Symbol, text: str, end: int) -> Symbol:
    """The symbol, whose `text` ends at `end`, with the words after it that may be more names."""
    following: list[Following] = []
    end += len(symbol.name) - len(symbol.likely)
    if not text.startswith((*",，、;；",), end):
        return symbol
    while len(following) < _MAX_PARTS:
        joint = re.compile(f"{_LOOSE_COMMA}|{_LAST_JOINT}").match(text, end)
        word = _word(joint[0], text, joint.end()) if joint else None
        if word is None:
            break
        end += len(word.text)
        is_marked = word.sigil.endswith(("#", "＃")) or is_like_code(word.name)
        following.append(Following(word, not is_marked and bool(re.compile(_ANOTHER_WORD).match(text, end))))
    return replace(symbol, following=tuple(following))


def _word(joint: str, text: str, position: int) -> Symbol | None:
    """Without the prose that is glued to it."""
    if re.match(GLUED, text[position : position + 1]):
        title = re.compile(_CHINESE_TITLE).match(text, position)
        return Symbol(joint + title[0], joint, title[0]) if title else None
    word = _symbol(joint, text, position)
    if word is None or not re.match(r"[^\W\d]|[$~]", word.name):
        return None
    return word.as_found(word.name if word.name.isascii() else word.likely)


def final_selector(text: str, sigils: str) -> tuple[str, Selector | None]:
    """What stands before a selector that starts with one of the sigils and ends with the text, and that selector."""
    for mark in re.finditer(f"[{sigils}]", text):
        selector = selector_at(text, mark.start())
        if selector and mark.start() + len(selector.text) == len(text):
            return text[: mark.start()], selector
    return text, None


def unread_suffix(text: str, position: int) -> str:
    """What stands after a mention and looks like a selector, or like more of one, though it is none."""
    if not text.startswith((*SIGILS, *",，[@"), position):
        return ""
    found = re.compile(_LIKE_A_SELECTOR).match(text, position)
    return shed(found[0]) if found else ""


def _first_part(text: str, position: int) -> Selector | None:
    # The pattern for numbers is slow to compile, and a name needs none of it.
    is_a_name = re.match(r"#(?!L\d|lines-|page=|slide=|image=)[^\W\d]", text[position : position + 8])
    if not is_a_name:
        numbers = _of_numbers(re.compile(_OF_NUMBERS).match(text, position))
        if numbers:
            return numbers
    sigil = re.compile("[#＃]|::").match(text, position)
    return _symbol(sigil[0], text, sigil.end()) if sigil else None


def _further_part(previous: Selector, text: str, position: int) -> Selector | None:
    if not text.startswith((*",，、;；和及与行页",), position):
        return None
    if isinstance(previous, Symbol):
        is_listed = text[position] in ",、" and previous.likely == previous.name
        return _symbol(text[position], text, position + 1) if is_listed else None
    if not isinstance(previous, LineRange | PageRange):
        return None
    form = _LINES if isinstance(previous, LineRange) else _PAGES
    part = _of_numbers(re.compile(f"{_COMMA}(?>{form}){_NOT_A_COUNT}{_ENDS}").match(text, position))
    if isinstance(part, PageRange) and isinstance(previous, PageRange):
        return replace(part, as_images=previous.as_images)
    return part


def _of_numbers(found: re.Match[str] | None) -> Selector | None:
    if found is None:
        return None
    text, groups = found[0], found.groupdict()
    if groups.get("needle"):
        return Search(text, groups["needle"])
    numbers = {name: int(value) for name, value in groups.items() if value and value.isdecimal()}
    if "tail" in numbers:
        return Tail(text, numbers["tail"])
    if "page" in numbers:
        return PageRange(
            text,
            numbers["page"],
            numbers.get("last_page" if groups["page_dash"] else "page"),
            bool(groups.get("image")),
        )
    if "start" in numbers and numbers["end"] >= numbers["start"]:
        return LineRange(text, numbers["start"], numbers["end"], numbers["start"])
    line = next(numbers[name] for name in ("first", "start", "place") if name in numbers)
    if groups["dash"] in (" - ", " to ") and numbers.get("last", 0) < line:
        text = text.partition(" ")[0]
    elif groups["dash"]:
        return LineRange(text, line, numbers.get("last"), line)
    return LineRange(text, max(1, line - AROUND), line + AROUND, line)


def _symbol(sigil: str, text: str, position: int) -> Symbol | None:
    found = re.compile(_OF_NAMES).match(text, position)
    if not found:
        return None
    if found["line"]:
        return Symbol(sigil + found[0], sigil, found["name_at_line"], int(found["line"]))
    name = shed(found["name"])
    likely = re.split(_PROSE_AFTER_ASCII, name, maxsplit=1)[0]
    more = found["setter"] or found["more"].rstrip(".")
    return Symbol(sigil + likely, sigil, name + more) if name else None
