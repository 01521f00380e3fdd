"""Every request here goes to a loopback server that the test starts, or to a mock transport."""

import gzip
import socket
import ssl
import threading
import time

import httpx2
import pytest
import trustme
from helpers import body, eventually, expand, fates, limited, numbered, only

import atref
from atref._kinds.url import fetch, route

HTML = {"Content-Type": "text/html"}
TEXT = {"Content-Type": "text/plain"}
OK = 200, TEXT, "fine"


def mocked(handler, **settings):
    return atref.Workspace(settings=atref.Settings(**settings), transport=httpx2.MockTransport(handler))


def answering(content, **headers):
    return mocked(lambda _: httpx2.Response(200, content=content, headers={"content-type": "text/html", **headers}))


def page(content, **headers):
    return answering(content, **headers).expand("@https://example.com/docs/").sources[0]


@pytest.fixture
def resolving(monkeypatch):
    """Makes `site.test` resolve to the given answers in turn, and fails any connection that would leave loopback."""
    real = socket.getaddrinfo

    def install(*answers):
        queue = list(answers)

        def getaddrinfo(host, port, *rest, **more):
            if host == "127.0.0.1":
                return real(host, port, *rest, **more)
            if host != "site.test" or not queue:
                raise socket.gaierror("no such host")
            return [(0, 0, 0, "", (address, port)) for address in queue.pop(0).split()]

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)

    return install


@pytest.mark.parametrize(
    ("prompt", "url"),
    [
        ("(@{}/a_(b)).", "/a_(b)"),
        ("@{}/a?q=1&r=2, and", "/a?q=1&r=2"),
        ("看@{}/@me/post这篇文章", "/@me/post"),
        ("@{}/a。好", "/a"),
        ("@{}/wiki/中文", "/wiki/中文"),
        ("@{}/C语言/intro", "/C语言/intro"),
        ("**@{}/a**", "/a"),
        ("@{}/a,@src/a.py", "/a"),
        ('@"{}/a b."', "/a b."),
    ],
)
def test_where_a_url_ends(root, prompt, url):
    assert expand(prompt.format("https://example.com"), offline=True).sources[0].target == "https://example.com" + url


def test_glued_prose_is_dropped_after_a_404(root, serve):
    web = serve({"/docs/": OK})
    result = expand(f"@{web.url}/docs/讲了什么 @{web.url}/docs/", allow_hosts=[web.host])
    assert fates(result) == [f"{web.url}/docs/: whole"]
    assert [one.text for one in result.mentions] == [f"@{web.url}/docs/"] * 2


def test_html_becomes_its_main_text(root):
    html = """<title>Guide</title><script>track()</script><header>Site</header><main><nav>Menu</nav>
        <p>Use <a href="x">snake_case</a> &amp; more<img alt=" logo" src="data:image/png;base64,AAAA"></p>
        <pre><code class="language-py">if a:\n    b()</code></pre>
        <table><tr><th>k</th></tr><tr><td>1</td><td>2</td></tr></table></main><footer>Legal</footer>"""
    assert body(page(html)) == (
        "# Guide\n\nUse [snake_case](https://example.com/docs/x) & more logo\n\n```py\nif a:\n    b()\n```\n\n"
        "| k |  |\n| --- | --- |\n| 1 | 2 |"
    )


def test_a_page_with_no_landmarks_is_found_by_its_text(root):
    story = "<p>" + "A long sentence, with commas, about the subject. " * 9 + "</p>"
    text = body(page(f'<div class="sidebar"><a href="/">Links</a></div><div class="post">{story * 3}</div>'))
    assert "long sentence" in text and "Links" not in text


@pytest.mark.parametrize("kind", ["text/html", "text/plain"])
@pytest.mark.parametrize("charset", ["; charset=gbk", "; charset=nonsense", ""])
def test_a_page_in_a_legacy_encoding(root, kind, charset):
    source = page("配置文件不存在时使用默认值。".encode("gbk"), **{"content-type": kind + charset})
    assert (body(source), source.encoding) == ("配置文件不存在时使用默认值。", "gbk")


@pytest.mark.parametrize(
    ("content", "kind", "reason"),
    [
        ("<div id=app></div><script>go()</script>", "text/html", "no_text"),
        ("<frameset></frameset>", "text/html", "no_text"),
        ("PK", "application/zip", "unsupported"),
        ("a\0", "text/plain", "binary"),
        ('{"a": "<b>"}', "application/ld+json", None),
    ],
)
def test_content_types(root, content, kind, reason):
    assert page(content, **{"content-type": kind}).reason == reason


def test_a_long_page_is_cut_or_refused(root):
    workspace = answering(numbered(1000), **{"content-type": "text/plain"})
    results = [workspace.expand("@https://example.com", budget=budget, mode="auto") for budget in (1000, 100)]
    assert [fates(result) for result in results] == [["https://example.com: cut"], ["https://example.com: too_large"]]


def test_failures_cost_only_their_own_source(root, serve):
    other = serve({"/": OK})
    redirects = {"/moved": "/ok", "/loop": "/loop", "/away": other.url, "/ftp": "ftp://example.com/"}
    web = serve(
        {
            "/ok": OK,
            "/private": (403, {}, ""),
            "/hangup": lambda _: None,
            "/bomb": (200, {**TEXT, "Content-Encoding": "gzip"}, gzip.compress(b"a" * 20_000_000, 1)),
            **{path: (302, {"Location": to}, "") for path, to in redirects.items()},
        }
    )
    expected = {"moved": None, "away": "blocked", "bomb": "too_large"}
    expected |= dict.fromkeys(["loop", "ftp", "private", "hangup", "none"], "fetch_failed")
    result = expand(" ".join(f"@{web.url}/{path}" for path in expected), allow_hosts=[web.host])
    assert [one.reason for one in result.sources] == list(expected.values())
    assert other.requests == []


