"""The definitions in Python source, by the standard library's parser."""

import ast
import warnings
from collections.abc import Iterator

from atref._code.definition import Definition, Role
from atref._forks import shared_lock

# A short constant is quicker to guess than to list.
MIN_OUTLINED_LINES = 5
_NAME = "<source>"
# Python 3.11 and 3.12 keep the parser's recursion depth where two threads can corrupt it.
_PARSER = shared_lock()


def parse(text: str) -> ast.Module:
    with _PARSER:
        # An odd escape in the user's file is not ours to warn about.
        warnings.filterwarnings("ignore", module=_NAME)
        return ast.parse(text, _NAME)


def definitions(lines: list[str]) -> list[Definition]:
    return list(_within(parse("\n".join(lines)), (), False, lines))


def _within(parent: ast.AST, above: tuple[str, ...], is_local: bool, lines: list[str]) -> Iterator[Definition]:
    for node in _statements(parent):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            is_class = isinstance(node, ast.ClassDef)
            first = _with_comments(min(one.lineno for one in [node, *node.decorator_list]), lines)
            role: Role = "class" if is_class else "function"
            last = node.end_lineno or first
            yield Definition((*above, node.name), first, last, _label(node), len(above), is_local, role, node.lineno)
            yield from _within(node, (*above, node.name), is_local or not is_class, lines)
        elif isinstance(node, ast.stmt | ast.excepthandler | ast.match_case):
            if isinstance(node, ast.stmt) and not is_local:
                first, last = _with_comments(node.lineno, lines), node.end_lineno or node.lineno
                minor = bool(above) or last - node.lineno + 1 < MIN_OUTLINED_LINES
                yield from (Definition((*above, one), first, last, one, len(above), minor) for one in _assigned(node))
            yield from _within(node, above, is_local, lines)


def _statements(parent: ast.AST) -> Iterator[ast.AST]:
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        yield from getattr(parent, field, ())


def _label(node: ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    """With its parameters' names, or a class's bases. `self` says nothing."""
    if isinstance(node, ast.ClassDef):
        inside = [base.id if isinstance(base, ast.Name) else getattr(base, "attr", "…") for base in node.bases]
        return f"class {node.name}({', '.join(inside)})" if inside else f"class {node.name}"
    given = node.args
    inside = [one.arg for one in (*given.posonlyargs, *given.args) if one.arg not in ("self", "cls")]
    if given.vararg:
        inside.append(f"*{given.vararg.arg}")
    inside += [one.arg for one in given.kwonlyargs]
    if given.kwarg:
        inside.append(f"**{given.kwarg.arg}")
    return f"def {node.name}({', '.join(inside)})" if inside else f"def {node.name}"


def _assigned(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Assign):
        targets = [one for target in node.targets for one in getattr(target, "elts", [target])]
    else:
        # The other statement whose `name` is a node is `type X = …`.
        targets = [node.target if isinstance(node, ast.AnnAssign) else getattr(node, "name", None)]
    return [target.id for target in targets if isinstance(target, ast.Name)]


def _with_comments(first: int, lines: list[str]) -> int:
    while first > 1 and lines[first - 2].lstrip().startswith("#") and not lines[first - 2].startswith("#!"):
        first -= 1
    return first
