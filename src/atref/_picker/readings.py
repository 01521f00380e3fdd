"""How Han characters are read in Mandarin, from pypinyin's table, which is not opened until one is asked about."""

import os
import re
import unicodedata
import zlib
from functools import cache

# The table lists a character's usual reading first. The first three cover all but 9 of the 143,861 characters in
# pypinyin's own list of words. The rest are mostly archaic, and would only bring false matches.
MAX_READINGS = 3

# 〇, the unified ideographs, those for compatibility, and the two planes of rare ones.
_HAN = re.compile("[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")


def holds_han(text: str) -> bool:
    return not text.isascii() and _HAN.search(text) is not None


@cache
def syllables() -> dict[str, int]:
    """Every syllable, without its tone and with `v` for ü. They are numbered from 1 in alphabetical order."""
    toned = set(",".join(_table().values()).split(","))
    return {syllable: number for number, syllable in enumerate(sorted(set(map(_toneless, toned))), 1)}


@cache
def readings(character: str) -> tuple[int, ...]:
    """The numbers of its syllables, the usual one first. Only Han characters have any."""
    listed = _table().get(str(ord(character))) if holds_han(character) else None
    if not listed:
        return ()
    numbers = (syllables()[_toneless(toned)] for toned in listed.split(","))
    return tuple(dict.fromkeys(numbers))[:MAX_READINGS]


def edition() -> int:
    """Changes when the table does, and with it the numbers that a saved index holds."""
    return zlib.crc32(_contents())


@cache
def _table() -> dict[str, str]:
    """From a code point in decimal to its readings, such as `zhòng,chóng`."""
    import json

    table: dict[str, str] = json.loads(_contents())
    return table


def _contents() -> bytes:
    # Importing pypinyin also loads its words, which takes ten times as long as this file does, and 55 MB.
    from importlib.util import find_spec

    package = find_spec("pypinyin")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pypinyin'", name="pypinyin")
    with open(os.path.join(os.path.dirname(package.origin), "pinyin_dict.json"), "rb") as file:
        return file.read()


@cache
def _toneless(syllable: str) -> str:
    return unicodedata.normalize("NFD", syllable).replace("u\u0308", "v").encode("ascii", "ignore").decode()
