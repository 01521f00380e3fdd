"""The text that the model gets: one element for each source, in one envelope."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from atref._envelope import PREAMBLE, TAG
from atref._errors import Reason
from atref._sources.item import Excerpt, Item
from atref._text import clip, visible

Attributes = Iterable[tuple[str, str]]

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
_MAX_NOTED_NAME = 200


def envelope(parts: Sequence[str]) -> str:
    return _element(TAG, (), "\n".join([PREAMBLE, *parts])) if parts else ""


def content(item: Item, excerpt: Excerpt, first_root: str) -> str:
    return _element(item.kind, (*_identity(item, first_root), *excerpt.attributes), excerpt.text)


def image(item: Item, first_root: str) -> str:
    assert item.image
    size = f"{item.image.width}x{item.image.height}"
    return _empty("image", (*_identity(item, first_root), ("size", size), ("attached", "below")))


def marker(item: Item, first_root: str, with_size: bool = False) -> str:
    kind = ("directory" if item.entry.is_folder else "file") if item.entry else "url"
    attributes = [("path", item.target), ("kind", kind)]
    if item.selector:
        attributes.append(("selector", item.selector.text))
    if with_size and item.entry and kind == "file":
        attributes.append(("bytes", str(item.entry.size)))
    return _empty("workspace-reference", (*attributes, *_root(item, first_root)))


def unchanged(item: Item, first_root: str) -> str:
    return _empty("unchanged", (*_identity(item, first_root), ("see", "the earlier snapshot")))


def note(item: Item, reason: Reason, how_many: int = 1) -> str:
    """Tells the model that it has not seen something that was mentioned."""
    attributes = [
        ("name", clip(item.target + (item.selector_text or ""), _MAX_NOTED_NAME)),
        *_origin(item),
        ("reason", reason),
    ]
    return _empty("not-sent", attributes if how_many == 1 else [*attributes, ("count", str(how_many))])


def counted_note(how_many: int) -> str:
    return _empty("not-sent", [("count", str(how_many))])


def _identity(item: Item, first_root: str) -> Attributes:
    yield "path" if item.entry else "url" if "://" in item.target else "name", item.target
    if item.selector:
        yield "selector", item.selector.text
    yield from _origin(item)
    yield from _root(item, first_root)


def _origin(item: Item) -> Attributes:
    return [("in", item.origin)] if item.origin else []


def _root(item: Item, first_root: str) -> Attributes:
    return [("root", item.root)] if item.root and item.root != first_root else []


def _element(tag: str, attributes: Attributes, text: str) -> str:
    # The text stays as it is. If it could close the tag, the tag takes a suffix that the text lacks.
    taken = set(re.findall(rf"<\s*+/\s*+{tag}(-\d+)?(?![\w-])", text, re.IGNORECASE))
    if taken:
        tag += next(suffix for number in count(1) if (suffix := f"-{number}") not in taken)
    return "\n".join([f"<{tag}{_written(attributes)}>", *([text] if text else []), f"</{tag}>"])


def _empty(tag: str, attributes: Attributes) -> str:
    return f"<{tag}{_written(attributes)} />"


def _written(attributes: Attributes) -> str:
    return "".join(f' {name}="{visible(value).translate(_ESCAPES)}"' for name, value in attributes)
