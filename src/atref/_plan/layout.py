"""Turns an allocation into the receipt's rows and the context, with a note on everything that is not sent."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from atref._errors import Refusal
from atref._plan import context
from atref._plan.candidate import Candidate
from atref._plan.rendering import Outcome, Renderer
from atref._plan.sharing import Allocation
from atref._plan.sources import Group, SourceSet
from atref._syntax.scan import spell
from atref._syntax.selectors import Symbol
from atref._text import clip, visible
from atref._wording import joined, phrase

if TYPE_CHECKING:
    from atref._plan.sent import SentLines

_NAMES_ON_THE_RECEIPT = 3
_MAX_NAME = 60
# Each name costs a look at the disk, and nobody reads further.
_NAMES_IN_A_PREVIEW = 200

Rows = dict[Candidate, Outcome]


class Layout(NamedTuple):
    """`rows` are in the receipt's order, and `members` has those that each mentioned source leads to."""

    allocation: Allocation
    rows: Rows
    members: dict[Candidate, list[Candidate]]
    context: str
    notes_size: int
    # 0 with every note, 1 with a count in their place, 2 with neither.
    brevity: int


def layouts(allocation: Allocation, source_set: SourceSet) -> list[Layout]:
    """The context with every note, with a count in their place, and with neither."""
    renderer = source_set.state.renderer
    rows: Rows = {}
    members = {}
    for candidate in source_set.mentioned():
        own = {candidate: allocation.forms[candidate]} if candidate in allocation.forms else {}
        if group := source_set.group_of(candidate):
            own |= _group_rows(group, allocation, renderer)
        own |= source_set.state.extras.get(candidate, {})
        rows |= own
        members[candidate] = list(own)
    sent = [outcome.text for outcome in rows.values() if not outcome.is_note]
    names = [_names(group, allocation) for group in dict.fromkeys(allocation.names.values())]
    noted = {candidate: outcome for candidate, outcome in rows.items() if outcome.is_note and outcome.text}
    missing = sum(outcome.files or candidate.found.stands_for for candidate, outcome in noted.items())
    every_note = [outcome.text for outcome in noted.values()]
    endings = [every_note, [context.counted_note(missing)] if noted else [], []]
    found = []
    for brevity, ending in enumerate(endings):
        text = context.envelope(sent + ending + names)
        found.append(Layout(allocation, rows, members, text, renderer.count("\n".join(ending)), brevity))
    return found


def sent_in(layout: Layout) -> "SentLines":
    from atref._plan.sent import SentLines

    sent = SentLines()
    for candidate, outcome in layout.rows.items():
        sent.add(candidate.ref, candidate.document, outcome)
    return sent


def unsent_names(layout: Layout, source_set: SourceSet) -> dict[Candidate, tuple[str, ...]]:
    """For each row that stands for several files that were not sent, the first of them."""
    names = {}
    for group in filter(None, map(source_set.group_of, layout.members)):
        if group.shares_a_row and group.rest in layout.rows and layout.rows[group.rest].status == "dropped":
            unsent = islice(_without_a_form(group, layout.allocation), _NAMES_IN_A_PREVIEW)
            names[group.rest] = tuple(child.ref.target for child in unsent)
    return names


def _names(group: Group, allocation: Allocation) -> str:
    named = [visible(child.ref.target) for child in group.pulled if allocation.names.get(child) is group]
    return context.left_out(group.parent.ref, named)


def _group_rows(group: Group, allocation: Allocation, renderer: Renderer) -> Rows:
    if not group.shares_a_row:
        why = Refusal("budget", phrase("dropped"))
        if group in allocation.unread:
            why = Refusal("too_large", phrase("too_much_work"))
        return {child: allocation.forms.get(child) or _unsent(child, why, renderer) for child in group}
    first_unsent = list(islice(_without_a_form(group, allocation), _NAMES_ON_THE_RECEIPT))
    further = group.among_the_unpulled(allocation.forms)
    rows = {child: allocation.forms[child] for child in [*group.pulled, *further] if child in allocation.forms}
    misses = [child for child in group.pulled if child.is_miss and child not in rows]
    unsent = len(group.pulled) + group.unpulled - len(rows) - len(misses)
    misses = [child for child in misses if not child.is_repeat]
    parent = group.parent
    missed = phrase("misses", count=len(misses), selector=parent.ref.selector_text) if misses else ""
    first_sent = next((child for child, outcome in rows.items() if not outcome.is_note), None)
    if unsent:
        why = _why_unsent(
            first_unsent, unsent, unsent + len(rows), group in allocation.unread, group.is_ranked and bool(rows)
        )
        if allocation.is_enough and group.is_ranked:
            why = Refusal("low_match", why.message)
        note = renderer.note("dropped", parent.ref, why, unsent)
        rows[group.rest] = note._replace(message=joined([why.message, missed, group.remark]), files=unsent)
    elif first_sent and misses:
        rows[first_sent] = rows[first_sent]._replace(message=joined([rows[first_sent].message, missed]))
    elif misses:
        rows[parent] = renderer.note("refused", parent.ref, _none_found(parent, misses))._replace(files=len(misses))
    return rows


def _without_a_form(group: Group, allocation: Allocation) -> Iterator[Candidate]:
    return (child for child in group if child not in allocation.forms and not child.is_miss and not child.found.refusal)


def _unsent(child: Candidate, why: Refusal, renderer: Renderer) -> Outcome:
    return child.best if child.found.refusal else renderer.note("dropped", child.ref, why)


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
