"""Every proxy and site here is a loopback server that the test starts. A proxy answers for the site itself."""

import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer

import httpx2
import pytest
from helpers import body, only

TEXT = {"Content-Type": "text/plain"}


@pytest.fixture
def socks():
    """Starts a SOCKS5 server, whose `asked` holds each login and destination."""
    servers = []

    class Handler(StreamRequestHandler):
        def counted(self):
            return self.rfile.read(self.rfile.read(1)[0])

        def handle(self):
            self.rfile.read(1)
            wants_login, login = self.counted() == b"\2", None
            self.wfile.write(self.server.greeting or (b"\5\2" if wants_login else b"\5\0"))
            if self.server.greeting:
                return
            if wants_login:
                self.rfile.read(1)
                login = self.counted(), self.counted()
                self.wfile.write(b"\1\0")
            self.rfile.read(4)
            self.server.asked.append((login, self.counted().decode(), int.from_bytes(self.rfile.read(2))))
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            while self.rfile.readline().strip():
                pass
            self.wfile.write(self.server.answer)

    def start(answer=b"HTTP/1.0 200 OK\r\n\r\nthrough socks", greeting=None):
        server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
        server.asked, server.answer, server.greeting = [], answer, greeting
        server.host = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    ("no_proxy", "route"),
    [
        ("127.0.0.0/8", "direct"),
        ("example.com, 127.0.0.0/24", "direct"),
        ("127.0.0.1", "direct"),
        ("127.0.0.1:{port}", "direct"),
        ("http://127.0.0.1", "direct"),
        ("example.com,*", "direct"),
        ("127.0.0.0/99,::1,fd00::/8,127.0.0.1", "direct"),
        ("10.0.0.0/8", "proxied"),
        ("127.0.0.1:1", "proxied"),
        ("https://127.0.0.1", "proxied"),
        ("", "proxied"),
    ],
)
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
def test_no_proxy_is_read_as_httpx_reads_it(root, serve, monkeypatch, variable, no_proxy, route):
    web = serve({"/": (200, TEXT, "direct")})
    proxy = serve({f"{web.url}/": (200, TEXT, "proxied")})
    monkeypatch.setenv(variable, proxy.url)
    monkeypatch.setenv("NO_PROXY", no_proxy.format(port=web.server_port))
    assert body(only(f"@{web.url}/", allow_hosts=[web.host])) == httpx2.get(f"{web.url}/").text == route


@pytest.mark.parametrize(
    ("no_proxy", "skipping"),
    [
        ("site.test", "http://site.test https://www.site.test:8443"),
        ("SITE.test:80", "http://site.test"),
        (".site.test", "https://www.site.test:8443"),
        ("*.site.test", "https://www.site.test:8443"),
        ("http://site.test,https://site.test", "http://site.test"),
        ("fd00::/8", "http://[fd00::1]"),
        ("[fd00::1]:80", "http://[fd00::1]"),
        ("site.test/path, site.test:x, /, ite.test", ""),
    ],
)
def test_no_proxy_names_domains_ports_and_networks(monkeypatch, no_proxy, skipping):
    # Asked directly, since a request that skipped the proxy would leave this machine.
    from atref._kinds.url.route import proxy_for

    monkeypatch.setenv("ALL_PROXY", "127.0.0.1:1")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    urls = ["http://site.test", "https://www.site.test:8443", "http://website.test", "http://[fd00::1]"]
    assert [url for url in urls if proxy_for(httpx2.URL(url)) is None] == skipping.split()


def test_a_host_that_skips_the_proxy_is_still_guarded(root, serve, monkeypatch):
    web, proxy = serve({}), serve({})
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.0/8")
    assert (only(f"@{web.url}/").reason, web.requests, proxy.requests) == ("blocked", [], [])


@pytest.mark.parametrize(
    ("start", "login"), [("socks5://", None), ("socks5h://", None), ("socks5://me:p%40ss@", (b"me", b"p@ss"))]
)
def test_a_socks_proxy_is_handed_the_name(root, socks, monkeypatch, start, login):
    proxy = socks()
    monkeypatch.setenv("ALL_PROXY", start + proxy.host)
    assert body(only("@http://site.test/")) == "through socks"
    assert proxy.asked == [(login, "site.test", 80)]


def test_the_schemes_own_proxy_comes_before_all_proxy(root, serve, socks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks5://{socks().host}")
    monkeypatch.setenv("HTTP_PROXY", serve({"http://site.test/": (200, TEXT, "proxied")}).url)
    assert body(only("@http://site.test/")) == "proxied"


def test_a_redirect_through_socks_is_guarded(root, serve, socks, monkeypatch):
    inner = serve({})
    proxy = socks(f"HTTP/1.0 302 Found\r\nLocation: {inner.url}/\r\n\r\n".encode())
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.host}")
    assert (only("@http://site.test/").reason, len(proxy.asked), inner.requests) == ("blocked", 1, [])


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\5\xff"])
def test_a_proxy_that_fails_is_named_without_its_password(root, socks, monkeypatch, greeting):
    proxy = socks(greeting=greeting)
    monkeypatch.setenv("ALL_PROXY", f"socks5://me:hunter2@{proxy.host}")
    source = only("@http://site.test/")
    assert source.reason == "fetch_failed"
    assert f"the proxy socks5://{proxy.host}" in source.message and "hunter2" not in source.message


def test_a_proxy_that_is_down_is_named(root, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("HTTP_PROXY", address)
        assert f"the proxy {address}" in only("@http://site.test/").message


@pytest.mark.parametrize("address", ["socks://me:hunter2@{}", "socks4://{}", "http://{}x", "http://"])
def test_an_unusable_proxy_is_refused_and_not_bypassed(root, serve, monkeypatch, address):
    web = serve({})
    monkeypatch.setenv("ALL_PROXY", address.format(web.host))
    message = only(f"@{web.url}/", allow_hosts=[web.host]).message
    assert ("socks5://HOST:PORT" in message, "hunter2" in message, web.requests) == (True, False, [])
