"""The mention under the cursor, and the edit that each match would make to the draft."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from atref._errors import UsageError
from atref._files.gate import Entry
from atref._picker.results import Found, Match
from atref._picker.symbols import symbol_matches
from atref._syntax.cursor import Draft, draft_at
from atref._syntax.spelling import spell
from atref._text import fold, slashed


@dataclass(frozen=True)
class Edit:
    """Replace `draft[start:end]` with `text`, and put the cursor at `cursor` in the result."""

    start: int
    end: int
    text: str
    cursor: int


@dataclass(frozen=True)
class Choice:
    """`accept` finishes the mention. For a folder, `step` goes into it, and the menu should stay open."""

    match: Match
    accept: Edit
    step: Edit | None


@dataclass(frozen=True, kw_only=True)
class Completion:
    """`span` is the mention that is being typed."""

    span: tuple[int, int]
    query: str
    choices: tuple[Choice, ...]
    building: bool
    truncated: bool


def complete(
    text: str,
    cursor: int,
    pasted: Sequence[tuple[int, int]],
    limit: int,
    find: Callable[[str], Found],
    symbols: Callable[[str], tuple[Entry, list[str]] | None],
) -> Completion | None:
    if not isinstance(text, str) or not 0 <= cursor <= len(text):
        raise UsageError(f"complete takes a str and a cursor within it, not {type(text).__name__} and {cursor!r}")
    draft = draft_at(text, cursor, pasted)
    if draft is None:
        return None
    path, sigil, typed = draft.as_symbol() or ("", "", "")
    if path and (known := symbols(path)):
        matches = symbol_matches(path + sigil, typed, known[1], known[0].root or "", limit)
        if not matches:
            return None
        choices = [_choice(match, spell(path) + match.path[len(path) :], draft, text) for match in matches]
        building = truncated = False
    else:
        found = find(draft.query)
        matches = list(found.matches)
        # A near match would invite Enter to replace what follows the name.
        if draft.is_past_a_name and not (matches := [one for one in matches if fold(draft.query) in fold(one.path)]):
            return None
        choices = [_choice(match, spell(slashed(match.path, match.kind)), draft, text) for match in matches]
        building, truncated = found.building, found.truncated
    return Completion(
        span=(draft.start, draft.end), query=draft.query, choices=tuple(choices), building=building, truncated=truncated
    )


def _choice(match: Match, mention: str, draft: Draft, text: str) -> Choice:
    start, end = draft.start, draft.end
    accept = Edit(start, end + text.startswith(" ", end), mention + " ", start + len(mention) + 1)
    # Typing goes on inside the quotes.
    step = Edit(start, end, mention, start + len(mention.removesuffix('"')))
    return Choice(match, accept, step if match.kind == "directory" else None)
