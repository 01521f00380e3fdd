"""Scala 2 and 3."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import (
    Dialect,
    Name,
    first_line,
    last_line_of_code,
    one_line,
    parameter_list,
    single,
    text_of,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Scala(Dialect):
    kinds: ClassVar = {
        **{word: f"{word}_definition" for word in ("class", "trait", "enum", "type", "given")},
        "object": "object_definition package_object",
        "def": "function_definition function_declaration",
        "value": "val_definition var_definition val_declaration var_declaration simple_enum_case full_enum_case",
    }
    prefaces = ("comment", "block_comment")
    bodies = ("compilation_unit", "template_body", "with_template_body", "enum_body", "enum_case_definitions", "ERROR")

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("name") or node.field("pattern")

    def names(self, node: "SgNode") -> list[Name]:
        named = self.name_node(node)
        if named is None:
            # A given with no name goes by its type: `given Ordering[Cart]`.
            written = one_line(text_of(node.field("return_type")))
            return [Name(single(written.partition("[")[0]).parts, written)]
        if named.kind() == "identifiers":
            return [single(one.text()) for one in named.named_children()]
        return [single(named.text())] if named.kind().endswith("identifier") else []

    def parameters(self, node: "SgNode") -> str:
        lists = (one for one in node.children() if one.kind() in ("parameters", "class_parameters"))
        return one_line("".join(map(parameter_list, lists)))

    def lines(self, node: "SgNode") -> tuple[int, int]:
        return first_line(node), last_line_of_code(node)
