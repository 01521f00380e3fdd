"""Kotlin, whose grammar has almost no named fields."""

import re
from typing import TYPE_CHECKING, ClassVar

from atref._code.definition import Definition
from atref._code.dialects.dialect import (
    Dialect,
    Name,
    child_of,
    first_line,
    last_line_of_code,
    parameter_list,
    qualified,
    single,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ACCESSORS = ("getter", "setter")
# Accessors and comments. Each step through a run of comments takes longer than the one before.
_MAX_AFTER_A_PROPERTY = 30
_KEYWORD_NAMES = {"secondary_constructor": "constructor", "anonymous_initializer": "init"}
# At the top of a file, the grammar can take an annotation's arguments, and the class below them, for an expression.
_ANNOTATION = re.compile(r"""^@[\w.:]++(?:\((?:"(?:[^"\\\n]|\\.)*+"|[^()"]|\([^()]*+\))*+\))?[ \t]*$""", re.MULTILINE)
# It also allows no line break after the `by` of a delegate.
_BROKEN_DELEGATE = re.compile(r"^([ \t]*+(?:\w++ )*?va[lr] .*) by$", re.MULTILINE)


class Kotlin(Dialect):
    kinds: ClassVar = {
        "class": "class_declaration",
        "object": "object_declaration companion_object",
        "fun": "function_declaration secondary_constructor anonymous_initializer",
        "typealias": "type_alias",
        "value": "property_declaration enum_entry class_parameter",
    }
    prefaces = ("line_comment", "multiline_comment")
    bodies = ("source_file", "class_body", "enum_class_body", "primary_constructor", "ERROR")

    def readable(self, text: str) -> str:
        text = _ANNOTATION.sub(lambda found: "//" + "\n//" * found[0].count("\n"), text)
        return _BROKEN_DELEGATE.sub(r"\1 =", text)

    def recovered(self, found: list[Definition], root: "SgNode", lines: list[str]) -> list[Definition]:
        """A comment between two statements may vanish from the tree, into the semicolon that is implied there."""
        starts: dict[int, int] = {}
        for place, one in enumerate(found):
            # Of those that start on one line, the comment is the outermost's.
            starts.setdefault(one.first, place)
        for first, place in starts.items():
            found[place] = found[place]._replace(first=_with_block_comment(first, lines))
        return found

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        word = super().word(node, is_local)
        if word == "class":
            keyword = child_of(node, "interface", "enum")
            return keyword.kind() if keyword else word
        if node.kind() == "class_parameter" and not child_of(node, "binding_pattern_kind"):
            return None
        if word == "value" and (child_of(node, *_ACCESSORS) or self.last_node(node) is not node):
            return "property"
        return word

    def name_node(self, node: "SgNode") -> "SgNode | None":
        holder = child_of(node, "variable_declaration") if node.kind() == "property_declaration" else node
        return child_of(holder, "simple_identifier", "type_identifier") if holder else None

    def names(self, node: "SgNode") -> list[Name]:
        """A companion with no name is left out, so that its members are the class's."""
        if keyword := _KEYWORD_NAMES.get(node.kind()):
            return [single(keyword)]
        named = self.name_node(node)
        if not named:
            return []
        name = single(named.text())
        if receiver := node.field("receiver"):
            owner = qualified(receiver.text())
            return [Name((*owner.parts, *name.parts), f"{owner.shown}.{name.shown}")]
        return [name]

    def parameters(self, node: "SgNode") -> str:
        return parameter_list(child_of(node, "function_value_parameters"))

    def last_node(self, node: "SgNode") -> "SgNode":
        """An accessor on a line of its own is parsed as the property's sibling."""
        last = node
        following = node.next() if node.kind() == "property_declaration" else None
        for _ in range(_MAX_AFTER_A_PROPERTY):
            if following is None or following.kind() not in (*_ACCESSORS, *self.prefaces):
                break
            if following.kind() in _ACCESSORS:
                last = following
            following = following.next()
        return last

    def lines(self, node: "SgNode") -> tuple[int, int]:
        return first_line(node), last_line_of_code(self.last_node(node))


def _with_block_comment(first: int, lines: list[str]) -> int:
    if first == 1 or not lines[first - 2].rstrip().endswith("*/"):
        return first
    start = first - 1
    while start > 1 and lines[start - 1].lstrip().startswith("*"):
        start -= 1
    return start if lines[start - 1].lstrip().startswith("/*") else first
