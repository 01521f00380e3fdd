"""The mention that someone is typing."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from atref._syntax.characters import CJK_PUNCTUATION, GLUED, QUOTES, SPACE, is_extension
from atref._syntax.scan import MAX_READING, scan
from atref._syntax.urls import address

# What follows the cursor belongs to the mention only if it plainly continues a path. `@sr|的作用` keeps its prose.
_REST_OF_PATH = re.compile(r"(?:[A-Za-z0-9_./\\-]*[A-Za-z0-9_/])?")
_SYMBOL = re.compile(r"(#|::)([\w$~.:#-]*[?!=]?)\Z")
_MAX_SIGILS = 6


class Draft(NamedTuple):
    """`query` is what stands before the cursor. A completion replaces `start` to `end`."""

    start: int
    end: int
    query: str

    @property
    def is_past_a_name(self) -> bool:
        """Whether it seems to be more than part of a path, as `@a.py的`, `@src,`, `@src/*` and `@git:diff` are."""
        extensions = re.finditer(rf"\.([A-Za-z0-9]+)(?:[^\w./\\ -]|{GLUED}|\.\Z)", self.query)
        is_closed = self.query.endswith((*"#,;!?", *CJK_PUNCTUATION))
        return (
            is_closed or "*" in self.query or ":" in self.query[2:] or any(is_extension(one[1]) for one in extensions)
        )

    def as_symbol(self) -> Iterator[tuple[str, str, str]]:
        """Each way to read the query as a path, a sigil and the start of a name. In `C#/a.js#Box.#x` one is right."""
        for sigil in islice(re.finditer("#|(?<=.)::", self.query), _MAX_SIGILS):
            if found := _SYMBOL.match(self.query, sigil.start()):
                yield self.query[: found.start()], found[1], found[2]


def draft_at(text: str, cursor: int, pasted: Sequence[tuple[int, int]]) -> Draft | None:
    token = None
    for token in takewhile(lambda token: token.start < cursor, scan(text, pasted, open_quotes=True)):  # noqa: B007
        pass
    if token is None or cursor - token.start > MAX_READING or address(token):
        return None
    typed = text[token.start + 1 : cursor]
    rest = _REST_OF_PATH.match(text, cursor)
    end = rest.end() if rest else cursor
    if token.quoted is None:
        return Draft(token.start, end, typed.replace("\\ ", " ")) if len(typed) <= len(token.run) else None
    if 0 < token.quote_end <= cursor:
        symbol = text[token.quote_end : cursor]
        return Draft(token.start, end, token.quoted + symbol) if _SYMBOL.fullmatch(symbol) else None
    if not typed or "\n" in typed:
        return None
    # A closing quote further on, past a space, may be someone else's: `@"a| and then "b"`.
    if token.quote_end and not re.search(f"[{SPACE}]['\"”]$|^[{SPACE}]", text[cursor : token.quote_end]):
        end = token.quote_end
    closing = QUOTES[typed[0]]
    return Draft(token.start, end, typed[1:].replace(closing * 2, closing))
