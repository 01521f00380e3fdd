"""The proxy that the environment names for a URL."""

import urllib.request

import httpx2

# httpx applies these rules only inside its client, which would connect by name and so bypass the address guard.
from httpx2._utils import URLPattern, get_environment_proxies

from atref._errors import Refusal
from atref._wording import phrase


def proxy_for(url: httpx2.URL) -> httpx2.Proxy | None:
    proxies = get_environment_proxies()
    closest = min((pattern for pattern in map(URLPattern, proxies) if pattern.matches(url)), default=None)
    address = proxies[closest.pattern] if closest else None
    if address is None or _is_exempt_by_the_system(url):
        return None
    try:
        proxy = httpx2.Proxy(address)
    except (ValueError, httpx2.InvalidURL):
        proxy = None
    if proxy is None or not proxy.url.host:
        # The address is not quoted, since it may hold a password.
        raise Refusal("fetch_failed", phrase("bad_proxy", variable=f"{url.scheme.upper()}_PROXY"))
    return proxy


def _is_exempt_by_the_system(url: httpx2.URL) -> bool:
    """With no variables, the proxy is that of macOS or Windows, which keep their own list of exceptions."""
    return not urllib.request.getproxies_environment() and bool(urllib.request.proxy_bypass(url.netloc.decode()))
