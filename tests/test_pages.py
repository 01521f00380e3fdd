"""What is sent of a web page, and what is said of the rest."""

import httpx2
import pytest
from helpers import body

import atref

DECLARED = '<meta property="og:type" content="article">'
MENU = "<ul>" + "".join(f'<li><a href="/{n}">Elsewhere on the site, number {n}</a></li>' for n in range(9)) + "</ul>"


def prose(word, paragraphs=4):
    return f"<p>{f'The {word} goes on for a while, as sentences do. ' * 4}</p>" * paragraphs


def expand(html, path="/news/story"):
    response = httpx2.Response(200, content=html, headers={"content-type": "text/html; charset=utf-8"})
    return atref.Workspace(transport=httpx2.MockTransport(lambda _: response)).expand(f"@https://example.com{path}")


def text_of(html, path="/news/story"):
    return body(expand(html, path).sources[0])


STORY = f"""{DECLARED}<title>Floods</title><nav>Sections</nav><main><h1>Floods in the valley</h1>
    <div class="post has-sidebar">{prose("story")}<div class="shareBar">Share this</div>{prose("ending", 1)}
    <p>Said <span class="author">the mayor</span> today.</p>{MENU}</div>
    <div class="related-posts">{prose("teaser", 1)}</div>
    <div id="comments"><div id="c7">{prose("comment", 9)}</div></div></main><footer>Legal</footer>"""


def test_an_article_is_sent_alone_and_both_are_told(root):
    result = expand(STORY)
    text = body(result.sources[0])
    assert text.startswith("# Floods in the valley\n") and "ending" in text and "Said the mayor today." in text
    assert [word for word in ("Sections", "Share", "Elsewhere", "teaser", "comment", "Legal") if word in text] == []
    assert "the article only" in result.sources[0].message and 'note="the article only' in result.context


def test_a_fragment_brings_back_what_was_left_out(root):
    assert all(word in text_of(STORY, "/story#whole-page") for word in ("Sections", "teaser", "comment", "Legal"))
    assert "comment goes on" in text_of(STORY, "/story#c7")


@pytest.mark.parametrize(("links", "is_sent"), [(3, True), (30, False)])
def test_an_article_keeps_the_addresses_of_its_links_unless_they_swamp_it(root, links, is_sent):
    cited = f'<p>{"The story goes on for a while. " * 3}<a href="/{"long-" * 20}">says one</a>.</p>'
    source = expand(f"{DECLARED}<div>{prose('story')}{cited * links}</div>").sources[0]
    assert "says one" in body(source)
    assert ("long-" in body(source), "addresses" not in (source.message or "")) == (is_sent, is_sent)


def test_nothing_is_said_when_nothing_is_left_out(root):
    source = expand(f"<h1>Plain</h1>{prose('text')}").sources[0]
    assert (source.status, source.message or "") == ("whole", "")


def test_a_chinese_story_is_found_among_columns_of_links(root):
    story = "<p>昨天夜里河水上涨，沿岸三个村庄的居民已经全部转移到安全的地方，目前没有人员伤亡。</p>" * 5
    text = text_of(
        f"<title>河水上涨村民转移_新闻</title><div>{MENU * 9}</div><div><h1>河水上涨村民转移</h1>"
        f"<span>2024年3月9日</span><div>{story}</div></div>"
    )
    assert text.count("河水上涨，") == 5 and "Elsewhere" not in text


@pytest.mark.parametrize("head", ["", DECLARED])
@pytest.mark.parametrize(
    "exhibit", ["<pre>kept = 1</pre>", "<table><tr><th>k</th></tr><tr><td><p class=menu>kept</p></td></tr></table>"]
)
@pytest.mark.parametrize("box", ["<div class=more>{}</div>", "<aside>{}</aside>", "<div role=tabpanel hidden>{}</div>"])
def test_code_and_tables_are_kept_wherever_they_stand(root, head, exhibit, box):
    assert "kept" in text_of(f"{head}<main><div>{prose('guide')}</div>{box.format(exhibit)}</main>")


def test_names_inside_code_mean_nothing(root):
    code = '<pre><div id="cookies">a = 1</div><span class="comment"># why</span><button>Copy</button></pre>'
    text = text_of(prose("guide") + code)
    assert "a = 1" in text and "# why" in text and "Copy" not in text


