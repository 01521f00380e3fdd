"""The mention under the cursor, and the edit that each match would make to the draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from atref._errors import UsageError
from atref._picker import ranking
from atref._picker.forms import USES
from atref._picker.pinyin import holds_han
from atref._picker.results import Found, Match, Menu, Row
from atref._syntax.characters import is_like_code
from atref._syntax.cursor import PartialMention, partial_mention_at
from atref._syntax.scan import spell
from atref._text import fold, slashed
from atref._wording import localise

# The forms come after this many paths, so that the shortest menu still shows them.
_PATHS_BEFORE_FORMS = 3
# Below the paths, symbols take up to this part of a full menu.
_SYMBOLS_PART = 3
# Nobody types these when they spell a Chinese name, and many leave out its digits too.
_UNSPOKEN = (re.compile(r"[^\w./]|_"), re.compile(r"[^\w./]|[_\d]"))
# What a path may follow.
_BEFORE_A_PATH = re.compile(r"(?:[!！]|trace:|uses:|git:[^:]+:)(?!.*\w\.\.)(?=[^:]*\Z)")
# Lines, a symbol or a search that stay with a mention whose name is changed.
_SELECTOR = re.compile(r"[:#]\S")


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
    """`span` is the mention that is being typed.

    `enter_accepts` says whether Enter should take the first choice, and not send. It is false where the mention names
    something as it stands, or where that choice is only a loose match.
    """

    span: tuple[int, int]
    query: str
    choices: tuple[Choice, ...]
    building: bool
    truncated: bool
    enter_accepts: bool = False


class Offers(Protocol):
    """Where rows come from."""

    def note_typing(self, query: str) -> None: ...

    def paths(self, query: str) -> Found: ...

    def exists(self, path: str) -> bool:
        """Whether a mention of it names a file or a folder, even one that would be refused."""

    def attached(self, query: str) -> list[Row]: ...

    def forms(self, query: str) -> list[Row]: ...

    def of_a_custom_kind(self, query: str) -> Menu | None:
        """None unless the query starts with the prefix of one of the host's kinds that can complete."""

    def symbols_in(self, path: str, sigil: str, typed: str) -> Menu | None:
        """Of a file, under a folder, or with no path in every root. None if the path names nothing."""

    def symbols_like(self, typed: str) -> Menu:
        """For a query that may as well be a path."""


def complete(
    text: str, cursor: int, pasted: Sequence[tuple[int, int]], limit: int, lang: str, offers: Offers
) -> Completion | None:
    if not isinstance(text, str) or not 0 <= cursor <= len(text):
        raise UsageError(f"complete takes a str and a cursor within it, not {type(text).__name__} and {cursor!r}")
    partial = partial_mention_at(text, cursor, pasted)
    if partial is None:
        return None
    menu = _menu(partial, limit, offers)
    if menu is None:
        return None
    rows = menu.rows[:limit]
    finished_at = _end_if_finished(partial, offers)
    return Completion(
        span=(partial.start, finished_at or partial.end),
        query=partial.query,
        choices=tuple(_choice(*_reach(row, partial, finished_at, offers), partial, text, lang) for row in rows),
        building=menu.building,
        truncated=menu.truncated,
        enter_accepts=bool(rows) and not finished_at and _is_wanted(rows, partial, offers),
    )


