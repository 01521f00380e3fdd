"""A file of HTML is source code, and gives way to its article only where that does not fit."""

import pytest
from helpers import expand, only, write

TOKEN = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"


def page(paragraphs=12, rules=900, extra=""):
    style = "".join(f".rule{number} {{ margin: {number}px }}\n" for number in range(rules))
    text = "".join(
        f"<p>The board met on day {n}, and agreed that the old pier must close.</p>\n" for n in range(paragraphs)
    )
    return (
        f"<!doctype html><title>Pier</title><style>{style}</style><script>\nfunction openMenu() {{}}\n</script>{extra}"
        f"<nav><a href=/>Home</a></nav><article><h1>Pier</h1>{text}<p>A walrus said {TOKEN}.</p>{text}</article>"
    )


@pytest.mark.parametrize("rules", [900, 9000], ids=["over the budget", "over the limit for a file"])
@pytest.mark.parametrize("question", ["", "summarise this HTML page", "when does the pier close?"])
def test_the_article_stands_in_for_source_that_does_not_fit(root, rules, question):
    write(root, {"a.html": page(rules=rules)})
    source = only(f"@a.html {question}", budget=1500)
    assert (source.status, source.ranges, source.content.count("old pier must close")) == ("cut", (), 24)
    assert "its HTML does not fit" in source.content and "its HTML does not fit" in source.message
    assert not any(text in source.content for text in ("margin", "Home", TOKEN, " lines="))


def test_the_question_chooses_within_an_article_that_is_too_long(root):
    write(root, {"a.html": page(300)})
    result = expand("@a.html what did the walrus say?", budget=600)
    assert "A walrus said" in result.context and "<p>" not in result.context and result.budget.used <= 600


@pytest.mark.parametrize(
    ("html", "prompt", "expected"),
    [
        (page(rules=1), "@a.html", "<p>The board"),
        (page(), "@a.html why does openMenu fail?", "function openMenu"),
        (page(), "@a.html which css rule has the margin?", "margin:"),
        (page(), "@a.html#/rule7 /", "margin: 7px"),
        (page(extra="{% block body %}"), "@a.html", "margin:"),
        (page(1), "@a.html", "margin:"),
    ],
    ids=["fits", "name in a script", "about styles", "search", "template", "little text"],
)
def test_source_stays_source(root, html, prompt, expected):
    write(root, {"a.html": html})
    assert expected in expand(prompt, budget=1500).context


def test_the_whole_page_can_be_asked_for(root):
    write(root, {"a.html": page(), "b.html": "<script>go()</script>"})
    source = only("@a.html#whole-page")
    assert source.status == "whole" and "Home" in source.content and TOKEN not in source.content
    assert only("@b.html#whole-page").reason == "no_text"
