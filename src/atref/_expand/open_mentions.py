"""The user's mentions whose sources have gone only in part: which they are, and what they add to a later question.

Each is the text that the user wrote, with its prompt's exclusions if it is a glob or a diff. It is resolved anew in
each turn, so the gate, the policy and the settings of that turn apply.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from atref._errors import UsageError
from atref._expand.resolve import Resolved, resolve
from atref._kinds.kind import Found, Ref
from atref._plan import context
from atref._plan.candidate import Candidate, PlanState
from atref._plan.layout import Layout
from atref._plan.rendering import Outcome, Renderer
from atref._plan.sources import SourceSet
from atref._syntax.selectors import Search
from atref._text import clip
from atref._types import Mention

# Each is searched for every question, so the oldest close when there are more.
_MAX_OPEN = 8
# Nobody asked for them by name, so they take at most this part of the budget, unless that is under the least.
_PART, _LEAST = 2, 2_000
# The others have nothing to choose from, or have chosen by something other than the question.
_KINDS = ("file", "attachment", "glob", "git", "url", "custom")


class _Open(NamedTuple):
    text: str
    found: Found

    @property
    def address(self) -> tuple[object, ...]:
        """Each reading of a text has kinds of its own, so its `Ref` equals no other's."""
        ref = self.found.ref
        return ref.kind.name, ref.label, ref.root


class Carried(NamedTuple):
    """`layout` has the further rows, and `mentions` the open mention that each of those came from."""

    layout: Layout
    mentions: dict[Candidate, str]
    still_open: tuple[str, ...]


def checked(given: Sequence[str]) -> Sequence[str]:
    if not (isinstance(given, list | tuple) and all(isinstance(one, str) for one in given)):
        raise UsageError(f"open_mentions must be a list of str, as a result has it, not {clip(repr(given), 60)}")
    return given


def carried(
    given: Sequence[str],
    mentions: Sequence[Mention],
    resolved: Sequence[Resolved],
    source_set: SourceSet,
    layout: Layout,
    history: Sequence[object],
    is_preview: bool,
) -> Carried:
    """`mentions` and `resolved` are the prompt's own, and `layout` is what those send."""
    state = source_set.state
    if not (state.focus and state.call.settings.enabled) or state.renderer.mode == "reference":
        return Carried(layout, {}, tuple(given))
    own = [_Open(mention.text, one.found) for mention, one in zip(mentions, resolved, strict=True) if one.found]
    exclusions = [one.text for one in own if one.found.ref.kind is state.call.exclusions]
    earlier = list({one.address: one for one in _read_again(given[:_MAX_OPEN], state)}.values())
    was_open = {one.address for one in earlier}
    opened = [one for one in own if _stays_open(one.found.ref, source_set, layout, one.address in was_open)]
    mentioned = {one.address for one in own}
    earlier = [one for one in earlier if one.address not in mentioned]

    origins: dict[Candidate, str] = {}
    # "And why?" is about what the model has, unless all of that has given way.
    if earlier and (state.focus.asks_something_new or not (state.renderer.seen or own or state.focus.is_blank)):
        layout, origins, lost = _with_passages(earlier, state, layout, history, is_preview)
        earlier = [one for one in earlier if one.found.ref not in lost]
    still_open = {one.address: _with_exclusions(one, exclusions) for one in [*opened, *earlier]}
    return Carried(layout, origins, tuple(still_open.values())[:_MAX_OPEN])


def _read_again(texts: Sequence[str], state: PlanState) -> Iterator[_Open]:
    """It comes after the prompt's own plan, which the exclusions of earlier turns must not touch."""
    for text in texts:
        first = next((one.found for one in resolve(text, (), state.call)), None)
        if first and first.ref.kind.effect(first.ref) is None:
            yield _Open(text, first)


def _stays_open(ref: Ref, source_set: SourceSet, layout: Layout, was_open: bool) -> bool:
    candidate = source_set.get(ref)
    if candidate not in layout.members or ref.kind.name not in _KINDS or isinstance(ref.selector, Search):
        return False
    if ref.label == "codebase" and candidate.document:
        # It was answered with the project's map.
        return candidate.best.status != "refused"
    forms = {one: layout.rows[one] for one in layout.members[candidate] if one.kind != "image"}
    return any(_is_a_part(form, was_open or one in source_set.state.settled) for one, form in forms.items())


def _is_a_part(form: Outcome, is_known_to_be_cut: bool) -> bool:
    if form.reason == "unchanged":
        return is_known_to_be_cut
    return form.status == "cut" or form.reason in ("budget", "low_match", "too_large")


def _with_exclusions(one: _Open, exclusions: Sequence[str]) -> str:
    has_children = one.found.ref.kind.name in ("glob", "git")
    new = (text for text in dict.fromkeys(exclusions) if has_children and f" {text} " not in f"{one.text} ")
    return " ".join([one.text, *new])


def _with_passages(
    earlier: Sequence[_Open], state: PlanState, layout: Layout, history: Sequence[object], is_preview: bool
) -> tuple[Layout, dict[Candidate, str], set[Ref]]:
    from atref._history.snapshots import Snapshots
    from atref._plan.follow_up import followed, room_for_a_few

    call, budget = state.call, state.renderer.budget
    # What this turn sends counts as had. A marker would answer nothing, so the mode is `inject`.
    snapshots = Snapshots([*history, layout.context])
    settings = replace(call.settings, mode="inject")
    renderer = Renderer(settings, call.counter(), call.gate.roots[0], state.renderer.seen, snapshots)
    left = budget - renderer.used(layout.context, layout.rows.values()) if layout.context else renderer.room
    # A message with mentions of its own is most likely about those.
    room = min(left, room_for_a_few(budget) if layout.rows else max(budget // _PART, _LEAST))
    found = followed([one.found for one in earlier], PlanState(call, renderer, state.focus), room, is_preview)
    texts = {one.found.ref: one.text for one in earlier}
    rows = dict(found.rows)
    # No tokenizer's counts quite add up, so the whole is measured.
    while rows:
        text = context.extended(layout.context, [form.text for form in rows.values()])
        if renderer.used(text, layout.rows.values()) <= budget:
            layout = layout._replace(rows=layout.rows | rows, context=text)
            break
        rows.popitem()
    return layout, {one: texts[found.origins[one]] for one in rows}, found.lost
