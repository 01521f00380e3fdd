"""Shares a budget among sources. Pure arithmetic on sizes: it knows nothing of text, tags or tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple


class Claim(NamedTuple):
    """`floor` is the size of the source's stub. One that cannot be cut has `floor == size`."""

    size: int
    floor: int
    named: bool

    def under(self, ceiling: int) -> int:
        return min(self.size, max(self.floor, ceiling))


def allot(claims: Sequence[Claim], room: int, half: int, reserve: int = 0) -> list[int | None]:
    """The size that each source may have, or None for one that is dropped.

    `reserve` is room for notes, granted only as far as no named source is lost for it.
    """
    named = [index for index, claim in enumerate(claims) if claim.named]
    derived = [index for index, claim in enumerate(claims) if not claim.named]
    if sum(claims[index].size for index in named) <= room:
        claims = [claim._replace(floor=claim.size) if claim.named else claim for claim in claims]

    # A named source goes only when there is no room for its stub.
    kept, floors = [], 0
    for index in named:
        if floors + claims[index].floor <= room:
            kept.append(index)
            floors += claims[index].floor
    room -= min(reserve, max(0, room - floors))

    # With every source held to half, derived ones stay in order until one does not fit.
    used = sum(claims[index].under(half) for index in kept)
    staying = []
    for index in derived:
        used += claims[index].under(half)
        if used > room:
            break
        staying.append(index)

    # The rest of the room goes into the highest common ceiling: first for the named, then for the derived.
    sizes = _level(claims, kept, room - sum(claims[index].under(half) for index in staying))
    sizes |= _level(claims, staying, room - sum(sizes.values()))
    return [sizes.get(index) for index in range(len(claims))]


def _level(claims: Sequence[Claim], chosen: list[int], room: int) -> dict[int, int]:
    def total(ceiling: int) -> int:
        return sum(claims[index].under(ceiling) for index in chosen)

    ceiling = bisect_right(range(room + 1), room, key=total) - 1
    return {index: claims[index].under(ceiling) for index in chosen}
