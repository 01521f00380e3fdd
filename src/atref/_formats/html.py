"""The main text of a page, as Markdown."""

from contextlib import suppress

import turbohtml
from turbohtml import Element, Markdown

_NOT_CONTENT = (
    "script, style, noscript, template, svg, iframe, nav, button, select, dialog, .headerlink, "
    "[hidden], [role=navigation], [role=search]"
)
_PAGE_FRAME = "body > header, body > footer, body > aside, [role=banner], [role=contentinfo]"
# Escapes and image addresses cost tokens and tell a model nothing.
_STYLE = Markdown(
    images=Markdown.Images(mode="alt"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
_MAX_COLUMNS = 50


def to_markdown(data: bytes, charset: str | None, url: str) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    try:
        document = turbohtml.parse(data, encoding=charset, detect_encoding=True, positions=False)
    except LookupError:
        # Browsers ignore a charset that they do not know.
        return to_markdown(data, None, url)
    encoding = "utf-8" if data.isascii() else (document.encoding or "utf-8").lower()
    body = document.select_one("body")
    if body is None:
        return "", encoding
    body.remove(f"{_NOT_CONTENT}, {_PAGE_FRAME}")
    articles = body.select("article")
    main = body.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else None)
    # Scoring by text density finds an article well, but tends to lose code blocks and tables.
    if main is None and not body.select_one("pre, table"):
        main = body.main_content()
    main = body if main is None or not main.text.strip() else main
    # One malformed link must not cost the page.
    with suppress(ValueError):
        main.resolve_links(url)
    for table in main.select("table"):
        _pad(table)
    text = main.to_markdown(_STYLE).strip()
    title = document.select_one("title")
    if text and title is not None and title.text.strip() and not main.select_one("h1"):
        text = f"# {' '.join(title.text.split())}\n\n{text}"
    return text, encoding


def _pad(table: Element) -> None:
    """A ragged table has no Markdown form, and would stay HTML."""
    rows = [(row, len(row.select(":scope > td, :scope > th"))) for row in table.select(":scope > * > tr")]
    width = max((cells for _, cells in rows), default=0)
    for row, cells in rows if width <= _MAX_COLUMNS else ():
        row.extend([Element("td") for _ in range(width - cells)])
