"""PHP. A variable's name is kept without its `$`."""

from itertools import takewhile
from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import (
    Dialect,
    Name,
    child_of,
    kind_of,
    one_line,
    parameter_list,
    qualified,
    text_of,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Php(Dialect):
    kinds: ClassVar = {
        **{word: f"{word}_declaration" for word in ("class", "interface", "trait", "enum")},
        "namespace": "namespace_definition",
        "function": "function_definition method_declaration assignment_expression",
        "value": "const_element property_element property_promotion_parameter enum_case function_call_expression",
    }
    wrappers = ("const_declaration", "property_declaration", "expression_statement")

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        if node.kind() == "assignment_expression":
            is_closure = kind_of(node.field("right")) in ("anonymous_function", "arrow_function")
            return "function" if is_closure and kind_of(node.field("left")) == "variable_name" else None
        if node.kind() == "function_call_expression" and text_of(node.field("function")) != "define":
            return None
        if node.kind() == "property_promotion_parameter":
            return "value"
        return super().word(node, is_local)

    def name_node(self, node: "SgNode") -> "SgNode | None":
        if arguments := node.field("arguments"):
            first = child_of(arguments, "argument")
            return child_of(first, "string", "encapsed_string") if first else None
        return node.field("name") or node.field("left") or child_of(node, "name")

    def names(self, node: "SgNode") -> list[Name]:
        written = one_line(text_of(self.name_node(node))).strip("'\"")
        return [Name(qualified(written.replace("$", "")).parts, written)]

    def parameters(self, node: "SgNode") -> str:
        return parameter_list((node.field("right") or node).field("parameters"))

    def last_node(self, node: "SgNode") -> "SgNode":
        """`namespace Shop;` reaches to the next one."""
        if node.kind() != "namespace_definition" or node.field("body"):
            return node
        inside = list(takewhile(lambda one: one.kind() != node.kind(), node.next_all()))
        return inside[-1] if inside else node
