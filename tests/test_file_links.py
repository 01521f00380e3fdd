"""Links to files on GitHub and GitLab. Every request goes to a mock transport."""

import json
import re

import httpx2
import pytest
from helpers import body, numbered

import atref

LINK = "https://github.com/o/r/blob/main/"
RAW = "https://raw.githubusercontent.com/o/r/main/"
CODE = "import os\n\ndef total(a):\n    b = a\n    return b\n\ndef other():\n    pass\n"
HTML = {"content-type": "text/html"}


def expand(prompt, pages, **settings):
    def answer(request):
        page = pages.get(str(request.url).partition("#")[0], httpx2.Response(404))
        if isinstance(page, httpx2.Response):
            return page
        return httpx2.Response(200, content=page, headers={"content-type": "text/plain; charset=utf-8"})

    return atref.Workspace(settings=atref.Settings(**settings), transport=httpx2.MockTransport(answer)).expand(prompt)


def only(prompt, pages, **settings):
    [source] = expand(prompt, pages, **settings).sources
    return source


@pytest.mark.parametrize(
    ("link", "raw"),
    [
        (f"{LINK}a.py#L3-L5", f"{RAW}a.py"),
        (f"{LINK}a.py?plain=1#L3C2-L5C9", f"{RAW}a.py"),
        (f"{LINK}a.py:3-5", f"{RAW}a.py"),
        (f"{LINK}a.py#total", f"{RAW}a.py"),
        (f"{LINK}a.py#L3-L5是什么", f"{RAW}a.py"),
        (f"{LINK}my%20src/a.py#L3-L5.", f"{RAW}my%20src/a.py"),
        ("http://www.GitHub.com/o/r/blame/main/a.py#L3-L5", f"{RAW}a.py"),
        (f"{RAW}a.py?token=t#L3-L5", f"{RAW}a.py?token=t"),
        ("https://gitlab.com/g/sub/r/-/blob/fix/x/a.py#L3-5", "https://gitlab.com/g/sub/r/-/raw/fix/x/a.py"),
        ("https://gitlab.com/g/r/blob/v1/a.py#L3-5", "https://gitlab.com/g/r/raw/v1/a.py"),
        (
            "https://code.example.com/g/r/-/blob/v1/a.py?ref_type=tags#L3-L5",
            "https://code.example.com/g/r/-/raw/v1/a.py?ref_type=tags",
        ),
    ],
)
def test_a_file_link_sends_the_lines_that_it_names(root, link, raw):
    source = only(f"@{link}", {raw: CODE})
    assert (source.status, body(source)) == ("whole", "3\tdef total(a):\n4\t    b = a\n5\t    return b")


@pytest.mark.parametrize("path", ["o/r", "o/r/issues/3", "o/r/tree/main/blob/x/y", "o/blob/main/a.py"])
def test_other_pages_of_the_site_stay_pages(root, path):
    url = f"https://github.com/{path}"
    assert body(only(f"@{url}", {url: httpx2.Response(200, content="<p>A page</p>", headers=HTML)})) == "A page"


def test_two_parts_of_one_file_are_two_sources(root):
    result = expand(f"@{LINK}a.py#L1-L1 @{LINK}a.py#other", {f"{RAW}a.py": CODE})
    assert [(one.target, one.selector) for one in result.sources] == [
        (f"{LINK}a.py", "#L1-L1"),
        (f"{LINK}a.py", "#other"),
    ]


def test_a_linked_file_has_an_outline_and_can_be_focused(root):
    pages = {f"{RAW}a.py": "".join(f"def step_{n}(x):\n    return x + {n}\n\n" for n in range(500)) + CODE}
    assert "total(a)" in body(only(f"@{LINK}a.py#outline", pages))
    assert "1503\tdef total(a):" in body(only(f"what does total return? @{LINK}a.py", pages, budget=600))


def test_the_mention_that_a_cut_offers_brings_the_rest(root):
    pages = {f"{RAW}a.txt": numbered(300)}
    cut = only(f"@{LINK}a.txt", pages, budget=500, mode="inject")
    recall, first = re.search(r"see (\S+:(\d+)-\d+)", cut.message).groups()
    assert body(only(recall, pages)).startswith(f"{first}\t")


@pytest.mark.parametrize("anchor", ["#get-started", "#user-content-get-started", "#%E5%AE%89%E8%A3%85"])
def test_an_anchor_picks_its_section(root, anchor):
    text = body(only(f"@{LINK}a.md{anchor}", {f"{RAW}a.md": "# Get started\n## 安装\nrun it\n# Licence\nMIT\n"}))
    assert "run it" in text and "MIT" not in text


def test_a_fragment_that_picks_nothing_is_told(root):
    result = expand(f"@{LINK}a.py#:~:text=total", {f"{RAW}a.py": CODE})
    assert "not applied" in result.sources[0].message and "not applied" in result.context


def test_lines_of_another_sites_text_are_not_picked_in_silence(root):
    source = only("@https://example.com/a.py#L3-L5", {"https://example.com/a.py": CODE})
    assert "import os" in body(source) and "#L3-L5 was not applied" in source.message


def test_a_notebooks_lines_are_those_that_the_site_shows(root):
    notebook = json.dumps({"cells": [], "metadata": {}, "nbformat": 4}, indent=1)
    assert body(only(f"@{LINK}a.ipynb#L2-L2", {f"{RAW}a.ipynb": notebook})) == '2\t "cells": [],'


def test_a_linked_files_encoding_is_detected(root):
    text = "配置文件不存在时使用默认值。"
    assert body(only(f"@{LINK}a.txt", {f"{RAW}a.txt": text.encode("gbk")})) == f"1\t{text}"


def test_a_short_link_leads_to_the_file(root):
    pages = {
        "https://example.com/s": httpx2.Response(302, headers={"location": f"{LINK}a.py"}),
        f"{LINK}a.py": httpx2.Response(200, content="<p>Frame</p>", headers=HTML),
        f"{RAW}a.py": CODE,
    }
    assert body(only("@https://example.com/s#L1-L1", pages)) == "1\timport os"


def test_a_folder_that_is_linked_as_a_file_is_listed(root):
    tree = "https://github.com/o/r/tree/main/src"
    pages = {
        f"{LINK}src": httpx2.Response(301, headers={"location": tree}),
        tree: httpx2.Response(200, content="<p>a.py</p>", headers=HTML),
    }
    assert body(only(f"@{LINK}src", pages)) == "a.py"


@pytest.mark.parametrize(
    ("page", "hint"),
    [(httpx2.Response(404), "private"), (httpx2.Response(200, content="<p>Sign in</p>", headers=HTML), "login")],
)
def test_what_is_not_the_file_is_refused(root, page, hint):
    source = only(f"@{LINK}a.py", {f"{RAW}a.py": page})
    assert (source.reason, hint in source.message) == ("fetch_failed", True)


def test_lines_past_the_end_are_refused(root):
    assert only(f"@{LINK}a.py#L30-L50", {f"{RAW}a.py": CODE}).reason == "bad_range"
