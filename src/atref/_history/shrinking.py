"""Turns old snapshots into markers."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from atref._errors import UsageError
from atref._history.elements import Element, checked, elements_in
from atref._plan.context import Identity, attributes_of, marker_for
from atref._tokens import estimate_tokens, image_tokens
from atref._types import Image


def shrink(messages: Sequence[Any], budget: int) -> list[Any]:
    """A copy of the messages whose snapshots take at most `budget` tokens. The rest have become markers.

    Those go first that were replaced, and then those that were mentioned longest ago. Only contexts are touched.
    """
    if type(budget) is not int or budget < 0:
        raise UsageError(f"shrink takes a number of tokens from 0 up, not {budget!r}")
    copy: list[Any] = _copied(list(checked(messages)))
    elements = list(elements_in(copy))
    relied_on = _relied_on(elements)
    going = _over_budget(elements, relied_on, budget)
    markers: dict[Element, str] = {}
    for one in elements:
        snapshot = relied_on.get(one, one)
        if snapshot is None or snapshot in going:
            markers[one] = marker_for((snapshot or one).tag, attributes_of(one.text))
    # Two slots may be equal, as when a message is repeated, and still be two places.
    for _, in_one_text in groupby(markers, key=lambda one: id(one.slot)):
        _replace(list(in_one_text), markers)
    # From the end, so that the places of the others hold.
    for one in reversed(elements):
        if one.image and one in going:
            del one.image.holder[one.image.key]
    return copy


def _replace(elements: list[Element], markers: Mapping[Element, str]) -> None:
    """They are in one text, in order. It is rebuilt once, however many they are."""
    slot = elements[0].slot
    pieces, position = [], 0
    for one in elements:
        pieces += [slot.value[position : one.start], markers[one]]
        position = one.start + len(one.text)
    slot.holder[slot.key] = "".join([*pieces, slot.value[position:]])


def _relied_on(elements: list[Element]) -> dict[Element, Element | None]:
    """For each marker that says "unchanged", the snapshot that it points to, if that is still there."""
    latest: dict[Identity, Element] = {}
    relied_on = {}
    for one in elements:
        if one.is_a_snapshot:
            latest[one.identity] = one
        elif one.tag == "unchanged":
            relied_on[one] = latest.get(one.identity)
    return relied_on


def _over_budget(elements: list[Element], relied_on: Mapping[Element, Element | None], budget: int) -> set[Element]:
    mentioned_at = {relied_on.get(one) or one: place for place, one in enumerate(elements)}
    held = [one for one in elements if one.is_a_snapshot]
    latest = {one.identity: one for one in held}
    sizes = {one: _tokens(one) for one in held}
    excess = sum(sizes.values()) - budget
    going = set()
    for one in sorted(held, key=lambda one: (latest[one.identity] is one, mentioned_at[one])):
        if excess > 0:
            going.add(one)
            excess -= sizes[one]
    return going


def _tokens(element: Element) -> int:
    size = re.fullmatch(r"([1-9]\d{0,4})x([1-9]\d{0,4})", attributes_of(element.text).get("size", ""))
    picture = image_tokens(Image("", int(size[1]), int(size[2]), b"")) if size and element.image else 0
    return estimate_tokens(element.text) + picture


def _copied(value: Any) -> Any:
    """Its lists and dicts. Texts and an SDK's own objects are shared."""
    if isinstance(value, dict):
        return {key: _copied(inner) for key, inner in value.items()}
    return [_copied(inner) for inner in value] if isinstance(value, list | tuple) else value
