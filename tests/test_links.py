"""`@related` beside a Markdown file or a web page."""

import httpx2
import pytest
from helpers import expand, fates, git, write

import atref

SITE = "https://docs.example.com"
INDEX = "# Tool\n\n" + "".join(f"- [Page {n}](/p{n}.md): about topic{n}\n" for n in range(14))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "app"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def site(pages, policy=None, **settings):
    """A workspace whose network has only these pages, and the addresses that it has been asked for."""
    asked = []

    def answer(request):
        asked.append(str(request.url))
        text = pages.get(request.url.path)
        if isinstance(text, httpx2.Response):
            return text
        kind = "text/html" if text and text.startswith("<") else "text/plain"
        return httpx2.Response(404 if text is None else 200, headers={"Content-Type": kind}, text=text or "")

    transport = httpx2.MockTransport(answer)
    return atref.Workspace(settings=atref.Settings(**settings), transport=transport, policy=policy), asked


def linked(result):
    return [source.target for source in result.sources if "linked from" in source.message]


def test_a_file_brings_the_files_that_it_links_to(project):
    readme = (
        "[a](docs/a%20b.md) [again](./docs/a%20b.md#x) [ref][r] [folder](guide/) [top](/c) <a href='d.html'>d</a>\n"
        "`[code](no.md)` ![picture](no.md) [gone](gone.md) [self](#top) [bad](http://[) [web](https://example.com/)\n"
        "\n[r]: src/main.py\n"
    )
    others = ["docs/a b.md", "src/main.py", "guide/index.md", "c.md", "d.md"]
    write(project, {"README.md": readme, "no.md": "no\n", **dict.fromkeys(others, "[on](/no.md)\n")})
    workspace, asked = site({})
    result = workspace.expand("@README.md @related")
    assert linked(result) == others and not asked
    assert result.context.count('why="linked from README.md"') == 5


def test_a_section_follows_only_its_links_and_a_fragment_brings_only_its_section(project):
    write(project, {"a.md": "# One\n[b][b]\n# Two\n[c](c.md)\n\n[b]: b.md#setup\n", "c.md": "c\n"})
    write(project, {"b.md": "# Intro\n\nHello.\n\n# Setup\n\nRun it.\n"})
    result = expand("@a.md#one @related")
    assert linked(result) == ["b.md"] and "Run it" in result.context and "Hello" not in result.context


def test_a_link_reaches_nothing_that_is_hidden(project):
    hidden = ["../out.md", ".env", "ignored.md", "excluded.md", "withheld.md"]
    write(project, dict.fromkeys(hidden, "private\n") | {".gitignore": "ignored.md\n", "ok.md": "fine\n"})
    write(project, {"a.md": "".join(f"[x]({name})\n" for name in [*hidden, "ok.md"])})
    workspace, _ = site({}, policy=lambda request: request.target != "withheld.md")
    assert fates(workspace.expand("@a.md @related @!excluded.md")) == ["a.md: whole", "ok.md: whole"]


def test_the_question_finds_a_file_by_its_text(project):
    write(project, {"a.md": INDEX, **{f"p{n}.md": f"Nothing {n}.\n" for n in range(13)}, "p13.md": "Retries are 3.\n"})
    assert linked(expand("how many retries? @a.md @related")) == ["p13.md"]


def test_links_and_code_are_both_followed(project):
    write(project, {"a.md": "[b](b.md)\n", "b.md": "Bee.\n", "f.py": "def tax():\n    return 1\n"})
    write(project, {"g.py": "from f import tax\n\n\ndef total():\n    return tax() + 499\n"})
    context = expand("@a.md @f.py#tax @related").context
    assert "Bee." in context and "+ 499" in context


def test_the_links_of_a_new_file_in_a_diff_are_not_followed(project):
    write(project, {"b.md": "Bee.\n"})
    git(project, "init", "-q")
    git(project, "add", ".")
    git(project, "commit", "-qm", "Start")
    write(project, {"a.md": "[b](b.md)\n"})
    assert not linked(expand("@git:diff @related"))


def test_ten_pages_are_fetched_with_the_best_first():
    workspace, asked = site({"/llms.txt": INDEX, **{f"/p{n}.md": f"Text {n}.\n" for n in range(14)}})
    result = workspace.expand(f"explain topic13 @{SITE}/llms.txt @related")
    assert len(asked) == 11 and linked(result)[0] == f"{SITE}/p13.md"
    assert f'why="linked from {SITE}/llms.txt"' in result.context and "not followed: 4" in result.context
    assert linked(workspace.expand(f"@{SITE}/llms.txt @related")) == [f"{SITE}/p{n}.md" for n in range(10)]


def test_only_the_same_site_is_fetched_and_a_failure_is_told(project):
    write(project, {"local.md": "private\n"})
    away = ["https://example.org/a", f"{SITE}:8443/a", "http://docs.example.com/a", "https://u:p@docs.example.com/a"]
    links = [*away, f"file://{project}/local.md", "/logo.png", "/withheld", "a#one", "a#two", "/gone"]
    page = "<p>" + " ".join(f'<a href="{link}">see</a>' for link in links)
    workspace, asked = site({"/": page, "/a": "<p>Alpha"}, policy=lambda request: "withheld" not in request.target)
    result = workspace.expand(f"@{SITE}/#whole-page @related")
    assert sorted(asked[1:]) == [f"{SITE}/a", f"{SITE}/gone"]
    assert "Alpha" in result.context and f"{SITE}/gone is linked, but was not read" in result.context


def test_a_redirect_of_a_linked_page_is_checked():
    moved = httpx2.Response(302, headers={"Location": "http://localhost/"})
    workspace, asked = site({"/llms.txt": f"See {SITE}/a.\n", "/a": moved})
    assert "was not read" in workspace.expand(f"@{SITE}/llms.txt @related").context
    assert asked == [f"{SITE}/llms.txt", f"{SITE}/a"]


def test_a_preview_offline_and_reference_fetch_nothing():
    prompt = f"@{SITE}/llms.txt @related"
    workspace, asked = site({"/llms.txt": INDEX})
    offline, asked_offline = site({"/llms.txt": INDEX}, offline=True)
    for result in (workspace.preview(prompt), workspace.expand(prompt, mode="reference"), offline.expand(prompt)):
        assert "once the page is fetched" in result.sources[1].message
    assert not asked and not asked_offline


def test_a_page_that_does_not_fit_is_named():
    long = "".join(f"Paragraph {n} " + "word " * 80 + "\n\n" for n in range(50))
    workspace, _ = site({"/llms.txt": "[a](a)\n", "/a": long})
    result = workspace.expand(f"@{SITE}/llms.txt @related", budget=1000)
    assert "Paragraph 0" in result.context and f"no room for all of {SITE}/a" in result.context
    assert result.budget.used <= 1000
