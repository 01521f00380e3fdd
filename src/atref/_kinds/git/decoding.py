"""Patches and commit messages as text, with a remark for each encoding that had to be guessed."""

import re
from collections.abc import Sequence

from atref._read.blob import encoding_remark
from atref._text import Decoded, decode
from atref._wording import model_note

# git trims the white space, and the half character, that its cut leaves.
_CUT_CONTEXT_BYTES = 76
# Where a secret may start in a line that was cut: at a quote, an address, a value or a long last word.
_RISK_IF_CUT = r"""["'`]|://|[=:] *\S*$|[\w+/-]{16,}$"""
# A line of a key, which without the lines around it is not known for one.
_RISK_IF_WHOLE = r"^[A-Za-z0-9+/=]{40,}$"


def messages(raw: Sequence[bytes]) -> tuple[list[str], tuple[str, ...]]:
    """Each commit has an author of its own, and so an encoding of its own."""
    decoded = [decode(one) for one in raw]
    texts = [one.text.rstrip() for one in decoded]
    return texts, _remarks(decoded, "".join(texts))


def patch_text(patch: bytes, forced: str | None) -> tuple[str, tuple[str, ...]]:
    """Its names are UTF-8 whatever its lines are. A change may convert a file, so each side is decoded as a file is."""
    lines = patch.split(b"\n")
    texts = [line.decode(errors="replace") for line in lines]
    sides = []
    for numbers in _sides(lines):
        side = decode(b"\n".join(lines[number] for number in numbers), forced)
        decoded = side.text.split("\n")
        # In UTF-16 lines do not end as git's do.
        if len(decoded) == len(numbers):
            sides.append(side)
            for number, text in zip(numbers, decoded, strict=True):
                texts[number] = text
    text = "\n".join(texts)
    return text, _remarks(sides, text)


def _sides(lines: list[bytes]) -> tuple[list[int], list[int]]:
    """The numbers of the lines of the file as it was, and as it is. A file's header is in neither."""
    old, new = [], []
    is_header = True
    for number, line in enumerate(lines):
        is_header = line.startswith(b"diff --git ") or (is_header and not line.startswith(b"@@"))
        if not (is_header or line.startswith(b"+")):
            old.append(number)
        if not (is_header or line.startswith(b"-")):
            new.append(number)
    return old, new


def _remarks(decoded: Sequence[Decoded], text: str) -> tuple[str, ...]:
    unusual = dict.fromkeys(one.encoding for one in decoded if one.encoding != "utf-8")
    replaced = text.count("\ufffd")
    return (*map(encoding_remark, unusual), *([model_note("replaced", count=replaced)] if replaced else []))


def with_safe_headers(patch: str) -> str:
    """After `@@` git repeats an earlier line, cut at 80 bytes. Half a secret would not be known for one."""

    def shortened(header: re.Match[str]) -> str:
        ranges, repeated = header[1], header[2]
        is_cut = len(repeated.encode(errors="replace")) >= _CUT_CONTEXT_BYTES
        risk = re.search(_RISK_IF_CUT if is_cut else _RISK_IF_WHOLE, repeated)
        if risk is None:
            return header[0]
        return ranges + repeated[: risk.start()] + "…"

    return re.sub(r"(?m)^(@@+ [-+\d, ]+ @@+ )(.*)$", shortened, patch)
