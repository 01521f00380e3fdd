"""The mention under the cursor, and the edit that each match would make to the draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from atref._errors import UsageError
from atref._picker.results import Found, Match, Menu, Row
from atref._syntax.cursor import Draft, draft_at
from atref._syntax.names import is_like_code
from atref._syntax.spelling import spell
from atref._text import fold, slashed
from atref._wording import localise

# The forms come after this many paths, so that the shortest menu still shows them.
_PATHS_BEFORE_FORMS = 3
# Below the paths, symbols take up to this part of a full menu.
_SYMBOLS_PART = 3
# What a path may follow.
_BEFORE_A_PATH = re.compile(r"(?:[!！]|trace:|git:[^:]+:)(?!.*\w\.\.)(?=[^:]*\Z)")


@dataclass(frozen=True)
class Edit:
    """Replace `draft[start:end]` with `text`, and put the cursor at `cursor` in the result."""

    start: int
    end: int
    text: str
    cursor: int


@dataclass(frozen=True)
class Choice:
    """`accept` finishes the mention. For a folder, `step` goes into it, and the menu should stay open.

    `detail` is a few words to show beside it: a symbol's kind and line, or what a form sends.
    """

    match: Match
    accept: Edit
    step: Edit | None
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class Completion:
    """`span` is the mention that is being typed."""

    span: tuple[int, int]
    query: str
    choices: tuple[Choice, ...]
    building: bool
    truncated: bool


class Offers(Protocol):
    """Where rows come from."""

    def note_typing(self, query: str) -> None: ...

    def paths(self, query: str) -> Found: ...

    def forms(self, query: str) -> list[Row]: ...

    def symbols_in(self, path: str, sigil: str, typed: str) -> Menu | None:
        """Of a file, under a folder, or with no path in every root. None if the path names nothing."""

    def symbols_like(self, typed: str) -> Menu:
        """For a query that may as well be a path."""


def complete(
    text: str, cursor: int, pasted: Sequence[tuple[int, int]], limit: int, lang: str, offers: Offers
) -> Completion | None:
    if not isinstance(text, str) or not 0 <= cursor <= len(text):
        raise UsageError(f"complete takes a str and a cursor within it, not {type(text).__name__} and {cursor!r}")
    draft = draft_at(text, cursor, pasted)
    menu = draft and _menu(draft, limit, offers)
    if not (draft and menu):
        return None
    return Completion(
        span=(draft.start, draft.end),
        query=draft.query,
        choices=tuple(_choice(row, draft, text, lang) for row in menu.rows[:limit]),
        building=menu.building,
        truncated=menu.truncated,
    )


def _menu(draft: Draft, limit: int, offers: Offers) -> Menu | None:
    query = draft.query
    offers.note_typing(query)
    symbols = next(filter(None, (offers.symbols_in(*reading) for reading in draft.as_symbol())), None)
    if symbols and (symbols.rows or symbols.building):
        return symbols
    # A file may be called `#notes#`.
    if symbols and not query.startswith("#"):
        return None
    paths = _paths(draft, "", offers)
    prefix = _BEFORE_A_PATH.match(query)
    if prefix and not (paths and any(prefix[0] in row.match.path for row in paths.rows)):
        return _paths(draft._replace(query=query[prefix.end() :]), prefix[0], offers)
    forms = offers.forms(query)
    menu = paths or Menu([])
    if is_like_code(query) and re.fullmatch(r"[\w$]+(?:(?:\.|::)[\w$]*)*", query):
        below = offers.symbols_like(query)
        kept = limit - min(len(below.rows), limit // _SYMBOLS_PART)
        menu = Menu(menu.rows[:kept] + below.rows, menu.building or below.building, menu.truncated)
    is_spelled_out = any(row.match.path == query for row in forms) or query.startswith("git:")
    place = 0 if is_spelled_out else _PATHS_BEFORE_FORMS
    rows = [*menu.rows[:place], *forms, *menu.rows[place:]]
    return menu._replace(rows=rows) if paths or rows or menu.building else None


def _paths(draft: Draft, prefix: str, offers: Offers) -> Menu | None:
    found = offers.paths(draft.query)
    matches = list(found.matches)
    # A near match would invite Enter to replace what follows the name.
    if draft.is_past_a_name and not (matches := [one for one in matches if fold(draft.query) in fold(one.path)]):
        return None
    rows = [Row(match, "@" + prefix + spell(slashed(match.path, match.kind))[1:]) for match in matches]
    return Menu(rows, found.building, found.truncated)


def _choice(row: Row, draft: Draft, text: str, lang: str) -> Choice:
    start, end, mention = draft.start, draft.end, row.mention
    accept = Edit(start, end + text.startswith(" ", end), mention + " ", start + len(mention) + 1)
    # Typing goes on inside the quotes.
    step = Edit(start, end, mention, start + len(mention.removesuffix('"')))
    has_inside = row.match.kind == "directory" or row.is_a_start
    return Choice(
        row.match, step if row.is_a_start else accept, step if has_inside else None, localise(row.detail, lang)
    )
