"""Tells a name that is written like code, as `Cart.total` and `apply_tax` are, from a person's or a file's."""

import re

from atref._syntax.characters import has_extension

_WORD = r"[A-Za-z_$][A-Za-z0-9_$]{0,100}+"
_NAME = rf"{_WORD}(?:(?:\.|::){_WORD}){{0,10}}+(?![A-Za-z0-9_$/\\@\xc0-\u024f]|[-.:#][A-Za-z0-9/*{{])"


def bare_name(text: str, position: int) -> str | None:
    found = re.compile(_NAME).match(text, position)
    return found[0] if found and is_like_code(found[0]) else None


def is_like_code(name: str) -> bool:
    """It has an inner `_`, `.`, `::` or capital. `Response.json` is code, and `response.json` is a file."""
    if has_extension(name) and not re.match("[A-Z][a-z]", name):
        return False
    return re.search(r".(?:[_.]|::).|.[A-Z]", name) is not None
