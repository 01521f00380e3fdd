"""One attempt at sharing out some room among the sources, going by the sum of their sizes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._kinds.load import Loader
from atref._limits import Limits
from atref._plan.budget import Claim, allot
from atref._plan.candidate import Candidate
from atref._plan.draft import Draft, Spender
from atref._plan.family import Family
from atref._plan.forms import Forms
from atref._plan.outcome import Outcome, blaming
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._plan.pool import Pool

# Up to this part of the budget, the name of a file that did not fit comes before a later, smaller file.
_NAMES_PART = 20
# And up to this part, it comes before the last of the passages that the question chose.
_NAMES_PART_IN_FOCUS = 50
# A diff's list of files must not crowd out the changes that answer the question.
_SUMMARY_PART = 4


class Sharing:
    def __init__(
        self, named: Sequence[Candidate], families: Sequence[Family], forms: Forms, loader: Loader, limits: Limits
    ) -> None:
        self._named = named
        self._families = families
        self._forms = forms
        self._loader = loader
        self._limits = limits
        self._budget = forms.budget
        self._half = forms.budget // 2

    def share(self, room: int, reserve: int, pool: "Pool | None") -> Draft:
        """Named sources come first, then the pool's passages or derived sources in order. `reserve` is for notes."""
        draft = Draft({one: self._starting_form(one) for one in self._named})
        taken = sum(form.size if one.has_choice else min(form.size, self._half) for one, form in draft.sent().items())
        self._upgrade_named(self._spender(draft, room - reserve - taken))

        named = draft.sent()
        claims = [one.claim(form) for one, form in named.items()]
        whole = sum(claim.size for claim in claims)
        taken = whole if whole <= room else sum(claim.under(self._half) for claim in claims)
        spender = self._spender(draft, room - reserve - taken)
        if pool is None:
            spender.owed = whole - taken
            self._spend_on_derived(spender, self._budget // _NAMES_PART, self._half)
            return self._cut_to_fit(draft, draft.sent(), room, reserve + draft.names_size)
        if whole > room:
            # Whoever asks about a glob wants an answer from it too, so it shares with the named on equal terms.
            spender.spare = allot([*claims, Claim(room, 0, True)], room, self._half, reserve)[-1] or 0
        filled = self._fill(pool, spender)
        return self._cut_to_fit(draft, named, room - filled - draft.names_size, reserve)

    def topped_up(self, draft: Draft, spare: int) -> Draft:
        """A copy, with the spare room spent on better forms, further children and last their names."""
        spender = self._spender(draft.copy(), spare)
        self._upgrade_named(spender)
        self._spend_on_derived(spender, name_room=0)
        for family in self._families:
            if family.is_ranked:
                spender.name(family, self._budget)
            else:
                spender.admit(family, self._budget)
        return spender.draft

    def _starting_form(self, named: Candidate) -> Outcome:
        form, most = named.starting_form(), self._budget // _SUMMARY_PART
        is_summary = any(family.parent is named and family.is_ranked for family in self._families)
        return named.cutter.cut(most) if is_summary and form.size > most else form

    def _fill(self, pool: "Pool", spender: Spender) -> int:
        """Returns the size of the passages, and of the chosen children that come before them."""
        before = spender.spare
        for family in self._families:
            if family.is_chosen:
                spender.admit(family, name_room=0)
                spender.upgrade([child for child in family.pulled if child.tier == "derived"], family.size)
        chosen = before - spender.spare
        name_room = min(self._budget // _NAMES_PART_IN_FOCUS, max(0, spender.spare) // 10)
        with blaming(*(family.parent.ref for family in self._families if family.is_ranked)):
            filling = pool.fill(spender.spare - name_room)
        spender.draft.forms |= filling.forms
        spender.draft.is_chosen = not filling.is_all
        spender.spare -= filling.size
        for family in self._families:
            if family.is_ranked:
                spender.name(family, name_room)
        return chosen + filling.size

    def _cut_to_fit(self, draft: Draft, sent: dict[Candidate, Outcome], room: int, reserve: int) -> Draft:
        shares = allot([one.claim(form) for one, form in sent.items()], room, self._half, reserve)
        for (candidate, form), share in zip(sent.items(), shares, strict=True):
            if share is None and candidate.tier == "derived":
                del draft.forms[candidate]
            else:
                draft.forms[candidate] = self._within(share, candidate, form)
        return draft

    def _within(self, share: int | None, candidate: Candidate, form: Outcome) -> Outcome:
        if share is None:
            return self._forms.note("dropped", candidate.ref, Refusal("budget", phrase("dropped")))
        return form if share >= form.size else candidate.cutter.cut(share)

    def _upgrade_named(self, spender: Spender) -> None:
        """The smallest first, so that as many as can be are whole."""
        spender.upgrade(sorted(self._named, key=lambda one: one.best.size), len(self._named))

    def _spend_on_derived(self, spender: Spender, name_room: int, ceiling: int | None = None) -> None:
        for family in self._families:
            if not (family.is_ranked and spender.draft.is_chosen):
                spender.admit(family, name_room, ceiling)
        derived = [one for one in spender.draft.forms if one.tier == "derived"]
        spender.upgrade(derived, sum(family.size for family in self._families))

    def _spender(self, draft: Draft, spare: int) -> Spender:
        return Spender(draft, spare, self._forms, self._loader, self._limits)
