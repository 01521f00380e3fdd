"""Chooses the parser for a file."""

import re
from collections.abc import Sequence

from atref._code.definition import Definition
from atref._errors import Refusal
from atref._text import split_lines
from atref._wording import phrase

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
    "csharp": "cs csx",
    "kotlin": "kt kts",
    "swift": "swift",
    "ruby": "rb rake gemspec ru",
    "php": "php phtml",
    "scala": "scala sc sbt",
    "bash": "sh bash zsh ksh bashrc bash_profile bash_aliases zshrc",
    "lua": "lua",
    "elixir": "ex exs",
    "haskell": "hs",
    "solidity": "sol",
    "hcl": "tf hcl",
    "nix": "nix",
    "dart": "dart",
    "vue": "vue",
    "svelte": "svelte",
}
_LANGUAGES = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
_CODE_ENDINGS = tuple(
    f".{ending}" for ending, language in _LANGUAGES.items() if language not in ("markdown", "json", "yaml", "toml")
)
# Code that no parser of ours reads. A search for a definition must say that it passed over these.
_UNPARSED_ENDINGS = {
    "Ada": "adb ads", "Assembly": "asm s", "Astro": "astro", "Batch": "bat cmd", "Clojure": "clj cljs cljc",
    "CMake": "cmake", "COBOL": "cob cbl", "CoffeeScript": "coffee", "Crystal": "cr", "CUDA": "cu cuh",
    "Cython": "pyx pxd", "Elm": "elm", "Erlang": "erl hrl", "F#": "fs fsi fsx", "Fish": "fish",
    "Fortran": "f for f90 f95 f03", "GDScript": "gd", "Gleam": "gleam", "GLSL": "glsl", "GraphQL": "graphql gql",
    "Groovy": "groovy gradle", "Haxe": "hx", "Julia": "jl", "Lean": "lean", "Lisp": "lisp el", "Mojo": "mojo",
    "Nim": "nim", "Objective-C or MATLAB": "m mm", "OCaml": "ml mli", "Odin": "odin", "Pascal": "pas", "Perl": "pl pm",
    "PowerShell": "ps1 psm1", "Protocol Buffers": "proto", "PureScript": "purs", "R": "r", "Racket": "rkt",
    "Scheme": "scm", "SQL": "sql", "Starlark": "bzl", "Tcl": "tcl", "Thrift": "thrift", "Verilog or V": "v sv",
    "VHDL": "vhd vhdl", "Vim script": "vim", "Visual Basic": "vb bas", "Zig": "zig",
}  # fmt: skip
_UNPARSED = {f".{ending}": language for language, endings in _UNPARSED_ENDINGS.items() for ending in endings.split()}
_WHOLE_NAMES = dict.fromkeys(("rakefile", "gemfile", "vagrantfile", "podfile", "fastfile"), "ruby")
_INTERPRETERS = {
    "ruby": "ruby",
    "php": "php",
    "node": "javascript",
    **dict.fromkeys(("sh", "bash", "dash", "ash", "ksh", "zsh"), "bash"),
}


def language_of(name: str, text: str) -> str | None:
    _, dot, ending = name.rpartition("/")[2].lower().rpartition(".")
    by_name = _LANGUAGES.get(ending) if dot else _WHOLE_NAMES.get(ending)
    return by_name or _interpreted(text)


def code_files(names: list[str]) -> list[str]:
    """Those whose ending shows them to be code. Headings and keys are not looked for without their file."""
    return [name for name in names if name.lower().endswith(_CODE_ENDINGS)]


def unparsed_language(name: str) -> str:
    """The language of a file of code that has no parser here. Empty for any other file."""
    return _UNPARSED.get(name[name.rfind(".") :].lower(), "")


def _interpreted(text: str) -> str | None:
    """By the shebang, where the program may follow `env` and its options, and may carry a version."""
    if not text.startswith("#!"):
        return None
    shebang = text[2:100].partition("\n")[0]
    if "python" in shebang:
        return "python"
    programs = (re.sub(r"[\d.]+$", "", word.rpartition("/")[2]) for word in shebang.split())
    return next((_INTERPRETERS[program] for program in programs if program in _INTERPRETERS), None)


def definitions(language: str, text: str, max_lines: int) -> Sequence[Definition]:
    """Raises `Refusal` with the cause alone."""
    from atref._code import data, grammars, markdown, python
    from atref._code.dialects.javascript import scripts

    # Parsers end a line at a lone carriage return, and our numbering does not.
    lines = split_lines(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", " "))
    if len(lines) > max_lines:
        raise Refusal("too_large", phrase("too_many_lines", limit=max_lines))
    if language == "markdown":
        return markdown.definitions(lines)
    if language == "yaml":
        return data.yaml_keys(lines)
    if language == "toml":
        return data.toml_keys(lines)
    if language in ("vue", "svelte"):
        return grammars.definitions(*scripts(lines))
    if language != "python":
        return grammars.definitions(language, lines)
    try:
        return python.definitions(lines)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        # Half-written code, or syntax newer than this interpreter. The other parser reads on past errors.
        try:
            return grammars.definitions(language, lines)
        except Refusal:
            raise Refusal("unreadable", phrase("not_parsed", cause=str(error) or type(error).__name__)) from None
