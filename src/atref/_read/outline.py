"""A file as its definitions and their line ranges, so that an agent can read the right range in one step."""

from collections.abc import Sequence

from atref._code.definition import Definition
from atref._read.digest import Digest, Part
from atref._read.document import Excerpt
from atref._read.lines import span
from atref._text import clip, visible
from atref._wording import phrase

_MAX_LABEL = 120
_MAX_DEPTH = 5


def outlines(definitions: Sequence[Definition]) -> list[Excerpt]:
    """The whole outline, then ever shallower ones."""
    listed = [one for one in definitions if not one.minor and one.depth <= _MAX_DEPTH]
    depths = sorted({one.depth for one in listed}, reverse=True)
    return [
        Excerpt(
            "\n".join(row(one) for one in listed if one.depth <= depth),
            attributes=(("outline", "line ranges" if depth == depths[0] else "line ranges, outer levels only"),),
            message=phrase("outlined"),
        )
        for depth in depths
    ]


def outline(definitions: Sequence[Definition]) -> Digest | None:
    """The outline that was asked for. Its deepest entries are the first to give way."""
    parts = [Part(one.depth, row(one)) for one in definitions if not one.minor and one.depth <= _MAX_DEPTH]
    return Digest(parts, "line ranges", phrase("outline", count=len(parts))) if parts else None


def row(one: Definition) -> str:
    return f"{span(one.first, one.last)}{' ' * (1 + one.depth)}{visible(clip(one.label, _MAX_LABEL))}"
