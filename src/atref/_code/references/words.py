"""Whole-word matches, for the languages that have no resolver and the files that cannot be parsed."""

import re

from atref._code.dialects import DIALECTS
from atref._code.grammars import parse
from atref._code.references.facts import lines_with, whole_word
from atref._code.references.project import MAX_CHARS
from atref._errors import Refusal

_PROSE = re.compile(r"comment|string|heredoc|quoted_content|haddock|template_literal|^text$|template_chars")
_WORD = re.compile(r"[^\W\d]\w*")


def in_code(grammar: str, text: str, name: str) -> tuple[int, ...]:
    """The lines that have the name. Where a grammar can tell, comments and strings do not count."""
    pattern = whole_word(name)
    if not pattern.search(text):
        return ()
    leaves = _leaves(grammar, text, max(re.findall(r"\w+", name), key=len, default="."))
    if leaves is None:
        return lines_with(pattern, text)
    code = {line for line, _ in leaves}
    return tuple(line for line in lines_with(pattern, text) if line in code)


def between(grammar: str, text: str, first: int, last: int) -> dict[str, int]:
    """The words in the code of those lines, each with the first line that has it."""
    leaves = _leaves(grammar, text, r"^\W{0,2}\w[^\n]{0,200}$")
    found: dict[str, int] = {}
    for line, written in enumerate(text.split("\n"), 1) if leaves is None else leaves:
        if first <= line <= last:
            for word in _WORD.findall(written):
                found.setdefault(word, line)
    return found


def _leaves(grammar: str, text: str, regex: str) -> list[tuple[int, str]] | None:
    """The line and the text of each token of code that matches. None with no grammar."""
    if grammar not in DIALECTS or len(text) > MAX_CHARS:
        return None
    try:
        root = parse(grammar, text.split("\n"))
    except Refusal:
        return None
    tokens = (one for one in root.find_all(regex=regex) if one.is_named() and one.is_named_leaf())
    return [(one.range().start.line + 1, one.text()) for one in tokens if not _PROSE.search(one.kind())]
