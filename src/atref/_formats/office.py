"""Word, Excel and PowerPoint files as Markdown."""

import io
import zipfile

from atref._errors import Refusal
from atref._formats.failures import damaged, missing_extra
from atref._limits import Limits, Steps, Work
from atref._text import byte_size
from atref._wording import say


def to_markdown(data: bytes, limits: Limits, work: Work) -> str:
    try:
        import anydoc
    except ImportError:
        raise missing_extra("documents") from None
    if data.startswith(b"PK"):
        work.spend(_checked_xml_size(data, limits) * Steps.XML_BYTE)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise Refusal("unreadable", say("encrypted"))
    else:
        work.spend(len(data) * Steps.XML_BYTE)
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


def _checked_xml_size(data: bytes, limits: Limits) -> int:
    # Each member has this signature in the archive's directory, and reading a huge directory is itself slow.
    if data.count(b"PK\x01\x02") > limits.archive_members:
        raise _unpacks_too_large(f"> {limits.archive_members:,} parts")
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
        raise damaged(error) from None
    xml_size = sum(member.file_size for member in members if member.filename.lower().endswith("ml"))
    if xml_size > limits.xml_bytes:
        raise _unpacks_too_large(f"> {byte_size(limits.xml_bytes)} XML")
    if sum(member.file_size for member in members) > limits.unpacked_bytes:
        raise _unpacks_too_large(f"> {byte_size(limits.unpacked_bytes)}")
    return xml_size


def _unpacks_too_large(limit: str) -> Refusal:
    return Refusal("too_large", say("unpacks_too_large", limit=limit))
