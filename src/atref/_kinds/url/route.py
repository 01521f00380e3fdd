"""Where a request may connect: to the proxy that the environment names, or to addresses that were checked.

A mention must not reach the machine itself or its private network. httpx chooses a proxy only inside its client, which
would connect by name and so bypass that check.
"""

import ipaddress
import socket
import urllib.request
from collections.abc import Sequence
from contextlib import suppress

import httpx2

from atref._errors import Refusal
from atref._wording import phrase

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".home.arpa")
_FAKE_IP = ipaddress.ip_network("198.18.0.0/15")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")


def is_public(address: Address) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if inner := _embedded_ipv4(address):
            return is_public(inner)
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast


def check_name(host: str, port: int, allowed: Sequence[str]) -> None:
    """What can be judged without DNS: all there is when a proxy or a host's transport does the connecting."""
    if _is_allowed(host, port, allowed):
        return
    name = host.rstrip(".").lower()
    literal = _literal(name)
    is_private = not is_public(literal) if literal else _is_local_name(name)
    if is_private:
        raise _blocked(host, port)


def checked_addresses(host: str, port: int, allowed: Sequence[str]) -> list[str]:
    """Connect to these and not to the name, whose next look-up may answer differently."""
    try:
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Refusal("fetch_failed", phrase("no_such_host", host=host)) from None
    addresses = [ipaddress.ip_address(answer[4][0]) for answer in answers]
    if not _is_allowed(host, port, allowed):
        if any(address in _FAKE_IP for address in addresses):
            raise Refusal("blocked", phrase("fake_ip", host=host))
        if not all(map(is_public, addresses)):
            raise _blocked(host, port)
    return list(dict.fromkeys(map(str, addresses)))


def _embedded_ipv4(address: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    if address in _NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


def _is_local_name(name: str) -> bool:
    return "." not in name or name.endswith(_LOCAL_ENDINGS)


def _literal(name: str) -> Address | None:
    try:
        # inet_aton knows the spellings that resolvers accept: `127.1`, `0x7f000001`, `2130706433`.
        return ipaddress.ip_address(name if ":" in name else socket.inet_aton(name))
    except (OSError, ValueError):
        return None


def _is_allowed(host: str, port: int, allowed: Sequence[str]) -> bool:
    name = _bracketed(host).lower()
    return any(entry.lower() in (name, f"{name}:{port}") for entry in allowed)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _blocked(host: str, port: int) -> Refusal:
    return Refusal("blocked", phrase("blocked", host=f"{_bracketed(host)}:{port}"))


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
