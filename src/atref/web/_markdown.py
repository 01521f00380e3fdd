"""A reply's Markdown as a flat list of pieces, from which the page builds elements. No HTML is ever made of it."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from markdown_it.token import Token
from pygments import token as kinds
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.util import ClassNotFound

from atref._chat.markdown import parser
from atref.web._contract import Piece

# Past these a reply is shown as plain text, and a block of code without colours.
_MAX_CHARS = 200_000
_MAX_HIGHLIGHTED_CHARS = 30_000
_SAFE_ADDRESS = re.compile(r"(?:https?://|mailto:)", re.IGNORECASE)
# Chinese puts no space before a path, so a change of script may start one.
_PLACE = re.compile(r"(?<![\w./:-])(?:[^\W\x00-\x7f]++(?=[A-Za-z]))?([\w./-]++):([1-9]\d{0,8})(?:[-–:]\d+)?")
_LOOKS = {
    kinds.Comment: "comment",
    kinds.Keyword: "keyword",
    kinds.Operator.Word: "keyword",
    kinds.Name.Tag: "keyword",
    kinds.String: "string",
    kinds.Generic.Inserted: "string",
    kinds.Generic.Deleted: "deleted",
    kinds.Number: "number",
    kinds.Name.Builtin: "number",
    kinds.Name.Function: "name",
    kinds.Name.Class: "name",
    kinds.Name.Decorator: "name",
}


def blocks(text: str) -> list[list[Piece]]:
    """One list for each top-level block, so that a reply that grows redraws only its end."""
    if len(text) > _MAX_CHARS:
        return [[Piece(tag="p", look="plain", text=text)]]
    found: list[list[Piece]] = []
    for token in parser().parse(text):
        if token.level == 0 and token.nesting >= 0:
            found.append([])
        found[-1] += _pieces([token])
    return found


def _pieces(tokens: Sequence[Token]) -> Iterator[Piece]:
    links = 0
    for token in tokens:
        links += token.nesting if token.tag == "a" else 0
        if token.type == "inline":
            yield from _pieces(token.children or ())
        elif token.type in ("text", "code_inline") and not links and (places := _with_places(token.content)):
            yield from [Piece(tag="code", nesting=1), *places, Piece(tag="code", nesting=-1)] if token.tag else places
        elif token.type in ("fence", "code_block"):
            yield from _code(token.content.removesuffix("\n"), token.info.strip().partition(" ")[0])
        elif token.type == "image":
            # A fetched image would tell its server whatever a prompt injection put into the address.
            address = str(token.attrs["src"])
            yield Piece(tag="a", href=_safe(address), text=token.content or address)
        elif token.type == "link_open":
            yield Piece(tag="a", nesting=1, href=_safe(str(token.attrs["href"])))
        elif not token.hidden:
            look = str(token.attrs.get("style", "")).removeprefix("text-align:")
            start = int(token.attrs.get("start", 1))
            yield Piece(tag=token.tag, nesting=token.nesting, text=token.content, look=look, start=start)


def _with_places(text: str) -> list[Piece]:
    """Empty if it has no `path:line`."""
    pieces, done = [], 0
    for found in _PLACE.finditer(text):
        path, start = found[1], found.start(1)
        if os.path.splitext(path)[1][1:2].isalpha() and ("/" in path or language_of(path)):
            place = Piece(tag="place", text=text[start : found.end()], href=path, start=int(found[2]))
            pieces += [Piece(text=text[done:start]), place]
            done = found.end()
    return [*pieces, Piece(text=text[done:])] if pieces else []


@lru_cache(maxsize=256)
def language_of(path: str) -> str:
    lexer = find_lexer_class_for_filename(path)
    return lexer.aliases[0] if lexer and lexer.aliases else ""


@lru_cache(maxsize=64)
def _code(code: str, language: str) -> list[Piece]:
    runs = groupby(coloured(code, language, _MAX_HIGHLIGHTED_CHARS), key=lambda pair: pair[0])
    inside = [Piece(tag="span" if look else "", look=look, text="".join(text for _, text in run)) for look, run in runs]
    return [Piece(tag="pre", nesting=1, look=language), *inside, Piece(tag="pre", nesting=-1)]


def coloured(code: str, language: str, most_chars: int) -> list[tuple[str, str]]:
    """Its parts, each after its look."""
    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return [("", code)]
    parts = list(lexer.get_tokens(code)) if len(code) <= most_chars else []
    # Some lexers drop an unfinished last line, and what is copied must be what the model wrote.
    if "".join(text for _, text in parts) != code:
        return [("", code)]
    return [(_look(kind), text) for kind, text in parts]


@cache
def _look(kind: Any) -> str:
    return _LOOKS.get(kind) or (_look(kind.parent) if kind.parent else "")


def _safe(address: str) -> str:
    return address if _SAFE_ADDRESS.match(address) else ""
