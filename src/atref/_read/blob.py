"""Bytes whose format is still to be told."""

import io
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from typing import IO, NamedTuple


class Served(NamedTuple):
    """What a web server said of the bytes."""

    url: str
    media_type: str
    charset: str | None


class Blob(NamedTuple):
    """`open` gives a seekable stream, and may be called again. `name` hints at the format and the language.

    `mention` is what a selector can be added to, to ask for a part. Two blobs with one `stamp` hold the same bytes.
    """

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    name: str
    mention: str
    stamp: Hashable | None = None
    encoding: str | None = None
    served: Served | None = None
    # The user has allowed this very file, secrets and all.
    is_allowed: bool = False

    def read(self, limit: int) -> bytes:
        with self.open() as file:
            return file.read(min(size_of(file), limit))

    def stamped(self, limit: int) -> "Blob":
        """With no stamp of its own, the bytes are read now and stand for themselves."""
        if self.stamp is not None:
            return self
        data = self.read(limit)
        return self._replace(open=opener(data), stamp=(len(data), hash(data)))


def opener(data: bytes) -> Callable[[], IO[bytes]]:
    return lambda: io.BytesIO(data)


def size_of(file: IO[bytes]) -> int:
    """It leaves the stream at its start."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size
