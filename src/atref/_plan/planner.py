"""Fits the sources into the budget, and proves it on the context as rendered, since no tokenizer's counts add up."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from atref._kinds.call import Call
from atref._lazy import cached_property
from atref._plan.candidate import Candidate
from atref._plan.draft import Draft
from atref._plan.family import Family
from atref._plan.forms import Forms
from atref._plan.image_limits import images_within
from atref._plan.layout import Layout, layouts
from atref._plan.outcome import SourceFailed, blaming
from atref._plan.roster import Roster
from atref._plan.sharing import Sharing
from atref._syntax.selectors import Search

if TYPE_CHECKING:
    from atref._plan.pool import Pool

# Notes get room of their own up to this part of the budget. Past it, a count of them does.
_NOTES_PART = 4
_ATTEMPTS = 4


def plan(roster: Roster, forms: Forms, call: Call) -> Layout:
    try:
        return Planner(roster, forms, call).plan()
    except SourceFailed as failure:
        roster.refuse(failure.refs, failure.refusal)
    return plan(roster, forms, call)


class Planner:
    def __init__(self, roster: Roster, forms: Forms, call: Call) -> None:
        self._call = call
        self._roster = roster
        self._forms = forms
        self._loader = call.loader
        self._limits = call.limits
        self._budget = forms.budget

    @cached_property
    def _families(self) -> list[Family]:
        families = filter(None, map(self._roster.family_of, self._roster.mentioned()))
        return sorted(families, key=lambda family: not family.is_chosen)

    @cached_property
    def _named(self) -> list[Candidate]:
        return [one for one in self._roster.mentioned() if one.is_a_source]

    @cached_property
    def _sharing(self) -> Sharing:
        return Sharing(self._named, self._families, self._forms, self._loader, self._limits)

    @cached_property
    def _pool(self) -> "Pool | None":
        """The children's passages, if the question can choose among them. A search keeps its own rule."""
        focus = self._roster.focus
        families = [
            family
            for family in self._families
            if not (family.is_chosen or isinstance(family.parent.ref.selector, Search))
            # In `reference` a glob's files are not read, and a diff's are.
            and (self._forms.mode != "reference" or family.parent.document)
        ]
        if not (families and focus and focus.question):
            return None
        from atref._plan.pool import pooled

        with blaming(*(family.parent.ref for family in families)):
            return pooled(focus.question, families, self._call, self._forms, self._loader)

    def plan(self) -> Layout:
        while True:
            layout = self._topped_up(self._everything() or self._shared_out())
            if not (self._limit_images(layout) or self._settle(layout)):
                return layout

    def _limit_images(self, layout: Layout) -> bool:
        """Only images that the budget has room for count towards the limits. Returns whether any had to go."""
        kept, why = images_within(layout.rows, self._limits)
        if why is None:
            return False
        self._forms.no_more_images = why
        children = (child for family in self._families for child in family.pulled)
        for candidate in {*self._named, *children, *layout.rows} - kept:
            candidate.give_up_its_image()
        return True

    def _settle(self, layout: Layout) -> bool:
        """Only a finished layout shows which sources need less than their share. Returns whether any did."""
        cuts = {one: form for one, form in layout.rows.items() if form.status in ("cut", "outline")}
        seen = {one: self._forms.unless_seen(one.ref, form) for one, form in cuts.items()}
        settling = {one: form for one, form in seen.items() if form is not cuts[one]}
        if not settling and len(layout.rows) > 1:
            # The larger half goes first, since the room that they free may let the others go whole.
            modest = sorted((one for one in cuts if one.needs_no_more(cuts[one])), key=lambda one: -one.best.size)
            settling = {one: cuts[one] for one in modest[: (len(modest) + 1) // 2]}
        for candidate, form in settling.items():
            candidate.settle(form)
        return bool(settling)

    def _everything(self) -> Layout | None:
        """Every source at its best, if that fits. It stops reading as soon as that is out of the question."""
        draft = Draft({})
        # Each size is rounded up, which must not add up to giving up while everything still fits.
        rounding = self._forms.count("") + 1
        size = 0
        for candidate in self._all_sources():
            if candidate.needs_loading and self._loader.is_used_up:
                return None
            if candidate.tier == "derived" and candidate.is_too_large() and self._pool:
                return None
            best = candidate.best
            if candidate not in draft.forms and not (candidate.tier == "derived" and candidate.is_miss):
                draft.forms[candidate] = best
                size += 0 if best.is_note else best.size - rounding
            if size > self._budget or (candidate.overflows and self._families):
                return None
        return self._first_to_fit(self._layouts(draft))

    def _all_sources(self) -> Iterator[Candidate]:
        yield from self._roster.written_out()
        for candidate in self._roster.mentioned():
            if candidate.is_a_source:
                yield candidate
            yield from self._roster.family_of(candidate) or ()

    def _shared_out(self) -> Layout:
        """Shares out the room, measures, and shares out less for as long as the result is over the budget."""
        room = self._forms.room
        named = {one: one.best for one in self._named}
        needed = sum(best.size for best in named.values() if not best.is_note)
        pool = self._pool
        has_summary = pool and any(family.parent in named for family in self._families)
        # Named sources that fit together stay whole, even if that leaves no room for a note.
        may_be_whole = not has_summary and not any(one.overflows for one in named)
        named_only = self._first_to_fit(self._layouts(Draft(named))) if may_be_whole else None
        if named_only:
            room = max(room, needed)
        reserve = squeeze = 0
        attempts = _ATTEMPTS
        while True:
            options = every_note, counted, bare = self._layouts(self._sharing.share(room, reserve, pool))
            wanted = every_note if every_note.notes_size <= self._budget // _NOTES_PART else counted
            excess = self._excess(wanted)
            if attempts and excess > 0:
                attempts -= 1
                reserve = max(wanted.notes_size, reserve + excess)
            elif layout := self._first_to_fit(options):
                return layout
            else:
                squeeze = max(2 * squeeze, self._excess(bare))
                room -= squeeze
                if named_only and room < needed:
                    return named_only

    def _topped_up(self, layout: Layout) -> Layout:
        """The parts add up to a little more than the whole. What that leaves over goes to whatever it can hold."""
        doubt = 0
        for _ in range(_ATTEMPTS):
            draft = self._sharing.topped_up(layout.draft, -self._excess(layout) - doubt)
            if draft == layout.draft:
                break
            # The notes must not shrink for it.
            options = self._layouts(draft)[: layout.brevity + 1]
            if fuller := self._first_to_fit(options):
                layout = fuller
            else:
                doubt += self._excess(options[-1])
        return layout

    def _layouts(self, draft: Draft) -> list[Layout]:
        return layouts(draft, self._roster, self._forms)

    def _excess(self, layout: Layout) -> int:
        return self._forms.used(layout.context, layout.rows.values()) - self._budget

    def _first_to_fit(self, options: list[Layout]) -> Layout | None:
        return next((option for option in options if self._excess(option) <= 0), None)
