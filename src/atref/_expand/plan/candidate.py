"""One source while it is being planned: it loads when it must, and offers each form that the mode allows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from atref._errors import Refusal
from atref._expand.load import Loaded, Loader
from atref._expand.plan.budget import Claim
from atref._expand.plan.forms import Forms, longest_fitting
from atref._expand.plan.outcome import Outcome
from atref._formats.document import Document, Picture, Text, Unreadable
from atref._formats.oversized import Oversized
from atref._formats.symbols.definition import Definition
from atref._kinds.kind import Found, Ref
from atref._limits import TOO_LARGE
from atref._types import Kind, Tier
from atref._wording import say

# Less than this says nothing about a source.
_STUB_CHARS = 80
# We cannot send these, but an agent's own tools may be able to open them.
_LEFT_TO_THE_AGENT = ("binary", "too_large", "no_text", "missing_extra", "unsupported")
# The file was read, and does not hold what the selector asks for.
_MISSES = ("no_symbol", "no_match", "bad_range")


class Candidate:
    def __init__(self, found: Found, tier: Tier, forms: Forms, loader: Loader, is_pending: bool = False) -> None:
        self.found = found
        self.tier: Tier = tier
        self.loaded: Loaded | None = None
        self._forms = forms
        self._loader = loader
        self._is_pending = is_pending
        self._cuts: dict[int, Outcome] = {}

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
        return isinstance(self.document, Unreadable) and self.document.refusal.reason in _MISSES

    @property
    def has_choice(self) -> bool:
        """Whether, in `auto`, it gives way to an outline or a marker. A search is cut instead: no agent can redo it."""
        is_search = isinstance(self.document, Text) and self.document.is_useful_in_part and self.ref.selector
        return self._is_left_to_the_agent and not is_search

    def load(self) -> None:
        if self.needs_loading:
            self.loaded = self._loader.load_to_keep(self.found, self.tier)

    @cached_property
    def best(self) -> Outcome:
        """The most that there is to send."""
        forms = self._forms
        if self.found.refusal:
            return forms.note("refused", self.ref, self.found.refusal, self.found.stands_for)
        if self._is_only_pointed_at:
            return forms.marker(self.ref)
        if self._is_pending:
            return Outcome("pending", "", 0, message=say("pending"))
        self.load()
        document = self.document
        if isinstance(document, Picture):
            return forms.unless_seen(self.ref, forms.image(self.ref, document.image))
        if isinstance(document, Text):
            return self._whole(document)
        assert isinstance(document, Unreadable)
        if self._is_left_to_the_agent and document.refusal.reason in _LEFT_TO_THE_AGENT:
            return forms.marker(self.ref, document.refusal)
        return forms.note("refused", self.ref, document.refusal)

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
        from atref._formats.symbols.outline import outlines

        self.load()
        try:
            with self._loader.working():
                excerpts = outlines(self._definitions())
        except Refusal:
            return []
        written = (self._forms.content("outline", self.kind, self.ref, excerpt) for excerpt in excerpts)
        return [self._forms.unless_seen(self.ref, outline._replace(reason="budget")) for outline in written]

    def claim(self, form: Outcome) -> Claim:
        can_be_cut = form.status in ("whole", "cut") and isinstance(self.document, Text) and not self.has_choice
        # A derived source is never cut below half the budget.
        if not can_be_cut or (self.tier == "derived" and form.size <= self._forms.budget // 2):
            return Claim(form.size, form.size, self.tier == "named")
        return Claim(form.size, min(form.size, self._stub.size), self.tier == "named")

    def cut(self, room: int) -> Outcome:
        if room not in self._cuts:
            whole = len(self.best.text), self.best.size
            self._cuts[room] = longest_fitting(self._cutter, (_STUB_CHARS, self._stub), whole, room)
        return self._cuts[room]

    def settle_if_seen(self, form: Outcome) -> bool:
        """Where the model has this very cut already, that is all that the source needs from now on."""
        unchanged = self._forms.unless_seen(self.ref, form) if form.status == "cut" else form
        if unchanged is not form:
            self.best = unchanged
        return unchanged is not form

    def _definitions(self) -> Sequence[Definition]:
        document = self.document
        if self.loaded and isinstance(document, Oversized):
            lines = document.read()
            described = replace(document, encoding=lines.encoding, remarks=lines.remarks)
            self.loaded, document = self.loaded._replace(document=described), lines
        return document.definitions() if document else ()

    @property
    def _is_only_pointed_at(self) -> bool:
        return self._forms.mode == "reference" and self.found.ref.kind.opens_in is not None

    @property
    def _is_left_to_the_agent(self) -> bool:
        return self._forms.mode == "auto" and self.found.ref.kind.opens_in == "workspace"

    @cached_property
    def _marker(self) -> Outcome:
        return self._forms.marker(self.ref, Refusal("budget", say("marked")))

    @cached_property
    def _stub(self) -> Outcome:
        return self._cutter(_STUB_CHARS)

    @property
    def _cutter(self) -> Callable[[int], Outcome]:
        text = self.document
        assert isinstance(text, Text)
        return lambda keep: self._forms.content("cut", self.kind, self.ref, text.cut(keep))._replace(reason="budget")

    def _whole(self, text: Text) -> Outcome:
        forms, excerpt = self._forms, text.whole()
        whole = forms.content("whole", self.kind, self.ref, excerpt)
        if excerpt.partial:
            whole = whole._replace(status="cut", reason="too_large")
        whole = forms.unless_seen(self.ref, whole)
        if whole.size <= TOO_LARGE * forms.budget or text.is_useful_in_part or self._is_left_to_the_agent:
            return whole
        message = say("tenfold", size=whole.size, budget=forms.budget, next=text.how_to_narrow)
        return forms.note("refused", self.ref, Refusal("too_large", message))
