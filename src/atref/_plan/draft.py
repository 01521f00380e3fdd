"""Spends room on sources that have none yet, or that could have a better form. It never takes any back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from atref._kinds.load import Loader
from atref._limits import Limits
from atref._plan import context
from atref._plan.candidate import Candidate
from atref._plan.family import Family
from atref._plan.forms import Forms
from atref._plan.outcome import Outcome
from atref._plan.patience import Patience
from atref._text import visible

# The forms to try in place of the present one, best first.
Step = Callable[[Candidate, Outcome], Sequence[Outcome]]


@dataclass
class Draft:
    """A child that has no form is dropped. `names` has those of them that the model is told of by name."""

    forms: dict[Candidate, Outcome]
    names: dict[Candidate, Family] = field(default_factory=dict)
    names_size: int = 0
    # The families of which a limit on reading, and not the budget, kept children out.
    unread: set[Family] = field(default_factory=set)
    # The question has chosen what stays, and more is there than fits.
    is_chosen: bool = False

    def sent(self) -> dict[Candidate, Outcome]:
        return {one: form for one, form in self.forms.items() if not form.is_note}

    def copy(self) -> "Draft":
        return Draft(dict(self.forms), dict(self.names), self.names_size, set(self.unread), self.is_chosen)


class Spender:
    """Changes `draft` in place. `spare` is the room that is left, and `owed` what cut sources lack of their whole."""

    def __init__(self, draft: Draft, spare: int, forms: Forms, loader: Loader, limits: Limits) -> None:
        self.draft = draft
        self.spare = spare
        self._forms = forms
        self._loader = loader
        self._limits = limits
        self.owed = 0
        self._is_filling_gaps = False

    def admit(self, family: Family, name_room: int, ceiling: int | None = None) -> None:
        """Gives each child its starting form, in order, if that fits. If not, it is named, within `name_room`.

        One that can be cut is charged no more than `ceiling`.
        """
        patience = self._patience(family.size, by_size=not self._forms.seen)
        passed_over = 0
        for child in family:
            if child.tier == "named" or child in self.draft.forms:
                continue
            if self._loader.is_used_up and not child.loaded and not child.found.refusal:
                if not passed_over:
                    self.draft.unread.add(family)
                return
            if not child.opens_to_start or patience.allows(child, self.spare):
                if self._admitted(child, ceiling):
                    continue
                patience.failed(child)
            self._is_filling_gaps = True
            passed_over += 1
            is_named = family.shares_a_row and self._name(child, family, name_room)
            if not is_named and patience.limit is not None and passed_over > patience.limit:
                return

    def name(self, family: Family, name_room: int) -> None:
        """Names the children that have no form, in order, until there is no room for one."""
        for child in family:
            is_unsent = child not in self.draft.forms and not child.found.refusal and not child.is_miss
            if is_unsent and not self._name(child, family, name_room):
                return

    def upgrade(self, candidates: Iterable[Candidate], out_of: int) -> None:
        """For `auto`. Going in order, gives content where it fits, then short outlines, then fuller ones.

        `out_of` is how many sources there are, with those that were dropped.
        """
        forms = self.draft.forms
        free = [
            one for one in candidates if one in forms and forms[one].status in ("marker", "outline") and one.has_choice
        ]
        for step in (_content, _short_outline, _fuller_outlines):
            patience = self._patience(out_of, by_size=step is _content and not self._forms.seen)
            for candidate in free:
                if _is_final(candidate, forms[candidate]):
                    continue
                is_free_to_try = step is _content and candidate.loaded
                if is_free_to_try or patience.allows(candidate, self.spare):
                    self._try(step, candidate, patience)

    def _admitted(self, child: Candidate, ceiling: int | None) -> bool:
        """A refusal and a miss take no room here: their notes are fitted afterwards, and may shrink to a count."""
        form = child.starting_form()
        if child.is_miss:
            return True
        size = 0 if form.is_note else form.size
        if self._is_filling_gaps:
            # Once one has not fitted, a later one gets only the room that no earlier source can use.
            cost, room = size, self.spare - self.owed
        else:
            cost, room = min(size, child.claim(form).under(ceiling or size)), self.spare
        if cost > max(0, room):
            return False
        self.owed += size - cost
        self.draft.forms[child] = form
        self.draft.names.pop(child, None)
        self.spare -= cost
        return True

    def _name(self, child: Candidate, family: Family, name_room: int) -> bool:
        draft = self.draft
        if child in draft.names:
            return True
        # A name is worth less than the rest of a source that is cut.
        room = min(self.spare - self.owed, name_room - draft.names_size)
        if room <= 0:
            return False
        cost = self._forms.line_size(visible(child.ref.target))
        if family not in draft.names.values():
            cost += self._forms.line_size(context.left_out(family.parent.ref, []))
        if cost > room:
            return False
        draft.names[child] = family
        draft.names_size += cost
        self.spare -= cost
        return True

    def _try(self, step: Step, candidate: Candidate, patience: Patience) -> None:
        now = self.draft.forms[candidate]
        if candidate.needs_loading and self._loader.is_used_up:
            return
        for form in step(candidate, now):
            cost = (0 if form.is_note else form.size) - now.size
            if cost <= max(0, self.spare):
                self.draft.forms[candidate] = form
                self.spare -= cost
                return
        if step is not _fuller_outlines:
            patience.failed(candidate)

    def _patience(self, sources: int, by_size: bool) -> Patience:
        limit = self._limits.passed_over_files if sources > self._limits.weighed_files else None
        return Patience(limit, self._forms.smallest, by_size)


def _is_final(candidate: Candidate, now: Outcome) -> bool:
    """Whether it has all that there is to send. A marker for what is too large can still become an outline."""
    is_best = not candidate.needs_loading and now is candidate.best
    return is_best and not (now.status == "marker" and now.reason == "too_large")


def _content(candidate: Candidate, now: Outcome) -> list[Outcome]:
    is_downgrade = candidate.best.status == "marker" and candidate.best.reason == "too_large" and _is_outline(now)
    return [] if is_downgrade else [candidate.best]


def _short_outline(candidate: Candidate, now: Outcome) -> list[Outcome]:
    return [now] if _is_outline(now) else candidate.outlines[-1:]


def _fuller_outlines(candidate: Candidate, now: Outcome) -> list[Outcome]:
    return candidate.outlines[: candidate.outlines.index(now)] if _is_outline(now) else []


def _is_outline(form: Outcome) -> bool:
    """For a form that is not the source's best: an unchanged one then stands for an outline."""
    return form.status == "outline" or form.reason == "unchanged"
