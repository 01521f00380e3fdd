"""A URL as a source."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from atref._errors import Refusal
from atref._formats.blob import Blob, Served, opener
from atref._kinds.kind import Content, Found, Kind, Recognised, Ref
from atref._limits import Deadline, Limits
from atref._syntax.scan import Token
from atref._syntax.selectors import PageRange, selector_at
from atref._syntax.spelling import spell
from atref._syntax.urls import address
from atref._text import visible
from atref._wording import say

if TYPE_CHECKING:
    import httpx2


class UrlKind(Kind):
    name = "url"
    opens_in = "web"

    def __init__(
        self,
        offline: bool,
        allow_hosts: Sequence[str],
        transport: "httpx2.BaseTransport | None",
        limits: Limits,
        deadline: Deadline,
    ) -> None:
        # Offline there is nothing to wait for, and a preview can already say so.
        self.is_remote = not offline
        self._allow_hosts = allow_hosts
        self._transport = transport
        self._limits = limits
        self._deadline = deadline
        # For each URL that may end in prose: the address without it.
        self._shorter: dict[str, str | None] = {}

    def resolve(self, token: Token) -> Recognised | None:
        found = address(token)
        if found is None:
            return None
        self._shorter.setdefault(found.url, found.shorter)
        return Recognised(Found(Ref(self, found.url)), found.url, found.end)

    def load(self, ref: Ref) -> Content:
        if not self.is_remote:
            raise Refusal("blocked", say("offline"))
        from atref._kinds.url.fetch import Fetcher

        fetcher = Fetcher(self._allow_hosts, self._transport, self._limits, self._deadline)
        target, shorter = ref.target, self._shorter.get(ref.target)
        page = fetcher.get(target)
        if page.status == 404 and shorter:
            second = fetcher.get(shorter)
            if second.status < 300:
                target, page = shorter, second
        if page.status >= 300:
            wants_login = page.status in (401, 403)
            raise Refusal("fetch_failed", say("http_login" if wants_login else "http", status=page.status))
        # `#page=3` is in the address, as for a browser.
        url = target.partition("#")[0]
        fragment = selector_at(target, len(url))
        served = Served(page.url, page.media_type, page.charset)
        blob = Blob(opener(page.data), url, visible(spell(url)), served=served)
        return Content(blob, target=target, selector=fragment if isinstance(fragment, PageRange) else None)
