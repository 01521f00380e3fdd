"""The definitions in other languages, by ast-grep's grammars."""

import re
from typing import TYPE_CHECKING, Any

from atref._formats.failures import missing_extra
from atref._formats.symbols.definition import Definition, Role
from atref._formats.symbols.python import MIN_OUTLINED_LINES

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# For each language: the word that an outline shows, and the kinds of node that it stands for.
_SCRIPT = {
    "class": "class_declaration",
    "function": "function_declaration generator_function_declaration method_definition",
    "value": "variable_declarator pair assignment_expression",
}
_TYPED_SCRIPT = {
    "class": "class_declaration abstract_class_declaration",
    "function": _SCRIPT["function"] + " function_signature method_signature abstract_method_signature",
    "value": _SCRIPT["value"] + " public_field_definition",
    "interface": "interface_declaration",
    "type": "type_alias_declaration",
    "enum": "enum_declaration",
    "namespace": "internal_module",
}
_C = {
    "function": "function_definition",
    "struct": "struct_specifier",
    "union": "union_specifier",
    "enum": "enum_specifier",
    "typedef": "type_definition",
    "value": "preproc_def preproc_function_def declaration field_declaration",
}
_KINDS = {
    "python": {"class": "class_definition", "def": "function_definition"},
    "javascript": _SCRIPT | {"value": _SCRIPT["value"] + " field_definition"},
    "typescript": _TYPED_SCRIPT,
    "tsx": _TYPED_SCRIPT,
    "go": {
        "func": "function_declaration method_declaration method_elem",
        "type": "type_spec type_alias",
        "value": "const_spec var_spec",
    },
    "rust": {
        "fn": "function_item function_signature_item",
        **{word: f"{word}_item" for word in ("struct", "enum", "union", "trait", "impl", "mod", "type")},
        "macro": "macro_definition",
        "value": "const_item static_item",
    },
    "java": {
        **{word: f"{word}_declaration" for word in ("class", "enum", "record")},
        "interface": "interface_declaration annotation_type_declaration",
        "method": "method_declaration constructor_declaration",
        "value": "field_declaration constant_declaration",
    },
    "c": _C,
    "cpp": _C
    | {"class": "class_specifier", "namespace": "namespace_definition", "typedef": "type_definition alias_declaration"},
}
# What belongs to the definition below it.
_PREFACES = {
    "rust": "line_comment block_comment attribute_item",
    "java": "line_comment block_comment",
    **dict.fromkeys(("javascript", "typescript", "tsx"), "comment decorator"),
}
# A definition inside one of these, and alone in it, starts where that does.
_WRAPPERS = (
    *("export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement"),
    *("decorated_definition", "template_declaration", "type_declaration", "const_declaration", "var_declaration"),
)
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "class")
_FUNCTIONS = ("function", "def", "func", "fn", "method")
_VALUES = ("value", "macro")
# A node's position takes time in proportion to its column. Such lines are minified code or data, with nothing to name.
_MAX_LINE = 10_000
# Finding a node's parent takes time in proportion to its depth.
_MAX_DEPTH = 20
_NAME_FIELDS = ("name", "declarator", "key", "property", "left")


def definitions(language: str, lines: list[str]) -> list[Definition]:
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        raise missing_extra("symbols") from None
    lines = [line if len(line) <= _MAX_LINE else "" for line in lines]
    words = {kind: word for word, kinds in _KINDS[language].items() for kind in kinds.split()}
    prefaces = _PREFACES.get(language, "comment").split()
    rules: Any = [{"kind": kind} for kind in (*words, *prefaces)]
    preface_starts: dict[int, int] = {}
    # Each definition that is still open: where it ends, and whether what it holds is local.
    around: list[tuple[int, Definition, bool]] = []
    found = []
    for node in SgRoot("\n".join(lines) + "\n", language).root().find_all(any=rules):
        kind, place = node.kind(), node.range()
        if kind in prefaces:
            first, last = _lines_of(node)
            if not lines[first - 1][: place.start.column].strip():
                preface_starts[last] = first
            continue
        while around and around[-1][0] <= place.start.index:
            around.pop()
        is_local = bool(around) and around[-1][2]
        word = _word(node, words[kind], is_local) if len(around) < _MAX_DEPTH else None
        if not word or not (names := _names(node)):
            continue
        first, last = _lines_of(_wrapped(node))
        minor = is_local or (word == "value" and (bool(around) or last - first + 1 < MIN_OUTLINED_LINES))
        while first - 1 in preface_starts:
            first = preface_starts[first - 1]
        label = ("" if word == "value" else word + " ") + ".".join(names) + _parameters(node)
        role: Role = "function" if word in _FUNCTIONS else "value" if word in _VALUES else "class"
        header = (node.field("name") or node).range().start.line + 1
        above = around[-1][1].names if around else ()
        found.append(Definition((*above, *names), first, last, label, len(around), minor, role, header))
        around.append((place.end.index, found[-1], is_local or word in _FUNCTIONS))
    return found


def _word(node: "SgNode", word: str, is_local: bool) -> str | None:
    """None for a node that defines nothing worth naming: a local variable, a plain assignment, a use of a struct."""
    if node.kind().endswith("_specifier"):
        return word if node.field("body") else None
    if word != "value":
        return word
    value = node.field("value") or node.field("right")
    if value and value.kind() in _FUNCTION_VALUES:
        return "class" if value.kind() == "class" else "function"
    return None if is_local or node.kind() in ("pair", "assignment_expression") else word


def _names(node: "SgNode") -> list[str]:
    """`Cart::total`, `Cart.prototype.total` and Go's `(c *Cart) total` all give Cart, total."""
    receiver = node.field("receiver")
    owner = receiver.find(kind="type_identifier") if receiver else None
    named = (
        node.field("type") if node.kind() == "impl_item" else next(filter(None, map(node.field, _NAME_FIELDS)), None)
    )
    # A C declarator wraps its name in pointers, brackets and parameters.
    while named and named.kind().endswith("declarator"):
        named = named.field("declarator") or named.field("name") or next(iter(named.named_children()), None)
    if not named or named.kind().endswith("pattern"):
        return []
    parts = re.findall(r"[\w$~]+", re.sub("<.*>", "", named.text()[:200]))
    skipped = ("prototype", "this", "module", "exports")
    return [*([owner.text()] if owner else []), *(part for part in parts[:-1] if part not in skipped), *parts[-1:]]


def _parameters(node: "SgNode") -> str:
    """As they are written, on one line. They stand in the node itself, in its value, or in a C declarator."""
    inner: SgNode | None = node
    for _ in range(3):
        if inner is None:
            break
        if found := inner.field("parameters"):
            text = " ".join(found.text()[:200].split())
            return "" if text in ("()", "(void)") else text
        inner = inner.field("declarator") or inner.field("value") or inner.field("right")
    return ""


def _wrapped(node: "SgNode") -> "SgNode":
    while (parent := node.parent()) and parent.kind() in _WRAPPERS:
        if parent.kind().endswith("declaration") and any(
            other and other.kind() in (node.kind(), ",", "(", ")", "comment") for other in (node.prev(), node.next())
        ):
            break
        node = parent
    return node


def _lines_of(node: "SgNode") -> tuple[int, int]:
    place = node.range()
    # A line comment and a macro end at the start of the next line.
    return place.start.line + 1, max(place.start.line + 1, place.end.line + bool(place.end.column))
