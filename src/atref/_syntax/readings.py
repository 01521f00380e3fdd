"""The ways to read a mention: where a path or a URL may end, and which path a program's spelling stands for.

A path has readings to look up on disk, and one to take when none exists. Programs write paths in a file URI, in an
editor's link, or escaped for a shell.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from atref._syntax.characters import (
    BRACKETS,
    CJK_PUNCTUATION,
    CLOSING,
    EXTENSION,
    GLUED,
    START,
    has_extension,
    is_extension,
    shed,
)
from atref._syntax.scan import MAX_READING, Token
from atref._syntax.selectors import Selector, final_selector, selector_at

_STOP = re.compile(rf"[{re.escape(CLOSING)})\]}}>(\[#*@]|\\ |{GLUED}")
_GOES_ON = re.compile(r"[.?]*[A-Za-z0-9_*{\[/-]")
# The rest are compiled on first use: a mention of a file that exists needs none of them, and start-up time counts.
# Full-width brackets end a name, unless its extension is still to come: `报告（终稿）.md`.
_CLAUSE = rf"(?:（[^（）]{{0,40}}）(?=\.[A-Za-z])|(?!{START})[^{CJK_PUNCTUATION}])*+"
_AFTER_EXTENSION = rf"{GLUED}|[,;:!'\"(`]"
_TRAILING_PROSE = rf"(?<=[A-Za-z0-9*}}]){GLUED}++$"

_SCHEME = re.compile("https?://", re.IGNORECASE)
_END = rf"[{CJK_PUNCTUATION}<>\"`＠]|(?:(?<=[,;)])|(?<={GLUED}))@"

_URI = r"(?i:file://(?:localhost(?=/))?|file:(?=/)|(?:vscode(?:-insiders)?|cursor|windsurf|zed)://file(?=/))"
_BRACKETS = {"「": "」", "『": "』", "《": "》", "【": "】"}
_ESCAPE = r"\\([^\w\s\\/.-])"
_LINK = r"(?:[^\[\]\n]|\[[^\[\]\n]*\]){1,300}\]\((?:<([^<>\n]{1,2000})>|((?:[^()\n]|\([^()\n]*\)){1,2000}))\)"


class Reading(NamedTuple):
    """`end` is an offset in the prompt. `rest` is what this reading leaves over as prose."""

    path: str
    selector: Selector | None
    end: int
    rest: str = ""

    def hides_a_miss(self, is_folder: bool) -> bool:
        """Whether stopping here would turn a missing file, like `src/没有.md`, into one that exists."""
        if not self.rest or not (is_folder or re.match(GLUED, self.path[-1])) or self.rest[0] in ",;:!":
            return False
        rest = shed(_clause(self.rest))
        if self.rest[0] != "*" and re.search(r"\*(?!\**$)|^[^*]+\*$", rest):
            return True
        return rest.endswith("/") or any(is_extension(found[1]) for found in EXTENSION.finditer(rest))


def readings(token: Token, reach: int) -> Iterator[Reading]:
    """The readings that may name something on disk, longest first. No path on disk is longer than `reach`."""
    if token.quoted is not None:
        yield Reading(token.quoted, *_after_quotes(token))
        plain = plain_reading(token)
        if plain.path != token.quoted:
            yield plain
        return
    run, offset = token.run, token.start + 1
    if run and len(run) <= reach:
        yield Reading(_unescape(run), None, offset + len(run))
    for stop in reversed([found.start() for found in _STOP.finditer(run, 1, reach + 2)]):
        path = _unescape(run[:stop])
        if selector := selector_at(token.text, offset + stop):
            yield Reading(path, selector, offset + stop + len(selector.text))
        elif _may_end(run, stop, token.starred):
            yield Reading(path, None, offset + stop, run[stop:])


def _may_end(run: str, stop: int, starred: bool) -> bool:
    name, mark = run[:stop], run[stop]
    if name.endswith("."):
        return False
    if mark in ".?":
        rest = run[stop:].rstrip("*") if starred else run[stop:]
        return rest.startswith("..") or not _GOES_ON.match(rest, 1)
    if mark == "*":
        return starred and not _GOES_ON.match(run[stop:].lstrip("*"))
    if mark in "(#":
        return has_extension(name)
    if mark == "[":
        return has_extension(name) and re.match(r"\[\d+[:,]", run[stop:]) is not None
    if mark == "@":
        return re.compile(START).match(run, stop) is not None
    if mark in BRACKETS:
        return name.count(BRACKETS[mark]) <= name.count(mark)
    return True


def plain_reading(token: Token) -> Reading:
    """The reading of what cannot be looked up: a glob or a miss."""
    if token.quoted is not None:
        selector, end = _after_quotes(token)
        if selector:
            return Reading(token.quoted, selector, end)
        path, selector = final_selector(token.quoted, ":#：＃")
        return Reading(path, selector, end)
    offset = token.start + 1
    run = _clause(token.run)
    end = _name_end(run)
    for mark in re.finditer("[:#：＃(]", token.run[: end + 1]):
        if mark.start() and (selector := selector_at(token.text, offset + mark.start())):
            return Reading(_unescape(token.run[: mark.start()]), selector, offset + mark.start() + len(selector.text))
    name = shed(run[:end], token.starred)
    return Reading(_unescape(name), None, offset + len(name))


def _name_end(run: str) -> int:
    """Where prose starts: after a known extension, else after any extension, else at a final non-ASCII run."""
    unknown = None
    for found in EXTENSION.finditer(run):
        in_braces = run.rfind("{", 0, found.start()) > run.rfind("}", 0, found.start())
        if not in_braces and re.match(_AFTER_EXTENSION, run[found.end() : found.end() + 1]):
            if is_extension(found[1]):
                return found.end()
            if unknown is None and found[1][0].isalpha():
                unknown = found.end()
    name = shed(run)
    if has_extension(name):
        return len(name)
    if unknown:
        return unknown
    trailing = re.search(_TRAILING_PROSE, name)
    return trailing.start() if trailing else len(run)


def argument_reading(token: Token) -> Reading:
    """The reading of `prefix:argument`."""
    if token.quoted is not None:
        return Reading(token.quoted, None, token.quote_end)
    run = re.split(rf"(?<=[A-Za-z0-9.^~*)]){GLUED}", _clause(token.run), maxsplit=1)[0]
    name = shed(run, token.starred)
    if name.startswith("git:") and (dots := re.match(r"\.{2,3}", run[len(name) :])):
        name += dots[0]
    if ":" not in name:
        name += ":"
    return Reading(_unescape(name), None, token.start + 1 + len(name))


def _after_quotes(token: Token) -> tuple[Selector | None, int]:
    selector = selector_at(token.text, token.quote_end)
    return selector, token.quote_end + (len(selector.text) if selector else 0)


def _clause(run: str) -> str:
    """Up to CJK punctuation or the next mention."""
    found = re.match(_CLAUSE, run)
    return found[0] if found else ""


def _unescape(run: str) -> str:
    return run.replace("\\ ", " ")


def is_anchored(path: str) -> bool:
    """Whether the path says where it starts, so that it cannot be the ending of another."""
    return re.match(r"(?:\.\.?|~|[A-Za-z]:)?[/\\]", path) is not None


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or re.search(r"\[[^\[\]]+\]|\{[^{}]*(?:,|\.\.)", path) is not None


class Address(NamedTuple):
    """`shorter` is the URL without CJK text that may be prose: the one to try after a 404."""

    url: str
    shorter: str | None
    end: int


def address(token: Token) -> Address | None:
    run = token.written
    if not _SCHEME.match(run):
        return None
    if token.quoted is not None:
        return Address(run, None, token.quote_end)
    url, shorter = shed(re.split(_END, run, maxsplit=1)[0], token.starred), None
    if glued := re.search(GLUED, url):
        before, after = url[: glued.start()], url[glued.start() :]
        in_host = before.count("/") == 2 and before[-1] in "./"
        if before[-1] not in "/=#_-" and not in_host and not re.search("[/=]", after):
            url = shed(before, token.starred)
        elif not in_host:
            shorter = before
    return Address(url, shorter, token.start + 1 + len(url))


def is_uri(written: str) -> bool:
    return ":/" in written[:20] and re.match(_URI, written) is not None


def is_respelled(written: str) -> bool:
    return is_uri(written) or ("\\" in written and re.search(_ESCAPE, written) is not None)


def spellings(written: str) -> list[str]:
    """The paths that it may mean. A backslash may also be Windows' separator, so the first is as it is written."""
    if is_uri(written):
        return [_from_uri(written)]
    return [written, re.sub(_ESCAPE, r"\1", written)] if is_respelled(written) else [written]


