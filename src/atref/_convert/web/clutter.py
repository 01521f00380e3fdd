"""Measures each element of a page, and tells which are not its content: by a tag, a role, a class or an id."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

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

_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# A class such as `tag-social` or `has-sidebar` describes the post or the layout, and not the element.
_DESCRIBES = re.compile(r"(?:tag|category|has|with|no|is|not|author)[-_]|.*[:\[]")
_UNSEEN = re.compile(r"display: ?none")
_CONTROLS = "nav, select, dialog, button, [role=navigation], [role=search]"
_LANDMARKS = "body > header, body > footer, body > aside, [role=banner], [role=contentinfo]"
# Such a button is a word of the text, the heading of a section that folds, or the name of a tab.
_LABELS = ":is(h1, h2, h3, h4, h5, h6, dt, th, td, p) > button, button[role=tab], button[aria-controls][aria-expanded]"
MARKED_FRAME = f":is({_CONTROLS}, {_LANDMARKS}):not({_LABELS})"
MAIN = "main, [role=main]"
# Whatever it is called, an element with more of the text than this is the content, or a wrapper around it.
_WRAPPER_SHARE = 0.5
# A cookie notice or a footer has a few sentences at most.
_MOST_FRAME_PROSE = 1000
# Utility classes run to thousands of characters, and say nothing of what an element is.
_NAME_CHARS = 300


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


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMENTS = _words("comment comments commentlist disqus respond reply replies answer answers pinglun")
# Around any sort of page.
_FRAME = _words(
    "nav navbar navigation menu megamenu topbar breadcrumb breadcrumbs crumbs cookie cookies consent gdpr footer "
    "sidebar skip"
)
# Around and within an article.
_ASIDES = _words(
    "ad ads adv advert advertisement advertising sponsor sponsored promo banner outbrain taboola "
    "share sharing sharedaddy social follow like likes rating toolbar tools print "
    "related relatedposts recommend recommended recommendations popular trending teaser more recirc "
    "prev previous next pagination pager "
    "newsletter subscribe subscription signup login cta modal popup overlay "
    "byline author bio meta tags timestamp dateline copyright "
    "caption credit credits gallery slideshow"
)
_NOTES = _words("note notes footnote footnotes admonition callout warning tip")
_BOXES = _words("div section aside header footer ul ol table")
_SENTENCE_HOLDERS = INLINE | HEADINGS | _words("p li dt dd td th blockquote")


def _names(element: Element) -> frozenset[str]:
    classes = element.attr("class") or ""
    parent = element.parent
    # To take words out of a sentence would change what it says.
    if element.tag in INLINE and isinstance(parent, Element) and parent.tag in _SENTENCE_HOLDERS:
        return frozenset()
    # The id of a heading or a manual's section is made of its title's words.
    is_titled = element.tag in HEADINGS or classes.startswith("sect") or (element.tag == "section" and not classes)
    own_id = "" if is_titled else element.attr("id")
    return _words_in(f"{own_id or ''} {classes}"[:_NAME_CHARS])


@lru_cache(maxsize=1024)
def _words_in(names: str) -> frozenset[str]:
    kept = " ".join(name for name in names.split() if not _DESCRIBES.match(name))
    return frozenset(word.lower() for word in _WORD.findall(kept))


def frame(body: Element, sizes: Sizes) -> list[Element]:
    """The site's menus, banner and footer."""
    marked = set(body.select(MARKED_FRAME))
    in_content = set(body.select(f":is({MAIN}, article) *"))
    main, whole = body.select_one(MAIN), sizes[body]

    def is_frame(element: Element) -> bool:
        size = sizes[element]
        has_the_prose = size.prose > _WRAPPER_SHARE * whole.prose
        has_the_text = size.text > _WRAPPER_SHARE * whole.text
        if element in marked:
            # An index may be one list of links, and a tag that is never closed takes in the rest of the page.
            is_index = main is not None and element in in_content and size.text > _WRAPPER_SHARE * sizes[main].text
            return not is_index and not (has_the_prose and has_the_text)
        if element.tag not in _BOXES or element in in_content or size.exhibits or size.has_title:
            return False
        if has_the_text or size.prose > _MOST_FRAME_PROSE:
            return False
        if element.tag == "footer" or "footer" in _names(element):
            return True
        return not has_the_prose and bool(_names(element) & _FRAME)

    return list(outermost(body, is_frame))


def comments(root: Element, sizes: Sizes) -> list[Element]:
    def is_comments(element: Element) -> bool:
        is_named = element.attr("id") == "comments" or bool(_names(element) & _COMMENTS)
        return is_named and element.tag not in INLINE and not sizes[element].has_title

    return list(outermost(root, is_comments))


def asides(root: Element, sizes: Sizes) -> list[Element]:
    """What interrupts an article, or stands beside it."""
    spared = set(root.select("blockquote, blockquote *"))

    def is_aside(element: Element) -> bool:
        size, names = sizes[element], _names(element)
        if size.prose > _WRAPPER_SHARE * sizes[root].prose or size.exhibits or element in spared or names & _NOTES:
            return False
        if element.tag in ("aside", "footer", "form", "figcaption") or _UNSEEN.search(element.attr("style") or ""):
            return True
        # An embedded post is a quotation, in a wrapper that is called `social`.
        return bool(names & (_ASIDES | _FRAME)) and not element.find("blockquote")

    return list(outermost(root, is_aside))
