"""The text of a page, as Markdown: its article if it is one, and otherwise all but the site's frame."""

import copy
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

import turbohtml
from turbohtml import Document, Element

from atref._convert.web import clutter
from atref._convert.web.article import article
from atref._convert.web.genre import Genre, genre
from atref._convert.web.markdown import markdown
from atref._convert.web.sizes import measure
from atref._read.cleaning import Cleaner
from atref._text import clip
from atref._wording import model_note

# The fragment that asks for everything.
_WHOLE_PAGE = "whole-page"

_NOT_TEXT = "script, style, template, svg, .headerlink, .katex-html, pre button"
# A tab's panel is a click away, and React sends what is slow as a hidden `S:n` that it then puts in place.
_HIDDEN = "[hidden]:not([hidden=until-found], [role=tabpanel], [id^='S:'])"
_PLAYERS = "iframe, video, audio, canvas, embed"
_MOUNT_POINTS = ":is(#root, #app, #__next, #__nuxt, app-root)"
# A picture that is no wider than this is an icon, or a pixel that counts visits.
_ICON_PIXELS = 32
# A page with fewer characters than two sentences may be only the shell of one.
_SHELL_CHARS = 200
# A `main` with less of the text than this is misplaced.
_LEAST_MAIN_SHARE = 0.3
# An address takes twice the tokens of prose as long. Past this share they add over a third to an article's cost.
_MOST_ADDRESS_SHARE = 0.2
_FEW_LINKS = 10
# Weighing this many takes about a second, and a page with more is a manual or a table, not an article.
_MOST_WEIGHED_ELEMENTS = 50_000


class Page(NamedTuple):
    """`remarks` say what a person would see that `text` lacks."""

    text: str
    encoding: str
    remarks: tuple[str, ...] = ()


def to_markdown(data: bytes, charset: str | None, url: str) -> Page:
    try:
        document = turbohtml.parse(data, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:
        # Browsers ignore a charset that they do not know.
        return to_markdown(data, None, url)
    encoding = "utf-8" if data.isascii() else (document.encoding or "utf-8").lower()
    body = document.select_one("body")
    if body is None:
        return Page("", encoding)
    declared = genre(document, url)
    title = _text_of(document.select_one("title:not(svg *)"))
    uses_script = document.select_one("script") is not None
    wants_script = uses_script and body.select_one(f"noscript, {_MOUNT_POINTS}") is not None
    _keep_what_is_seen(body)
    seen = _characters(body)
    part, is_article = _choose(body, unquote(url.partition("#")[2]), title, declared)
    kept = _characters(part)
    remarks = _signs_of_a_shell(document, url, wants_script) if kept < _SHELL_CHARS else []
    if kept < seen:
        remarks.append(
            model_note("only_article" if is_article else "no_frame", count=seen - kept, fragment=_WHOLE_PAGE)
        )
    if media := _media(part):
        remarks.append(model_note("page_media", count=media))
    if is_article and _has_costly_links(part, kept):
        part.strip_tags("a")
        remarks.append(model_note("no_link_addresses"))
    text = markdown(part, _base(document, url))
    heading = _text_of(body.select_one("article h1, main h1")) or title
    if text and heading and not part.select_one("h1"):
        text = f"# {heading}\n\n{text}"
    return Page(text, encoding, tuple(remarks))


def _keep_what_is_seen(body: Element) -> None:
    body.remove(f"{_NOT_TEXT}, {_HIDDEN}")
    for player in body.select(_PLAYERS):
        player.clear()
    # Forums such as Discourse put the whole thread there. Elsewhere it only asks for script.
    without_script = sum(map(_characters, body.select("noscript:not(noscript *)")))
    if without_script < max(_SHELL_CHARS, _characters(body) / 2):
        body.remove("noscript")
    else:
        body.strip_tags("noscript")


def _choose(body: Element, fragment: str, title: str, declared: Genre) -> tuple[Element, bool]:
    """The narrowest part that still has what the fragment points to, and whether that is an article alone."""
    if fragment == _WHOLE_PAGE:
        return body, False
    has_anchor = _has_anchor(body, fragment)
    is_huge = any(islice(body.iter_elements(), _MOST_WEIGHED_ELEMENTS, None))
    main = _without_frame(copy.deepcopy(body), is_huge)
    is_all_frame = _characters(main) < _SHELL_CHARS < _characters(body) and not main.select_one("p, pre, table")
    if is_all_frame or (has_anchor and not _has_anchor(main, fragment)):
        return body, False
    if declared == "other" or is_huge:
        return main, False
    found = article(copy.deepcopy(main), title, is_declared=declared == "article")
    if found is None or (has_anchor and not _has_anchor(found.element, fragment)):
        return main, False
    return found.element, not found.has_replies


def _without_frame(body: Element, is_huge: bool) -> Element:
    if is_huge:
        body.remove(clutter.MARKED_FRAME)
    else:
        for element in clutter.frame(body, measure(body)):
            element.extract()
    mains = body.select(f":is({clutter.MAIN}):not(:is({clutter.MAIN}) *)")
    if len(mains) == 1 and _characters(mains[0]) > _LEAST_MAIN_SHARE * _characters(body):
        return mains[0]
    return body


def _has_anchor(element: Element, name: str) -> bool:
    if not name:
        return False
    return element.attr("id") == name or bool(element.find(id=name) or element.find("a", attrs={"name": name}))


def _signs_of_a_shell(document: Document, url: str, wants_script: bool) -> list[str]:
    refresh = None
    with suppress(ValueError):
        refresh = document.meta_refresh(url)
    if refresh and refresh[1] != url:
        return [model_note("page_forwards", url=clip(Cleaner(redacts=True).clean(refresh[1]), 200))]
    return [model_note("page_wants_script")] if wants_script else []


def _has_costly_links(part: Element, characters: int) -> bool:
    addresses = [link.attr("href") or "" for link in part.select("a[href]:not([href^='#'])")]
    return len(addresses) > _FEW_LINKS and sum(map(len, addresses)) > _MOST_ADDRESS_SHARE * characters


def _media(part: Element) -> int:
    widths = (element.attr("width") or "" for element in part.select(f"img, {_PLAYERS}"))
    icon_widths = {str(pixels) for pixels in range(_ICON_PIXELS + 1)}
    return sum(width not in icon_widths for width in widths)


def _base(document: Document, url: str) -> str:
    try:
        return document.base_url(url)
    except ValueError:
        return url


def _text_of(element: Element | None) -> str:
    return " ".join(element.text.split()) if element else ""


def _characters(element: Element) -> int:
    return sum(map(len, element.text.split()))
