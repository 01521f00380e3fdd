"""Writes part of a page as Markdown, with nothing that costs tokens and tells a model nothing."""

from contextlib import suppress

from turbohtml import Element, Markdown, Text

from atref._convert.web.sizes import children, is_data, rows

_STYLE = Markdown(
    # Unmarked, 10 to the power of 6 would read as 106.
    inline=Markdown.Inline(sup="^", sub="~"),
    images=Markdown.Images(mode="alt"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
# A table with lists or code in its cells stays HTML, and these are the attributes that give it meaning.
_TABLE_ATTRIBUTES = ("href", "alt", "colspan", "rowspan", "start")
_MAX_COLUMNS = 50
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp")
_EMPHASIS = "b, strong, i, em"


def markdown(element: Element, base_url: str) -> str:
    _write_formulas(element)
    _write_emphasis(element)
    _trim_links(element)
    # One malformed link must not cost the page.
    with suppress(ValueError):
        element.resolve_links(base_url)
    for table in element.select("table"):
        if is_data(table):
            _pad(table)
        elif _is_layout(table):
            _flatten(table)
    for inner in element.select("table *, table"):
        for name in [name for name in inner.attrs if name not in _TABLE_ATTRIBUTES]:
            del inner.attrs[name]
    return element.to_markdown(_STYLE).strip()


def _write_formulas(element: Element) -> None:
    """As TeX, where the page has it. The text of MathML alone loses fractions and powers."""
    for formula in element.select("math"):
        source = formula.select_one("annotation[encoding='application/x-tex']")
        tex = source.text if source else formula.attr("alttext")
        if tex:
            formula.replace_with(Text(f"${tex.strip()}$"))


def _write_emphasis(element: Element) -> None:
    """The converter falls back on HTML tags wherever strict Markdown would, as it does beside any Chinese word."""
    for inner in element.select(f":is({_EMPHASIS}):not(pre *, code *)"):
        words = "" if children(inner) else inner.text.strip()
        if words:
            mark = "**" if inner.tag in ("b", "strong") else "*"
            inner.text = inner.text.replace(words, f"{mark}{words}{mark}", 1)
    element.strip_tags(_EMPHASIS)


def _trim_links(element: Element) -> None:
    for link in element.select("a[href]"):
        address = (link.attr("href") or "").strip().lower()
        link.attrs.pop("title", None)
        # A picture may be all that an entry of an index has, but a link to a larger copy of it is of no use.
        has_words = link.text.strip() or (link.select_one("img[alt]:not([alt=''])") and not address.endswith(_PICTURES))
        if not has_words or address.startswith(("#", "javascript:", "data:")):
            del link.attrs["href"]


def _is_layout(table: Element) -> bool:
    return table.attr("role") == "presentation" or table.select_one("table, p, div, pre, ul, ol, br") is not None


def _flatten(table: Element) -> None:
    cells = [cell for row in rows(table) for cell in children(row, "td", "th")]
    for part in [*cells, *rows(table), *children(table, "thead", "tbody", "tfoot", "caption"), table]:
        part.tag = "div"


def _pad(table: Element) -> None:
    """A ragged table has no Markdown form, and would stay HTML."""
    widths = [(row, len(children(row, "td", "th"))) for row in rows(table)]
    width = max((cells for _, cells in widths), default=0)
    if width > _MAX_COLUMNS:
        return
    for row, cells in widths:
        row.extend([Element("td") for _ in range(width - cells)])
