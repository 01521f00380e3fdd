"""The languages that need little more than a table."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import (
    Dialect,
    Name,
    child_of,
    first_line,
    kind_of,
    last_line,
    qualified,
    single,
    text_of,
)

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


class Lua(Dialect):
    kinds: ClassVar = {"function": "function_declaration", "value": "assignment_statement field"}
    wrappers = ("variable_declaration",)

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        if kind_of((child_of(node, "expression_list") or node).field("value")) == "function_definition":
            return "function"
        return None if node.kind() == "field" else super().word(node, is_local)

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return (child_of(node, "variable_list") or node).field("name")


class Elixir(Dialect):
    """Every definition is a call."""

    kinds: ClassVar = {"def": "call"}
    _WORDS: ClassVar = {
        "defmodule": "module",
        "defprotocol": "protocol",
        "defimpl": "impl",
        **dict.fromkeys(("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate"), "def"),
    }

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        return self._WORDS.get(text_of(child_of(node, "identifier")))

    def name_node(self, node: "SgNode") -> "SgNode | None":
        head = child_of(node, "arguments")
        while head and head.kind() in ("arguments", "binary_operator", "call"):
            head = next(iter(head.named_children()), None)
        return head


class Haskell(Dialect):
    kinds: ClassVar = {
        "function": "function bind signature",
        "data": "data_type newtype",
        "type": "type_synonym",
        "class": "class",
        "instance": "instance",
    }
    prefaces = ("comment", "haddock")

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        """A function's signature and its equations are one definition, which the first of them stands for."""
        is_declared = node.is_named() and kind_of(node.parent()).endswith("declarations")
        return super().word(node, is_local) if is_declared and not self._goes_on(node, node.prev()) else None

    def names(self, node: "SgNode") -> list[Name]:
        return [single(text_of(node.field("name")))]

    def last_node(self, node: "SgNode") -> "SgNode":
        while (following := node.next()) and self._goes_on(node, following):
            node = following
        return node

    def _goes_on(self, node: "SgNode", other: "SgNode | None") -> bool:
        if other is None or not self.words.get(node.kind()) == self.words.get(other.kind()) == "function":
            return False
        return text_of(node.field("name")) == text_of(other.field("name"))


class Solidity(Dialect):
    kinds: ClassVar = {
        **{word: f"{word}_declaration" for word in ("contract", "interface", "library", "struct", "enum", "error")},
        "event": "event_definition",
        "function": "function_definition modifier_definition constructor_definition",
        "value": "state_variable_declaration constant_variable_declaration",
    }

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("name") or child_of(node, "constructor")


class Hcl(Dialect):
    """A block goes by its type and labels, as in `resource.aws_vpc.main`."""

    kinds: ClassVar = {"block": "block"}

    def names(self, node: "SgNode") -> list[Name]:
        labels = [one.text() for one in node.children() if one.kind() in ("identifier", "string_lit")]
        return [Name(tuple(part for label in labels for part in single(label).parts), " ".join(labels))]


class Nix(Dialect):
    kinds: ClassVar = {"value": "binding"}

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        return "function" if child_of(node, "function_expression") else super().word(node, is_local)

    def names(self, node: "SgNode") -> list[Name]:
        written = text_of(child_of(node, "attrpath"))
        return [Name(tuple(part for one in written.split(".") for part in single(one).parts), single(written).shown)]


class Dart(Dialect):
    """The body of a function is beside its signature."""

    kinds: ClassVar = {
        **{word: f"{word}_declaration" for word in ("class", "enum", "mixin", "extension")},
        "function": "function_signature getter_signature setter_signature constructor_signature"
        " constant_constructor_signature factory_constructor_signature",
        "typedef": "type_alias",
        "value": "initialized_identifier static_final_declaration enum_constant",
    }

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return next(reversed(node.field_children("name")), None) or child_of(node, "type_identifier")

    def last_node(self, node: "SgNode") -> "SgNode":
        while node.kind().endswith("signature") and (parent := node.parent()) and parent.kind() != "ERROR":
            node = parent
        return node

    def lines(self, node: "SgNode") -> tuple[int, int]:
        return first_line(self.last_node(node)), last_line(self.last_node(node))
