"""Ruby, where some definitions are calls."""

import re
from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import Dialect, Name, kind_of, one_line, qualified, text_of
from atref._syntax.selectors import OPERATOR

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Calls that define each symbol that they are given, with the endings of the methods that they make.
_ATTRIBUTES = {"attr": ("",), "attr_reader": ("",), "attr_writer": ("=",), "attr_accessor": ("", "=")}
# Calls that define the first.
_DEFINERS = {"define_method": "def", "define_singleton_method": "def", "alias_method": "value", "scope": "scope"}


class Ruby(Dialect):
    kinds: ClassVar = {
        "class": "class",
        "module": "module",
        "def": "method singleton_method",
        "value": "assignment alias call",
    }

    def is_preface(self, node: "SgNode") -> bool:
        """Sorbet's `sig` is an annotation of the method below it."""
        return super().is_preface(node) or _called(node) == "sig"

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        if node.kind() == "call":
            called = _called(node)
            word = "value" if called in _ATTRIBUTES else _DEFINERS.get(called)
            return None if is_local else word
        if node.kind() == "assignment" and kind_of(node.field("left")) not in ("constant", "scope_resolution"):
            return None
        return super().word(node, is_local)

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("name") or node.field("left")

    def names(self, node: "SgNode") -> list[Name]:
        if node.kind() == "call":
            arguments = node.field("arguments")
            given = arguments.named_children() if arguments else []
            endings = _ATTRIBUTES.get(_called(node))
            if endings is None:
                given, endings = given[:1], ("",)
            symbols = [one.text()[1:] for one in given if one.kind() == "simple_symbol"]
            return [_method(symbol + ending) for symbol in symbols for ending in endings]
        if node.kind() in ("class", "module", "assignment"):
            return super().names(node)
        name = _method(text_of(node.field("name")).removeprefix(":"))
        if owner := node.field("object"):
            above = qualified(owner.text()).parts if owner.kind() == "constant" else ()
            return [Name((*above, *name.parts), f"{one_line(owner.text())}.{name.shown}")]
        return [name]

    def parameters(self, node: "SgNode") -> str:
        written = super().parameters(node)
        return f"({written})" if written and not written.startswith("(") else written

    def last_node(self, node: "SgNode") -> "SgNode":
        following = node.next() if node.kind() in ("assignment", "method", "singleton_method") else None
        return following if following and following.kind() == "heredoc_body" else node


def _called(node: "SgNode") -> str:
    """The method, if the node is a call with no receiver."""
    return text_of(node.field("method")) if node.kind() == "call" and not node.field("receiver") else ""


def _method(written: str) -> Name:
    return Name((written if re.fullmatch(r"\w+[?!=]?", written) else OPERATOR,), written)
