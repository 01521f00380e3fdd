"""What a draft holds besides typed words, in the terminal and on the page alike: attachments and pasted mentions."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count, islice

from atref import Expansion, Mention, Workspace

_MAX_STEM = 60

# A pasted log may have thousands of @, and each costs a look at the disk at every pause in typing.
_MAX_SIGNS = 50
_SIGN = re.compile("(?<![A-Za-z0-9_])[@＠]")


def free_name(wanted: str, taken: Collection[str], workspace: Workspace) -> str:
    """One that needs no quotes, and hides neither another attachment nor a file at the top of a root."""
    stem, ending = (re.sub(r"[^\w.-]+", "-", part).rstrip(".-") for part in os.path.splitext(wanted))
    stem, ending = stem.lstrip("-")[:_MAX_STEM] or "file", ending[:_MAX_STEM]
    names = chain([stem + ending], (f"{stem}-{number}{ending}" for number in count(2)))
    return next(name for name in names if name not in taken and not _is_a_file(name, workspace))


def _is_a_file(name: str, workspace: Workspace) -> bool:
    sources = workspace.preview(f"@./{name}", mode="reference").sources
    return any(source.reason not in ("not_found", "unreadable") for source in sources)


async def unused_mentions(
    workspace: Workspace, text: str, pasted: Sequence[tuple[int, int]], attachments: Mapping[str, bytes]
) -> list[Mention]:
    """Mentions in pasted text are not expanded. These name real files, and so can be offered."""
    every_sign = (found.start() for start, end in sorted(pasted) for found in _SIGN.finditer(text, start, end))
    signs = list(islice(every_sign, _MAX_SIGNS))
    if workspace.settings.pasted_mentions or not signs:
        return []
    still_pasted = [(max(start, signs[-1] + 1), end) for start, end in pasted if end > signs[-1] + 1]
    result = await workspace.apreview(text, mode="reference", pasted=still_pasted, attachments=attachments)
    return [mention for mention in result.mentions if mention.span[0] in signs and _is_of_use(mention, result)]


def _is_of_use(mention: Mention, result: Expansion) -> bool:
    # To take a glob without its exclusion would send what was left out.
    is_an_exclusion = mention.kind == "glob" and not mention.sources
    statuses = {result.sources[index].status for index in mention.sources}
    return is_an_exclusion or bool(statuses - {"refused", "pending"})
