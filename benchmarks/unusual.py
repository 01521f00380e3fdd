"""Text unlike what the token estimator was fitted to: data formats that are generated here, and every script."""

import base64
import codecs
import json
import random
import string
import textwrap
import unicodedata
import uuid
from collections import defaultdict
from urllib.parse import quote
from xml.etree import ElementTree

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
SENTENCE = "the quick survey of every harbour found that nothing much had changed since the winter before "


def span(first, last):
    return [chr(point) for point in range(first, last + 1) if unicodedata.category(chr(point))[0] != "C"]


def formats(seed=0):
    """(name, text) pairs, of about 3,000 characters each."""
    chance = random.Random(seed)

    def run(alphabet, size):
        return "".join(chance.choices(alphabet, k=size))

    def repeated(make, between="\n"):
        parts = []
        while sum(map(len, parts)) < 3000:
            parts.append(make())
        return between.join(parts)

    def marked(marks, count):
        return "".join(letter + run(marks, count) for letter in SENTENCE * 9)

    sequences = {"DNA": "ACGT", "RNA": "ACGU", "DNA with gaps": "ACGTACGTN-", "protein": AMINO_ACIDS}
    sequences |= {
        "letters": string.ascii_uppercase,
        "hex": "0123456789ABCDEF",
        "base32": string.ascii_uppercase + "234567",
    }
    sequences |= {"DNA rich in AT": "AAATTTCG", "base36": string.ascii_uppercase + string.digits}
    for name, capitals in sequences.items():
        for case, alphabet in ("upper", capitals), ("lower", capitals.lower()):
            for width, between in (3000, ""), (60, "\n"), (20, "\n"), (10, " "), (3, " "), (2, " "), (1, ","):
                yield f"{name}, {case} case, by {width}", repeated(lambda a=alphabet, w=width: run(a, w), between)
    data = chance.randbytes(2400)
    faces, hands, tones = span(0x1F600, 0x1F64F), "👍👋🙏💪👩👨", span(0x1F3FB, 0x1F3FF)
    once = {
        "base64": base64.b64encode(data).decode(),
        "base64 in lines": base64.encodebytes(data).decode(),
        "base64 for URLs": base64.urlsafe_b64encode(data).decode(),
        "base64 of text": base64.b64encode(SENTENCE.encode() * 25).decode(),
        "base64 of small numbers": base64.b64encode(b"".join(bytes([byte, 0, 0, 0]) for byte in data[:600])).decode(),
        "base85": base64.b85encode(data).decode(),
        "ascii85": base64.a85encode(data).decode(),
        "uuencode": codecs.encode(data, "uu").decode(),
        "escaped bytes": repr(data),
        "percent-encoded": quote(data),
        "escaped JSON": json.dumps(run(span(0x4E00, 0x9FA5), 500)),
        "mojibake": run(span(0x4E00, 0x9FA5), 1000).encode().decode("latin-1"),
        "undecodable": data.decode("utf-8", "replace"),
        "control characters": run([chr(point) for point in range(1, 32)], 3000),
        "punctuation": run(string.punctuation, 3000),
        "printable": run(string.printable[:95], 3000),
        "mixed-case letters": run(string.ascii_letters, 3000),
        "soft-masked DNA": repeated(lambda: run(chance.choice(["ACGT", "acgt"]), 60)),
        "rot13": codecs.encode(SENTENCE * 30, "rot13"),
        "no spaces": SENTENCE.replace(" ", "") * 35,
        "capitals": textwrap.fill(SENTENCE.upper() * 30),
        "digits": run(string.digits, 3000),
        "white space": run(" \t\n", 3000),
        "one accent a letter": marked(span(0x300, 0x30C), 1),
        "stacked marks": marked(span(0x300, 0x36F), 4),
        "zero-width characters": marked("\u200b\u200c\u200d\u2060", 1),
        "tag characters": "".join(chr(0xE0000 + ord(letter)) for letter in SENTENCE * 9),
        "bold mathematical letters": (SENTENCE * 9).translate({97 + n: 0x1D41A + n for n in range(26)}),
        "full-width letters": (SENTENCE * 9).translate({97 + n: 0xFF41 + n for n in range(26)}),
        "decomposed Hangul": unicodedata.normalize("NFD", "오늘은 날씨가 좋아서 공원에 갔습니다 " * 50),
        "decomposed Vietnamese": unicodedata.normalize("NFD", "Hôm nay trời đẹp nên tôi đã đến công viên " * 50),
        "private use": run([chr(point) for point in range(0xE000, 0xF8FF)], 1000),
        "emoji": run(span(0x1F300, 0x1FAFF), 1000),
        "faces": run(faces, 1000),
        "emoji with skin tones": repeated(lambda: run(hands, 1) + run(tones, 1), ""),
        "joined emoji": repeated(lambda: "\u200d".join(run("👩👨👧👦💻🚀", 3)), " "),
        "flags": run(span(0x1F1E6, 0x1F1FF), 1000),
        "keycaps": repeated(lambda: run(string.digits, 1) + "\ufe0f\u20e3", ""),
        "emoji in chat": repeated(lambda: "so good " + run(faces, 2) + " ❤\ufe0f"),
    }
    yield from once.items()
    rows = {
        "UUIDs": lambda: str(uuid.UUID(bytes=chance.randbytes(16))),
        "hex dump": lambda: f"{chance.getrandbits(20):08x}: {chance.randbytes(16).hex(' ', 2)}  {run('....aZ%k', 16)}",
        "MAC addresses": lambda: chance.randbytes(6).hex(":"),
        "IP addresses": lambda: ".".join(map(str, chance.randbytes(4))),
        "integers": lambda: " ".join(str(chance.randint(-999, 99999)) for _ in range(9)),
        "floats": lambda: ",".join(str(chance.gauss()) for _ in range(5)),
        "exponents": lambda: "\t".join(f"{chance.gauss():.4e}" for _ in range(5)),
        "bits": lambda: " ".join(run("01", 30)),
        "times": lambda: f"20{run('012', 2)}-0{run('123', 1)}-1{run('345', 1)}T1{run('123', 1)}:00:5{run('123', 1)}Z",
        "FASTQ": lambda: f"@r{run(string.digits, 5)}\n{run('ACGT', 100)}\n+\n{run(span(35, 74), 100)}",
        "SMILES": lambda: run(["C", "C", "c1", "cc", "(=O)", "N", "O", "[C@@H]", "(C)", "Cl", "n2"], 20),
        "source map": lambda: ",".join(run("ACEGIKSU", 1) + "AA" + run("ACEGIMQ", 1) for _ in range(12)),
        "API keys": lambda: "key=" + run(string.ascii_letters + string.digits, 24),
        "Morse": lambda: " ".join(run(".-", chance.randint(1, 4)) for _ in range(15)),
        "ASCII art": lambda: run("  /\\|_-.'()", 60),
        "maze": lambda: run("#.", 60),
        "terminal colours": lambda: f"\x1b[3{run('1234', 1)}mok\x1b[0m \x1b[1mtest\x1b[0m",
        "box table": lambda: f"│ {run(string.digits, 4)} │ name │\n├──────┼──────┤",
        "double box": lambda: f"╔════╦══╗\n║ {run(string.digits, 2)} ║ok║\n╚════╩══╝",
        "file tree": lambda: "│   " * chance.randint(0, 3) + chance.choice(["├── src", "└── main.py"]),
        "sparklines": lambda: run("▁▂▃▄▅▆▇█", 40),
        "formulas": lambda: " ".join(run("∀∃∈∑∫√≤≠⊂⊗→∂∇ℝ", 1) + run("xyαβλ", 1) + run("²₁ᵢⁿ ", 1) for _ in range(9)),
        "phonetics": lambda: " ".join(run("əɪʊʃθðŋæɑːˈtkns", 6) for _ in range(9)),
    }
    for name, make in rows.items():
        yield name, repeated(make)


def scripts(seed=0):
    """Characters at random, for each script and family of symbols in Unicode. No real text is as costly."""
    chance, families = random.Random(seed), defaultdict(list)
    for character in span(0x80, 0x323AF):
        families[unicodedata.name(character, "TANGUT").replace("-", " ").split()[0]].append(character)
    families["CJK, basic"] = span(0x4E00, 0x9FFF)
    families["CJK, rare"] = [one for one in span(0x4E00, 0x9FFF) if not one.encode("gb2312", "ignore")]
    for name, members in families.items():
        if len(members) >= 20:
            yield name, "".join(chance.choices(members, k=1500))
            yield f"{name} in words", " ".join("".join(chance.choices(members, k=4)) for _ in range(300))


def languages(folder):
    """The start of each translation of the Universal Declaration of Human Rights, from github.com/eric-muller/udhr."""
    for path in sorted(folder.rglob("udhr_*.xml")):
        root = ElementTree.parse(path).getroot()
        text = "\n".join(filter(None, map(str.strip, root.itertext())))
        if len(text) >= 1000 and root.get("iso15924"):
            yield f"{root.get('iso15924')} {root.get('n')}", text[:6000]
