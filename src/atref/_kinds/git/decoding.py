"""Patches and commit messages as text, with a remark for each encoding that had to be guessed."""

import re
from collections.abc import Sequence

from atref._text import Decoded, decode
from atref._wording import say

# git trims the white space, and the half character, that its cut leaves.
_CUT_CONTEXT_BYTES = 76


def messages(raw: Sequence[bytes]) -> tuple[list[str], tuple[str, ...]]:
    """Each commit has an author of its own, and so an encoding of its own."""
    decoded = [decode(one) for one in raw]
    return [one.text.rstrip() for one in decoded], _remarks(decoded)


def patch_text(patch: bytes, forced: str | None) -> tuple[str, tuple[str, ...]]:
    """Its names are UTF-8 whatever its lines are. A change may convert a file, so its two sides can differ too."""
    if forced is None and _as_utf8(patch) is not None:
        # ISO-2022-JP passes for ASCII.
        decoded = decode(patch)
        return decoded.text, () if decoded.encoding == "utf-8" else _remarks([decoded])
    lines = patch.split(b"\n")
    groups: dict[bytes, list[int]] = {b"names": [], b"+": [], b"-": [], b" ": []}
    is_header = True
    for number, line in enumerate(lines):
        is_header = line.startswith(b"diff --git ") or (is_header and not line.startswith(b"@@"))
        side = line[:1] if line[:1] in (b"+", b"-") else b" "
        groups[b"names" if is_header else side].append(number)

    def joined(numbers: list[int]) -> bytes:
        return b"\n".join(lines[number] for number in numbers)

    foreign = [groups[b"+"], groups[b"-"], groups[b" "]]
    if forced is None and _as_utf8(joined(groups[b" "])) is not None:
        foreign = [side for side in foreign if not _is_surely_utf8(joined(side), patch)]
    numbers = sorted(number for side in foreign for number in side)
    decoded = decode(joined(numbers), forced)
    texts = decoded.text.split("\n")
    if len(texts) != len(numbers):
        # No hunks, or an encoding in which lines do not end as git's do.
        decoded = decode(patch, forced if numbers else None)
        return decoded.text, _remarks([decoded])
    by_number = dict(zip(numbers, texts, strict=True))
    text = "\n".join(by_number.get(number) or line.decode(errors="replace") for number, line in enumerate(lines))
    return text, _remarks([decoded])


def _as_utf8(data: bytes) -> str | None:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _is_surely_utf8(side: bytes, patch: bytes) -> bool:
    """A few characters of GBK or the like can pass for UTF-8, but hardly for its characters of three bytes."""
    text = _as_utf8(side)
    if text is None or text.isascii():
        return False
    return max(text) >= "\u0800" or len(decode(patch).text) == len(patch)


def _remarks(decoded: Sequence[Decoded]) -> tuple[str, ...]:
    unusual = [one for one in decoded if one.encoding != "utf-8"]
    remarks = [say("encoding", name=name) for name in dict.fromkeys(one.encoding for one in unusual)]
    if replaced := sum(one.text.count("\ufffd") for one in decoded):
        remarks.append(say("replaced", count=replaced))
    return tuple(remarks)


def with_safe_headers(patch: str) -> str:
    """After `@@` git repeats an earlier line, cut at 80 bytes. Half a secret would not be known for one."""

    def shortened(header: re.Match[str]) -> str:
        is_cut = len(header[2].encode(errors="replace")) >= _CUT_CONTEXT_BYTES
        risk = re.search(r"""["'`]|://|[=:] *\S*$|[\w+/-]{16,}$""" if is_cut else r"^[A-Za-z0-9+/=]{40,}$", header[2])
        return header[1] + header[2][: risk.start()] + "…" if risk else header[0]

    return re.sub(r"(?m)^(@@+ [-+\d, ]+ @@+ )(.*)$", shortened, patch)
