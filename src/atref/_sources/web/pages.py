"""A URL as a source."""

import io
import threading
from dataclasses import replace

from atref._errors import Refusal
from atref._sources.files import load_known_format
from atref._sources.item import Item
from atref._sources.job import Job
from atref._sources.lines import plain
from atref._sources.text import described
from atref._sources.web.fetch import Page, fetch
from atref._sources.web.html import to_markdown
from atref._syntax.selectors import PageRange, selector_at
from atref._text import clip, decode, is_encoding, split_lines
from atref._wording import say

_HTML = ("text/html", "application/xhtml+xml")
# A parsed page takes many times its size in memory, and parsing several at once is no quicker.
_PARSING = threading.Lock()
_TEXT_ENDINGS = ("json", "xml", "javascript", "yaml", "toml", "x-sh", "sql")


def load_url(item: Item, job: Job, deadline: float) -> Item:
    page = fetch(item.target, job, deadline)
    if page.status == 404 and item.shorter and (second := fetch(item.shorter, job, deadline)).status < 300:
        item, page = replace(item, target=item.shorter), second
    if page.status >= 300:
        raise Refusal("fetch_failed", say("http_login" if page.status in (401, 403) else "http", status=page.status))
    with _PARSING:
        return _as_file(item, page, job) or _from_page(item, page, job)


def _as_file(item: Item, page: Page, job: Job) -> Item | None:
    """An image or a document. `#page=3` is in the address, as for a browser."""
    address, mark, _ = item.target.partition("#")
    pages = selector_at(item.target, len(address)) if mark else None
    asked = replace(item, target=address, selector=pages if isinstance(pages, PageRange) else None)
    loaded = load_known_format(asked, io.BytesIO(page.data), len(page.data), job)
    return loaded and replace(loaded, target=item.target, selector=None)


def _from_page(item: Item, page: Page, job: Job) -> Item:
    if page.media_type in _HTML or (not page.media_type and page.data.lstrip()[:14].lower() == b"<!doctype html"):
        text, encoding = to_markdown(page.data, page.charset, page.url)
    elif not page.media_type or page.media_type.startswith("text/") or page.media_type.endswith(_TEXT_ENDINGS):
        text, encoding = decode(page.data, page.charset if is_encoding(page.charset) else None)
    else:
        raise Refusal("unsupported", say("content_type", type=clip(page.media_type, 60)))
    if "\0" in text:
        raise Refusal("binary", say("binary"))
    if not text.strip():
        raise Refusal("no_text", say("no_page_text"))
    return described(replace(item, body=plain(split_lines(text))), encoding, job)
