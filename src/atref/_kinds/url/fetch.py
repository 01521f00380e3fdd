"""One bounded GET, with the address checked on every hop."""

import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, partial
from typing import Any, NamedTuple

import httpx2
import socksio

from atref._errors import Refusal
from atref._kinds.url import route
from atref._limits import Deadline, Limits
from atref._text import byte_size, clip
from atref._wording import phrase

# One dead address of several must leave time to try the next.
_CONNECT_S = 5
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; atref)",
    "Accept": "text/markdown, text/html;q=0.9, text/plain;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
    "Connection": "close",
}


class Page(NamedTuple):
    url: str
    status: int
    media_type: str
    charset: str | None
    data: bytes


class Fetcher:
    def __init__(
        self, allow_hosts: Sequence[str], transport: httpx2.BaseTransport | None, limits: Limits, deadline: Deadline
    ) -> None:
        self._allow_hosts = allow_hosts
        self._transport = transport
        self._limits = limits
        self._deadline = deadline

    def get(self, address: str) -> Page:
        """An HTTP error is returned, with no data. Every other failure is a `Refusal`."""
        try:
            url = httpx2.URL(address)
            for _ in range(self._limits.redirects + 1):
                with self._response(url) as response:
                    if response.has_redirect_location:
                        moved = url.join(response.headers["location"])
                        # As in a browser, the fragment outlives a redirect that brings none.
                        url = moved if moved.fragment else moved.copy_with(fragment=url.fragment or None)
                        continue
                    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                    data = self._body(response) if response.is_success else b""
                    return Page(str(url), response.status_code, media_type, response.charset_encoding, data)
        except httpx2.TimeoutException:
            raise Refusal("fetch_failed", phrase("timed_out")) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
            raise Refusal("fetch_failed", phrase("fetch_error", cause=_cause(error))) from None
        raise Refusal("fetch_failed", phrase("redirect_loop", limit=self._limits.redirects))

    @contextmanager
    def _response(self, url: httpx2.URL) -> Iterator[httpx2.Response]:
        if url.scheme not in ("http", "https") or not url.host:
            raise Refusal("fetch_failed", phrase("not_http", url=clip(str(url), 80)))
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        route.check_name(host, port, self._allow_hosts)
        with ExitStack() as stack:
            transport, targets = self._transport, [url]
            if transport is None:
                proxy = route.proxy_for(url)
                transport = stack.enter_context(httpx2.HTTPTransport(verify=_trust(), proxy=proxy))
                if proxy is None:
                    targets = [url.copy_with(host=ip) for ip in route.checked_addresses(host, port, self._allow_hosts)]
                else:
                    stack.enter_context(_blaming(proxy))
            yield stack.enter_context(closing(self._first_answer(transport, url, targets, stack)))

    def _first_answer(
        self, transport: httpx2.BaseTransport, url: httpx2.URL, targets: list[httpx2.URL], stack: ExitStack
    ) -> httpx2.Response:
        """From the first of the targets that takes a connection."""

        def ask(target: httpx2.URL) -> httpx2.Response:
            request = _request(url, target, max(0.01, self._deadline.seconds_left()))
            request.extensions["trace"] = partial(self._register, stack)
            return transport.handle_request(request)

        for target in targets[:-1]:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return ask(target)
        return ask(targets[-1])

    def _register(self, stack: ExitStack, event: str, details: dict[str, Any]) -> None:
        """A timeout applies to one read, so only hanging up frees a worker from a server that drips its headers."""
        if event.endswith("connect_tcp.complete"):
            connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            self._deadline.hang_ups[connection] = partial(connection.shutdown, socket.SHUT_RDWR)
            stack.callback(self._deadline.hang_ups.pop, connection)

    def _body(self, response: httpx2.Response) -> bytes:
        data = bytearray()
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) > self._limits.page_bytes:
                raise Refusal("too_large", phrase("page_too_large", limit=byte_size(self._limits.page_bytes)))
            if not self._deadline.seconds_left():
                raise httpx2.ReadTimeout("deadline")
        return bytes(data)


def _request(url: httpx2.URL, target: httpx2.URL, seconds: float) -> httpx2.Request:
    extensions: dict[str, object] = {"timeout": httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_S)).as_dict()}
    if target is not url:
        extensions["sni_hostname"] = url.raw_host.decode()
    request = httpx2.Request("GET", target, headers={**_HEADERS, "Host": url.netloc.decode()}, extensions=extensions)
    if url.userinfo:
        return next(httpx2.BasicAuth(url.username, url.password).auth_flow(request))
    return request


@contextmanager
def _blaming(proxy: httpx2.Proxy) -> Iterator[None]:
    """A failure to get through a proxy must not read as the fault of the site."""
    try:
        yield
    # The last two come through httpx as they are: an answer that is not SOCKS, and a name too long for it.
    except (httpx2.ProxyError, httpx2.ConnectError, socksio.SOCKSError, OverflowError) as error:
        address = f"{proxy.url.scheme}://{proxy.url.netloc.decode()}"
        raise Refusal("fetch_failed", phrase("proxy_failed", proxy=address, cause=_cause(error))) from None


def _cause(error: Exception) -> str:
    return clip(str(error) or type(error).__name__, 200)


@cache
def _trust() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
