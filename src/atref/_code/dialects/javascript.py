"""JavaScript and TypeScript, where a function is as often a value as a declaration."""

import re
from typing import TYPE_CHECKING, ClassVar

from atref._code.dialects.dialect import Dialect, Name, kind_of, parameter_list, qualified, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "class")
# These leave a value what it is.
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
# A call that is given a function is taken to return one, as `memo` and `debounce` do. These are known to return data.
_RETURNS_DATA = re.compile(
    r"(?:^|\.)(?:map|flatMap|filter|reduce|reduceRight|find|findIndex|findLast|findLastIndex|some|every|sort|toSorted"
    r"|sortBy|groupBy|mapValues|forEach|from|replace|replaceAll|then|catch|finally|on|once|listen|subscribe|setTimeout"
    r"|setInterval|requestAnimationFrame|computed|derived|by|watch|watchEffect|useMemo|useState|useSelector)\Z"
)
_MAX_WRAPPERS = 5
# How far down an object is searched for a function: `watch: { id: { handler() {} } }`.
_GROUP_DEPTH = 2
_EXPORTED = re.compile(r"(?:module\.)?exports\.[\w$]+|[\w$.]+\.prototype\.[\w$]+")
_UNSPOKEN = ("prototype", "this", "module", "exports")
# An attribute may hold a `>`, as `generic="T extends Row<Id>"` does. A comment is matched so that it is passed over.
_BLOCK = re.compile(
    r"""<!--.*?(?:-->|\Z)|(?:^|(?<=>))[ \t]*+<script(?=[\s>])(?P<attributes>(?:"[^"]*+"|'[^']*+'|[^"'<>])*+)(?<!/)>"""
    r"(?P<code>.*?)(?:</script\s*>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_LANGUAGE = re.compile(r"""\b(?:lang|type)\s*=\s*["']?(?:\w+/)?([\w+-]+)""")
_GRAMMARS = {
    **dict.fromkeys(("js", "jsx", "javascript", "module", "babel"), "javascript"),
    **dict.fromkeys(("ts", "typescript"), "typescript"),
    "tsx": "tsx",
}


class JavaScript(Dialect):
    kinds: ClassVar = {
        "class": "class_declaration",
        "function": "function_declaration generator_function_declaration method_definition",
        "value": "variable_declarator pair assignment_expression export_statement field_definition",
    }
    prefaces = ("comment", "decorator")
    wrappers = (
        *("export_statement", "lexical_declaration", "variable_declaration"),
        *("ambient_declaration", "expression_statement"),
    )

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        word = self.words[node.kind()]
        if word != "value":
            return word
        if function := _function_in(_value(node)):
            return "class" if function.kind() == "class" else "function"
        return word if not is_local and _is_worth_naming(node) else None

    def name_node(self, node: "SgNode") -> "SgNode | None":
        return node.field("name") or node.field("key") or node.field("property") or node.field("left")

    def names(self, node: "SgNode") -> list[Name]:
        named = self.name_node(node)
        if named is None or named.text() == "module.exports":
            # The module's one export goes by its own name, if it has one.
            function = _function_in(_value(node))
            own = text_of(function.field("name")) if function else ""
            fallback = "exports" if named else "default"
            return [qualified(own or fallback)]
        if named.kind().endswith("pattern"):
            return []
        written = named.text()
        parts = qualified(written).parts
        if not parts:
            return []
        last = "#" + parts[-1] if written.endswith("#" + parts[-1]) else parts[-1]
        parts = (*(part for part in parts[:-1] if part not in _UNSPOKEN), last)
        return [Name(parts, ".".join(parts))]

    def parameters(self, node: "SgNode") -> str:
        function = _function_in(_value(node)) or node
        if bare := function.field("parameter"):
            return f"({bare.text()})"
        return parameter_list(function.field("parameters"))


class TypeScript(JavaScript):
    kinds: ClassVar = {
        "class": "class_declaration abstract_class_declaration",
        "function": JavaScript.kinds["function"] + " function_signature method_signature abstract_method_signature",
        "value": "variable_declarator pair assignment_expression export_statement public_field_definition",
        "interface": "interface_declaration",
        "type": "type_alias_declaration",
        "enum": "enum_declaration",
        "namespace": "internal_module",
    }


def _value(node: "SgNode") -> "SgNode | None":
    return _bare(node.field("value") or node.field("right"))


def _bare(value: "SgNode | None") -> "SgNode | None":
    while value and value.kind() in _TRANSPARENT:
        value = next((one for one in value.named_children() if one.kind() != "comment"), None)
    return value


def _function_in(value: "SgNode | None", wrappers: int = _MAX_WRAPPERS) -> "SgNode | None":
    """The function or class that a value is, or that it wraps, as `memo(forwardRef(() => …))` does."""
    if value is None or value.kind() in _FUNCTIONS:
        return value
    if value.kind() != "call_expression" or not wrappers:
        return None
    callee, arguments = value.field("function"), value.field("arguments")
    if not callee or not arguments or _RETURNS_DATA.search(text_of(callee.field("property") or callee)):
        return None
    inside = (_function_in(_bare(argument), wrappers - 1) for argument in arguments.named_children())
    return next(filter(None, inside), None)


def _is_worth_naming(node: "SgNode") -> bool:
    """Of a value that is no function. Most assignments, and most keys of objects, define nothing."""
    if node.kind() == "export_statement":
        return False
    if node.kind() not in ("pair", "assignment_expression"):
        return True
    value = _value(node)
    # `exports.total = total` only passes on what is defined elsewhere, and a compiler starts each export as `void 0`.
    if not value or value.kind() in ("identifier", "assignment_expression") or _is_void(value):
        return False
    if node.kind() == "pair":
        return _holds_functions(value, _GROUP_DEPTH) or _is_exported(node.parent())
    return _EXPORTED.fullmatch(text_of(node.field("left"))) is not None or _is_reactive(node)


def _is_void(value: "SgNode") -> bool:
    return text_of(value.field("operator")) == "void"


def _holds_functions(value: "SgNode | None", depth: int) -> bool:
    if not value or value.kind() != "object" or not depth:
        return False
    return any(
        one.kind() == "method_definition" or _function_in(_value(one)) or _holds_functions(_value(one), depth - 1)
        for one in value.named_children()
    )


def _is_exported(literal: "SgNode | None") -> bool:
    """Whether an object is the module's one export, alone or in a call such as `defineComponent`."""
    outer = literal.parent() if literal else None
    while outer and outer.kind() in (*_TRANSPARENT, "arguments", "call_expression"):
        outer = outer.parent()
    if outer is None:
        return False
    return outer.kind() == "export_statement" or text_of(outer.field("left")) == "module.exports"


def _is_reactive(assignment: "SgNode") -> bool:
    """Svelte declares a variable with `$: doubled = count * 2`."""
    statement = assignment.parent()
    outer = statement.parent() if statement else None
    is_variable = kind_of(assignment.field("left")) == "identifier"
    return is_variable and outer is not None and text_of(outer.field("label")) == "$"


def scripts(lines: list[str]) -> tuple[str, list[str]]:
    """Of a Vue or Svelte component, which has no grammar: the one that reads all its scripts, and only their lines."""
    text = "\n".join(lines)
    parts, done, grammars = [], 0, set()
    for block in _BLOCK.finditer(text):
        if block["code"] is None:
            continue
        named = _LANGUAGE.search(block["attributes"])
        if grammar := _GRAMMARS.get(named[1].lower() if named else "js"):
            grammars.add(grammar)
            newlines = "\n" * text.count("\n", done, block.start("code"))
            parts += [newlines or " ", block["code"]]
            done = block.end("code")
    widest = next((grammar for grammar in ("tsx", "typescript") if grammar in grammars), "javascript")
    return widest, "".join(parts).split("\n")
