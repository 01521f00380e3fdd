"""Writes out the forms that a source can take in the context, and measures each."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._kinds.kind import Ref
from atref._lazy import cached_property
from atref._plan import context
from atref._plan.outcome import Outcome
from atref._read.document import Excerpt
from atref._settings.values import Settings
from atref._tokens import CHARS_PER_TOKEN, Counter, estimate_tokens, image_tokens
from atref._types import Image, Status
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._history.snapshots import Snapshots

_REMEMBERED = 16


class Forms:
    def __init__(
        self,
        settings: Settings,
        count: Counter,
        first_root: str,
        seen: Collection[str],
        earlier: "Snapshots | None",
    ) -> None:
        """`seen` are the hashes of what the model has, and `earlier` is what was found in its history."""
        self.count = lru_cache(_REMEMBERED)(count)
        self.budget = settings.budget
        self.mode = settings.mode
        self.seen = {*seen, *(earlier.hashes if earlier else ())}
        self._earlier = earlier
        # Why no further image can be sent, once the prompt has as many as it may carry.
        self.no_more_images: Refusal | None = None
        self._in_chars = settings.counter == "chars"
        self._root = first_root

    def used(self, text: str, outcomes: Iterable[Outcome]) -> int:
        """A whole context in the counter's unit, with the images that go beside it."""
        return self.count(text) + sum(self._image_size(outcome.image) for outcome in outcomes) if text else 0

    def tokens(self, size: int, text: str, *images: Image) -> int:
        """A size in tokens, which it already is unless characters are being counted."""
        return estimate_tokens(text) + sum(map(image_tokens, images)) if self._in_chars else size

    def line_size(self, text: str) -> int:
        return self.count(text + "\n") if text else 0

    @cached_property
    def room(self) -> int:
        """The budget without the envelope."""
        return self.budget - self.count(context.envelope([""]))

    @cached_property
    def smallest(self) -> int:
        """No source takes less room than this."""
        return max(1, self.line_size('<file path="a">\n</file>'))

    def content(self, status: Status, tag: str, ref: Ref, excerpt: Excerpt) -> Outcome:
        text = self._as_a_successor(context.content(tag, ref, excerpt, self._root))
        return Outcome(status, text, self.line_size(text), message=excerpt.message, ranges=excerpt.ranges)

    def image(self, ref: Ref, image: Image) -> Outcome:
        text = self._as_a_successor(context.image(ref, image, self._root))
        return Outcome("whole", text, self.line_size(text) + self._image_size(image), image=image)

    def marker(self, ref: Ref, why: Refusal | None = None) -> Outcome:
        text = context.marker(ref, self._root, with_size=self.mode == "auto")
        marker = Outcome("marker", text, self.line_size(text))
        return marker._replace(reason=why.reason, message=why.message) if why else marker

    def note(self, status: Status, ref: Ref, why: Refusal, how_many: int = 1) -> Outcome:
        text = context.note(ref, why.reason, how_many)
        return Outcome(status, text, self.line_size(text), why.reason, why.message)

    def unless_seen(self, ref: Ref, outcome: Outcome) -> Outcome:
        """A one-line marker in its place, if the model has these very bytes already."""
        sha256 = outcome.sha256 if self.seen else None
        if sha256 is None or sha256 not in self.seen:
            return outcome
        text = context.unchanged(ref, self._root)
        return Outcome("marker", text, self.line_size(text), "unchanged", phrase("unchanged"), earlier_sha256=sha256)

    def stand_in(self, ref: Ref) -> str:
        """What can take the place of a source's content in an old turn."""
        return context.marker(ref, self._root) if ref.opens_in else context.note(ref, "budget")

    def _as_a_successor(self, element: str) -> str:
        return context.replacing(element) if self._earlier and self._earlier.is_replaced_by(element) else element

    def _image_size(self, image: Image | None) -> int:
        if image is None:
            return 0
        return image_tokens(image) * (CHARS_PER_TOKEN if self._in_chars else 1)
