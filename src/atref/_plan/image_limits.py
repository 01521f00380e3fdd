"""How many of a layout's images one request can carry."""

from atref._errors import Refusal
from atref._limits import Limits
from atref._plan.candidate import Candidate
from atref._plan.layout import Rows
from atref._text import byte_size
from atref._wording import phrase


def images_within(rows: Rows, limits: Limits) -> tuple[set[Candidate], Refusal | None]:
    """The first images, with named ones before derived ones, and why the rest cannot go, if there are any."""
    kept: set[Candidate] = set()
    size = 0
    for candidate in sorted(rows, key=lambda one: one.tier != "named"):
        image = rows[candidate].image
        if image is None:
            continue
        size += len(image.data)
        if len(kept) == limits.prompt_images:
            return kept, Refusal("too_large", phrase("too_many_images", limit=limits.prompt_images))
        if size > limits.prompt_image_bytes:
            return kept, Refusal(
                "too_large", phrase("too_many_image_bytes", limit=byte_size(limits.prompt_image_bytes))
            )
        kept.add(candidate)
    return kept, None
