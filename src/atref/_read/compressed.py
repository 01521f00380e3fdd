"""One compressed file, such as a rotated log, as a blob that is unpacked while it is read. Nothing goes to the disk."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from atref._convert.interface import damaged
from atref._limits import Work
from atref._read.blob import Blob
from atref._text import BLOCK, byte_size
from atref._wording import model_note

_OPENERS: dict[str, Callable[[IO[bytes]], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError)
# The flags in a gzip header for its optional field and for the name that follows it.
_HAS_EXTRA, _HAS_NAME = 4, 8


class Extent(NamedTuple):
    """How many bytes unpack. A file that is still being written, or was copied in part, is not `is_sound`."""

    size: int
    is_sound: bool


def original_name(head: bytes) -> str:
    """What the file was called when it was packed, which only gzip records."""
    if not (head.startswith(b"\x1f\x8b") and head[3:] and head[3] & _HAS_NAME):
        return ""
    start = 12 + int.from_bytes(head[10:12], "little") if head[3] & _HAS_EXTRA else 10
    return head[start:].partition(b"\0")[0].decode(errors="replace")


def measured(blob: Blob, compression: str, limit: int, work: Work) -> Extent:
    """It stops just past the limit. No header can be trusted for this."""
    size = 0
    with blob.open() as packed, _OPENERS[compression](packed) as file:
        try:
            while size <= limit and (block := file.read1(BLOCK)):
                size += len(block)
                work.spend(len(block))
        except _DAMAGE as error:
            if not size:
                raise damaged(error) from None
            return Extent(size, False)
    return Extent(size, True)


def unpacked(blob: Blob, compression: str, extent: Extent, original: str) -> Blob:
    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with blob.open() as packed, _OPENERS[compression](packed) as file:
            yield io.BufferedReader(_Unpacking(file, extent.size))

    # `access.csv.2.gz` is a table, and the name also decides what counts as a secret.
    name = re.sub(r"(?i)(?:\.\d+)?\.(?:gz|bz2|xz)\Z", "", blob.name)
    if original and "." not in name.rpartition("/")[2]:
        name = original
    note = model_note(
        "unpacked" if extent.is_sound else "unpacked_in_part", format=compression, size=byte_size(extent.size)
    )
    stamp = None if blob.stamp is None else (blob.stamp, extent.size)
    return blob._replace(open=opened, name=name, stamp=stamp, served=None, unpacking=note)


class _Unpacking(io.RawIOBase):
    """It knows its size, so that asking for that takes no pass over the file, and it ends where the damage starts."""

    def __init__(self, file: Any, size: int) -> None:
        self._file = file
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        try:
            self._file.seek(self._position)
            block = self._file.read1(min(len(buffer), self._size - self._position))
        except _DAMAGE as error:
            raise damaged(error) from None
        buffer[: len(block)] = block
        self._position += len(block)
        return len(block)
