"""C#."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import (
    Dialect,
    Name,
    child_of,
    one_line,
    parameter_list,
    text_of,
)
from atref._code.dialects.preprocessor import without_split_statements
from atref._syntax.selectors import OPERATOR

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class CSharp(Dialect):
    kinds: ClassVar = {
        **{word: f"{word}_declaration" for word in ("class", "struct", "interface", "enum", "record", "delegate")},
        "namespace": "namespace_declaration file_scoped_namespace_declaration",
        "method": "method_declaration constructor_declaration destructor_declaration local_function_statement"
        " operator_declaration conversion_operator_declaration",
        "property": "property_declaration indexer_declaration event_declaration",
        "value": "field_declaration event_field_declaration enum_member_declaration",
    }

    def readable(self, text: str) -> str:
        return without_split_statements(text)

    def names(self, node: "SgNode") -> list[Name]:
        kind = node.kind()
        if kind.endswith("field_declaration"):
            declaration = child_of(node, "variable_declaration") or node
            declared = (one for one in declaration.children() if one.kind() == "variable_declarator")
            return [name for one in declared for name in self.names(one)]
        if kind.endswith("operator_declaration"):
            return [Name((OPERATOR,), "operator " + one_line(text_of(node.field("operator") or node.field("type"))))]
        if kind == "indexer_declaration":
            return [Name(("this",), "this")]
        if kind == "destructor_declaration":
            written = "~" + text_of(node.field("name"))
            return [Name((written,), written)]
        return super().names(node)

    def parameters(self, node: "SgNode") -> str:
        return parameter_list(node.field("parameters") or child_of(node, "parameter_list"))

    def last_node(self, node: "SgNode") -> "SgNode":
        """`namespace Shop;` reaches to the end of the file."""
        if node.kind() == "file_scoped_namespace_declaration":
            return node.parent() or node
        return node