def test_urls_are_fetched_side_by_side(root, serve):
    together = threading.Barrier(10, timeout=10)
    web = serve({f"/{n}": lambda _: (together.wait(), OK)[1] for n in range(10)})
    result = expand(" ".join(f"@{web.url}/{n}" for n in range(10)), allow_hosts=["127.0.0.1"])
    assert {one.status for one in result.sources} == {"whole"}


@pytest.mark.parametrize("opening", [b"", b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_stalls_or_drips_meets_the_deadline(root, serve, opening):
    def drip(handler):
        handler.wfile.write(opening)
        for _ in range(1000):
            handler.wfile.write(b"x" if opening else b"")
            time.sleep(0.05)

    web = serve({"/": drip})
    settings = atref.Settings(allow_hosts=[web.host])
    late, fine = limited(remote_seconds=0.4).expand(f"@{web.url}/ @src/a.py", settings=settings).sources
    assert (late.message.startswith("no answer in time"), fine.status) == (True, "whole")
    assert eventually(lambda: all(thread.name != "atref-fetch" for thread in threading.enumerate()))


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "LOCALHOST.", "app.localhost", "printer.local", "db.internal", "intranet", "0.0.0.0", "127.1"),
        *(
            "2130706433",
            "0x7f000001",
            "0177.0.0.1",
            "10.0.0.1",
            "192.168.0.1",
            "169.254.0.1",
            "100.64.0.1",
            "224.0.0.1",
        ),
        *("::1", "::", "fd00::1", "fe80::1", "::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_private_names_and_literals_are_blocked(host):
    with pytest.raises(atref.Refusal, match="--allow-host"):
        route.check_name(host, 80, allowed=["other"])


def test_a_hosts_transport_gets_the_name_and_the_guard(root):
    asked = []

    def handler(request):
        asked.append((str(request.url), request.headers.get("authorization")))
        return httpx2.Response(302, headers={"location": "http://localhost/admin"})

    assert mocked(handler).expand("@https://u:p@example.com/").sources[0].reason == "blocked"
    assert asked == [("https://u:p@example.com/", "Basic dTpw")]


@pytest.mark.parametrize(
    ("answer", "hint"),
    [("127.0.0.1", "--allow-host"), ("2606:4700::1 ::1", "--allow-host"), ("198.18.0.7", "HTTPS_PROXY")],
)
def test_a_name_that_resolves_to_a_private_address_is_blocked(resolving, answer, hint):
    resolving(answer)
    with pytest.raises(atref.Refusal, match=hint):
        route.checked_addresses("site.test", 80, allowed=[])


def test_the_connection_goes_to_the_address_that_was_checked(root, serve, resolving, monkeypatch):
    authority, tls, trust = (
        trustme.CA(),
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH),
        ssl.create_default_context(),
    )
    authority.issue_cert("site.test").configure_cert(tls)
    authority.configure_trust(trust)
    monkeypatch.setattr(fetch, "_trust", lambda: trust)
    web = serve({"/": OK}, tls)
    host = f"site.test:{web.server_port}"
    # The first address fails, and a second look-up of the name would too.
    resolving("127.0.0.2 127.0.0.1")
    assert only(f"@https://{host}/", allow_hosts=[host]).status == "whole"
    assert web.requests[0].headers["Host"] == host
    assert "cannot look up" in only(f"@https://{host}/").message


def test_a_proxy_is_handed_the_name(root, serve, resolving, monkeypatch):
    resolving()
    proxy = serve({"http://site.test/": OK})
    monkeypatch.setenv("HTTP_PROXY", proxy.host)
    assert fates(expand("@http://site.test/ @http://localhost/")) == [
        "http://site.test/: whole",
        "http://localhost/: blocked",
    ]
    monkeypatch.setenv("NO_PROXY", "site.test")
    assert "cannot look up" in only("@http://site.test/").message
    assert len(proxy.requests) == 1


def test_each_redirect_is_looked_up_and_checked_anew(root, serve, resolving):
    inner = serve({"/": OK})
    outer = serve({"/": (302, {"Location": f"http://site.test:{inner.server_port}/"}, "")})
    resolving("127.0.0.1", "127.0.0.1")
    host = f"site.test:{outer.server_port}"
    assert only(f"@http://{host}/", allow_hosts=[host]).reason == "blocked"
    assert (len(outer.requests), inner.requests) == (1, [])


def test_pages_that_arrive_together_stop_at_the_limit_on_work(root):
    asked = []

    def answer(request):
        asked.append(request.url)
        return httpx2.Response(200, html="<p>Some words.</p>" * 500)

    workspace = limited(atref.Workspace(transport=httpx2.MockTransport(answer)), reading_steps=2_500_000)
    result = workspace.expand(" ".join(f"@https://pages.test/{number}" for number in range(100)), budget=100_000)
    assert 1 <= sum(one.status == "whole" for one in result.sources) <= 3
    assert {one.reason for one in result.sources} == {None, "too_large"} and len(asked) < 50
