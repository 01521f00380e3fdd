"""Counts tokens: a fast estimate by default, or exactly."""

import math
import re
from collections.abc import Callable
from functools import partial

from atref._errors import UsageError
from atref._token_weights import WEIGHTS
from atref._types import Image
from atref._wording import say

Counter = Callable[[str], int]
CHARS_PER_TOKEN = 4
_SAMPLES, _SAMPLE_CHARS = 64, 512

# The estimate looks at UTF-8 bytes by class. A character's first byte tells its script. Letters are split so that
# common English, which tokenizers hold as whole words, looks different from other languages and from random text.
_CLASSES = {
    b"a": b"bcdfghlmnprstw",
    b"z": b"jkqvxz",
    b"e": b"ey",
    b"o": b"aiou",
    b"A": bytes(range(ord("A"), ord("Z") + 1)),
    b"0": b"0123456789",
    b" ": b" ",
    b"\n": b"\n",
    b"\t": b"\t",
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
_CLASS_OF = {member: name[0] for name, members in _CLASSES.items() for member in members}
_FINE = bytes(_CLASS_OF.get(byte, ord("-")) for byte in range(256))
_COARSE = bytes.maketrans(b'zeo_(",', b"aaa----")
_CONTINUATIONS = bytes(range(0x80, 0xC0))
# Where a tokenizer splits before it merges: words, groups of digits, punctuation, white space. Each is a token or more.
_PIECE = re.compile(rb"[- \t]?(?:A*[aLGCRIVHKO]+|A+)|0{1,3}| ?[-SWE]+\n*|\s*\n|\s+(?!\S)|\s")

# Runs of classes that tend to split a piece further. The coarse view has one class for small letters, one for marks.
_FINE_RUNS = b'z|zo|oz|az|za|o |oo|aaa|aaaa|oaoa|oaoao|_a|"a|(a|-a|-o|,a|("|-(|(-|--|(('.split(b"|")
_COARSE_RUNS = (
    b"L|G|C|R|I|V|K|H|O|W|aaaaaa|aaaaaaaa|aaaaaaaaaaaa|-a|\ta|-A|\tA| A|aA|AA|AAA|AAa|aAA|aAaA|--|---|----|0a|a0|0A|A0"
    b"|-aaaa|-aaaaaa|\taaaa|Aaaaa|Aaaaaaaa|-H| H"
).split(b"|")
# Priced by hand, since the corpus has too few of them to fit: symbols, emoji, and very long runs.
_RARE_RUNS = {b"S": 0.25, b"E": 1.25, b"\n" * 16: 1, b"\t" * 16: 1, b" " * 64: 1, b"-" * 32: 0.5}


def features(text: str) -> tuple[list[int], float]:
    """The counts that have a fitted weight, and the price of the rare runs."""
    fine = text.encode("utf-8", "replace").translate(_FINE, _CONTINUATIONS)
    coarse = fine.translate(_COARSE)
    # Traditional and rare Han cost more than the simplified characters of GB 2312.
    common = text.encode("gb2312", "ignore").decode("gb2312") if b"H" in coarse else ""
    rare_han = coarse.count(b"H") - common.encode().translate(_FINE, _CONTINUATIONS).count(b"H")
    counts = [_PIECE.subn(b"", coarse)[1], rare_han, *map(fine.count, _FINE_RUNS), *map(coarse.count, _COARSE_RUNS)]
    return counts, sum(price * coarse.count(run) for run, price in _RARE_RUNS.items())


def estimate_tokens(text: str) -> int:
    """A quick estimate of a text's tokens, close to o200k's count."""
    # `benchmarks/fit_estimator.py` fits the weights.
    counts, rare = features(text)
    return math.ceil(rare + sum(weight * count for weight, count in zip(WEIGHTS, counts, strict=True)))


def _estimate_within(budget: int, text: str) -> int:
    """A text far over the budget will not be sent as it is, so evenly spaced samples tell enough about it."""
    sampled = _SAMPLES * _SAMPLE_CHARS
    if len(text) > 4 * sampled:
        starts = range(0, len(text) // _SAMPLES * _SAMPLES, len(text) // _SAMPLES)
        rough = estimate_tokens("".join(text[start : start + _SAMPLE_CHARS] for start in starts)) * len(text) // sampled
        if rough > 2 * budget:
            return rough
    return estimate_tokens(text)


def counter_for(counter: str | Counter, budget: int) -> Counter:
    if callable(counter):
        return counter
    if counter in ("estimate", "chars"):
        return len if counter == "chars" else partial(_estimate_within, budget)
    try:
        import toktok
    except ImportError:
        raise UsageError(f"the {counter} counter {say('missing_extra', extra='tokens')}") from None
    return lambda text: int(toktok.batch_count([text], f"{counter}_base", threads=1)[0])


def image_tokens(image: Image) -> int:
    """The higher of Anthropic's and OpenAI's prices, both of which go by patches."""

    def patches(side: int) -> int:
        return math.ceil(image.width / side) * math.ceil(image.height / side)

    return max(patches(28), math.ceil(patches(32) * 1.2))
