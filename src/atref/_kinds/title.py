"""A heading or a sheet that is written out in full, as in `@guide.md#Install on Windows` and `@sales.xlsx#2024`.

The grammar would end the first at its space and take the second for a line, so the document has to be asked.
"""

import re

from atref._errors import Refusal
from atref._kinds.call import Call
from atref._kinds.kind import Found, Kind, Recognised
from atref._syntax.scan import Token
from atref._syntax.selectors import Symbol, with_following
from atref._text import fold

_WITH_HEADINGS = (
    *(".md", ".markdown", ".mdx", ".ipynb", ".pdf"),
    *(".docx", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".rtf"),
)
_MAX_TITLE = 200


class TitleKind(Kind):
    """It only resolves: what it finds is a file."""

    name = "file"

    def __init__(self, call: Call) -> None:
        self._call = call
        self._titles: dict[str, list[str]] = {}

    def resolve(self, token: Token) -> Recognised | None:
        # In `reference` a named file is not read.
        if self._call.settings.mode == "reference":
            return None
        if not (token.quoted or re.search("[#＃]", token.text[token.start : token.start + _MAX_TITLE])):
            return None
        file = self._call.paths.resolve(token)
        if file is None:
            return None
        entry = file.found.ref.entry
        if entry is None or entry.is_folder or not entry.target.lower().endswith(_WITH_HEADINGS):
            return None
        written = file.found.ref.selector_text or ""
        start = file.end - len(written)
        sigil, line = token.text[start : start + 1], token.text[start + 1 : start + _MAX_TITLE].partition("\n")[0]
        is_all_there_is = isinstance(file.found.ref.selector, Symbol) and len(line.rstrip()) < len(written)
        if sigil not in ("#", "＃") or is_all_there_is or re.match(r"/|L\d|page=|image=", line):
            return None
        if entry.path not in self._titles:
            self._titles[entry.path] = self._titles_in(Found(self._call.paths.ref(entry)))
        length = max((_length_of(title, line) for title in self._titles[entry.path]), default=0)
        if length < max(1, len(written) - 1):
            return None
        symbol = with_following(Symbol(sigil + line[:length], sigil, line[:length]), token.text, start + 1 + length)
        found = file.found._replace(ref=self._call.paths.ref(entry, symbol))
        return Recognised(found, file.name + symbol.text, start + len(symbol.text))

    def _titles_in(self, file: Found) -> list[str]:
        document = self._call.loader.look_at(file)
        try:
            return [one.title for one in document.definitions()] if document else []
        except Refusal:
            return []


def _length_of(title: str, line: str) -> int:
    """How much of the line's start is the title. After its number, as in `3. 回滚`, the space may be left out."""
    spellings = {title, re.sub(r"^([\d.]+) ", r"\1", title)}
    for spelling in filter(None, spellings):
        start, after = line[: len(spelling)], line[len(spelling) :]
        is_inside_a_word = re.match(r"[A-Za-z0-9_]|[-.][A-Za-z0-9]", after) and start.isascii()
        if fold(start) == fold(spelling) and not is_inside_a_word:
            return len(spelling)
    return 0
