"""Text into the terms by which a question meets its answer.

A *word* is a run of letters as it stands in the text. Its *terms* are the forms under which it can be found. Splitting
is done on bytes, which is many times faster, and each distinct word is then analysed once.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

# Scripts that put no space between words. Korean does, but glues its particles to them.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"

_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_PARTS = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_RUNS = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|(?P<plain>[A-Za-z0-9_]+)|[^\x00-\x7f{UNSPACED}]+")
# Accents, and the vowel marks of Hebrew and Arabic, which people leave out when they type.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]")
_UNACCENTED = str.maketrans({"ß": "ss", "ı": "i", "đ": "d", "Đ": "D", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L"})
# Anything longer is a hash or encoded data.
_MAX_TERM = 60
_MAX_REMEMBERED_WORD, _REMEMBERED_WORDS = 80, 200_000
# In alphabets that we have no stemmer for, the forms of a word share most runs of this many letters.
_GRAM = 4
# Its own cache only slows it. It holds the GIL throughout, so threads can share it.
_snowball = Stemmer.Stemmer("english", 0).stemWord
STEMMER_VERSION = Stemmer.version()
_BEGINNING = 5


class _Spaces(dict[int, int]):
    """Maps punctuation and symbols to a space. `\\w` would not do: it breaks Hindi and Thai at their vowel signs."""

    def __missing__(self, code: int) -> int:
        is_letter = unicodedata.category(chr(code))[0] in "LMN" or code == ord("_")
        self[code] = code if is_letter else ord(" ")
        return self[code]


_SPACES = _Spaces()


def words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_SEPARATORS).split()


class _Terms(dict[bytes, tuple[str, ...]]):
    """Each word's terms, worked out when it is first asked for. A look-up in it runs no Python code."""

    def __missing__(self, word: bytes) -> tuple[str, ...]:
        found = _analysed(word)
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        if len(word) <= _MAX_REMEMBERED_WORD:
            self[word] = found
        return found


terms = _Terms().__getitem__


def count_terms(text: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    get = counts.get
    for word, count in Counter(words(text)).items():
        for term in terms(word):
            counts[term] = get(term, 0) + count
    return counts


def runs(text: str) -> Iterator[re.Match[str]]:
    """The words of a text that is not ASCII, each in one script."""
    if not unicodedata.is_normalized("NFKC", text):
        # Or a sign such as ™ would turn into letters of the word before it.
        text = text.translate(_SPACES)
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
    return _RUNS.finditer(unicodedata.normalize("NFC", bare).translate(_UNACCENTED).translate(_SPACES))


parts_of = _PARTS.findall


def identifier_terms(word: str) -> list[str]:
    """`getUserIDs` and `get_user_ids` both give the whole name first, and then the terms of each part."""
    parts = parts_of(word)
    found = [stem("".join(parts).lower())] if len(parts) > 1 and len(word) <= _MAX_TERM else []
    for part in parts:
        found += _part_terms(part)
    return found


def is_beginning(term: str) -> bool:
    return len(term) == _BEGINNING + 1 and term[-1] == "0" and term[:-1].isalpha()


@lru_cache(1 << 16)
def _part_terms(part: str) -> tuple[str, ...]:
    """Its stem, and its first letters, which join what English stemming does not: `Anfrage` and `anfragende`."""
    part = part.lower()
    if len(part) > _MAX_TERM or (len(part) == 1 and part.isalpha()):
        return ()
    if len(part) < _BEGINNING or not part.isalpha():
        return (stem(part),)
    # The digit keeps a beginning apart from a word of that length.
    return stem(part), part[:_BEGINNING] + "0"


def pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def grams(word: str) -> list[str]:
    word = word.casefold()[:_MAX_TERM]
    if len(word) <= 1:
        return []
    return [word[start : start + _GRAM] for start in range(max(1, len(word) - _GRAM + 1))]


def stem(word: str) -> str:
    """Snowball's stem. In code a `parser` parses and a `writer` writes, so those endings go too."""
    word = _snowball(word)
    if len(word) > 5 and word.endswith(("er", "or")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word[-1] in "ei" else word


def start_of(term: str) -> str:
    """The letters that the words with this term have. Stemming makes `tri` of "try", and `possibl` of "possibility"."""
    return term[:-1] if len(term) > 2 and (is_beginning(term) or term.endswith(("e", "i", "bl"))) else term


def _analysed(word: bytes) -> tuple[str, ...]:
    if word.isascii():
        return tuple(identifier_terms(word.decode()))
    found: list[str] = []
    for run in runs(word.decode()):
        if run["unspaced"]:
            found += [*run[0], *pairs(run[0])]
        elif run["plain"]:
            found += identifier_terms(run[0])
        else:
            found += grams(run[0])
    return tuple(found)
