"""One bounded GET, with the guard on every hop."""

import socket
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import httpx2

from atref._errors import Refusal
from atref._sources.job import Job
from atref._sources.web import guard
from atref._text import byte_size, clip
from atref._wording import say

MAX_BYTES = 5 << 20
MAX_REDIRECTS = 5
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


def fetch(address: str, job: Job, deadline: float) -> Page:
    """An HTTP error is returned, with no data. Every other failure is a `Refusal`."""
    try:
        url = httpx2.URL(address)
        for _ in range(MAX_REDIRECTS + 1):
            with _get(url, job, deadline) as response:
                if response.has_redirect_location:
                    url = url.join(response.headers["location"])
                    continue
                media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
                data = _read(response, job, deadline) if response.is_success else b""
                return Page(str(url), response.status_code, media_type, response.charset_encoding, data)
    except httpx2.TimeoutException:
        raise Refusal("fetch_failed", say("timed_out")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ImportError) as error:
        raise Refusal("fetch_failed", say("fetch_error", cause=clip(str(error) or type(error).__name__, 200))) from None
    raise Refusal("fetch_failed", say("redirect_loop", limit=MAX_REDIRECTS))


@contextmanager
def _get(url: httpx2.URL, job: Job, deadline: float) -> Iterator[httpx2.Response]:
    if url.scheme not in ("http", "https") or not url.host:
        raise Refusal("fetch_failed", say("not_http", url=clip(str(url), 80)))
    host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    guard.check_name(host, port, job.settings.allow_hosts)
    with ExitStack() as stack:
        transport, targets = job.transport, [url]
        if transport is None:
            proxy = _proxy_for(url)
            transport = stack.enter_context(httpx2.HTTPTransport(verify=_trust(), proxy=proxy))
            if proxy is None:
                targets = [
                    url.copy_with(host=ip) for ip in guard.checked_addresses(host, port, job.settings.allow_hosts)
                ]
        for target in targets:
            try:
                request = _request(url, target, deadline)
                request.extensions["trace"] = partial(_register, job, stack)
                response = transport.handle_request(request)
                break
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if target is targets[-1]:
                    raise
        yield stack.enter_context(closing(response))


def _request(url: httpx2.URL, target: httpx2.URL, deadline: float) -> httpx2.Request:
    left = max(0.01, deadline - time.monotonic())
    extensions: dict[str, object] = {"timeout": httpx2.Timeout(left, connect=min(left, _CONNECT_S)).as_dict()}
    if target is not url:
        extensions["sni_hostname"] = url.raw_host.decode()
    request = httpx2.Request("GET", target, headers={**_HEADERS, "Host": url.netloc.decode()}, extensions=extensions)
    return next(httpx2.BasicAuth(url.username, url.password).auth_flow(request)) if url.userinfo else request


def _register(job: Job, stack: ExitStack, event: str, details: dict[str, Any]) -> None:
    """A timeout applies to one read, so only hanging up frees a worker from a server that drips its headers."""
    if event.endswith("connect_tcp.complete"):
        connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
        job.hang_ups[connection] = partial(connection.shutdown, socket.SHUT_RDWR)
        stack.callback(job.hang_ups.pop, connection)


def _read(response: httpx2.Response, job: Job, deadline: float) -> bytes:
    data = bytearray()
    for chunk in response.iter_bytes():
        job.check()
        data += chunk
        if len(data) > MAX_BYTES:
            raise Refusal("too_large", say("page_too_large", limit=byte_size(MAX_BYTES)))
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("deadline")
    return bytes(data)


def _proxy_for(url: httpx2.URL) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


@cache
def _trust() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
