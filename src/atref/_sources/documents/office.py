"""Word, Excel and PowerPoint files as Markdown."""

import io
import zipfile

from atref._errors import Refusal
from atref._sources.job import damaged, missing_extra
from atref._text import byte_size
from atref._wording import say

MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 200 << 20
# Parsed XML takes dozens of times its size in memory, where pictures take only their own.
MAX_XML_BYTES = 10 << 20


def to_markdown(data: bytes) -> str:
    try:
        import anydoc
    except ImportError:
        raise missing_extra("documents") from None
    if data.startswith(b"PK"):
        _check_archive(data)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise Refusal("unreadable", say("encrypted"))
    try:
        return anydoc.to_markdown_bytes(data, ocr="reject")
    except anydoc.EncryptedError:
        raise Refusal("unreadable", say("encrypted")) from None
    except anydoc.ResourceLimitError as error:
        raise _unpacks_too_large(error.limit) from None
    except anydoc.UnsupportedError:
        raise Refusal("unsupported", say("unknown_document")) from None
    except anydoc.ConvertError as error:
        raise damaged(error) from None


def _check_archive(data: bytes) -> None:
    # Each member has this signature in the archive's directory, and reading a huge directory is itself slow.
    if data.count(b"PK\x01\x02") > MAX_MEMBERS:
        raise _unpacks_too_large(f"> {MAX_MEMBERS:,} parts")
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise damaged(error) from None
    if sum(member.file_size for member in members if member.filename.lower().endswith("ml")) > MAX_XML_BYTES:
        raise _unpacks_too_large(f"> {byte_size(MAX_XML_BYTES)} XML")
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise _unpacks_too_large(f"> {byte_size(MAX_UNPACKED_BYTES)}")


def _unpacks_too_large(limit: str) -> Refusal:
    return Refusal("too_large", say("unpacks_too_large", limit=limit))
