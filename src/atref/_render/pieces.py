"""The forms that an item can take in the context, each with its measured size."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from atref._errors import Reason
from atref._render import context
from atref._settings.values import Settings
from atref._sources.item import Excerpt, Item
from atref._tokens import CHARS_PER_TOKEN, counter_for, estimate_tokens, image_tokens
from atref._types import Image, Ranges, Status
from atref._wording import say

# Less than this says nothing about a source.
STUB_CHARS = 80
_SEARCH_STEPS = 8
_REMEMBERED = 16


class Piece(NamedTuple):
    """A refused or dropped source's `text` is its note."""

    status: Status
    text: str
    size: int
    reason: Reason | None = None
    message: str = ""
    ranges: Ranges = ()
    image: Image | None = None
    sha256: str | None = None

    @property
    def is_note(self) -> bool:
        return self.status in ("refused", "dropped", "pending")


class Press:
    """Makes the pieces of one expansion."""

    def __init__(self, settings: Settings, first_root: str) -> None:
        self.count = lru_cache(_REMEMBERED)(counter_for(settings.counter, settings.budget))
        self._in_chars = settings.counter == "chars"
        self._auto = settings.mode == "auto"
        self._root = first_root
        self._full: WeakKeyDictionary[Item, Piece] = WeakKeyDictionary()

    def size(self, item: Item) -> int:
        return self.full(item).size

    def used(self, text: str, pieces: Iterable[Piece]) -> int:
        """A whole context in the counter's unit, with the images that go beside it."""
        return self.count(text) + sum(self._image_size(piece.image) for piece in pieces) if text else 0

    def tokens(self, size: int, text: str, *images: Image) -> int:
        """A size in tokens, which it already is unless characters are being counted."""
        return estimate_tokens(text) + sum(map(image_tokens, images)) if self._in_chars else size

    def _image_size(self, image: Image | None) -> int:
        return image_tokens(image) * (CHARS_PER_TOKEN if self._in_chars else 1) if image else 0

    def full(self, item: Item) -> Piece:
        """The most that there is to send."""
        if item not in self._full:
            self._full[item] = self._make_full(item)
        return self._full[item]

    def _make_full(self, item: Item) -> Piece:
        if item.body:
            excerpt = item.body.whole()
            piece = self._content("whole", item, excerpt)
            return piece._replace(status="cut", reason="too_large") if excerpt.partial else piece
        if item.image:
            return self._piece("whole", context.image(item, self._root), item.image)
        reason, message = (item.refusal.reason, item.refusal.message) if item.refusal else (None, "")
        if item.fate == "marker":
            return self.marker(item)._replace(reason=reason, message=message)
        text = context.note(item, reason, item.count) if reason else ""
        return self._piece(item.fate, text)._replace(reason=reason, message=message)

    def marker(self, item: Item) -> Piece:
        piece = self._piece("marker", context.marker(item, self._root, with_size=self._auto))
        return piece._replace(reason="budget", message=say("marked"))

    def stand_in(self, item: Item) -> str:
        """What can take the place of the item's content in an old turn."""
        can_be_opened = item.on_disk or "://" in item.target
        return context.marker(item, self._root) if can_be_opened else context.note(item, "budget")

    def unchanged(self, item: Item, sha256: str) -> Piece:
        piece = self._piece("marker", context.unchanged(item, self._root))
        return piece._replace(reason="unchanged", message=say("unchanged"), sha256=sha256)

    def dropped(self, item: Item, message: str, how_many: int = 1) -> Piece:
        return self._piece("dropped", context.note(item, "budget", how_many))._replace(reason="budget", message=message)

    def outlines(self, item: Item) -> Iterator[Piece]:
        for excerpt in item.outlines() if item.outlines else ():
            yield self._content("outline", item, excerpt)._replace(reason="budget")

    def cutter(self, item: Item) -> Callable[[int], Piece]:
        body = item.body
        assert body
        return lambda keep: self._content("cut", item, body.cut(keep))._replace(reason="budget")

    def cut(self, item: Item, stub: Piece, room: int) -> Piece:
        """The longest cut that fits, to within a hundredth. Size grows almost in step with length, so interpolate."""
        full, cutter = self.full(item), self.cutter(item)
        (low, best), (high, too_big) = (STUB_CHARS, stub), (len(full.text), full)
        for _ in range(_SEARCH_STEPS):
            if high - low < 2 or room - best.size <= room // 100:
                break
            keep = low + max(1, (high - low) * (room - room // 200 - best.size) // (too_big.size - best.size))
            piece = cutter(keep)
            if piece.size <= room:
                low, best = keep, piece
            else:
                high, too_big = keep, piece
        return best

    def _content(self, status: Status, item: Item, excerpt: Excerpt) -> Piece:
        piece = self._piece(status, context.content(item, excerpt, self._root))
        return piece._replace(message=excerpt.message, ranges=excerpt.ranges)

    def _piece(self, status: Status, text: str, image: Image | None = None) -> Piece:
        return Piece(status, text, self.count(text + "\n") + self._image_size(image) if text else 0, image=image)


def digest(piece: Piece) -> str | None:
    """Over what was sent, its tag and so its path included."""
    if piece.sha256 or piece.status not in ("whole", "cut", "outline"):
        return piece.sha256
    import hashlib

    return hashlib.sha256(piece.text.encode() + (piece.image.data if piece.image else b"")).hexdigest()
