"""When to stop opening files in the hope that one fits the room that is left."""

from atref._plan.candidate import Candidate
from atref._read.document import Text


class Patience:
    """For one pass over some sources. With no `limit` it tries them all.

    The less room is left, the fewer failures are worth it. `by_size` also passes over a file that is no smaller than
    one that has failed, without opening it.
    """

    def __init__(self, limit: int | None, smallest_source: int, by_size: bool) -> None:
        self.limit = limit
        self._smallest_source = smallest_source
        self._by_size = by_size
        self._failures = 0
        self._failed_bytes: int | None = None

    def allows(self, candidate: Candidate, spare: int) -> bool:
        if self.limit is None:
            return True
        size = candidate.ref.size
        if size is not None and self._failed_bytes is not None and size >= self._failed_bytes:
            return False
        return self._failures <= min(self.limit, 1 + spare // self._smallest_source)

    def failed(self, candidate: Candidate) -> None:
        self._failures += 1
        size, document = candidate.ref.size, candidate.document
        # The bytes of an image or of a PDF say little about its tokens.
        if self._by_size and size and isinstance(document, Text) and document.kind is None:
            self._failed_bytes = min(size, self._failed_bytes or size)
