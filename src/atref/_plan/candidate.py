"""One source while it is being planned: it loads when it must, and offers each form that the mode allows."""

from collections.abc import Sequence
from dataclasses import replace

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._kinds.kind import Found, Ref
from atref._kinds.load import Loaded, Loader
from atref._lazy import cached_property
from atref._limits import TOO_LARGE
from atref._plan.budget import Claim
from atref._plan.cutter import Cutter
from atref._plan.focus import Focus
from atref._plan.forms import Forms
from atref._plan.outcome import Outcome, blaming
from atref._read.document import Document, Picture, Text, Unreadable
from atref._read.lines import Oversized
from atref._types import Kind, Status, Tier
from atref._wording import phrase

# We cannot send these, but an agent's own tools may be able to open them.
_LEFT_TO_THE_AGENT = ("binary", "too_large", "no_text", "missing_extra", "unsupported")
# The file was read, and does not hold what the selector asks for.
_MISSES = ("no_symbol", "no_match", "bad_range")


class Candidate:
    def __init__(
        self, found: Found, tier: Tier, forms: Forms, loader: Loader, focus: Focus | None, is_pending: bool = False
    ) -> None:
        self.found = found
        self.tier: Tier = tier
        self.loaded: Loaded | None = None
        self._forms = forms
        self._loader = loader
        self._focus = focus
        self._is_pending = is_pending
        # Whether `best` is only as much as the budget could hold of something larger.
        self.overflows = False
        self._is_settled = False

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
        """Whether, in `auto`, it gives way to an outline or a marker.

        A search is cut instead, since no agent can redo it. So is a named source that has something better to give.
        """
        is_search = isinstance(self.document, Text) and self.document.is_useful_in_part and self.ref.selector
        return self._is_left_to_the_agent and not is_search and not (self.tier == "named" and self.stand_in)

    @property
    def is_unchanged(self) -> bool:
        may_be_seen = bool(self._forms.seen) and isinstance(self.document, Text)
        return self._is_settled or (may_be_seen and self._as_a_whole.reason == "unchanged")

    def is_too_large(self) -> bool:
        """Whether it cannot be sent whole, however little else there is. It loads the source."""
        self.load()
        if isinstance(self.document, Text):
            return self._as_a_whole.size > self._forms.budget
        return isinstance(self.document, Oversized)

    def without_content(self) -> "Candidate":
        """For a second row under the same name."""
        return Candidate(Found(self.ref), self.tier, self._forms, self._loader, None)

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
            return Outcome("pending", "", 0, message=phrase("pending"))
        self.load()
        document = self.document
        if isinstance(document, Picture):
            return self._as_an_image(document)
        if isinstance(document, Text):
            return self._within_reason(document)
        assert isinstance(document, Unreadable)
        if isinstance(document, Oversized) and self.stand_in:
            return self._most_of_the_stand_in()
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
        from atref._read.digest import outlines

        self.load()
        try:
            with self._loader.working(), blaming(self.ref):
                excerpts = outlines(self._definitions())
        except Refusal:
            return []
        written = (self._forms.content("outline", self.kind, self.ref, excerpt) for excerpt in excerpts)
        return [self._forms.unless_seen(self.ref, outline._replace(reason="budget")) for outline in written]

    def claim(self, form: Outcome) -> Claim:
        is_named = self.tier == "named"
        has_text = isinstance(self.document, Text | Oversized) and form.status in ("whole", "cut", "outline")
        # A derived source is never cut below half the budget.
        if not has_text or self.has_choice or (not is_named and form.size <= self._forms.budget // 2):
            return Claim(form.size, form.size, is_named)
        size = self._forms.budget + 1 if self.overflows else form.size
        return Claim(size, min(form.size, self.cutter.stub.size), is_named)

    @cached_property
    def cutter(self) -> Cutter:
        """Of its passages or its digest if it has those, and else of its two ends."""
        if self.stand_in:
            return Cutter(self.stand_in, self.kind, self.ref, self._forms, None)
        assert isinstance(self.document, Text)
        return Cutter(self.document, self.kind, self.ref, self._forms, self._as_a_whole)

    def needs_no_more(self, form: Outcome) -> bool:
        """Whether this is a lesser form that more room would not improve, short of room for the whole."""
        is_lesser = self.tier == "named" and form is not self.best
        return is_lesser and self.stand_in is not None and self.cutter.has_no_more_than(form)

    def settle(self, form: Outcome) -> None:
        """Makes a lesser form its best, so that the room that it does not use is free for others."""
        self.best, self.overflows = form, False
        self._is_settled = form.reason == "unchanged"

    def give_up_its_image(self) -> None:
        """For when the prompt turns out to have no place for one."""
        if isinstance(self.document, Picture):
            self.best = self._as_an_image(self.document)

    def describe(self, read: Document) -> None:
        """What is too large to load shows its encoding only once it is read."""
        if self.loaded and isinstance(self.document, Oversized):
            described = replace(self.document, encoding=read.encoding, remarks=read.remarks)
            self.loaded = self.loaded._replace(document=described, ref=replace(self.ref, notes=read.notes))

    def _definitions(self) -> Sequence[Definition]:
        document = self.document
        if isinstance(document, Oversized):
            document = document.read()
            self.describe(document)
        return document.definitions() if document else ()

    @property
    def _is_only_pointed_at(self) -> bool:
        return self._forms.mode == "reference" and self.found.ref.opens_in is not None

    @property
    def _is_left_to_the_agent(self) -> bool:
        return self._forms.mode == "auto" and self.found.ref.opens_in == "workspace"

    @cached_property
    def _marker(self) -> Outcome:
        return self._forms.marker(self.ref, Refusal("budget", phrase("marked")))

    @cached_property
    def stand_in(self) -> Text | None:
        """What gives more than its two ends do. The passages of a derived source are chosen with its family's."""
        document = self.document
        if self._focus is None or document is None or isinstance(document, Picture):
            return None
        try:
            with self._loader.working(), blaming(self.ref):
                chosen = self._focus.passages_of(document, self.ref) if self.tier == "named" else None
                found = chosen or document.digest()
        except Refusal:
            return None
        if found and isinstance(document, Oversized):
            self.describe(chosen or (document.blank() if document.blank else found))
        return found

    def _most_of_the_stand_in(self) -> Outcome:
        most = self.cutter.cut(self._forms.room)
        self.overflows = not self.cutter.has_no_more_than(most)
        return most

    @cached_property
    def _as_a_whole(self) -> Outcome:
        text = self.document
        assert isinstance(text, Text)
        with blaming(self.ref):
            excerpt = text.whole()
        status: Status = "outline" if text.status_of_a_part == "outline" else "whole"
        whole = self._forms.content(status, self.kind, self.ref, excerpt)
        if excerpt.partial:
            whole = whole._replace(status="cut", reason="too_large")
        return self._forms.unless_seen(self.ref, whole)

    def _as_an_image(self, picture: Picture) -> Outcome:
        forms = self._forms
        form = forms.unless_seen(self.ref, forms.image(self.ref, picture.image))
        if form.image is None or forms.no_more_images is None:
            return form
        if self._is_left_to_the_agent:
            return forms.marker(self.ref, forms.no_more_images)
        return forms.note("dropped", self.ref, forms.no_more_images)

    def _within_reason(self, text: Text) -> Outcome:
        forms, whole = self._forms, self._as_a_whole
        if whole.size <= TOO_LARGE * forms.budget or text.is_useful_in_part or self._is_left_to_the_agent:
            return whole
        if self.stand_in:
            return self._most_of_the_stand_in()
        message = phrase("tenfold", size=whole.size, budget=forms.budget, next=text.how_to_narrow)
        return forms.note("refused", self.ref, Refusal("too_large", message))