def bracketed(token: Token) -> Token | None:
    """`@《报告 (1).md》` as if it were quoted. These are no quotes to the grammar, since many names start with them."""
    if token.quoted is not None:
        return None
    closing = _BRACKETS.get(token.run[:1])
    if closing is None:
        return None
    line = token.text[token.start + 2 : token.start + MAX_READING].partition("\n")[0]
    inside, is_closed, _ = line.partition(closing)
    if not (is_closed and has_extension(inside)):
        return None
    return token._replace(quoted=inside, quote_end=token.start + len(inside) + 3)


def linked(token: Token) -> Reading | None:
    """Where `[@label](target)` leads, if that is a file and not a page."""
    is_a_label = token.text[token.start - 1 : token.start] == "[" and not token.prefix_length
    found = re.compile(_LINK).match(token.text, token.start + 1) if is_a_label else None
    if not found:
        return None
    target, selector = final_selector((found[1] or found[2]).strip(), "#:")
    address = target.partition("?")[0]
    if is_uri(address):
        return Reading(_from_uri(address), selector, found.end())
    is_a_page = re.match(r"[A-Za-z][\w+.-]+:|//", address)
    if is_a_page or not has_extension(address):
        return None
    return Reading(_unquoted(address), selector, found.end())


def _from_uri(uri: str) -> str:
    path = _unquoted(re.sub("^" + _URI, "", uri))
    # A drive follows the slash, and a host stands in its place.
    if re.match("/?[A-Za-z]:[/\\\\]", path):
        return path.removeprefix("/")
    return path if path.startswith("/") or not path else "//" + path


def _unquoted(text: str) -> str:
    from urllib.parse import unquote

    return unquote(text, errors="surrogateescape")
