"""Finds the sources of earlier contexts in messages of any provider's or framework's format."""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from atref._envelope import OPENING, PREAMBLE
from atref._errors import UsageError
from atref._plan.context import Identity, attributes_of, identity_of

_IMAGE_TYPES = ("image", "image_url", "input_image")
_TAG = re.compile(r"\n(<([\w-]+)(?: [\w-]+=\"[^\"\n]*\")*( /)?>)")
# These stand for a source and hold none of it.
_MARKERS = ("workspace-reference", "not-sent", "unchanged", "left-out")


class Slot(NamedTuple):
    """Where a text or an image is in the messages."""

    holder: Any
    key: Any

    @property
    def value(self) -> Any:
        return self.holder[self.key]


@dataclass(eq=False)
class Element:
    """One source in one context. `image` is the part that goes with it."""

    slot: Slot
    start: int
    text: str
    tag: str
    image: Slot | None = None

    @property
    def identity(self) -> Identity:
        return identity_of(attributes_of(self.text))

    @property
    def is_a_snapshot(self) -> bool:
        return self.tag not in _MARKERS


def checked(messages: Sequence[object]) -> Sequence[object]:
    if not isinstance(messages, list | tuple):
        raise UsageError(f"a history must be a list of messages, not {type(messages).__name__}")
    return messages


def elements_in(messages: Sequence[object]) -> Iterator[Element]:
    slots = list(_slots(messages))
    for place, slot in enumerate(slots):
        if isinstance(slot.value, str):
            following = place + 1
            for element in _in_text(slot):
                # A context's images come right after it, in order.
                if element.tag == "image" and following < len(slots) and _is_image(slots[following].value):
                    element.image, following = slots[following], following + 1
                yield element


def _slots(holder: Any) -> Iterator[Slot]:
    """The images, and the texts that may hold a context. What a model has quoted is its own words."""
    if isinstance(holder, dict) and holder.get("role") in ("assistant", "model"):
        return
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if (isinstance(key, int) and _is_image(value)) or (isinstance(value, str) and PREAMBLE in value):
            yield Slot(holder, key)
        elif isinstance(value, dict | list | tuple):
            yield from _slots(value)


def _in_text(slot: Slot) -> Iterator[Element]:
    """A context may be joined to other text, or be cut short."""
    text, position = slot.value, 0
    while opening := re.compile(OPENING).search(text, position):
        position = opening.end()
        while tag := _TAG.match(text, position):
            position = tag.end()
            if not tag[3]:
                closing = f"\n</{tag[2]}>"
                end = text.find(closing, position)
                if end < 0:
                    return
                position = end + len(closing)
            yield Element(slot, tag.start(1), text[tag.start(1) : position], re.sub(r"-\d+$", "", tag[2]))


def _is_image(part: object) -> bool:
    if isinstance(part, Mapping):
        return part.get("type") in _IMAGE_TYPES or "inline_data" in part
    return hasattr(part, "media_type") and isinstance(getattr(part, "data", None), bytes)


def bytes_of(image: Slot | None) -> bytes:
    if image is None:
        return b""
    if not isinstance(image.value, Mapping):
        return bytes(image.value.data)
    # Each provider has another place for it, and in each it is the longest text.
    data = max(_texts(image.value), key=len, default="")
    with suppress(ValueError):
        return b64decode(data.rpartition(",")[2])
    return b""


def _texts(part: Mapping[str, object]) -> Iterator[str]:
    for value in part.values():
        if isinstance(value, Mapping):
            yield from _texts(value)
        elif isinstance(value, str):
            yield value
