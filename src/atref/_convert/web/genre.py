"""What a page's address, metadata and headline say that it is."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal
from urllib.parse import urlsplit

from turbohtml import Document, Element, Node, Text

Genre = Literal["article", "other", "unknown"]

# A folder or a subdomain with one of these names holds documentation or threads.
_OTHER_PLACES = re.compile(
    r"docs?|documentation|manual|reference|api|wiki|man|developers?|"
    r"forums?|bbs|community|discuss\w*|threads?(?:-[\d-]+)?|(?:view|show)(?:topic|thread)|questions?|issues|pull|t|r|item"
)
_OTHER_GENERATORS = re.compile(
    "sphinx|docutils|mkdocs|docusaurus|vitepress|vuepress|gitbook|doxygen|javadoc|rustdoc|docbook|asciidoc|mediawiki|"
    "discourse|phpbb|vbulletin|xenforo|discuz|flarum|nodebb",
    re.IGNORECASE,
)
# The types of schema.org. An article may well review a product, but a thread is never only its first post.
_THREAD = re.compile(r'["/](?:DiscussionForumPosting|QAPage)\b')
_ARTICLE = re.compile(r'["/](?:[A-Z][A-Za-z]{0,20})?(?:Article|BlogPosting)(?:"|$)', re.MULTILINE)
_CATALOGUE = re.compile(r'["/](?:Product|ProductGroup|CollectionPage|SearchResultsPage)(?:"|$)', re.MULTILINE)
_FORUM_CLASS = re.compile("thread|forum|topic-?(?:page|view)", re.IGNORECASE)
# 2024-03-09, 9.3.2024, 2024年3月, March 9, 2024 and 9 March 2024.
_DATE = re.compile(r"\d{4} ?[-/.年] ?\d\d? ?[-/.月]|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?,? (?:\w{3,10}\.?,? )?20\d\d")
# A byline is this close to its headline.
_BYLINE_NODES = 80
_BYLINE_CHARS = 300
# A headline comes early, and is longer than the name of a site or a section.
_HEADINGS_TRIED = 50
_LEAST_HEADLINE_BYTES = 20


def genre(document: Document, url: str) -> Genre:
    address = urlsplit(url.lower())
    places = [*address.netloc.split(".")[:-2], *(part.partition(".")[0] for part in address.path.split("/"))]
    if any(map(_OTHER_PLACES.fullmatch, places)) or _OTHER_GENERATORS.search(_meta(document, "name=generator")):
        return "other"
    frames = " ".join(element.attr("class") or "" for element in document.select("body, main"))
    if "forum" in address.netloc or _FORUM_CLASS.search(frames):
        return "other"
    types = "\n".join(
        [
            *(element.attr("itemtype") or "" for element in document.select("[itemtype]")),
            *(script.text for script in document.select("script[type='application/ld+json']")),
        ]
    )
    shared_as = _meta(document, "property='og:type'").lower()
    if _THREAD.search(types) or "product" in shared_as:
        return "other"
    # A front page lists articles, and carries their metadata.
    if address.path in ("", "/") and not address.query:
        return "unknown"
    if _ARTICLE.search(types):
        return "article"
    if _CATALOGUE.search(types):
        return "other"
    return "article" if "article" in shared_as else "unknown"


def dated_headline(root: Element, title: str) -> Element | None:
    """The heading that repeats the page's title and has a date under it, as that of a news story does."""
    title = "".join(title.split())
    for heading in root.select("h1, h2, [class*=title i]")[:_HEADINGS_TRIED]:
        words = "".join(heading.text.split())
        if (
            len(words.encode(errors="replace")) >= _LEAST_HEADLINE_BYTES
            and words in title
            and _is_dated(heading.following)
        ):
            return heading
    return None


def _is_dated(following: Iterator[Node]) -> bool:
    nodes = list(islice(following, _BYLINE_NODES))
    if any(isinstance(node, Element) and node.tag == "time" for node in nodes):
        return True
    text = " ".join(word for node in nodes if isinstance(node, Text) for word in node.data.split())
    return _DATE.search(text[:_BYLINE_CHARS]) is not None


def _meta(document: Document, which: str) -> str:
    return " ".join(meta.attr("content") or "" for meta in document.select(f"meta[{which} i]"))
