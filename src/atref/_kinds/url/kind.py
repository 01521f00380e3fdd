"""A URL as a source."""

from contextlib import suppress
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref, Timing
from atref._read.blob import Blob, Served, opener
from atref._syntax.readings import address
from atref._syntax.scan import Token, spell
from atref._syntax.selectors import LineRange, PageRange, Selector, selector_at
from atref._text import clip, visible
from atref._wording import model_note, phrase

if TYPE_CHECKING:
    from atref._kinds.url.fetch import Page
    from atref._kinds.url.file_links import FileLink


class UrlKind(Kind):
    name = "url"

    def __init__(self, call: Call) -> None:
        self._call = call
        # For each URL that may end in prose: the address without it.
        self._shorter: dict[str, str | None] = {}

    def timing(self) -> Timing:
        # Offline there is nothing to wait for, and a preview can already say so.
        return "first" if self._call.settings.offline else "remote"

    def resolve(self, token: Token) -> Recognised | None:
        found = address(token)
        if found is None:
            return None
        from atref._kinds.url.file_links import file_link

        link = file_link(found.url)
        if link is None:
            self._shorter.setdefault(found.url, found.shorter)
            return Recognised(Found(Ref(self, found.url)), found.url, found.end)
        # Prose after a selector is not in the address.
        self._shorter.setdefault(link.url, found.shorter if link.url == found.url else None)
        ref = Ref(self, link.url, link.selector) if link.selector else Ref(self, found.url)
        return Recognised(Found(ref), found.url, found.end)

    def load(self, ref: Ref) -> Content:
        if self._call.settings.offline:
            raise Refusal("blocked", phrase("offline"))
        target, shorter = ref.target, self._shorter.get(ref.target)
        page, link = self._get(target)
        if page.status == 404 and shorter:
            second, second_link = self._get(shorter)
            if second.status < 300:
                target, page, link = shorter, second, second_link
        if (page.status == 404 and link) or (ref.selector and not link):
            raise Refusal("fetch_failed", phrase("no_linked_file"))
        if page.status >= 300:
            wants_login = page.status in (401, 403)
            raise Refusal("fetch_failed", phrase("http_login" if wants_login else "http", status=page.status))
        content = _file(page, link, ref.selector or link.selector) if link else _page(page, target)
        return content._replace(target=target)

    def _get(self, url: str) -> "tuple[Page, FileLink | None]":
        """With the link, if what came is the file that it names."""
        from atref._kinds.url.fetch import Fetcher
        from atref._kinds.url.file_links import file_link

        call = self._call
        fetcher = Fetcher(call.settings.allow_hosts, call.shared.host.transport, call.limits, call.deadline)
        link = file_link(url)
        if link is None:
            page = fetcher.get(url)
            # A short link may lead to a file's page.
            link = file_link(page.url) if page.media_type == "text/html" else None
            if link:
                page = fetcher.get(link.raw_url)
            return page, link
        raw = fetcher.get(link.raw_url)
        if raw.status == 404 and link.raw_url != link.url:
            # A folder may be linked as a file is, and the site then redirects to its listing.
            with suppress(Refusal):
                page = fetcher.get(link.url)
                if "/tree/" in page.url and file_link(page.url) is None:
                    return page, None
        return raw, link


def _file(page: "Page", link: "FileLink", selector: Selector | None) -> Content:
    # Both sites serve even an HTML file as plain text, so this is a page of their own, such as the login form.
    if page.media_type == "text/html":
        raise Refusal("fetch_failed", phrase("page_for_file"))
    name = link.name
    # The site numbers the lines of a notebook's JSON, not those of its cells.
    if name.lower().endswith(".ipynb") and isinstance(selector, LineRange) and selector.text.startswith("#L"):
        name += ".json"
    # The charset is not passed on, since the sites claim UTF-8 for every file.
    blob = Blob(opener(page.data), name, visible(spell(link.url)))
    if link.unknown_fragment:
        remark = model_note("unknown_fragment", fragment=clip(link.unknown_fragment, 60))
        return Content(blob, remarks=(remark,), selector=selector)
    return Content(blob, selector=selector)


def _page(page: "Page", target: str) -> Content:
    # `#page=3` is in the address, as for a browser.
    url = target.partition("#")[0]
    fragment = selector_at(target, len(url))
    served = Served(page.url, page.media_type, page.charset)
    blob = Blob(opener(page.data), url, visible(spell(url)), served=served)
    if isinstance(fragment, LineRange) and fragment.text.startswith("#L"):
        return Content(blob, remarks=(model_note("no_lines_in_page", fragment=fragment.text),))
    return Content(blob, selector=fragment if isinstance(fragment, PageRange) else None)
