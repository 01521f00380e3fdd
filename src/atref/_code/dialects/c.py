"""C and C++."""

from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.c_macros import without_annotations
from atref._code.dialects.dialect import Dialect, parameter_list
from atref._code.dialects.preprocessor import without_split_statements

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class C(Dialect):
    kinds: ClassVar = {
        "function": "function_definition",
        "struct": "struct_specifier",
        "union": "union_specifier",
        "enum": "enum_specifier",
        "typedef": "type_definition",
        "value": "preproc_def preproc_function_def declaration field_declaration",
    }
    wrappers = ("template_declaration",)

    def readable(self, text: str) -> str:
        return without_split_statements(without_annotations(text))

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        is_only_used = node.kind().endswith("_specifier") and not node.field("body")
        return None if is_only_used else super().word(node, is_local)

    def name_node(self, node: "SgNode") -> "SgNode | None":
        named = node.field("name") or node.field("declarator")
        # A declarator wraps its name in pointers, brackets and parameters.
        while named and named.kind().endswith("declarator"):
            named = _inside(named)
        return named

    def parameters(self, node: "SgNode") -> str:
        inner = node.field("declarator")
        while inner and inner.kind().endswith("declarator") and not inner.field("parameters"):
            inner = _inside(inner)
        return parameter_list((inner or node).field("parameters"))


class Cpp(C):
    kinds: ClassVar = {
        **C.kinds,
        "class": "class_specifier",
        "namespace": "namespace_definition",
        "typedef": "type_definition alias_declaration",
    }


def _inside(declarator: "SgNode") -> "SgNode | None":
    return declarator.field("declarator") or next(iter(declarator.named_children()), None)
