"""How Han characters are read, and what it means for a query to spell one name in pinyin.

Each character of the name is typed as itself, as one of its syllables, or as that syllable's initial. The last
may be half typed, and an apostrophe may follow any. So `需求` is `xuqiu`, `xq`, `xu'qi` and `需q`. `sounds` does the
same for a whole shard. The readings are in pypinyin's table, which is not opened until a character is asked
about.
"""

import os
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

# The table lists a character's usual reading first. The first three cover all but 9 of the 143,861 characters in
# pypinyin's own list of words. The rest are mostly archaic, and would only bring false matches.
MAX_READINGS = 3

# 〇, the unified ideographs, those for compatibility, and the two planes of rare ones.
_HAN = re.compile("[\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")

# As in `zhuang`.
_LONGEST_SYLLABLE = 6
_TWO_LETTER_INITIALS = ("zh", "ch", "sh")
# Some 60 syllables, which nobody types. It bounds the work for a query that was pasted.
_MAX_TEXT = 200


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


class Fit(Enum):
    """Which characters of the name the text has to spell."""

    WHOLE = auto()
    RUN = auto()
    SCATTERED = auto()


class Step(NamedTuple):
    """One character of a name takes the text up to `end`, if it is `character` or is read as one of `syllables`."""

    end: int
    character: str = ""
    syllables: frozenset[int] = frozenset()


@lru_cache(maxsize=128)
def steps(text: str) -> list[list[Step]]:
    """For each offset in the text, the steps that start there."""
    if len(text) > _MAX_TEXT:
        return [[]]
    finished, begun = _spellings()
    found = []
    for start, character in enumerate(text):
        here = [Step(start + 1, character)]
        for end in range(start + 1, min(start + _LONGEST_SYLLABLE, len(text)) + 1):
            spellings = begun if end == len(text) else finished
            if numbers := spellings.get(text[start:end]):
                here.append(Step(end, syllables=numbers))
        here += [step._replace(end=step.end + 1) for step in here if text.startswith("'", step.end)]
        found.append(here)
    return found


def match(text: str, name: str, fit: Fit, usual_only: bool = False) -> list[int] | None:
    """The offsets in the folded name of the match that ends first."""
    if not holds_han(name):
        return None
    sounds = _sounds(name, usual_only)
    if not sounds:
        return None
    # For each offset in the text: where in the name its next character may be, and the offsets that led there.
    ways: dict[int, dict[int, list[int]]] = defaultdict(dict)
    ways[0] = {0: []}
    for start, choices in enumerate(steps(text)):
        here = ways[start]
        if not here:
            continue
        may_skip = fit is Fit.SCATTERED or (fit is Fit.RUN and start == 0)
        earliest = min(here)
        for step in choices:
            for at in _takers(step, name, sounds):
                before = earliest if may_skip and at > earliest else at
                if before in here:
                    ways[step.end].setdefault(at + 1, [*here[before], at])
    done = ways[len(text)]
    return done.get(len(name) if fit is Fit.WHOLE else min(done, default=0))


# A name is tried in several ways at a keystroke, and often again at the next.
@lru_cache(maxsize=1024)
def _sounds(name: str, usual_only: bool) -> dict[int, list[int]]:
    """The offsets at which the name has each syllable."""
    found: dict[int, list[int]] = {}
    for at, character in enumerate(name):
        for number in readings(character)[: 1 if usual_only else None]:
            found.setdefault(number, []).append(at)
    return found


def _takers(step: Step, name: str, sounds: dict[int, list[int]]) -> Iterator[int]:
    """The offsets of the characters that can take this step."""
    if step.character:
        at = -1
        while (at := name.find(step.character, at + 1)) >= 0:
            yield at
    else:
        for number in step.syllables.intersection(sounds):
            yield from sounds[number]


@cache
def _spellings() -> tuple[dict[str, frozenset[int]], dict[str, frozenset[int]]]:
    """The syllables that some letters can stand for: when more letters follow them, and at the end of the text."""
    finished: dict[str, set[int]] = defaultdict(set)
    begun: dict[str, set[int]] = defaultdict(set)
    for syllable, number in syllables().items():
        # After these initials ü is written u, and people type it either way, as they do in lü and nü.
        marked = syllable.replace("u", "v", 1) if syllable.startswith(("ju", "qu", "xu", "yu")) else syllable
        for spelling in {marked, marked.replace("v", "u"), marked.replace("v", "ü")}:
            initial = spelling[:2] if spelling.startswith(_TWO_LETTER_INITIALS) else spelling[0]
            for letters in (spelling, initial, spelling[0]):
                finished[letters].add(number)
            for length in range(1, len(spelling) + 1):
                begun[spelling[:length]].add(number)
    return _frozen(finished), _frozen(begun)


def _frozen(table: dict[str, set[int]]) -> dict[str, frozenset[int]]:
    return {letters: frozenset(numbers) for letters, numbers in table.items()}
