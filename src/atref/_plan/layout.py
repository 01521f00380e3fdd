"""Turns a draft into the receipt's rows and the context, with a note on everything that is not sent."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from atref._errors import Refusal
from atref._plan import context
from atref._plan.candidate import Candidate
from atref._plan.draft import Draft
from atref._plan.family import Family
from atref._plan.forms import Forms
from atref._plan.outcome import Outcome
from atref._plan.roster import Roster
from atref._syntax.scan import spell
from atref._syntax.selectors import Symbol
from atref._text import clip, visible
from atref._wording import joined, phrase

_NAMES_ON_THE_RECEIPT = 3
_MAX_NAME = 60
# Each name costs a look at the disk, and nobody reads further.
_NAMES_IN_A_PREVIEW = 200

Rows = dict[Candidate, Outcome]


class Layout(NamedTuple):
    """`rows` are in the receipt's order, and `members` has those that each mentioned source leads to."""

    draft: Draft
    rows: Rows
    members: dict[Candidate, list[Candidate]]
    context: str
    notes_size: int
    # 0 with every note, 1 with a count in their place, 2 with neither.
    brevity: int


def layouts(draft: Draft, roster: Roster, forms: Forms) -> list[Layout]:
    """The context with every note, with a count in their place, and with neither."""
    rows: Rows = {}
    members = {}
    for candidate in roster.mentioned():
        own = {candidate: draft.forms[candidate]} if candidate in draft.forms else {}
        if family := roster.family_of(candidate):
            own |= _family_rows(family, draft, forms)
        rows |= own
        members[candidate] = list(own)
    sent = [outcome.text for outcome in rows.values() if not outcome.is_note]
    names = [_names(family, draft) for family in dict.fromkeys(draft.names.values())]
    noted = {candidate: outcome for candidate, outcome in rows.items() if outcome.is_note and outcome.text}
    missing = sum(outcome.files or candidate.found.stands_for for candidate, outcome in noted.items())
    every_note = [outcome.text for outcome in noted.values()]
    endings = [every_note, [context.counted_note(missing)] if noted else [], []]
    return [
        Layout(draft, rows, members, context.envelope(sent + ending + names), forms.count("\n".join(ending)), brevity)
        for brevity, ending in enumerate(endings)
    ]


def unsent_names(layout: Layout, roster: Roster) -> dict[Candidate, tuple[str, ...]]:
    """For each row that stands for several files that were not sent, the first of them."""
    names = {}
    for family in filter(None, map(roster.family_of, layout.members)):
        if family.shares_a_row and family.rest in layout.rows and layout.rows[family.rest].status == "dropped":
            unsent = islice(_without_a_form(family, layout.draft), _NAMES_IN_A_PREVIEW)
            names[family.rest] = tuple(child.ref.target for child in unsent)
    return names


def _names(family: Family, draft: Draft) -> str:
    named = [visible(child.ref.target) for child in family.pulled if draft.names.get(child) is family]
    return context.left_out(family.parent.ref, named)


def _family_rows(family: Family, draft: Draft, forms: Forms) -> Rows:
    if not family.shares_a_row:
        why = Refusal("budget", phrase("dropped"))
        if family in draft.unread:
            why = Refusal("too_large", phrase("too_much_work"))
        return {child: draft.forms.get(child) or _unsent(child, why, forms) for child in family}
    first_unsent = list(islice(_without_a_form(family, draft), _NAMES_ON_THE_RECEIPT))
    further = family.among_the_unpulled(draft.forms)
    rows = {child: draft.forms[child] for child in [*family.pulled, *further] if child in draft.forms}
    misses = [child for child in family.pulled if child.is_miss and child not in rows]
    unsent = len(family.pulled) + family.unpulled - len(rows) - len(misses)
    parent = family.parent
    missed = phrase("misses", count=len(misses), selector=parent.ref.selector_text) if misses else ""
    first_sent = next((child for child, outcome in rows.items() if not outcome.is_note), None)
    if unsent:
        why = _why_unsent(
            first_unsent, unsent, unsent + len(rows), family in draft.unread, family.is_ranked and bool(rows)
        )
        note = forms.note("dropped", parent.ref, why, unsent)
        rows[family.rest] = note._replace(message=joined([why.message, missed, family.remark]), files=unsent)
    elif first_sent and misses:
        rows[first_sent] = rows[first_sent]._replace(message=joined([rows[first_sent].message, missed]))
    elif misses:
        rows[parent] = forms.note("refused", parent.ref, _none_found(parent, misses))._replace(files=len(misses))
    return rows


def _without_a_form(family: Family, draft: Draft) -> Iterator[Candidate]:
    return (child for child in family if child not in draft.forms and not child.is_miss and not child.found.refusal)


def _unsent(child: Candidate, why: Refusal, forms: Forms) -> Outcome:
    return child.best if child.found.refusal else forms.note("dropped", child.ref, why)


def _why_unsent(first: list[Candidate], count: int, total: int, is_unread: bool, is_ranked: bool) -> Refusal:
    names = [clip(child.ref.target, _MAX_NAME) for child in first] + (["…"] if count > len(first) else [])
    if is_unread:
        return Refusal("too_large", phrase("files_unread", count=count, total=total, names=", ".join(names)))
    return Refusal(
        "budget",
        phrase("files_not_chosen" if is_ranked else "files_dropped", count=count, total=total, names=", ".join(names)),
    )


def _none_found(parent: Candidate, misses: list[Candidate]) -> Refusal:
    first, selector = misses[0].best, parent.ref.selector
    assert first.reason
    next_step = first.message
    if isinstance(selector, Symbol):
        next_step = phrase("try_search", mention=visible(spell(parent.ref.target)), name=selector.likely)
    return Refusal(
        first.reason, phrase("all_miss", count=len(misses), selector=parent.ref.selector_text, next=next_step)
    )
