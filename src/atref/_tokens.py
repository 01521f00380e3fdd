"""Counts tokens: a fast estimate by default, or exactly."""

import math
from collections.abc import Callable
from operator import mul

from atref._errors import UsageError
from atref._token_weights import WEIGHTS
from atref._types import Image

Counter = Callable[[str], int]
CHARS_PER_TOKEN = 4

# The estimate looks at UTF-8 bytes by class. The first byte of a character tells its script.
_CLASSES = {
    b"a": b"bcdfghjklmnpqrstvwxz",
    b"e": b"aeiouy",
    b"A": bytes(range(ord("A"), ord("Z") + 1)),
    b"0": b"0123456789",
    b" ": b" ",
    b"n": b"\n",
    b"t": b"\t",
    b"_": b"_",
    b"(": b"()[]{}",
    b'"': b"\"'`",
    b",": b".,",
    b"L": bytes(range(0xC2, 0xCE)),  # Latin with accents
    b"G": b"\xce\xcf",  # Greek
    b"C": bytes(range(0xD0, 0xD5)),  # Cyrillic
    b"R": bytes(range(0xD5, 0xE0)),  # Armenian, Hebrew, Arabic
    b"I": b"\xe0",  # Indic, Thai
    b"V": b"\xe1",  # Vietnamese, Georgian and others
    b"S": b"\xe2",  # symbols
    b"K": b"\xe3",  # kana, CJK punctuation
    b"H": bytes(range(0xE4, 0xEA)),  # Han
    b"O": bytes(range(0xEA, 0xEF)),  # Hangul
    b"W": b"\xef",  # full-width forms
    b"E": bytes(range(0xF0, 0xF8)),  # emoji, rare Han
}
_CONTINUATIONS = bytes(range(0x80, 0xC0))


def _table(classes: dict[bytes, bytes], default: bytes) -> bytes:
    table = bytearray(default * 256)
    for name, members in classes.items():
        for member in members:
            table[member] = name[0]
    return bytes(table)


_FINE = _table(_CLASSES, default=b"-")
_COARSE = bytes.maketrans(b'e_(",', b"a----")

# Runs of classes whose counts predict the number of tokens: where pieces start, and how long they run.
FINE_RUNS = ("aaa", "aaaa", "ee", "e", "_", "(", '"', ",", "_a", ",a", "((", "--", "-----", '""')
COARSE_RUNS = (
    *"aA0t-LGCRIVSKHOWE",
    *("aaaa", "aaaaaaaa", "aaaaaaaaaaaa", " a", "-a", "ta", "aA", "Aa", "AA", "AAAA", " A", "-A", "aAa", "-a-"),
    *("00", "000", " 0", "0a", "a0", "0A", "-0", "--", "----", " -", "a-", "-n", "n", "  ", " ", "t ", "tt", "n0"),
    *("HH", " H", "KK", "KH", "SS", " C", " R", " I", " O"),
)


def features(text: str) -> list[int]:
    fine = text.encode("utf-8", "replace").translate(_FINE, _CONTINUATIONS)
    coarse = fine.translate(_COARSE)
    return [*(fine.count(run.encode()) for run in FINE_RUNS), *(coarse.count(run.encode()) for run in COARSE_RUNS)]


def estimate(text: str) -> int:
    """Close to o200k's count. `benchmarks/fit_estimator.py` fits the weights."""
    return math.ceil(sum(map(mul, WEIGHTS, features(text))))


def counter_for(counter: str | Counter) -> Counter:
    if callable(counter):
        return counter
    if counter in ("estimate", "chars"):
        return len if counter == "chars" else estimate
    try:
        import toktok
    except ImportError:
        raise UsageError(f"the {counter} counter needs an extra: pip install '.[tokens]' in atref's folder") from None
    return lambda text: int(toktok.batch_count([text], f"{counter}_base", threads=1)[0])


def image_tokens(image: Image) -> int:
    """The higher of Anthropic's and OpenAI's prices, both of which go by patches."""

    def patches(side: int) -> int:
        return math.ceil(image.width / side) * math.ceil(image.height / side)

    return max(patches(28), math.ceil(patches(32) * 1.2))
