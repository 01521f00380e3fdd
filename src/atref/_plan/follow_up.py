"""Passages of sources that the prompt does not mention, such as those that went only in part in an earlier turn.

They get only the room that the prompt's own mentions leave, and only what the question matches and the model lacks.
Where there is nothing to send, there is no note, no marker and no digest either.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from atref._errors import Refusal
from atref._kinds.glob import map_of
from atref._kinds.kind import Found, Ref
from atref._plan.candidate import Candidate, PlanState
from atref._plan.layout import Rows
from atref._plan.pool import pooled
from atref._plan.rendering import Cutter, Outcome, SourceFailed, blaming
from atref._plan.sources import Group, SourceSet, load_mentioned
from atref._rank.breadth import is_weak
from atref._rank.chosen import Focused
from atref._read.document import Article, Text, Unreadable
from atref._read.lines import Oversized

# A few passages take this part of the budget, unless that is under the least.
_FEW_PART, _LEAST_FEW = 32, 600

# The rows that one source, or all the globs together, would send in some room.
_Offer = Callable[[int], Rows]


class Followed(NamedTuple):
    """`origins` has the address that each row came from, and `lost` those that can no longer be read."""

    rows: Rows
    origins: dict[Candidate, Ref]
    lost: set[Ref]


def followed(wanted: Sequence[Found], state: PlanState, room: int, is_preview: bool) -> Followed:
    """The sources that match share the room. What one does not need goes to those before it in the list."""
    result = Followed({}, {}, {found.ref for found in wanted})
    with closing(SourceSet(load_mentioned(wanted, state.call, is_preview), state)) as source_set:
        offers: list[_Offer] = []
        groups: dict[Group, Ref] = {}
        list(source_set.mentioned())
        for found in wanted:
            candidate = source_set.get(found.ref)
            if candidate is None or _is_lost(candidate):
                continue
            result.lost.discard(found.ref)
            result.origins[candidate] = found.ref
            group = source_set.group_of(candidate)
            if group and not group.is_chosen:
                groups[group] = found.ref
            else:
                with suppress(Refusal, SourceFailed), state.call.loader.working(), blaming(found.ref):
                    offers += _of_a_document(candidate, state)
        with suppress(Refusal, SourceFailed), blaming(*groups.values()):
            offers += _of_groups(list(groups), state)
        for left, offer in zip(range(len(offers), 0, -1), reversed(offers), strict=True):
            with suppress(SourceFailed):
                rows = {one: form for one, form in offer(room // left).items() if form.status != "marker"}
                room -= sum(form.size for form in rows.values())
                result.rows.update(rows)
        for group, ref in reversed(groups.items()):
            result.origins.update((child, ref) for child in group.pulled if child.tier == "derived")
    return result


def _is_lost(candidate: Candidate) -> bool:
    is_unreadable = isinstance(candidate.document, Unreadable) and not isinstance(candidate.document, Oversized)
    return is_unreadable or candidate.found.refusal is not None


def _of_a_document(candidate: Candidate, state: PlanState) -> Iterator[_Offer]:
    document, renderer = candidate.document, state.renderer
    assert state.focus
    if not isinstance(document, Text | Oversized):
        return
    text = state.focus.passages_of(document, candidate.ref)
    passages = text.passages if isinstance(text, Article) else text
    if text is None or passages is None:
        return
    candidate.describe(text)

    def offer(room: int) -> Rows:
        new: Text = text
        if isinstance(passages, Focused):
            lacking = renderer.lacking(passages.relevant, lambda _: (candidate.ref, passages.text), room)
            if not lacking.are_new:
                return {}
            new = replace(passages, relevant=lacking.passages, errors=None)
            new = replace(text, passages=new) if isinstance(text, Article) else new
        return _cut(candidate, new, room, state)

    yield (
        _lessened(offer, state)
        if isinstance(passages, Focused) and is_weak(passages.question, passages.ranked)
        else offer
    )


def _of_groups(groups: Sequence[Group], state: PlanState) -> Iterator[_Offer]:
    assert state.focus
    codebase = next((group.parent for group in groups if group.parent.ref.label == "codebase"), None)
    if codebase and state.focus.is_about_the_whole:
        found = Found(codebase.ref, read=partial(map_of, state.call, "map_for_the_whole"))
        codebase.loaded = state.call.loader.load(found, "named")
        if isinstance(codebase.document, Text):
            yield partial(_cut, codebase, codebase.document, state=state)
    elif groups and state.focus.question and (pool := pooled(state.focus.question, (), groups, state)):

        def offer(room: int) -> Rows:
            return pool.fill(room).forms if pool.keep_only_new(room) else {}

        yield _lessened(offer, state) if pool.is_weak() else offer


def _cut(candidate: Candidate, text: Text, room: int, state: PlanState) -> Rows:
    form: Outcome = Cutter(text, candidate.kind, candidate.ref, state.renderer, None).cut(room)
    return {candidate: state.renderer.unless_seen(candidate.ref, form)} if form.size <= room else {}


def _lessened(offer: _Offer, state: PlanState) -> _Offer:
    """A weak match may be an accident, or the answer in other words."""

    def lesser(room: int) -> Rows:
        rows = offer(min(room, room_for_a_few(state.renderer.budget)))
        return {one: form._replace(reason="low_match") if form.status == "cut" else form for one, form in rows.items()}

    return lesser


def room_for_a_few(budget: int) -> int:
    return max(budget // _FEW_PART, _LEAST_FEW)
