"""Every format that is not plain text, each behind `accepts` and `convert`, in one list.

Every file that is read is offered to `accepts`, so a format's own code is imported only by its `convert`.
"""

import re
from abc import ABC, abstractmethod
from importlib import import_module
from typing import TYPE_CHECKING

from atref._errors import Refusal, bare
from atref._types import Kind
from atref._wording import phrase

if TYPE_CHECKING:
    from atref._convert.interface import Converted, Job, Meter

HEAD_BYTES = 4096


class Converter(ABC):
    """It keeps nothing between calls. Only one may run at a time in a process, since pdfium is not safe for threads."""

    name: str
    kind: Kind = "document"

    @abstractmethod
    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        """`head` is how the bytes start, and `name` is in lower case. Only a server's answer has a `media_type`."""

    def convert(self, job: "Job") -> "Converted":
        """Bad input raises nothing: the result has the `refusal`."""
        from atref._convert.interface import Converted, Meter

        meter = Meter()
        try:
            converted = self._convert(job, meter)
        except Refusal as refusal:
            converted = Converted(refusal=bare(refusal))
        return converted._replace(steps=meter.steps)

    @abstractmethod
    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        """Raises `Refusal`."""


class Raster(Converter):
    """One that is not decoded is known only so that it can be refused by its name."""

    kind = "image"

    def __init__(self, name: str, signature: bytes, can_be_sent: bool = True) -> None:
        self.name = name
        self._signature = re.compile(signature, re.DOTALL)
        self._can_be_sent = can_be_sent

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        return bool(self._signature.match(head))

    def check_format(self) -> None:
        if not self._can_be_sent:
            raise Refusal("unsupported", phrase("image_format", format=self.name))

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        from atref._convert import images

        self.check_format()
        return images.convert(self.name, job, meter)


class Pdf(Converter):
    name = "PDF"
    _SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        return bool(self._SIGNATURE.match(head)) or (name.endswith(".pdf") and b"%PDF-" in head)

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        _require("pypdfium2", extra="documents")
        from atref._convert.pdf.pages import convert

        return convert(job, meter)


class PdfPageImage(Pdf):
    """It is asked for by name, for a file that is known to be a PDF."""

    name = "PDF page"

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        from atref._convert.pdf.render import convert

        return convert(job, meter)


class Office(Converter):
    name = "Office"
    # A zip whose first member is a package's, the container of older and of encrypted documents, or RTF.
    _SIGNATURE = re.compile(
        rb"PK\x03\x04.{26}(?:\[Content_Types\]|mimetype|(?:_rels|docProps|word|xl|ppt|customXml)/)"
        rb"|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|\{\\rtf\d",
        re.DOTALL,
    )
    _ENDINGS = (".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm")

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        return bool(self._SIGNATURE.match(head)) or (name.endswith(self._ENDINGS) and b"PK\x03\x04" in head)

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        meter.spend(len(job.data))
        # Outlook saves a message in the same container, and its first bytes do not tell.
        if job.data.startswith(b"\xd0\xcf") and "__substg1.0_".encode("utf-16-le") in job.data:
            from atref._convert.mail import from_outlook

            if message := from_outlook(job, meter):
                return message
        _require("anydoc", extra="documents")
        from atref._convert.office.dispatch import convert

        return convert(job, meter)


class Notebook(Converter):
    name = "notebook"

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        return name.endswith(".ipynb") and b"{" in head

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        from atref._convert.notebook import convert

        meter.spend(len(job.data))
        return convert(job.data, job.encoding)


class Mail(Converter):
    """A browser's "single file" has the same form."""

    name = "mail"
    _START = rb"(?:\xef\xbb\xbf)?\s*(?:From |[!-9;-~]+:)"

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        return name.endswith((".eml", ".mht", ".mhtml")) and bool(re.match(self._START, head))

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        from atref._convert.mail import from_mime

        return from_mime(job, meter)


class WebPage(Converter):
    """It accepts only one that was served. A file of HTML is source code, unless that does not fit."""

    name = "HTML"

    def accepts(self, head: bytes, name: str, media_type: str | None) -> bool:
        if media_type == "":
            return head.lstrip()[:14].lower() == b"<!doctype html"
        return media_type in ("text/html", "application/xhtml+xml")

    def _convert(self, job: "Job", meter: "Meter") -> "Converted":
        from atref._convert.web.page import convert

        return convert(job, meter)


CONVERTERS: list[Converter] = [
    Raster("PNG", rb"\x89PNG\r\n\x1a\n"),
    Raster("JPEG", rb"\xff\xd8\xff"),
    Raster("GIF", rb"GIF8[79]a.{0,20}[\x00-\x08\x80-\xff]"),
    Raster("WebP", rb"RIFF.{4}WEBP"),
    Raster("BMP", rb"BM.{4}\0{4}.{4}[\x0c-\x7c]\0{3}"),
    Raster("TIFF", rb"II[*+]\0|MM\0[*+]"),
    Raster("AVIF", rb".{4}ftypavi[fs]", can_be_sent=False),
    Raster("HEIC", rb".{4}ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)", can_be_sent=False),
    Raster("JPEG XL", rb"\xff\x0a|\0\0\0\x0cJXL ", can_be_sent=False),
    Raster("Photoshop", rb"8BPS\0", can_be_sent=False),
    Pdf(),
    Office(),
    Notebook(),
    Mail(),
    WebPage(),
]


def converter_for(head: bytes, name: str = "", media_type: str | None = None) -> Converter | None:
    """None for text, and for whatever is not known. A name can be wrong, so the bytes are first judged without it."""
    for hint in ("", name.lower()):
        for converter in CONVERTERS:
            if converter.accepts(head, hint, media_type):
                return converter
    return None


def _require(library: str, extra: str) -> None:
    from atref._convert.interface import missing_extra

    try:
        import_module(library)
    except ImportError:
        raise missing_extra(extra) from None
