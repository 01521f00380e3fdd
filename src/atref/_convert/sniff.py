"""Tells a file's format from its first bytes."""

import re

from atref._types import Kind

HEAD_BYTES = 4096
DOCUMENTS = ("PDF", "Office", "notebook")

_SIGNATURES = {
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a.{0,20}[\x00-\x08\x80-\xff]",
    "WebP": rb"RIFF.{4}WEBP",
    "BMP": rb"BM.{4}\0{4}.{4}[\x0c-\x7c]\0{3}",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb".{4}ftypavi[fs]",
    "HEIC": rb".{4}ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "Photoshop": rb"8BPS\0",
    "PDF": rb"(?:\xef\xbb\xbf)?\s*%PDF-\d",
    # A zip whose first member is a package's, the container of older and of encrypted documents, or RTF.
    "Office": rb"PK\x03\x04.{26}(?:\[Content_Types\]|mimetype|(?:_rels|docProps|word|xl|ppt|customXml)/)"
    rb"|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|\{\\rtf\d",
}
_ANY = re.compile(b"|".join(b"(%s)" % signature for signature in _SIGNATURES.values()), re.DOTALL)
# These have no signature of their own, so the name must agree with the bytes.
_WITH_NAME: dict[str, tuple[str | tuple[str, ...], bytes]] = {
    "notebook": (".ipynb", b"{"),
    "Office": ((".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm"), b"PK\x03\x04"),
    "PDF": (".pdf", b"%PDF-"),
}


def sniff(head: bytes, name: str) -> str | None:
    """None for text, and for whatever is not known."""
    found = _ANY.match(head)
    if found and found.lastindex:
        return list(_SIGNATURES)[found.lastindex - 1]
    for form, (endings, sign) in _WITH_NAME.items():
        if name.lower().endswith(endings) and sign in head:
            return form
    return None


def kind_of(form: str) -> Kind:
    return "document" if form in DOCUMENTS else "image"
