"""What tells a name from the prose around it: classes of characters, file extensions, and the look of code."""

import re

SPACE = " \t\n\r\f\v\u3000"
QUOTES = {'"': '"', "'": "'", "“": "”"}
CJK_PUNCTUATION = "，。、；：！？…—（）【】《》〈〉「」『』〔〕［］｛｝“”‘’～．｡､"
CLOSING = ".,;:!?'\"`"
BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}

# Text that may follow a name with no space: anything but ASCII, and the Latin letters and accents that continue a word.
GLUED = r"[^\x00-\x7f\xc0-\u036f\u1e00-\u1eff]"
START = r"(?<![A-Za-z0-9_\\/@＠])[@＠]"

# Left out on purpose: endings of hosts and attributes (`com`, `org`, `io`, `get`), which would make prose a miss.
_EXTENSIONS = frozenset(
    """
    7z adoc asm astro avif bak bash bat bazel bib bin bmp bz2 bzl c cc cfg cjs clj cmake cmd conf cpp cs csproj css csv
    cts cu cxx dart db diff dll doc dockerfile docx dts dtsi el env epub erl ex exe exs fish fs gif go gql gradle
    graphql groovy gz h hcl heic hh hpp hs htm html ico ini ipynb jar java jl jpeg jpg js json json5 jsonc jsonl jsx kt
    kts less lock log lua m markdown md mdx mjs mk ml mm mov mp3 mp4 mts ndjson nim nix odp ods odt orig parquet patch
    pdf pem php pl plist png ppt pptx properties proto ps1 py pyi pyx r rb rs rst rtf s sass scala scss sh sol sql
    sqlite svelte svg swift tar tex tf tgz tif tiff tmp toml ts tsv tsx txt vue wasm wav webp wxml wxss xls xlsx xml xz
    yaml yml zig zip zsh
    """.split()  # noqa: SIM905
)
EXTENSION = re.compile(r"\.([A-Za-z0-9]+)")

_WORD = r"[A-Za-z_$][A-Za-z0-9_$]{0,100}+"
_NAME = rf"{_WORD}(?:(?:\.|::){_WORD}){{0,10}}+(?![A-Za-z0-9_$/\\@\xc0-\u024f]|[-.:#][A-Za-z0-9/*{{])"


def is_extension(ending: str) -> bool:
    return ending.lower() in _EXTENSIONS


def has_extension(path: str) -> bool:
    _, dot, ending = path.rpartition(".")
    return bool(dot) and is_extension(ending)


def shed(text: str, starred: bool = False) -> str:
    """The text without the punctuation that closes the sentence around it."""
    closing = CLOSING + CJK_PUNCTUATION + ("*" if starred else "")
    spare = {right: text.count(right) - text.count(left) for right, left in BRACKETS.items()}
    end = len(text)
    while end and (text[end - 1] in closing or spare.get(text[end - 1], 0) > 0):
        end -= 1
        if text[end] in spare:
            spare[text[end]] -= 1
    return text[:end]


def bare_name(text: str, position: int) -> str | None:
    found = re.compile(_NAME).match(text, position)
    return found[0] if found and is_like_code(found[0]) else None


def is_like_code(name: str) -> bool:
    """It has an inner `_`, `.`, `::` or capital. `Response.json` is code, and `response.json` is a file."""
    if has_extension(name) and not re.match("[A-Z][a-z]", name):
        return False
    return re.search(r".(?:[_.]|::).|.[A-Z]", name) is not None
