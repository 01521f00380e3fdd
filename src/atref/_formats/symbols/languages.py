"""Chooses the parser for a file."""

from collections.abc import Sequence

from atref._errors import Refusal
from atref._formats.symbols.definition import Definition
from atref._text import split_lines
from atref._wording import say

_ENDINGS = {
    "python": "py pyi pyw",
    "markdown": "md markdown mdx",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "json": "json jsonc jsonl ndjson geojson har",
    "yaml": "yaml yml",
    "toml": "toml",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "c": "c",
    # A header may be either, and the C++ grammar reads nearly all C.
    "cpp": "h cc cpp cxx hh hpp hxx",
}
_LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}


def language_of(name: str, text: str) -> str | None:
    is_script = text.startswith("#!") and "python" in text[:100].partition("\n")[0]
    return _LANGUAGES.get(name.rpartition(".")[2].lower(), "python" if is_script else None)


def definitions(language: str, text: str, max_lines: int) -> Sequence[Definition]:
    """Raises `Refusal` with the cause alone."""
    from atref._formats.symbols import data, grammars, markdown, python

    # Parsers end a line at a lone carriage return, and our numbering does not.
    lines = split_lines(text.replace("\r\n", "\n").replace("\r", " "))
    if len(lines) > max_lines:
        raise Refusal("too_large", say("too_many_lines", limit=max_lines))
    if language == "markdown":
        return markdown.definitions(lines)
    if language in ("yaml", "toml"):
        return data.yaml_keys(lines) if language == "yaml" else data.toml_keys(lines)
    if language != "python":
        return grammars.definitions(language, lines)
    try:
        return python.definitions(lines)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        # Half-written code, or syntax newer than this interpreter. The other parser reads on past errors.
        try:
            return grammars.definitions(language, lines)
        except Refusal:
            raise Refusal("unreadable", say("not_parsed", cause=str(error) or type(error).__name__)) from None
