"""Shell scripts, as far as Bash's grammar reads them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from atref._code.definition import Definition
from atref._code.dialects.dialect import Dialect, Name, kind_of, one_line, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAME = r"[\w.:+@-]{1,200}+"
_HEADER = re.compile(
    rf"(?P<indent>\s*+)(?:function\s++(?P<keyworded>{_NAME})(?:\s*+\(\))?|(?P<bare>{_NAME})\s*+\(\))\s*+(?=[{{#]|$)"
)
_ONE_LINE_BODY = re.compile(r"\{(?!\s*#).*[\s;]\};?\s*(?:#.*)?$")
_CLOSING = re.compile(r"(?P<indent>\s*+)\}")


class Shell(Dialect):
    kinds: ClassVar = {"function": "function_definition", "value": "variable_assignment"}
    wrappers = ("declaration_command",)

    def word(self, node: "SgNode", is_local: bool) -> str | None:
        word = super().word(node, is_local)
        # `LANG=C sort` sets nothing for the script, and `list[0]=a` only changes an array.
        if word == "value" and (kind_of(node.parent()) == "command" or kind_of(node.field("name")) == "subscript"):
            return None
        return word

    def names(self, node: "SgNode") -> list[Name]:
        written = one_line(text_of(node.field("name")))
        return [Name(_parts(written), written)]

    def recovered(self, found: list[Definition], root: "SgNode", lines: list[str]) -> list[Definition]:
        """The grammar stops at much of zsh, and may not find its place again. Indentation is then the better guide."""
        if root.kind() != "ERROR" and not root.find(kind="ERROR"):
            return found
        laid_out = list(_by_layout(lines))
        outermost = (one for one in laid_out if not one.depth)
        taken = {number for one in outermost for number in range(one.first, one.last + 1)}
        rest = [one for one in found if not one.depth and one.header not in taken]
        return sorted(laid_out + rest, key=lambda one: one.first)


def _parts(written: str) -> tuple[str, ...]:
    """`log::warn` and `log.warn` are qualified names. A hyphen or a single colon is part of a word."""
    parts = re.findall(r"[\w-]+(?::[A-Za-z_][\w-]*)*[?!]?", written)
    return () if written.isdigit() else tuple(parts)


def _by_layout(lines: list[str]) -> Iterator[Definition]:
    """A function runs to the next brace that is indented as its first line is."""
    around: list[Definition] = []
    for header, last, written in sorted(_functions(lines)):
        while around and around[-1].last < header:
            around.pop()
        first = header
        while first > 1 and re.match(r"\s*#(?!!)", lines[first - 2]):
            first -= 1
        names = (*(around[-1].names if around else ()), *_parts(written))
        around.append(
            Definition(names, first, last, f"function {written}", len(around), bool(around), "function", header)
        )
        yield around[-1]


def _functions(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """The first line, the last line and the name of each."""
    unclosed: dict[str, tuple[int, str]] = {}
    for number, line in enumerate(lines, 1):
        header, closing = _HEADER.match(line), _CLOSING.match(line)
        written = (header["keyworded"] or header["bare"]) if header else ""
        if header and _parts(written):
            if _ONE_LINE_BODY.match(line, header.end()):
                yield number, number, written
            else:
                unclosed[header["indent"]] = number, written
        elif closing and closing["indent"] in unclosed:
            first, written = unclosed.pop(closing["indent"])
            yield first, number, written
