"""A conversation as Markdown: the words, the receipts and the replies, without the content of files."""

import re
from collections.abc import Iterator, Sequence

from atref._chat.turn import Turn
from atref._text import harmless
from atref._wording import localise, phrase


def as_markdown(title: str, turns: Sequence[Turn], lang: str) -> str:
    plain_title = re.sub(r"[\\`*_\[\]<>&#~]", r"\\\g<0>", title)
    blocks = [f"# {plain_title}", *(block for turn in turns for block in _blocks(turn, lang))]
    return harmless("\n\n".join(blocks)) + "\n"


def file_name(title: str) -> str:
    return (re.sub(r"\W+", "-", title).strip("-")[:40] or "conversation") + ".md"


def _blocks(turn: Turn, lang: str) -> Iterator[str]:
    yield f"## {localise(phrase('export_you'), lang)}"
    yield _fenced(turn.expansion.prompt)
    if receipt := turn.expansion.receipt():
        yield _fenced(receipt)
    yield f"## {localise(phrase('export_model'), lang)}"
    for kind, text in turn.lines:
        if kind == "delta":
            yield _closed(text.replace("\r", "").strip("\n"))
        elif kind != "done":
            yield _fenced(("↳ " if kind == "tool" else "") + text)
    if turn.state in ("stopped", "running"):
        yield f"*{localise(phrase('export_stopped'), lang)}*"


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _closed(reply: str) -> str:
    """A reply that was stopped inside a block of code would take the rest of the file into that block."""
    from markdown_it import MarkdownIt

    last = MarkdownIt().parse(f"{reply}\n\nend")[-1]
    return f"{reply}\n{last.markup}" if last.type == "fence" else reply
