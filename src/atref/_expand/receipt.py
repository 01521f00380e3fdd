"""The receipt: what was sent, cut or refused, for the person."""

from collections import Counter
from collections.abc import Mapping, Sequence

from atref._text import cell_len, clip, painted, visible
from atref._types import Source
from atref._wording import localise, phrase

_MARKS = {
    "whole": ("✔", "green"),
    "cut": ("✂", "yellow"),
    "outline": ("≡", "cyan"),
    "marker": ("→", "cyan"),
    "dropped": ("−", "yellow"),
    "refused": ("✘", "red"),
    "pending": ("…", "dim"),
}
_PROBLEMS = ("refused", "dropped", "cut")
_MAX_ROWS = 24
_MAX_PROSE = _MAX_ASIDES = 6
_MAX_LABEL = 72
_ALIGNED_LABEL = 40


def receipt(
    sources: Sequence[Source],
    prose: Sequence[str],
    asides: Mapping[str, str],
    search_note: str,
    warnings: Sequence[str],
    heading: str,
    lang: str,
    color: bool,
) -> str:
    """`asides` has the message of each mention that has one and no source."""

    def paint(text: str, style: str) -> str:
        return painted(text, style) if color else text

    shown = _worth_showing(sources)
    labels = [label(source) for source in shown]
    width = max((size for size in map(cell_len, labels) if size <= _ALIGNED_LABEL), default=0)
    chars = _right([localise(phrase("chars", count=one.chars), lang) if one.content else "" for one in shown])
    tokens = _right([localise(phrase("tokens", count=one.tokens), lang) if one.content else "" for one in shown])
    rows = [paint(localise(heading, lang), "bold")]
    for source, name, *sizes in zip(shown, labels, chars, tokens, strict=True):
        mark, style = _MARKS[source.status]
        message = paint(visible(source.message), style if source.status in _PROBLEMS else "dim")
        cells = [f"{paint(mark, style)} {name}{' ' * (width - cell_len(name))}", *filter(None, sizes), message]
        rows.append("  " + "  ".join(cells).rstrip())
    if hidden := Counter(source.status for source in sources) - Counter(source.status for source in shown):
        parts = ", ".join(f"{_MARKS[status][0]} {count:,}" for status, count in hidden.items())
        rows.append("  " + localise(phrase("more_rows", count=hidden.total(), parts=parts), lang))
    if search_note:
        rows.append("  " + paint(visible(f"· {search_note}"), "dim"))
    for text, message in list(asides.items())[:_MAX_ASIDES]:
        rows.append("  " + paint(visible(f"· {clip(text, _MAX_LABEL)}  {message}"), "dim"))
    if len(asides) > _MAX_ASIDES:
        rows[-1] += f" (+{len(asides) - _MAX_ASIDES:,})"
    if names := [visible(clip(text, 30)) for text in dict.fromkeys(prose)]:
        listed = ", ".join(names[:_MAX_PROSE]) + (f" (+{len(names) - _MAX_PROSE:,})" if names[_MAX_PROSE:] else "")
        rows.append("  " + paint(localise(phrase("prose", names=listed), lang), "dim"))
    rows += [f"  {paint('!', 'yellow')} {paint(warning, 'yellow')}" for warning in warnings]
    return "\n".join(rows)


def label(source: Source) -> str:
    slash = "/" if source.kind == "directory" and not source.target.endswith("/") else ""
    return visible(clip(source.target + slash + (source.selector or ""), _MAX_LABEL))


def _worth_showing(sources: Sequence[Source]) -> list[Source]:
    """In order of mention. A long list keeps what was named and what went wrong."""

    def dullness(index: int) -> tuple[bool, bool]:
        source = sources[index]
        if source.tier == "named":
            return False, source.status not in _PROBLEMS
        # The best files come first, and to be cut or dropped is the usual fate of the others.
        return True, source.status != "refused"

    return [sources[index] for index in sorted(sorted(range(len(sources)), key=dullness)[:_MAX_ROWS])]


def _right(cells: list[str]) -> list[str]:
    width = max(map(cell_len, cells), default=0)
    return [" " * (width - cell_len(cell)) + cell if cell else "" for cell in cells]
