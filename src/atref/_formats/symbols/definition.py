"""A named run of lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from atref._text import fold


class Definition(NamedTuple):
    """`names` qualify it, outermost first. A `minor` one, such as a local function, stays out of outlines."""

    names: tuple[str, ...]
    first: int
    last: int
    label: str
    depth: int
    minor: bool = False
    is_heading: bool = False


def sections(headings: Sequence[tuple[int, str, int]], end: int) -> list[Definition]:
    """From (level, title, line): each section runs up to the next heading that is not below it."""
    found: list[Definition] = []
    unclosed: list[tuple[int, int]] = []
    for level, title, line in headings:
        while unclosed and unclosed[-1][0] >= level:
            index = unclosed.pop()[1]
            found[index] = found[index]._replace(last=line - 1)
        slug = "-".join(re.findall(r"\w+", fold(title)))
        found.append(Definition((slug,), line, end, f"{'#' * level} {title}", len(unclosed), is_heading=True))
        unclosed.append((level, len(found) - 1))
    return found