@pytest.mark.parametrize(
    ("head", "path", "reply"),
    [
        ("", "/a", "<div class=post><b>ann</b><div>{}</div></div>"),
        (DECLARED, "/a", "<div class=post><b>ann</b><div>{}</div></div>"),
        ("", "/a", "<div class=comment>{}</div>"),
        ("", "/a", "<article>{}</article>"),
        (DECLARED, "/forum/12", "<div class=comment>{}</div>"),
        (f'{DECLARED}<script type="application/ld+json">{{"@type": "QAPage"}}</script>', "/a", "<p class=answer>{}"),
    ],
)
def test_a_thread_keeps_its_replies(root, head, path, reply):
    first = f"<div class=post><b>bo</b><div>{prose('question', 9)}</div></div>"
    replies = reply.format("Thanks, that worked.") + reply.format("A longer reply goes on for a while. " * 3)
    text = text_of(f"{head}<h1>Help</h1><div>{first}{replies}</div>", path)
    assert "question" in text and "Thanks, that worked." in text and "longer reply" in text


def test_a_thread_that_is_laid_out_in_tables_reads_as_text(root):
    post = "<tr><td class=x><table><tr><td>ann</td><td><p>Reply {}</p></td></tr></table></td></tr>"
    assert text_of(f"<table>{post.format(1)}{post.format(2)}</table>") == "ann\n\nReply 1\n\nann\n\nReply 2"


def test_a_thread_that_is_shown_only_without_script_is_read(root):
    assert "reply goes on" in text_of(f"<div id=app></div><noscript>{prose('reply')}</noscript>")


@pytest.mark.parametrize("head", ["", DECLARED])
@pytest.mark.parametrize(
    "layout",
    [
        "<main><h1>Index</h1><div>{intro}</div>{links}</main>",
        "<main><h1>Index</h1><p>All of it.</p><nav>{links}</nav></main>",
        "<h1>Index</h1><nav>{links}</nav>",
        "<h1>Index</h1>{cards}",
        "<title>The links of this week</title><h1>The links of this week</h1>2024-03-09<p>{long}</p>{links}",
    ],
)
def test_an_index_keeps_its_entries(root, head, layout):
    card = '<article><h2><a href="/8">Elsewhere on the site, number 8</a></h2>' + prose("summary", 1) + "</article>"
    parts = {"intro": prose("introduction", 3), "long": "A word first. " * 50, "links": MENU * 4, "cards": card * 4}
    text = text_of(head + layout.format(**parts))
    assert text.count("[Elsewhere on the site, number 8](https://example.com/8)") == 4


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup> of H<sub>2</sub>O", "10^6^ of H~2~O"),
        ("<b>注意：</b>见<i> 下 </i>文", "**注意：**见 *下* 文"),
        ('<math alttext="x^2"><mi>x</mi><mn>2</mn></math>', "$x^2$"),
        ('<base href="/v2/"><a href="a" title="t">a</a> <a href="#b">b</a>', "[a](https://example.com/v2/a) b"),
        ("<h3><button>Is it free?</button></h3><button>Buy</button>", "### Is it free?"),
    ],
)
def test_markup_keeps_its_meaning(root, html, text):
    assert text_of(html) == text


@pytest.mark.parametrize(
    ("html", "told"),
    [
        ("<nav>Menu</nav><p>Text</p>", "4 characters of menus"),
        ('<p>Text</p><iframe src="/a"></iframe><img src=a><img src=b width=1>', "frames not sent: 2"),
        ("<div id=root>Loading</div><script src=a></script>", "script may draw more"),
        ('<meta http-equiv=refresh content="0; url=/new">Moved', "forwards to https://example.com/new"),
    ],
)
def test_what_a_person_would_see_besides_is_told(root, html, told):
    result = expand(html)
    assert told in result.sources[0].message and told in result.context


@pytest.mark.parametrize(
    "html",
    [
        "<div>x" * 3000,
        '<meta http-equiv=refresh content="0;url=//[">x',
        "<nav>Menu</nav>" + "<i></i>" * 60_000 + "x",
        '<base href="//[">x',
    ],
)
def test_an_odd_page_is_still_read(root, html):
    assert text_of(html).endswith("x")
