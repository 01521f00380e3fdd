"""Swift. An extension goes by the name of the type that it extends."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import Dialect, Name, child_of, one_line, single, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_KEYWORD_NAMED = ("init_declaration", "deinit_declaration", "subscript_declaration")


class Swift(Dialect):
    kinds: ClassVar = {
        "class": "class_declaration",
        "protocol": "protocol_declaration",
        "func": "function_declaration protocol_function_declaration " + " ".join(_KEYWORD_NAMED),
        "typealias": "typealias_declaration associatedtype_declaration",
        "macro": "macro_declaration",
        "value": "property_declaration protocol_property_declaration enum_entry",
    }
    prefaces = ("comment", "multiline_comment")
    bodies = ("source_file", "class_body", "enum_class_body", "protocol_body", "ERROR")

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        word = super().word(node, is_local)
        if word == "class":
            return text_of(node.field("declaration_kind")) or word
        if word == "value" and child_of(node, "computed_property", "willset_didset_block"):
            return "property"
        return word

    def name_node(self, node: "SgNode") -> "SgNode | None":
        if node.kind() in _KEYWORD_NAMED:
            return child_of(node, "init", "deinit", "subscript")
        return node.field("name") or child_of(node, "simple_identifier")

    def names(self, node: "SgNode") -> list[Name]:
        if node.kind() == "class_declaration":
            return super().names(node)
        if self.words[node.kind()] != "value":
            return [single(text_of(self.name_node(node)))]
        # `let a = 1, b = 2` and `case a, b`
        named = (one.field("bound_identifier") or one for one in node.field_children("name"))
        return [single(one.text()) for one in named if not one.text().startswith("(")]

    def parameters(self, node: "SgNode") -> str:
        """The grammar has no node for the list."""
        written = ", ".join(one.text() for one in node.children() if one.kind() == "parameter")
        return one_line(f"({written})") if written else ""
