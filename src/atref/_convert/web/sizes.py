"""How much text each element of a page holds, and of what sort. One pass measures them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from turbohtml import Element, Text

# Sizes are in bytes of UTF-8, by which a Chinese sentence is about as long as its translation.
# A block shorter than a sentence is a label, and one that is mostly links is a menu or a teaser.
_SENTENCE = 60
_MOSTLY_LINKS = 0.6
_INLINE_TAGS = (
    "a abbr b bdi bdo big br cite code data del dfn em font i img ins kbd label mark q s samp small span strike "
    "strong sub sup time tt u var wbr"
)
INLINE = frozenset(_INLINE_TAGS.split())
HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))


@dataclass(slots=True)
class Size:
    """`links` and `prose` are parts of `text`. `exhibits` counts code blocks and tables of data."""

    text: int = 0
    links: int = 0
    prose: int = 0
    exhibits: int = 0
    has_title: bool = False
    # What is not yet in a block of its own.
    loose_text: int = 0
    loose_links: int = 0

    @property
    def is_mostly_links(self) -> bool:
        return self.links > _MOSTLY_LINKS * self.text


Sizes = dict[Element, Size]


def measure(root: Element) -> Sizes:
    """Children come before their parents."""
    sizes: Sizes = {}
    for element in reversed(list(root.iter_elements(include_self=True))):
        sizes[element] = _size(element, sizes)
    return sizes


def _size(element: Element, sizes: Sizes) -> Size:
    tag = element.tag
    size = Size(has_title=tag == "h1")
    for child in element:
        if isinstance(child, Text):
            length = len(" ".join(child.data.split()).encode(errors="replace"))
            size.text += length
            size.loose_text += length
        elif isinstance(child, Element):
            inner = sizes[child]
            size.text += inner.text
            size.links += inner.links
            size.prose += inner.prose
            size.exhibits += inner.exhibits
            size.has_title |= inner.has_title
            size.loose_text += inner.loose_text
            size.loose_links += inner.loose_links
    if tag == "pre" or (tag == "table" and is_data(element)):
        size.exhibits += 1
    if tag == "a" and element.attr("href"):
        size.links, size.loose_links, size.prose = size.text, size.loose_text, 0
    elif tag not in INLINE:
        if size.loose_text >= _SENTENCE and size.loose_links <= _MOSTLY_LINKS * size.loose_text:
            size.prose += size.loose_text
        size.loose_text = size.loose_links = 0
    return size


def children(element: Element, *tags: str) -> list[Element]:
    return [child for child in element if isinstance(child, Element) and (not tags or child.tag in tags)]


def rows(table: Element) -> list[Element]:
    return [row for group in children(table) for row in children(group, "tr")]


def is_data(table: Element) -> bool:
    """Older sites lay out the whole page in tables, which nest, or have one row or one column."""
    if table.attr("role") == "presentation":
        return False
    cells = [children(row, "td", "th") for row in rows(table)]
    if any(cell.tag == "th" for row in cells for cell in row):
        return True
    return len(cells) > 1 and max(map(len, cells)) > 1 and table.find("table") is None


def outermost(root: Element, is_wanted: Callable[[Element], bool]) -> Iterator[Element]:
    """The wanted elements under `root` that are not inside another, in the page's order.

    Code and tables of data are never looked into, so that they stay whole.
    """
    pending = children(root)[::-1]
    while pending:
        element = pending.pop()
        if is_wanted(element):
            yield element
        elif element.tag not in ("pre", "code") and not (element.tag == "table" and is_data(element)):
            pending += reversed(children(element))
