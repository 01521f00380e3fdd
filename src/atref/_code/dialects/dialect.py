"""What the walk asks of a language, with the answers that suit most."""

import re
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from atref._code.definition import Definition
from atref._syntax.selectors import OPERATOR

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# More than this is no name, and no list of parameters that an outline could show.
_MAX_CHARS = 200


class Name(NamedTuple):
    """`parts` are what a mention can spell, outermost first. `shown` is for the label."""

    parts: tuple[str, ...]
    shown: str


class Dialect:
    # The word that an outline shows, and the kinds of node that it stands for. A "value" is shown with no word.
    kinds: ClassVar[dict[str, str]]
    # What belongs to the definition below it.
    prefaces: tuple[str, ...] = ("comment",)
    # A definition inside one of these, and alone in it, starts where that does.
    wrappers: tuple[str, ...] = ()
    # If any are given, a value counts only directly inside one of these, and not in a block or a closure.
    bodies: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.words = {kind: word for word, kinds in self.kinds.items() for kind in kinds.split()}

    def readable(self, text: str) -> str:
        """The text without what the grammar stumbles on. Every line keeps its number."""
        return text

    def recovered(self, found: list[Definition], root: "SgNode", lines: list[str]) -> list[Definition]:
        """The definitions, put right where the grammar is known to have lost its way."""
        return found

    def is_preface(self, node: "SgNode") -> bool:
        return node.kind() in self.prefaces

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        """None for a node that defines nothing worth naming, such as a local variable."""
        word = self.words[node.kind()]
        if word == "value" and (is_local or (self.bodies and kind_of(node.parent()) not in self.bodies)):
            return None
        return word

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("name")

    def names(self, node: "SgNode") -> list[Name]:
        """One statement may define several."""
        named = self.name_node(node)
        return [qualified(named.text())] if named else []

    def parameters(self, node: "SgNode") -> str:
        return parameter_list(node.field("parameters"))

    def last_node(self, node: "SgNode") -> "SgNode":
        """Some grammars put the end of a definition beside it, and not in it."""
        return node

    def lines(self, node: "SgNode") -> tuple[int, int]:
        outer = node
        while self.wrappers:
            parent = outer.parent()
            if parent is None or parent.kind() not in self.wrappers:
                break
            if parent.kind().endswith("declaration") and _has_company(outer):
                break
            outer = parent
        return first_line(outer), max(last_line(outer), last_line(self.last_node(node)))


def _has_company(node: "SgNode") -> bool:
    return any(kind_of(other) in (node.kind(), ",", "(", ")", "comment") for other in (node.prev(), node.next()))


def qualified(written: str) -> Name:
    """`Cart<T>::total` and `Cart.total` both give Cart, total."""
    bare, removed = one_line(written), 1
    while removed:
        bare, removed = re.subn("<[^<>]*>", "", bare)
    parts = tuple(re.findall(r"[\w$~]+", bare.partition("<")[0]))
    return Name(parts, ".".join(parts))


def single(written: str) -> Name:
    """A name of one part. The words of a quoted one are joined by hyphens, and an operator is only shown."""
    shown = one_line(written)
    if not shown:
        return Name((), "")
    spelled = "-".join(re.findall(r"[\w$]+", shown))
    return Name((spelled or OPERATOR,), shown)


def one_line(text: str) -> str:
    return " ".join(text[:_MAX_CHARS].split())


def parameter_list(node: "SgNode | None") -> str:
    """As it is written, unless it is empty."""
    text = one_line(node.text()) if node else ""
    return "" if text in ("()", "(void)") else text


def kind_of(node: "SgNode | None") -> str:
    return node.kind() if node else ""


def text_of(node: "SgNode | None") -> str:
    return node.text() if node else ""


def child_of(node: "SgNode", *kinds: str) -> "SgNode | None":
    return next((child for child in node.children() if child.kind() in kinds), None)


def first_line(node: "SgNode") -> int:
    return node.range().start.line + 1


def last_line(node: "SgNode") -> int:
    place = node.range()
    # A line comment and a macro end at the start of the next line.
    return max(place.start.line + 1, place.end.line + bool(place.end.column))


def last_line_of_code(node: "SgNode") -> int:
    """A block with no closing brace takes in the blank lines and comments after it, which are the next definition's."""
    while inner := [one for one in node.children() if not one.kind().endswith("comment") and _has_text(one)]:
        if "string" in inner[-1].kind():
            return last_line(inner[-1])
        node = inner[-1]
    return last_line(node)


def _has_text(node: "SgNode") -> bool:
    place = node.range()
    return place.end.index > place.start.index
