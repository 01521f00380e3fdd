"""Fits the sources into the budget, and proves it on the context as rendered, since no tokenizer's counts add up."""

from collections.abc import Callable, Iterator
from math import inf
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._lazy import cached_property
from atref._limits import Limits
from atref._plan.candidate import Candidate
from atref._plan.layout import Layout, Rows, layouts, sent_in
from atref._plan.rendering import SourceFailed, blaming
from atref._plan.sharing import Allocation, Sharing
from atref._plan.sources import Group, SourceSet
from atref._plan.unanswered import advise_if_weak, with_the_map
from atref._syntax.selectors import Search
from atref._text import byte_size
from atref._tokens import CHARS_PER_TOKEN
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._plan.pool import Pool

# Notes get room of their own up to this part of the budget. Past it, a count of them does.
_NOTES_PART = 4
# Each attempt renders and counts the whole context, so there are few.
_ATTEMPTS = 4
# In tokens. Choosing among so little would save nothing.
_TINY_PROJECT = 2_000


def plan(source_set: SourceSet) -> Layout:
    """What was named comes first, then what mentions such as `@related` add to it, and last the globs."""
    named = source_set.without_globs()
    has_globs = named is not source_set
    layout = _planned(named)
    if any(one.loaded and one.loaded.extras for one in named.written_out()):
        from atref._plan.extras import with_extras

        layout = with_extras(layout, named, leaves_room=has_globs)
    if not has_globs:
        return layout
    if layout.rows:
        _serve_first(layout, named)
    return _planned(source_set)


def _serve_first(layout: Layout, named: SourceSet) -> None:
    """If the other mentions fit, they keep what they have, and steer the globs. If not, all share the room anew."""
    state, forms = named.state, layout.allocation.forms
    if any(form.reason in ("budget", "low_match") for form in forms.values()):
        return
    for group in filter(None, map(named.group_of, named.mentioned())):
        if not group.is_ranked and all(child in forms for child in group):
            group.choose_all()
            state.settled |= {child: forms[child] for child in group}
    state.sent = sent_in(layout)
    state.steering = [one.loaded for one in forms if one.loaded and one.ref.entry]


def _planned(source_set: SourceSet) -> Layout:
    """A source in which something goes wrong is refused, and the plan starts again with what is loaded already."""
    while True:
        try:
            return _Planner(source_set).plan()
        except SourceFailed as failure:
            source_set.refuse(failure.refs, failure.refusal)


