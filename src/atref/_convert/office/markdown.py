"""Calls anydoc, which writes the Markdown, and gives a way to pass marks of ours through it."""

import re
from collections import Counter
from typing import TYPE_CHECKING

from atref._convert.interface import damaged
from atref._convert.markup import labelled, table_cell
from atref._convert.office.package import unpacks_too_large
from atref._errors import Refusal
from atref._wording import phrase

if TYPE_CHECKING:
    from anydoc import Format

# Unicode sets these aside for a program's own use, so they are in nobody's text.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_TOKEN = re.compile(f"{_OPEN}([0-9]{{1,9}}){_CLOSE}")
# A longer text is not worth its tokens in each cell that it spans.
_MAX_REPEATED = 80


def to_markdown(data: bytes, form: "Format | None" = None) -> str:
    import anydoc

    try:
        return anydoc.to_markdown_bytes(data, format=form, ocr="reject")
    except anydoc.EncryptedError:
        raise Refusal("unreadable", phrase("encrypted")) from None
    except anydoc.ResourceLimitError as error:
        raise unpacks_too_large(error.limit) from None
    except anydoc.UnsupportedError:
        raise Refusal("unsupported", phrase("unknown_document")) from None
    except anydoc.ConvertError as error:
        raise damaged(error) from None


class Marks:
    """anydoc would escape our brackets and tables, so a token stands in for each until it is done."""

    def __init__(self) -> None:
        self.found: Counter[str] = Counter()
        self._texts: list[str] = []

    def token(self, text: str) -> str:
        self._texts.append(text)
        return f"{_OPEN}{len(self._texts) - 1}{_CLOSE}"

    def spelled(self, text: str) -> str:
        """With each token's text in its place, once."""
        if _OPEN not in text:
            return text
        return "\n".join(self._spelled_line(line) for line in text.split("\n"))

    def _spelled_line(self, line: str) -> str:
        def text_of(token: re.Match[str]) -> str:
            index = int(token[1])
            if index >= len(self._texts):
                return ""
            text, self._texts[index] = self._texts[index], ""
            if line.startswith("|"):
                return table_cell(text) + (" " if text.endswith(" ") else "")
            return f"\n\n{text}\n\n" if "\n" in text and line != token[0] else text

        return _TOKEN.sub(text_of, line)


def without_tokens(text: str) -> str:
    return _TOKEN.sub("", text)


def repeated(text: str) -> str:
    """What goes in the other cells of a merged one. A number must not be added up twice."""
    if len(text) > _MAX_REPEATED:
        return "[merged]"
    return text if any(map(str.isalpha, text)) and not text[0].isdigit() else labelled("merged", text)
