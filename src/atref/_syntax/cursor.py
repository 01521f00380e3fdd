"""The mention that someone is typing."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from atref._syntax.characters import CJK_PUNCTUATION, GLUED, QUOTES, is_extension
from atref._syntax.readings import address
from atref._syntax.scan import MAX_READING, Token, scan, unquoted

_REST_OF_PATH = re.compile(r"(?:[\w./\\-]*[\w/])?")
_SYMBOL = re.compile(r"(#|::)([\w$~.:#-]*[?!=]?)\Z")
_MAX_SIGILS = 6
_MAX_TAILS = 4


class PartialMention(NamedTuple):
    """A completion replaces `start` to `end`: the `query` before the cursor, and a closing quote just after it.

    The text alone cannot tell `@src/a|.py` from `@READ|please`, so whatever else follows the cursor is a list of
    `tails`, longest first. Each is a text that may be the rest of the mention, and where the mention would then end.
    """

    start: int
    end: int
    query: str
    tails: tuple[tuple[str, int], ...] = ()

    @property
    def is_past_a_name(self) -> bool:
        """Whether it seems to be more than part of a path, as `@a.py的`, `@src,`, `@src/*` and `@git:diff` are."""
        extensions = re.finditer(rf"\.([A-Za-z0-9]+)(?:[^\w./\\ -]|{GLUED}|\.\Z)", self.query)
        is_closed = self.query.endswith((*"#,;!?", *CJK_PUNCTUATION))
        # The colon of a drive, as in `C:`, is part of the path.
        if is_closed or "*" in self.query or ":" in self.query[2:]:
            return True
        return any(is_extension(one[1]) for one in extensions)

    def as_symbol(self) -> Iterator[tuple[str, str, str]]:
        """Each way to read the query as a path, a sigil and the start of a name. In `C#/a.js#Box.#x` one is right."""
        for sigil in islice(re.finditer("#|(?<=.)::", self.query), _MAX_SIGILS):
            if found := _SYMBOL.match(self.query, sigil.start()):
                yield self.query[: found.start()], found[1], found[2]


def partial_mention_at(text: str, cursor: int, pasted: Sequence[tuple[int, int]]) -> PartialMention | None:
    token = _last_token_before(text, cursor, pasted)
    if token is None or cursor - token.start > MAX_READING or address(token):
        return None
    typed = text[token.start + 1 : cursor]
    if token.quoted is None:
        if len(typed) > len(token.run):
            return None
        return PartialMention(token.start, cursor, typed.replace("\\ ", " "), _tails(text, cursor))
    if 0 < token.quote_end <= cursor:
        symbol = text[token.quote_end : cursor]
        if not _SYMBOL.fullmatch(symbol):
            return None
        return PartialMention(token.start, cursor, token.quoted + symbol, _tails(text, cursor))
    if not typed or "\n" in typed:
        return None
    closing = QUOTES[typed[0]]
    query = unquoted(typed[1:], closing)
    line = text[cursor : cursor + MAX_READING].partition("\n")[0]
    if line.startswith(closing) and _closes_the_mention(line):
        return PartialMention(token.start, cursor + 1, query)
    if token.quote_end <= cursor + 1:
        return PartialMention(token.start, cursor, query)
    rest = unquoted(text[cursor : token.quote_end - 1], closing)
    return PartialMention(token.start, cursor, query, ((rest, token.quote_end),))


def _last_token_before(text: str, cursor: int, pasted: Sequence[tuple[int, int]]) -> Token | None:
    last = None
    for token in scan(text, pasted, open_quotes=True):
        if token.start >= cursor:
            break
        last = token
    return last


def _tails(text: str, cursor: int) -> tuple[tuple[str, int], ...]:
    """Prose may follow a name with no space, as in `@sr|c/a.py的作用`, so each change of script is a possible end."""
    found = _REST_OF_PATH.match(text, cursor, cursor + MAX_READING)
    rest = found[0] if found else ""
    ends = [change.start() for change in islice(re.finditer(rf"(?<=[A-Za-z0-9_/]){GLUED}", rest), _MAX_TAILS)]
    return tuple((rest[:end], cursor + end) for end in reversed([*ends, len(rest)]) if end)


def _closes_the_mention(line: str) -> bool:
    """Whether the quote that starts this text is left over, and does not open a pair as in `@"a|"so she said"`."""
    quote = line[0]
    if quote not in QUOTES:
        return True
    apostrophes = len(re.findall(r"(?<=[A-Za-z])'(?=[A-Za-z])", line)) if quote == "'" else 0
    return (line.count(quote) - apostrophes) % 2 == 1