class _Planner:
    """Its steps are in the order in which they run. Each decision that outlasts a layout goes into the `PlanState`."""

    def __init__(self, source_set: SourceSet) -> None:
        self._source_set = source_set
        self._state = source_set.state
        self._renderer = source_set.state.renderer
        self._budget = self._renderer.budget

    def plan(self) -> Layout:
        if with_the_map(self._source_set, lambda: self._pool):
            return _Planner(self._source_set).plan()
        advise_if_weak(self._source_set, lambda: self._pool)
        layout = self._lay_out()
        # Both only ever take something away, so this ends.
        while self._limit_images(layout) or self._settle(layout):
            layout = self._lay_out()
        # Last of all, so that a fuller form costs no other source anything.
        return self._topped_up(layout, self._sharing.widened)

    def _lay_out(self) -> Layout:
        return self._topped_up(self._everything() or self._shared_out(), self._sharing.topped_up)

    def _everything(self) -> Layout | None:
        """Every source at its best, if that fits. It stops reading as soon as that is out of the question."""
        allocation = Allocation({})
        # Each size is rounded up, which must not add up to giving up while everything still fits.
        rounding = self._renderer.count("") + 1
        size = in_globs = 0
        for candidate in self._all_sources():
            if candidate.needs_loading and self._state.call.loader.is_used_up:
                return None
            if candidate.tier == "derived" and candidate.is_too_large() and self._pool:
                return None
            best = candidate.best
            if candidate not in allocation.forms and not (candidate.tier == "derived" and candidate.is_miss):
                allocation.forms[candidate] = best
                size += 0 if best.is_note else best.size - rounding
            if size > self._budget or (candidate.overflows and self._groups):
                return None
            if candidate.tier == "derived" and candidate not in self._state.settled:
                in_globs += best.size
                if in_globs > self._most_unchosen and self._pool:
                    return None
        return self._first_to_fit(self._layouts(allocation))

    def _shared_out(self) -> Layout:
        """Shares out the room and measures. While the result is over the budget, it shares out less."""
        named = {one: one.best for one in self._named}
        needed = sum(best.size for best in named.values() if not best.is_note)
        pool = self._pool
        has_summary = pool and any(group.parent in named for group in self._groups)
        # Named sources that fit together stay whole, even if that leaves no room for a note.
        may_be_whole = not has_summary and not any(one.overflows for one in named)
        named_only = self._first_to_fit(self._layouts(Allocation(named))) if may_be_whole else None
        room = self._renderer.room - sum(row.size for rows in self._state.extras.values() for row in rows.values())
        room = max(room, needed if named_only else 0)

        # First, more and more of the room is set aside for the notes.
        reserve = 0
        options = self._layouts(self._sharing.share(room, reserve, pool))
        for _ in range(_ATTEMPTS):
            every_note, counted, _bare = options
            wanted = every_note if every_note.notes_size <= self._budget // _NOTES_PART else counted
            excess = self._excess(wanted)
            if excess <= 0:
                break
            reserve = max(wanted.notes_size, reserve + excess)
            options = self._layouts(self._sharing.share(room, reserve, pool))

        # Then, if it does not fit even with no notes, the room itself shrinks, twice as fast each time.
        squeeze = 0
        while (layout := self._first_to_fit(options)) is None:
            squeeze = max(2 * squeeze, self._excess(options[-1]))
            room -= squeeze
            if named_only and room < needed:
                return named_only
            options = self._layouts(self._sharing.share(room, reserve, pool))
        return layout

    def _topped_up(self, layout: Layout, spend: Callable[[Allocation, int], Allocation]) -> Layout:
        """The parts add up to a little more than the whole. What that leaves over goes to whatever it can hold."""
        doubt = 0
        for _ in range(_ATTEMPTS):
            allocation = spend(layout.allocation, -self._excess(layout) - doubt)
            if allocation == layout.allocation:
                break
            # The notes must not shrink for it.
            options = self._layouts(allocation)[: layout.brevity + 1]
            if fuller := self._first_to_fit(options):
                layout = fuller
            else:
                doubt += self._excess(options[-1])
        return layout

    def _limit_images(self, layout: Layout) -> bool:
        """Only images that the budget has room for count towards the limits. Returns whether any had to go."""
        kept, why = _images_within(layout.rows, self._state.call.limits)
        if why:
            self._state.kept_images, self._state.no_more_images = kept, why
        return why is not None

    def _settle(self, layout: Layout) -> bool:
        """Only a finished layout shows which sources need less than their share. Returns whether any did."""
        cuts = {one: form for one, form in layout.rows.items() if form.status in ("cut", "outline")}
        seen = {one: self._renderer.unless_seen(one.ref, form) for one, form in cuts.items()}
        settling = {one: form for one, form in seen.items() if form is not cuts[one]}
        if not settling and len(layout.rows) > 1:
            # The larger half goes first, since the room that they free may let the others go whole.
            modest = sorted((one for one in cuts if one.needs_no_more(cuts[one])), key=lambda one: -one.best.size)
            settling = {one: cuts[one] for one in modest[: (len(modest) + 1) // 2]}
        self._state.settled |= settling
        return bool(settling)

    def _all_sources(self) -> Iterator[Candidate]:
        """Those that are loaded already come first, since they may show that no glob need be read."""
        yield from (one for one in self._source_set.written_out() if one.is_a_source)
        for candidate in self._source_set.mentioned():
            if candidate.is_a_source:
                yield candidate
            yield from self._source_set.group_of(candidate) or ()

    @cached_property
    def _most_unchosen(self) -> float:
        """`@codebase` asks a question, so only a very small project goes whole though the question could choose."""
        settings, focus = self._state.call.settings, self._state.focus
        if settings.fill or not (self._source_set.codebase() and focus) or focus.is_about_the_whole:
            return inf
        return _TINY_PROJECT * (CHARS_PER_TOKEN if settings.counter == "chars" else 1)

    @cached_property
    def _named(self) -> list[Candidate]:
        return [one for one in self._source_set.mentioned() if one.is_a_source]

    @cached_property
    def _groups(self) -> list[Group]:
        groups = filter(None, map(self._source_set.group_of, self._source_set.mentioned()))
        return sorted(groups, key=lambda group: not group.is_chosen)

    @property
    def _sharing(self) -> Sharing:
        return Sharing(self._named, self._groups, self._state)

    @cached_property
    def _pool(self) -> "Pool | None":
        """The children's passages, if the question can choose among them. A search keeps its own rule."""
        focus = self._state.focus
        groups = [
            group
            for group in self._groups
            if not (group.is_chosen or isinstance(group.parent.ref.selector, Search))
            # In `reference` a glob's files are not read, and a diff's are.
            and (self._renderer.mode != "reference" or group.parent.document)
        ]
        if not (groups and focus and (focus.question or self._state.steering)):
            return None
        from atref._plan.pool import pooled
        from atref._plan.steering import steering

        with blaming(*(group.parent.ref for group in groups)):
            question, places = steering(self._state, follows=self._source_set.codebase() is not None)
            pool = pooled(question, places, groups, self._state) if question else None
            if pool:
                pool.keep_only_new(self._renderer.room)
            return pool

    def _layouts(self, allocation: Allocation) -> list[Layout]:
        return layouts(allocation, self._source_set)

    def _excess(self, layout: Layout) -> int:
        return self._renderer.used(layout.context, layout.rows.values()) - self._budget

    def _first_to_fit(self, options: list[Layout]) -> Layout | None:
        return next((option for option in options if self._excess(option) <= 0), None)


def _images_within(rows: Rows, limits: Limits) -> tuple[set[Candidate], Refusal | None]:
    """The first images, with named ones before derived ones, and why the rest cannot go, if there are any."""
    kept: set[Candidate] = set()
    size = 0
    for candidate in sorted(rows, key=lambda one: one.tier != "named"):
        image = rows[candidate].image
        if image is None:
            continue
        size += len(image.data)
        if len(kept) == limits.prompt_images:
            return kept, Refusal("too_large", phrase("too_many_images", limit=limits.prompt_images))
        if size > limits.prompt_image_bytes:
            return kept, Refusal(
                "too_large", phrase("too_many_image_bytes", limit=byte_size(limits.prompt_image_bytes))
            )
        kept.add(candidate)
    return kept, None
