"""The names and sizes of the files in a zip or a tar. No member is opened, so an archive may be of any size."""

import tarfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from atref._convert.interface import Enclosed, damaged
from atref._errors import Refusal
from atref._limits import Steps, Work
from atref._text import byte_size, decode
from atref._wording import phrase

_NAME_IS_UTF8 = 0x800
# A path with its attributes takes far less, and `tarfile` can take time by the square of a header's length.
_TAR_HEADER_BYTES = 8192


class Members(NamedTuple):
    files: list[Enclosed]
    is_complete: bool


class _TooMuchIndex(Exception):
    pass


class _Metered:
    """A file from which only so much may be read, in all and at once."""

    def __init__(self, file: IO[bytes], total: int, at_once: int, work: Work) -> None:
        self.seek, self.tell = file.seek, file.tell
        self._file = file
        self._left = total
        self._at_once = at_once
        self._work = work

    def read(self, size: int = -1) -> bytes:
        most = min(self._left, self._at_once)
        data = self._file.read(most + 1 if size < 0 else min(size, most + 1))
        if len(data) > most:
            raise _TooMuchIndex
        self._left -= len(data)
        self._work.spend(len(data) * Steps.XML_BYTE)
        return data


def of_zip(file: IO[bytes], index_bytes: int, work: Work) -> Members:
    metered: Any = _Metered(file, index_bytes, index_bytes, work)
    try:
        entries = [entry for entry in zipfile.ZipFile(metered).infolist() if not entry.filename.endswith("/")]
    except _TooMuchIndex:
        raise Refusal("too_large", phrase("archive_index", limit=byte_size(index_bytes))) from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(error) from None
    # Windows writes names in the local code page, and does not say which. `zipfile` takes each for the American one.
    unsure = [entry for entry in entries if not entry.flag_bits & _NAME_IS_UTF8 and _is_cp437(entry.filename)]
    decoded, encoding = _decoded([entry.filename.encode("cp437") for entry in unsure])
    # In Western Europe that page is one of DOS's, which `zipfile` comes nearer to than the detector can.
    names = {} if encoding.startswith(("windows-125", "iso-8859")) else dict(zip(unsure, decoded, strict=True))
    return Members([Enclosed(names.get(entry, entry.filename), entry.file_size) for entry in entries], True)


def of_tar(file: IO[bytes], index_bytes: int, work: Work) -> Members:
    """A tar has no index, so what comes before any damage can still be listed."""
    entries: list[tarfile.TarInfo] = []
    is_complete = True
    try:
        for entry in _tar_entries(file, index_bytes, work):
            if not entry.isdir():
                entries.append(entry)
    except (_TooMuchIndex, tarfile.TarError, ValueError, OverflowError, RecursionError) as error:
        if not entries:
            raise damaged(error) from None
        is_complete = False
    names, _ = _decoded([entry.name.encode(errors="surrogateescape") for entry in entries])
    return Members([Enclosed(name, entry.size) for name, entry in zip(names, entries, strict=True)], is_complete)


def _tar_entries(file: IO[bytes], index_bytes: int, work: Work) -> Iterator[tarfile.TarInfo]:
    metered: Any = _Metered(file, index_bytes, _TAR_HEADER_BYTES, work)
    archive = tarfile.TarFile(fileobj=metered, encoding="utf-8")
    yield from archive
    # `tarfile` takes a damaged header for the end, which is really a block of zeros.
    file.seek(archive.offset)
    if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("no end")


def _is_cp437(name: str) -> bool:
    return name.encode("cp437", "replace").decode("cp437") == name


def _decoded(names: list[bytes]) -> tuple[list[str], str]:
    """One name is too short to tell its encoding by, and all of them together are not."""
    text, encoding = decode(b"".join(name.replace(b"\n", b" ") + b"\n" for name in names))
    decoded = text.split("\n")[:-1]
    return (decoded if len(decoded) == len(names) else [name.decode(errors="replace") for name in names]), encoding
