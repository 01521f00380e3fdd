"""The one way from an address to a document, for mentions, their children, tools and completion alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from atref._errors import Refusal, bare
from atref._faults import refusing_faults
from atref._kinds.kind import Content, Found, Ref
from atref._kinds.policy import Policy
from atref._limits import Work
from atref._read.blob import Blob
from atref._read.document import Document, unreadable_for
from atref._read.lines import text_of
from atref._read.reader import Reader
from atref._text import byte_size
from atref._types import Tier
from atref._wording import phrase


class Loaded(NamedTuple):
    """`ref` is the address as loading settled it. A glob has children and no document."""

    ref: Ref
    document: Document | None
    children: Sequence[Found] = ()
    are_children_chosen: bool = False


class Loader:
    def __init__(self, policy: Policy, reader: Reader, work: Work, max_held_chars: int) -> None:
        self._policy = policy
        self._reader = reader
        self._work = work
        self._max_held_chars = max_held_chars
        self._held_chars = 0

    def load(self, found: Found, tier: Tier) -> Loaded:
        """A bad source never raises: its document is `Unreadable`."""
        try:
            self._vet(found, tier)
            if self._held_chars > self._max_held_chars:
                raise Refusal("too_large", phrase("too_much_together", limit=byte_size(self._max_held_chars)))
            with self.working():
                return self._read(found.ref, found.ref.kind.load(found.ref), tier)
        except Refusal as error:
            return Loaded(found.ref, unreadable_for(error))

    def look_at(self, found: Found) -> Document | None:
        """`load` for a kind that has to read one source to find others."""
        return self.load(found, "derived").document

    def words_of(self, found: Found) -> str:
        """The text by which a child is ranked: that of `load`, but with no need to lay it out. Raises `Refusal`."""
        self._vet(found, "derived")
        with self.working():
            content = found.ref.kind.load(found.ref)
            if isinstance(content.body, Blob) and found.ref.selector is None:
                return self._reader.words(content.body)
            return text_of(self._read(found.ref, content, "derived").document)

    def load_to_keep(self, found: Found, tier: Tier) -> Loaded:
        """`load` for a caller that holds on to the document, which counts against the limit on memory."""
        loaded = self.load(found, tier)
        self._held_chars += loaded.document.size if loaded.document else 0
        return loaded

    @property
    def is_used_up(self) -> bool:
        return self._work.is_used_up or self._held_chars > self._max_held_chars

    @contextmanager
    def working(self) -> Iterator[None]:
        """Around a load, and around what a document puts off until it is asked, such as parsing."""
        with refusing_faults(), self._work.on_a_source():
            yield

    def _vet(self, found: Found, tier: Tier) -> None:
        vetted = self._policy.vetted(found, tier)
        if vetted is None:
            raise Refusal("denied", phrase("policy"))
        if vetted.refusal:
            raise bare(vetted.refusal)

    def _read(self, ref: Ref, content: Content, tier: Tier) -> Loaded:
        body = content.body
        if body is None:
            return Loaded(ref, None, content.children, content.are_children_chosen)
        document: Document
        if isinstance(body, Blob):
            document = self._reader.read(body, content.selector or ref.selector, expects_misses=tier == "derived")
        elif isinstance(body, str):
            is_allowed = ref.entry is not None and ref.entry.is_allowed
            # What introduces other sources is worth sending however little of it fits.
            document = replace(self._reader.plain(body, is_allowed), is_useful_in_part=bool(content.children))
        else:
            document = body
        document = document.remarking(*content.remarks)
        target, selector = content.target or ref.target, document.selector or ref.selector
        settled = replace(ref, target=target, selector=selector, notes=document.notes)
        return Loaded(settled, document, content.children, content.are_children_chosen)
