"""Turns old snapshots into markers."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache
from itertools import chain, groupby
from typing import Any

from atref._errors import UsageError
from atref._history.elements import Element, checked, elements_in
from atref._history.snapshots import rows_in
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
        snapshots = relied_on.get(one, [one])
        if not snapshots or not going.isdisjoint(snapshots):
            markers[one] = marker_for([*snapshots, one][0].tag, attributes_of(one.text))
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


def _relied_on(elements: list[Element]) -> dict[Element, list[Element]]:
    """For each marker that says "unchanged", the snapshots that it points to. None, unless all are still there."""
    of_file: dict[Identity, list[Element]] = defaultdict(list)
    numbers = cache(lambda snapshot: rows_in(snapshot.text).keys())
    relied_on = {}
    for one in elements:
        snapshots = of_file[one.identity.file]
        if one.is_a_snapshot:
            snapshots.insert(0, one)
        elif one.tag == "unchanged" and (spans := _spans_in(one)):
            relied_on[one] = _covering(spans, snapshots, numbers)
        elif one.tag == "unchanged":
            relied_on[one] = [snapshot for snapshot in snapshots if snapshot.identity == one.identity][:1]
    return relied_on


def _spans_in(marker: Element) -> list[range]:
    attributes = attributes_of(marker.text)
    written = re.findall(r"(\d{1,9})(?:-(\d{1,9}))?", attributes.get("lines") or attributes.get("pages", ""))
    return [range(int(first), int(last or first) + 1) for first, last in written]


def _covering(spans: list[range], snapshots: list[Element], numbers: Callable[[Element], Set[int]]) -> list[Element]:
    """Of the snapshots, which come latest first, those that have these lines or pages between them."""
    found: list[Element] = []
    for number in chain(*spans):
        holder = next((one for one in chain(found, snapshots) if number in numbers(one)), None)
        if holder is None:
            return []
        found += [] if holder in found else [holder]
    return found


def _over_budget(elements: list[Element], relied_on: Mapping[Element, list[Element]], budget: int) -> set[Element]:
    mentioned_at = {snapshot: place for place, one in enumerate(elements) for snapshot in relied_on.get(one, [one])}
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
