"""The languages that need little more than a table."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import Dialect, Name, qualified

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Python(Dialect):
    kinds: ClassVar = {"class": "class_definition", "def": "function_definition"}
    wrappers = ("decorated_definition",)


class Go(Dialect):
    kinds: ClassVar = {
        "func": "function_declaration method_declaration method_elem",
        "type": "type_spec type_alias",
        "value": "const_spec var_spec",
    }
    wrappers = ("type_declaration", "const_declaration", "var_declaration")

    def names(self, node: "SgNode") -> list[Name]:
        """`func (c *Cart) total` gives Cart, total."""
        receiver = node.field("receiver")
        owner = receiver.find(kind="type_identifier") if receiver else None
        names = super().names(node)
        return [qualified(f"{owner.text()}.{name.shown}") for name in names] if owner else names


class Rust(Dialect):
    kinds: ClassVar = {
        "fn": "function_item function_signature_item",
        **{word: f"{word}_item" for word in ("struct", "enum", "union", "trait", "impl", "mod", "type")},
        "macro": "macro_definition",
        "value": "const_item static_item",
    }
    prefaces = ("line_comment", "block_comment", "attribute_item")

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("type" if node.kind() == "impl_item" else "name")


class Java(Dialect):
    kinds: ClassVar = {
        **{word: f"{word}_declaration" for word in ("class", "enum", "record")},
        "interface": "interface_declaration annotation_type_declaration",
        "method": "method_declaration constructor_declaration",
        "value": "field_declaration constant_declaration",
    }
    prefaces = ("line_comment", "block_comment")

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return (node.field("declarator") or node).field("name")
