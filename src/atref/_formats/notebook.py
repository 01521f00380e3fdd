"""A Jupyter notebook as Markdown: its cells and their text outputs, with a placeholder for each picture."""

import json
import re
from collections.abc import Iterator
from typing import Any

from atref._formats.failures import damaged
from atref._text import decode, well_formed

_EMBEDDED = re.compile(r"data:([\w.+-]+/[\w.+-]+);base64,[A-Za-z0-9+/=]+")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def to_markdown(data: bytes, encoding: str | None) -> str:
    try:
        book = json.loads(decode(data, encoding).text)
        metadata = book.get("metadata", {})
        language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
        blocks = [block for number, cell in enumerate(book["cells"], 1) for block in _cell(number, cell, language)]
    except (ValueError, RecursionError) as error:
        raise damaged(error) from None
    except (LookupError, TypeError, AttributeError):
        raise damaged("not nbformat 4") from None
    return well_formed(_EMBEDDED.sub(r"[\1]", "\n\n".join(filter(None, blocks))))


def _cell(number: int, cell: dict[str, Any], language: str) -> Iterator[str]:
    kind, source = cell["cell_type"], "".join(cell["source"])
    yield f"[cell {number}: {kind}]"
    yield source if kind == "markdown" else _fenced(source, language if kind == "code" else "")
    yield _fenced("\n".join(filter(None, map(_output, cell.get("outputs", ())))), "output")


def _output(output: dict[str, Any]) -> str:
    forms = output.get("data", {})
    pictures = [f"[{form}]" for form in forms if form.startswith("image/")]
    plain = output.get("text") or forms.get("text/markdown") or forms.get("text/plain") or ""
    text = "".join(plain) or "\n".join(output.get("traceback", ()))
    if not text and "ename" in output:
        text = f"{output['ename']}: {output['evalue']}"
    # A progress bar redraws its line. Only the last state was ever seen.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in _COLOUR.sub("", text).rstrip().split("\n")]
    return "\n".join(filter(None, ["\n".join(lines), *pictures])) or " ".join(f"[{form}]" for form in forms)


def _fenced(text: str, label: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{label}\n{text.rstrip()}\n{fence}" if text.strip() else ""
