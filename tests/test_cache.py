"""A document is converted once, however many ask for it, and never served stale."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import anydoc
import httpx2
import nbformat.v4 as nb
import pytest
from helpers import body, eventually, limited, write
from producers import notebook, slides, word

import atref
from atref._cache import Cache
from atref._errors import Refusal
from atref._limits import Cancelled, Work
from atref.web import create_app


@pytest.fixture(params=["just written", "at rest"])
def age(request, monkeypatch):
    """A file that was just written has no stamp to trust, and goes by its bytes."""
    monkeypatch.setattr("atref._files.local.SETTLE_NS", 0 if request.param == "at rest" else 10**12)


@pytest.fixture
def conversions(monkeypatch, in_process):
    """Counts them. Each waits while `conversions.go` is clear."""

    class Conversions(list):
        go = threading.Event()

    calls, convert = Conversions(), anydoc.to_markdown_bytes

    def counted(data, **options):
        calls.append(data)
        assert calls.go.wait(30)
        return convert(data, **options)

    calls.go.set()
    monkeypatch.setattr(anydoc, "to_markdown_bytes", counted)
    yield calls
    calls.go.set()


def test_every_route_shares_one_conversion_until_the_file_changes(root, age, conversions):
    write(root, {"a.docx": word("#Risks", "first")})
    workspace = atref.Workspace()
    workspace.preview("@a.docx @a.docx#risks @*.docx:1-2")
    workspace.complete("@a.docx#", 8)
    assert "first" in workspace.read("a.docx") and workspace.grep("first") == "a.docx:3:first"
    assert len(conversions) == 1
    times = os.stat(root / "a.docx")
    write(root, {"a.docx": word("#Risks", "later")})
    os.utime(root / "a.docx", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert body(workspace.expand("@a.docx").sources[0]).endswith("later")


def test_concurrent_callers_share_one_conversion(root, age, conversions):
    write(root, {"a.docx": word("text")})
    arrived = threading.Barrier(8, timeout=30)
    workspace = atref.Workspace(policy=lambda _: arrived.wait() >= 0)
    with ThreadPoolExecutor(8) as pool:
        assert len({result.context for result in pool.map(workspace.preview, ["@a.docx"] * 8)}) == 1
    assert len(conversions) == 1


def test_the_cache_keeps_to_its_bound(root, conversions):
    write(root, {f"{n}.docx": word(str(n) * 3000) for n in range(4)})
    workspace = limited(cache_bytes=8000)
    for name in "01230":
        workspace.preview(f"@{name}.docx")
    workspace.preview("@3.docx")
    assert len(conversions) == 5
    assert 0 < workspace._shared.documents.size <= 8000


def test_a_refusal_is_kept_and_a_cancelled_make_is_not():
    cache, made = Cache(10_000), []

    def make():
        made.append(True)
        raise Refusal("unreadable", "damaged") if len(made) > 1 else Cancelled

    for error in (Cancelled, Refusal, Refusal):
        with pytest.raises(error):
            cache.get("key", make, len, Work(1))
    assert len(made) == 2


def test_a_cancelled_preview_starts_no_further_conversion(root, conversions):
    write(root, {f"{n}.docx": word(str(n)) for n in range(5)})
    conversions.go.clear()

    async def main():
        task = asyncio.create_task(atref.Workspace().apreview("@*.docx"))
        await asyncio.to_thread(eventually, lambda: conversions)
        task.cancel()
        await asyncio.wait([task])
        conversions.go.set()

    asyncio.run(main())
    assert len(conversions) == 1


def test_a_browser_that_hangs_up_cancels_its_preview(root, host, conversions):
    write(root, {"a.docx": word("text")})
    conversions.go.clear()
    ended = threading.Event()

    class Watched(atref.Workspace):
        async def apreview(self, *arguments, **options):
            try:
                return await super().apreview(*arguments, **options)
            except asyncio.CancelledError:
                ended.set()
                raise

    hosted = host(create_app(Watched(), token=None))
    with pytest.raises(httpx2.TimeoutException):
        httpx2.post(f"{hosted.url}/api/default/preview", json={"text": "@a.docx"}, timeout=0.5, trust_env=False)
    assert ended.wait(20)
    conversions.go.set()


def test_the_sections_of_a_notebook_and_of_a_deck_complete(root):
    write(root, {"nb.ipynb": notebook(nb.new_markdown_cell("# Setup")), "deck.pptx": slides("Welcome")})
    workspace = atref.Workspace()
    for typed, offered in [("@nb.ipynb#", "@nb.ipynb#setup "), ("@deck.pptx#w", "@deck.pptx#welcome ")]:
        assert [choice.accept.text for choice in workspace.complete(typed, len(typed)).choices] == [offered]
        assert workspace.expand(offered).sources[0].status == "whole"
