"""Finds where mentions may start, in one pass that skips code, pasted text and our own contexts, and writes them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from atref._envelope import OPENING
from atref._syntax.characters import QUOTES, SPACE, START

MAX_READING = 4096
# What is pasted straight after this word is the trace itself, and no part of the mention.
_BEFORE_A_PASTE = "trace"

_LANDMARK = re.compile(
    rf"(?P<at>{START})|^[ \t>]*+(?:[-*+] +|\d{{1,9}}\. +)?(?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}})"
    rf"|(?P<ticks>(?<![\\`])`+)|{OPENING}",
    re.MULTILINE,
)
_RUN = re.compile(rf"(?:\\ |[^{SPACE}]){{0,{MAX_READING + 1}}}")
# A backslash also ends a folder on Windows, so it escapes a quote only where the name plainly goes on.
_NAME_GOES_ON = r"(?=\.?[A-Za-z0-9])"
# How a closing quote is written inside a name: twice, or as shells write it.
_INNER_QUOTE = {
    '"': rf'""|\\"{_NAME_GOES_ON}',
    "'": rf"""'\\''|'"'"'|''|\\'{_NAME_GOES_ON}""",
    "”": "””",
}
_QUOTED = {left: rf"(?:{_INNER_QUOTE[right]}|[^{right}\\\n]++|\\)*+({right})?" for left, right in QUOTES.items()}

# A backtick could open a code span that swallows the next mention; a final backslash would escape the space after it.
_NEEDS_QUOTES = re.compile(rf"[{SPACE}`]|^[{''.join(QUOTES)}]|^@+$|\\$")


class Token(NamedTuple):
    """An `@` and what follows it. Tokens can overlap: in `@a.py,@b.py` the first runs over the second."""

    text: str
    start: int
    quoted: str | None = None
    quote_end: int = 0
    # How far `start` lies past the `@`, in a token that is the argument of a prefix.
    prefix_length: int = 0
    # How much of the run is known to be a name, whatever spaces it has.
    spaced_length: int = 0

    @property
    def run(self) -> str:
        """Everything up to whitespace, as written."""
        found = _RUN.match(self.text, self.start + 1 + self.spaced_length)
        return self.text[self.start + 1 : found.end()] if found else ""

    @property
    def written(self) -> str:
        """What stands in the quotes, or else the run."""
        return self.run if self.quoted is None else self.quoted

    @property
    def starred(self) -> bool:
        """Whether it stands in Markdown emphasis, where a final `*` is no pattern."""
        at = self.start - self.prefix_length
        return self.text[at - 1 : at] == "*"

    def after(self, length: int) -> "Token":
        """What follows a prefix such as `!` or `trace:`, as if a mention started there. It may have its own quotes."""
        if self.quoted is not None:
            return self._replace(quoted=self.quoted[length:])
        inner = Token(self.text, self.start + length, prefix_length=self.prefix_length + length)
        quote = inner.run[:1]
        if quote not in QUOTES:
            return inner
        inside = _in_quotes(quote, self.text, inner.start + 2, inner.start + MAX_READING + 3)
        if not inside.is_closed:
            return inner
        return inner._replace(quoted=inside.text, quote_end=inside.end)


class _InQuotes(NamedTuple):
    """`end` is past the closing quote. With none, it is where the search for one stopped."""

    text: str
    end: int
    is_closed: bool


def scan(text: str, pasted: Sequence[tuple[int, int]] = (), open_quotes: bool = False) -> Iterator[Token]:
    """With `open_quotes`, a quote that does not close is a token with no `quote_end`: someone is still typing it."""
    typed = _blank(text, pasted)
    code = _InlineCode(typed)
    unclosed_until = dict.fromkeys(QUOTES, 0)
    position = 0
    while found := _LANDMARK.search(typed, position):
        position = found.end()
        if found["fence"]:
            closing = re.compile(rf"^[ \t>]*+{found['fence']}+[ \t\r]*$", re.MULTILINE).search(typed, position)
            position = closing.end() if closing else len(text)
        elif found["ticks"]:
            position = code.end(position, len(found["ticks"]))
        elif found["envelope"]:
            closed = typed.find(f"</{found['envelope']}>", position)
            position = closed if closed >= 0 else len(text)
        elif typed.startswith(_BEFORE_A_PASTE + "\0", position) and not open_quotes:
            yield Token(text, found.start(), _BEFORE_A_PASTE, position + len(_BEFORE_A_PASTE))
        elif (quote := text[position : position + 1]) not in QUOTES:
            yield Token(text, found.start())
        elif position >= unclosed_until[quote]:
            inside = _in_quotes(quote, text, position + 1, len(text))
            if inside.is_closed:
                position = inside.end
                yield Token(text, found.start(), inside.text, position)
            else:
                unclosed_until[quote] = inside.end
                if open_quotes:
                    yield Token(text, found.start(), inside.text)


def passed_over(text: str, pasted: Sequence[tuple[int, int]], scanned: Container[int]) -> Iterator[Token]:
    """What would be a mention but for the code or the underscores of Markdown around it. Real ones are `scanned`."""
    typed = _blank(text, pasted)
    if re.search(OPENING, typed):
        return
    for found in re.finditer(rf"{START}|(?<![A-Za-z0-9_])(_{{1,3}})@", typed):
        token = Token(text, found.end() - 1)
        if token.start in scanned:
            continue
        underscores = found[1]
        closing = token.run.rfind(underscores) if underscores else -1
        if closing > 0:
            token = token._replace(text=text[: token.start + 1 + closing])
        yield token


def unquoted(written: str, closing: str) -> str:
    """The name that this text between quotes stands for."""
    return re.sub(_INNER_QUOTE[closing], closing, written)


def _in_quotes(opening: str, text: str, start: int, stop: int) -> _InQuotes:
    """From just after the opening quote."""
    found = re.compile(_QUOTED[opening]).match(text, start, stop)
    assert found, "the pattern matches even an empty text"
    closing, is_closed = QUOTES[opening], found[1] is not None
    written = found[0][:-1] if is_closed else found[0]
    return _InQuotes(unquoted(written, closing), found.end(), is_closed)


def _blank(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """The text with the spans filled in, so that neither an `@` nor a stray fence in them counts."""
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            parts += text[done:start], "\0" * (end - max(start, done))
            done = end
    return "".join(parts) + text[done:]


class _InlineCode:
    """Pairs each run of backticks with the next run of the same length in its paragraph."""

    def __init__(self, text: str) -> None:
        self._runs: dict[int, list[int]] = defaultdict(list)
        for run in re.finditer("`+", text):
            self._runs[len(run[0])].append(run.end())
        breaks = re.finditer(r"\n[ \t\r]*+(?=\n|```|~~~)", text) if self._runs else ()
        self._breaks = [*(found.start() + 1 for found in breaks), len(text)]

    def end(self, position: int, ticks: int) -> int:
        runs = self._runs[ticks]
        following = bisect_right(runs, position)
        if following == len(runs) or runs[following] > self._breaks[bisect_right(self._breaks, position)]:
            return position
        return runs[following]


def spell(path: str) -> str:
    """The path as a mention that `scan` reads back."""
    if path.startswith("~/"):
        path = "./" + path
    if _NEEDS_QUOTES.search(path):
        return '@"' + path.replace('"', '""') + '"'
    return "@" + path