def _menu(partial: PartialMention, limit: int, offers: Offers) -> Menu | None:
    query = partial.query
    offers.note_typing(query)
    custom = offers.of_a_custom_kind(query)
    if custom is not None:
        return custom if custom.rows else None
    if query.startswith(USES) and offers.forms(USES):
        return _what_is_used(partial._replace(query=query.removeprefix(USES)), limit, offers)
    symbols = _symbols(partial, offers)
    if symbols and (symbols.rows or symbols.building):
        return symbols
    # A file may be called `#notes#`.
    if symbols and not query.startswith("#"):
        return None
    paths = _paths(partial, "", offers)
    prefix = _BEFORE_A_PATH.match(query)
    if prefix and not (paths and any(prefix[0] in row.match.path for row in paths.rows)):
        return _paths(partial._replace(query=query[prefix.end() :]), prefix[0], offers)
    forms = offers.forms(query)
    menu = paths or Menu([])
    if is_like_code(query) and re.fullmatch(r"[\w$]+(?:(?:\.|::)[\w$]*)*", query):
        below = offers.symbols_like(query)
        kept = limit - min(len(below.rows), limit // _SYMBOLS_PART)
        menu = Menu(menu.rows[:kept] + below.rows, menu.building or below.building, menu.truncated)
    is_spelled_out = any(row.match.path == query for row in forms) or query.startswith("git:")
    first = menu.rows[:_PATHS_BEFORE_FORMS] if not is_spelled_out else []
    place = next((at for at, row in enumerate(first) if forms and _is_loose(query, row.match)), len(first))
    attached = offers.attached(query)
    begun = [row for row in attached if row.match.positions[:1] == (0,)]
    rows = [*begun, *menu.rows[:place], *forms, *(row for row in attached if row not in begun), *menu.rows[place:]]
    if not (paths or rows or menu.building):
        return None
    return menu._replace(rows=rows)


def _what_is_used(partial: PartialMention, limit: int, offers: Offers) -> Menu | None:
    """After `@uses:`, definitions come first, and files below them."""
    menu, paths = _symbols(partial, offers), None
    if menu is None:
        menu, paths = offers.symbols_in("", "#", partial.query) or Menu([]), _paths(partial, USES, offers)
    below = paths.rows if paths else []
    kept = menu.rows[: limit - min(len(below), limit // _SYMBOLS_PART)]
    rows = [*(row._replace(mention=f"@{USES}{row.mention[1:]}") for row in kept), *below]
    building = menu.building or bool(paths and paths.building)
    return Menu(rows, building, menu.truncated) if rows or building else None


def _symbols(partial: PartialMention, offers: Offers) -> Menu | None:
    """By the first reading of the query whose path names something."""
    for path, sigil, typed in partial.as_symbol():
        menu = offers.symbols_in(path, sigil, typed)
        if menu is not None:
            return menu
    return None


def _paths(partial: PartialMention, prefix: str, offers: Offers) -> Menu | None:
    found = offers.paths(partial.query)
    matches = list(found.matches)
    if partial.is_past_a_name:
        # A near match would invite Tab to replace what follows the name.
        matches = [one for one in matches if fold(partial.query) in fold(one.path)]
        if not matches:
            return None
    rows = [Row(match, _mention(prefix, slashed(match.path, match.kind))) for match in matches]
    return Menu(rows, found.building, found.truncated)


def _mention(prefix: str, path: str) -> str:
    """Any quotes go around the path alone, as in `@!"a b.md"`."""
    return "@" + prefix + spell(path).removeprefix("@")


def _end_if_finished(partial: PartialMention, offers: Offers) -> int | None:
    """Where the mention ends, if the cursor is inside one that names a file."""
    is_between_names = partial.query.endswith("/") or not partial.query
    for tail, end in partial.tails:
        # In `@src/|tests are slow`, that a folder has the next word's name is chance.
        is_a_word = is_between_names and not (partial.query and re.search("[./]", tail))
        if not is_a_word and offers.exists(_without_a_prefix(partial.query) + tail):
            return end
    return None


def _reach(row: Row, partial: PartialMention, finished_at: int | None, offers: Offers) -> tuple[Row, int]:
    """What the row inserts, and up to where. A folder in the middle of a path keeps the rest, if it has that too."""
    if row.match.kind == "directory":
        for tail, end in partial.tails:
            name, slash, inside = tail.partition("/")
            is_this_name = not name or end == finished_at or row.match.path.endswith(name)
            path = row.match.path + slash + inside
            if inside and is_this_name and offers.exists(path):
                prefix = partial.query.removesuffix(_without_a_prefix(partial.query))
                return row._replace(mention=_mention(prefix, path)), end
    return row, finished_at or _end_for(row, partial)


def _end_for(row: Row, partial: PartialMention) -> int:
    """What follows the cursor goes only if the row has it too, so that no word is ever lost."""
    path = slashed(row.match.path, row.match.kind)
    for tail, end in partial.tails:
        is_an_ending = partial.query and tail[0] in "./" and path.endswith(tail)
        if is_an_ending or re.search(rf"(?:^|[/#.:]){re.escape(partial.query + tail)}/?\Z", path):
            return end
    return partial.end


def _is_wanted(rows: list[Row], partial: PartialMention, offers: Offers) -> bool:
    query = _without_a_prefix(partial.query)
    if not query:
        return True
    written = partial.query.removeprefix(USES) if rows[0].match.kind == "symbol" else partial.query
    if any(_is_spelled_out(row.match, written) for row in rows if not row.is_a_start) or offers.exists(query):
        return False
    best = rows[0].match
    if best.kind == "symbol":
        typed, name = (re.split(r"#|::|\.", text)[-1] for text in (query, best.path))
        return not ranking.is_loose(ranking.parse(typed), name)
    return best.kind == "form" or not _is_loose(query, best)


def _is_loose(query: str, match: Match) -> bool:
    """`xmjh` spells `项目-计划.md`, though it passes over the hyphen."""
    typed, path = ranking.parse(query), slashed(match.path, match.kind)
    spoken = [unspoken.sub("", path) for unspoken in _UNSPOKEN] if holds_han(path) else []
    is_spelled = any(ranking.rank(typed, one) and not ranking.is_loose(typed, one) for one in spoken)
    return ranking.is_loose(typed, path) and not is_spelled


def _is_spelled_out(match: Match, query: str) -> bool:
    """A form in full, or a symbol by its whole name, as `@#total` and `@cart.py#total` give `Cart.total`."""
    if match.kind != "symbol":
        return match.path == query
    typed = re.sub(r"^.*?#|^.*?\.\w+::", "", query).replace("::", ".")
    return bool(typed) and re.search(rf"[#.:]{re.escape(typed)}(?::\d+)?\Z", match.path) is not None


def _without_a_prefix(query: str) -> str:
    prefix = _BEFORE_A_PATH.match(query)
    return query[prefix.end() :] if prefix else query


def _choice(row: Row, end: int, partial: PartialMention, text: str, lang: str) -> Choice:
    start, mention = partial.start, row.mention
    if end > partial.end and _SELECTOR.match(text, end):
        accept = Edit(start, end, mention, start + len(mention))
    else:
        accept = Edit(start, end + text.startswith(" ", end), mention + " ", start + len(mention) + 1)
    # Typing goes on inside the quotes. Two quotes in a row would be read as one that is part of the name.
    gap = " " if mention.endswith('"') and text.startswith('"', end) else ""
    step = Edit(start, end, mention + gap, start + len(mention.removesuffix('"')))
    detail = localise(row.detail, lang)
    if row.is_a_start:
        return Choice(row.match, step, step, detail)
    has_inside = row.match.kind == "directory" and mention.rstrip('"').endswith("/")
    return Choice(row.match, accept, step if has_inside else None, detail)
