"""What is sent when the question finds little or nothing: the project's map, or a word on how to search again."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._kinds.kind import Found
from atref._plan.candidate import Candidate
from atref._plan.sources import Group, SourceSet
from atref._read.document import Excerpt, Text
from atref._tokens import CHARS_PER_TOKEN
from atref._wording import localise, phrase

if TYPE_CHECKING:
    from atref._plan.pool import Pool

# In tokens. A project that takes little more than a full map goes whole.
_SMALL_PROJECT = 8_000
# With less room than this, a map would be little but its tag.
_LEAST_MAP = 150
# The word on a weak match takes at most this part of the budget.
_ADVICE_PART = 10


def with_the_map(source_set: SourceSet, pool: Callable[[], "Pool | None"]) -> bool:
    """Puts the map in the place of `@codebase`, if the question picks no part of it. Returns whether it did."""
    state, group = source_set.state, _codebase(source_set)
    if not (group and state.focus and state.is_for_a_prompt) or state.renderer.mode == "reference":
        return False
    is_asked_for = state.focus.is_about_the_whole
    if not is_asked_for and pool():
        return False
    unit = CHARS_PER_TOKEN if state.call.settings.counter == "chars" else 1
    room = state.renderer.room - _size_of(_served_first(source_set, group), state.renderer.room)
    room -= sum(row.size for rows in state.extras.values() for row in rows.values())
    small = min(room, _SMALL_PROJECT * unit)
    if _size_of((child for child in group if child.tier == "derived"), small) <= small:
        return False
    from atref._kinds.glob import map_of

    why = "map_for_the_whole" if is_asked_for or not state.focus.question else "map_for_no_match"
    found = Found(group.parent.ref, read=partial(map_of, state.call, why, group.remark))
    mapped = source_set.replace(group, state.call.loader.load(found, "named"))
    # Nobody named the map, so it gets only the room that the other mentions leave.
    if isinstance(mapped.document, Text) and mapped.best.size > room:
        if room < _LEAST_MAP * unit:
            state.settled[mapped] = state.renderer.note("dropped", mapped.ref, Refusal("budget", phrase("dropped")))
        else:
            state.settled[mapped] = state.renderer.unless_seen(mapped.ref, mapped.cutter.cut(room))
    return True


def advise_if_weak(source_set: SourceSet, pool: Callable[[], "Pool | None"]) -> None:
    """For a model with tools of its own, which would otherwise take what it is sent for all that there is."""
    state, group = source_set.state, _codebase(source_set)
    if not (group and state.renderer.mode == "auto" and (found := pool()) and found.is_weak()):
        return
    ref = group.parent.ref
    advice = Excerpt(localise(phrase("weak_match_advice"), "en"), message=phrase("weak_match"))
    form = state.renderer.content("whole", ref.kind.name, ref, advice)
    if form.size <= state.renderer.budget // _ADVICE_PART:
        state.extras[group.parent] = {Candidate(Found(ref), "named", state): form}


def _codebase(source_set: SourceSet) -> Group | None:
    """A prompt without it has no glob walked for this."""
    ref = source_set.codebase()
    parent = ref and next((one for one in source_set.mentioned() if one.ref == ref), None)
    return source_set.group_of(parent) if parent else None


def _served_first(source_set: SourceSet, codebase: Group) -> Iterator[Candidate]:
    for one in source_set.mentioned():
        if one is not codebase.parent:
            yield from [one] if one.is_a_source else []
            yield from source_set.group_of(one) or ()


def _size_of(sources: Iterable[Candidate], most: int) -> int:
    """It stops reading once they are larger than `most`, as one is that is too large to load."""
    size = 0
    for size in accumulate(
        most + 1 if one.tier == "derived" and one.is_too_large() else one.best.size for one in sources
    ):
        if size > most:
            break
    return size
