"""The estimate holds the budget, so it must not fall far short on any text."""

import base64
import random
import string
import unicodedata
import uuid

import pytest
import toktok

from atref import estimate_tokens

ENGLISH = "The report says that the river rose in the night, and that three villages were moved to higher ground.\n"


def drawn(alphabet, width=60, between="\n"):
    chance = random.Random(width)
    return between.join("".join(chance.choices(alphabet, k=width)) for _ in range(2400 // width))


def span(first, last):
    return [chr(point) for point in range(first, last + 1) if unicodedata.category(chr(point))[0] != "C"]


def share(text):
    return estimate_tokens(text) / toktok.batch_count([text], "o200k_base")[0]


@pytest.mark.parametrize("alphabet", ["ACGT", "ACGU", "ACDEFGHIKLMNPQRSTVWY", string.hexdigits[:16].upper()])
@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(("width", "between"), [(2400, ""), (60, "\n"), (10, " "), (3, " ")])
def test_sequences_are_not_undercounted(alphabet, case, width, between):
    assert 0.8 <= share(case(drawn(alphabet, width, between))) <= 1.6


UNUSUAL = {
    "Lao": "ມື້ນີ້ອາກາດດີຫຼາຍ ຂ້ອຍຢາກໄປຕະຫຼາດ\n" * 30,
    "Tibetan": "དེ་རིང་གནམ་གཤིས་ཡག་པོ་འདུག\n" * 30,
    "Amharic": "ዛሬ አየሩ በጣም ጥሩ ነው። ወደ ገበያ መሄድ እፈልጋለሁ።\n" * 30,
    "Somali": "Maanta cimiladu aad bay u wanaagsan tahay, waxaanan rabaa inaan suuqa aado.\n" * 30,
    "Han": drawn(span(0x4E00, 0x9FFF)),
    "Han extension B": drawn(span(0x20000, 0x2A6D6)),
    "Hangul": drawn(span(0xAC00, 0xD7A3)),
    "Cherokee": drawn(span(0x13A0, 0x13F4), 5, " "),
    "emoji": drawn(span(0x1F300, 0x1F9FF)),
    "joined emoji": "👩🏽\u200d💻 👨\u200d👩\u200d👧 🇱🇦\n" * 50,
    "mathematics": drawn(span(0x2200, 0x22FF)),
    "box drawing": drawn(span(0x2500, 0x257F)),
    "combining marks": drawn([*"abc", *span(0x300, 0x36F)]),
    "base64": base64.encodebytes(random.Random(1).randbytes(2000)).decode(),
    "sparse base64": base64.b64encode(b"".join(n.to_bytes(4) for n in random.Random(1).randbytes(500))).decode(),
    "UUIDs": "\n".join(str(uuid.UUID(bytes=random.Random(n).randbytes(16))) for n in range(60)),
    "punctuation": drawn(string.punctuation),
    "white space": drawn(" \t\n"),
    "controls": drawn([chr(point) for point in range(1, 9)]),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_unusual_text_is_not_undercounted_alone_or_among_english(name):
    assert 0.8 <= share(UNUSUAL[name]) <= 2
    assert 0.8 <= share(ENGLISH * 40 + UNUSUAL[name] + ENGLISH * 40) <= 2


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH * 20,
        "昨天夜里河水上涨，沿岸三个村庄的居民已经全部转移到安全的地方。\n" * 20,
        "def total(items):\n    return sum(item.price * item.count for item in items)\n" * 20,
    ],
)
def test_ordinary_text_is_not_overcounted(text):
    assert 0.85 <= share(text) <= 1.2


def test_nothing_costs_nothing_and_half_a_character_is_counted():
    assert (estimate_tokens(""), estimate_tokens("\ud800") > 0) == (0, True)
