"""The proxy that the environment names for a URL.

httpx chooses one only inside its client, which would connect by name and so bypass the address guard.
"""

import ipaddress
import urllib.request
from contextlib import suppress

import httpx2

from atref._errors import Refusal
from atref._wording import phrase


def proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    proxies = urllib.request.getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    exemptions = filter(None, map(str.strip, proxies.get("no", "").split(",")))
    if not address or any(_exempts(entry, url) for entry in exemptions) or _is_exempt_by_the_system(url):
        return None
    try:
        proxy = httpx2.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx2.InvalidURL):
        proxy = None
    if proxy is None or not proxy.url.host:
        # The address is not quoted, since it may hold a password.
        raise Refusal("fetch_failed", phrase("bad_proxy", variable=f"{url.scheme.upper()}_PROXY"))
    return proxy


def _exempts(entry: str, url: httpx2.URL) -> bool:
    """Whether one entry of NO_PROXY covers the URL. `urllib` knows neither networks nor schemes."""
    scheme, _, place = entry.rpartition("://")
    if scheme not in ("", "all", url.scheme):
        return False
    with suppress(ValueError):
        network = ipaddress.ip_network(place.removeprefix("[").replace("]/", "/"), strict=False)
        return ipaddress.ip_address(url.host) in network
    try:
        named = httpx2.URL(f"all://{place}")
    except httpx2.InvalidURL:
        return False
    port = url.port or (443 if url.scheme == "https" else 80)
    if named.path != "/" or named.port not in (None, port):
        return False
    domain = named.host.removeprefix("*")
    if not domain:
        return bool(scheme or named.host or named.port)
    if domain.startswith("."):
        return url.host.endswith(domain)
    # With a scheme, it names one host and not those under it.
    return url.host == domain or (not scheme and url.host.endswith(f".{domain}"))


def _is_exempt_by_the_system(url: httpx2.URL) -> bool:
    """With no variables, the proxy is that of macOS or Windows, which keep their own list of exceptions."""
    return not urllib.request.getproxies_environment() and bool(urllib.request.proxy_bypass(url.netloc.decode()))
