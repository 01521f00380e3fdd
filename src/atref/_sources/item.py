"""A source on its way from a mention to the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from atref._disk.gate import Entry
from atref._errors import Refusal
from atref._syntax.selectors import Selector
from atref._types import Image, Kind, Ranges, Status, Tier

# What makes two items the same source: where it is, and which part.
Key = tuple[object, Selector | None]


class Excerpt(NamedTuple):
    """Text to send. `attributes` go on its tag, and `message` on the receipt. A `partial` one counts as cut."""

    text: str
    ranges: Ranges = ()
    attributes: tuple[tuple[str, str], ...] = ()
    message: str = ""
    partial: bool = False


class Body(Protocol):
    """Content that knows how to give less of itself."""

    @property
    def size(self) -> int:
        """About how many characters it holds."""

    def whole(self) -> Excerpt: ...

    def cut(self, keep: int) -> Excerpt:
        """About `keep` characters of it, saying what is missing."""


@dataclass(frozen=True, eq=False)
class Item:
    """With neither a body nor an image, `fate` says what became of it and `refusal` says why."""

    kind: Kind
    target: str
    selector: Selector | None = None
    tier: Tier = "named"
    entry: Entry | None = None
    # For a URL that may end in prose: the address without it.
    shorter: str | None = None
    # The key of the glob that brought it in.
    group: object = None
    # The git mention that brought it in.
    origin: str | None = None

    body: Body | None = None
    image: Image | None = None
    # Ever shorter stand-ins for a body that does not fit.
    outlines: Callable[[], Sequence[Excerpt]] | None = None
    # The derived items that it brings along, each with the function that loads it.
    parts: Sequence[tuple["Item", Callable[["Item"], "Item"]]] = ()
    # A listing or a search is useful however much of it is cut.
    always_cut: bool = False
    fate: Status = "refused"
    refusal: Refusal | None = None
    remarks: tuple[str, ...] = ()
    encoding: str | None = None
    count: int = 1

    @property
    def root(self) -> str | None:
        return self.entry.root if self.entry else None

    @property
    def selector_text(self) -> str | None:
        return self.selector.text if self.selector else None

    @property
    def key(self) -> Key:
        place = self.entry.path if self.entry else (self.kind, self.target)
        return ((self.origin, place) if self.origin else place), self.selector

    @property
    def loaded(self) -> bool:
        return self.body is not None or self.image is not None

    @property
    def on_disk(self) -> bool:
        """Whether an agent with file tools could open it itself."""
        return self.entry is not None and self.kind != "git"

    def without_content(self, fate: Status, refusal: Refusal | None = None) -> "Item":
        # One that was raised holds its frames, and they hold all that was read.
        bare = Refusal(refusal.reason, refusal.message) if refusal else None
        return replace(self, body=None, image=None, outlines=None, fate=fate, refusal=bare)

    def remarking(self, *remarks: str) -> "Item":
        return replace(self, remarks=(*self.remarks, *remarks))


def item_at(entry: Entry, selector: Selector | None = None) -> Item:
    return Item("directory" if entry.is_folder else "file", entry.target, selector, entry=entry)
