"""One source while it is being planned: it loads when it must, and offers each form that the mode allows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loaded
from atref._lazy import cached_property
from atref._limits import TOO_LARGE
from atref._plan.context import is_replacing
from atref._plan.focus import Focus
from atref._plan.rendering import Cutter, Outcome, Renderer, blaming
from atref._read.document import Document, Picture, Text, Unreadable
from atref._read.lines import Oversized
from atref._settings.values import Mode
from atref._types import Kind, Status, Tier
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._plan.sent import SentLines

# We cannot send these, but an agent's own tools may be able to open them.
_LEFT_TO_THE_AGENT = ("binary", "too_large", "no_text", "missing_extra", "unsupported")
# The file was read, and does not hold what the selector asks for.
_MISSES = ("no_symbol", "no_match", "bad_range")


@dataclass
class PlanState:
    """What every part of one plan works with, and all that it has decided between one layout and the next."""

    call: Call
    renderer: Renderer
    focus: Focus | None
    # A tool's search is not, and so is never answered with the project's map.
    is_for_a_prompt: bool = False
    # Why no image can be sent besides those that are kept, once the prompt has as many as it may carry.
    no_more_images: Refusal | None = None
    kept_images: set["Candidate"] = field(default_factory=set)
    # Lesser forms that now count as their sources' best, so that the room that they do not use is free for others.
    settled: dict["Candidate", Outcome] = field(default_factory=dict)
    # The rows that a mention such as `@related` adds. They are decided before any glob gets its room.
    extras: dict["Candidate", dict["Candidate", Outcome]] = field(default_factory=dict)
    # Once the other mentions have their room: what they send, which a glob then leaves out, and those that steer it.
    sent: "SentLines | None" = None
    steering: Sequence[Loaded] = ()


class _Fullest(NamedTuple):
    """A form `overflows` if it is only as much as the budget could hold of something larger."""

    form: Outcome
    overflows: bool = False


def is_only_pointed_at(ref: Ref, mode: Mode) -> bool:
    return mode == "reference" and ref.opens_in is not None


class Candidate:
    """Each form is worked out at most once, and never changes. Which is the best depends on the plan's `state`."""

    def __init__(
        self, found: Found, tier: Tier, state: PlanState, loaded: Loaded | None = None, is_pending: bool = False
    ) -> None:
        self.found = found
        self.tier: Tier = tier
        self.loaded = loaded
        self._state = state
        self._renderer = state.renderer
        self._loader = state.call.loader
        self._is_pending = is_pending

    @property
    def ref(self) -> Ref:
        return self.loaded.ref if self.loaded else self.found.ref

    @property
    def document(self) -> Document | None:
        return self.loaded.document if self.loaded else None

    @property
    def kind(self) -> Kind:
        return (self.document and self.document.kind) or self.ref.kind.name

    @property
    def is_a_source(self) -> bool:
        """A glob that has matches is none itself."""
        return self.loaded is None or self.loaded.document is not None

    @property
    def needs_loading(self) -> bool:
        """Whether its best form cannot be told without reading it."""
        return not (self.loaded or self.found.refusal or self._is_pending or self._is_only_pointed_at)

    @property
    def is_miss(self) -> bool:
        return self.is_repeat or (isinstance(self.document, Unreadable) and self.document.refusal.reason in _MISSES)

    @property
    def is_repeat(self) -> bool:
        """Whether another mention sends all of it."""
        return isinstance(self.document, Unreadable) and self.document.refusal.reason == "unchanged"

    @property
    def has_choice(self) -> bool:
        """Whether, in `auto`, it gives way to an outline or a marker.

        A search is cut instead, since no agent can redo it. So is a named source that has something better to give.
        """
        is_search = isinstance(self.document, Text) and self.document.is_useful_in_part and self.ref.selector
        return self._is_left_to_the_agent and not is_search and not (self.tier == "named" and self.stand_in)

    @property
    def is_unchanged(self) -> bool:
        may_be_seen = bool(self._renderer.seen) and isinstance(self.document, Text)
        settled = self._state.settled.get(self)
        is_settled = settled is not None and settled.reason == "unchanged"
        return is_settled or (may_be_seen and self._as_a_whole.reason == "unchanged")

    def is_too_large(self) -> bool:
        """Whether it cannot be sent whole, however little else there is. It loads the source."""
        self.load()
        if isinstance(self.document, Text):
            return self._as_a_whole.size > self._renderer.budget
        return isinstance(self.document, Oversized)

    def load(self) -> None:
        if self.needs_loading:
            self.loaded = self._loader.load_to_keep(self.found, self.tier)
            if self._state.sent and self.tier == "derived" and self.document:
                rest = self._state.sent.rest_of(self.ref, self.document)
                self.loaded = self.loaded._replace(document=rest, ref=replace(self.ref, notes=rest.notes))

    @property
    def best(self) -> Outcome:
        """The most that there is to send, after what the plan has decided."""
        state = self._state
        if self in state.settled:
            return state.settled[self]
        form = self._fullest.form
        if form.image and state.no_more_images and self not in state.kept_images:
            return self._without_its_image
        return form

    @property
    def overflows(self) -> bool:
        """Whether `best` is only as much as the budget could hold of something larger."""
        return self not in self._state.settled and self._fullest.overflows

    @property
    def opens_to_start(self) -> bool:
        """Whether `starting_form` has to read it. Only reading tells whether a selector finds anything."""
        return self.needs_loading and (not self._is_left_to_the_agent or self.ref.selector is not None)

    def starting_form(self) -> Outcome:
        """What it is first given room for: in `auto` a marker, which is upgraded once every source has its own."""
        if self.needs_loading and not self.opens_to_start:
            return self._marker
        best = self.best
        return self._marker if self.has_choice and best.status in ("whole", "cut") else best

    @cached_property
    def outlines(self) -> list[Outcome]:
        """The whole outline, then ever shallower ones. Without definitions there is none."""
        from atref._read.digest import outlines

        self.load()
        try:
            with self._loader.working(), blaming(self.ref):
                excerpts = outlines(self._definitions())
        except Refusal:
            return []
        written = (self._renderer.content("outline", self.kind, self.ref, excerpt) for excerpt in excerpts)
        return [self._renderer.unless_seen(self.ref, outline._replace(reason="budget")) for outline in written]

    @cached_property
    def fuller(self) -> Outcome | None:
        """More than the whole, as a patch is with the rest of its functions. It gets only room that is left over."""
        loaded = self._loader.fuller(self.loaded) if self.loaded else None
        if not (loaded and isinstance(loaded.document, Text)):
            return None
        form = self._renderer.content("whole", self.kind, loaded.ref, loaded.document.whole())
        return self._renderer.unless_seen(self.ref, form)._replace(remarks=loaded.document.remarks)

    @cached_property
    def stand_in(self) -> Text | None:
        """What gives more than its two ends do. The passages of a derived source are chosen with its group's."""
        document, focus = self.document, self._state.focus
        if focus is None or document is None or isinstance(document, Picture):
            return None
        try:
            with self._loader.working(), blaming(self.ref):
                chosen = focus.passages_of(document, self.ref) if self.tier == "named" else None
                chosen = chosen and self._without_held(chosen)
                found = chosen or document.digest()
        except Refusal:
            return None
        if found and isinstance(document, Oversized):
            self.describe(chosen or (document.blank() if document.blank else found))
        return found

    @cached_property
    def cutter(self) -> Cutter:
        """Of its passages or its digest if it has those, and else of its two ends."""
        if self.stand_in:
            return Cutter(self.stand_in, self.kind, self.ref, self._renderer, None)
        assert isinstance(self.document, Text)
        return Cutter(self.document, self.kind, self.ref, self._renderer, self._as_a_whole)

    def needs_no_more(self, form: Outcome) -> bool:
        """Whether this is a lesser form that more room would not improve, short of room for the whole."""
        is_lesser = self.tier == "named" and form is not self.best
        return is_lesser and self.stand_in is not None and self.cutter.has_no_more_than(form)

    def describe(self, read: Document) -> None:
        """What is too large to load shows its encoding only once it is read. A converted text has been."""
        if self.loaded and isinstance(self.document, Oversized) and self.document.kind is None:
            described = replace(self.document, encoding=read.encoding, remarks=read.remarks)
            self.loaded = self.loaded._replace(document=described, ref=replace(self.ref, notes=read.notes))

    def _without_held(self, chosen: Text) -> Text:
        from atref._rank.chosen import Focused

        if not isinstance(chosen, Focused):
            return chosen
        new = self._renderer.lacking(chosen.relevant, lambda _: (self.ref, chosen.text), self._renderer.room)
        return replace(chosen, relevant=new.passages)

    def _definitions(self) -> Sequence[Definition]:
        document = self.document
        if isinstance(document, Oversized):
            document = document.read()
            self.describe(document)
        return document.definitions() if document else ()

    @property
    def _is_only_pointed_at(self) -> bool:
        return is_only_pointed_at(self.found.ref, self._renderer.mode)

    @property
    def _is_left_to_the_agent(self) -> bool:
        return self._renderer.mode == "auto" and self.found.ref.opens_in == "workspace"

    @cached_property
    def _marker(self) -> Outcome:
        return self._renderer.marker(self.ref, Refusal("budget", phrase("marked")))

    @cached_property
    def _fullest(self) -> _Fullest:
        renderer = self._renderer
        if self.found.refusal:
            return _Fullest(renderer.note("refused", self.ref, self.found.refusal, self.found.stands_for))
        if self._is_only_pointed_at:
            return _Fullest(renderer.marker(self.ref))
        if self._is_pending:
            return _Fullest(Outcome("pending", "", 0, message=phrase("pending")))
        self.load()
        document = self.document
        if isinstance(document, Picture):
            return _Fullest(renderer.unless_seen(self.ref, renderer.image(self.ref, document.image)))
        if isinstance(document, Text):
            return self._within_reason(document)
        assert isinstance(document, Unreadable)
        if isinstance(document, Oversized) and self.stand_in:
            return self._most_of_the_stand_in()
        if self._is_left_to_the_agent and document.refusal.reason in _LEFT_TO_THE_AGENT:
            return _Fullest(renderer.marker(self.ref, document.refusal))
        return _Fullest(renderer.note("refused", self.ref, document.refusal))

    def _within_reason(self, text: Text) -> _Fullest:
        renderer, whole = self._renderer, self._as_a_whole
        if whole.size <= TOO_LARGE * renderer.budget or text.is_useful_in_part or self._is_left_to_the_agent:
            return _Fullest(whole)
        if self.stand_in:
            return self._most_of_the_stand_in()
        message = phrase("tenfold", size=whole.size, budget=renderer.budget, next=text.how_to_narrow)
        return _Fullest(renderer.note("refused", self.ref, Refusal("too_large", message)))

    def _most_of_the_stand_in(self) -> _Fullest:
        most = self.cutter.cut(self._renderer.room)
        return _Fullest(most, overflows=not self.cutter.has_no_more_than(most))

    @cached_property
    def _as_a_whole(self) -> Outcome:
        text = self.document
        assert isinstance(text, Text)
        with blaming(self.ref):
            excerpt = text.whole()
        status: Status = "outline" if text.status_of_a_part == "outline" else "whole"
        whole = self._renderer.content(status, self.kind, self.ref, excerpt)
        if excerpt.partial:
            whole = whole._replace(status="cut", reason="too_large")
        whole = self._renderer.unless_seen(self.ref, whole)
        # What the model has of it may be the fuller form.
        if is_replacing(whole.text) and self.fuller and self.fuller.reason == "unchanged":
            return self.fuller
        return whole

    @cached_property
    def _without_its_image(self) -> Outcome:
        why = self._state.no_more_images
        assert why
        if self._is_left_to_the_agent:
            return self._renderer.marker(self.ref, why)
        return self._renderer.note("dropped", self.ref, why)
