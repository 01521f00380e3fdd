"""What becomes of a source."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

from atref._errors import AtrefError, Reason, Refusal
from atref._faults import refusing_faults
from atref._kinds.kind import Ref
from atref._plan.context import digest
from atref._types import Image, Ranges, Status


class SourceFailed(AtrefError):
    """Something went wrong while these sources were being fitted. The plan starts again with them refused."""

    def __init__(self, refs: Sequence[Ref], refusal: Refusal) -> None:
        super().__init__(refusal.message)
        self.refs = refs
        self.refusal = refusal


def blaming(*refs: Ref) -> AbstractContextManager[None]:
    return refusing_faults(partial(SourceFailed, refs))


class Outcome(NamedTuple):
    """`text` is what stands in the context, and `size` what that costs. For a source not sent, it is a note."""

    status: Status
    text: str
    size: int
    reason: Reason | None = None
    message: str = ""
    ranges: Ranges = ()
    image: Image | None = None
    # For one that is unchanged, the hash of the snapshot that the model has.
    earlier_sha256: str | None = None
    # For a row that stands for several files, how many.
    files: int | None = None

    @property
    def is_note(self) -> bool:
        return self.status in ("refused", "dropped", "pending")

    @property
    def sha256(self) -> str | None:
        """Over what was sent, its tag and so its path included."""
        if self.status not in ("whole", "cut", "outline"):
            return self.earlier_sha256
        return digest(self.text, self.image.data if self.image else b"")
