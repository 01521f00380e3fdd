"""What a web server sent, if it is neither an image nor a document."""

from atref._cache import CONVERTING
from atref._errors import Refusal
from atref._limits import Steps, Work
from atref._read.blob import Served, checked_as_text, with_encoding
from atref._read.document import Document
from atref._read.text import TextReader
from atref._text import clip, decode, is_encoding
from atref._wording import phrase

_HTML = ("text/html", "application/xhtml+xml")
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml", "x-sh", "sql")


def read(data: bytes, served: Served, reader: TextReader, work: Work) -> Document:
    media_type = served.media_type
    is_html = media_type in _HTML or (not media_type and data.lstrip()[:14].lower() == b"<!doctype html")
    remarks: tuple[str, ...] = ()
    if is_html:
        from atref._convert.web import html

        with work.holding(CONVERTING):
            work.check_total()
            work.spend(len(data) * Steps.XML_BYTE + data.count(b"<") * Steps.HTML_TAG)
            text, encoding, remarks = html.to_markdown(data, served.charset, served.url)
    elif not media_type or media_type.startswith("text/") or media_type.endswith(_TEXT_ENDINGS):
        text, encoding = decode(data, served.charset if is_encoding(served.charset) else None)
    else:
        raise Refusal("unsupported", phrase("content_type", type=clip(media_type, 60)))
    if not checked_as_text(text).strip():
        raise Refusal("no_text", phrase("no_page_text"))
    is_markdown = is_html or media_type == "text/markdown" or served.url.endswith(".md")
    if is_markdown:
        name = ".md"
    elif media_type == "text/csv":
        name = ".csv"
    else:
        name = served.url.partition("#")[0].partition("?")[0]
    page = reader.plain(text, name).remarking(*remarks)
    return with_encoding(page, encoding, counts_replaced=False)
