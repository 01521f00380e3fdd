"""What a coding agent's prompt hook adds, within that host's cap."""

import math
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from atref import Expansion, Request, Workspace, estimate_tokens
from atref._text import clip, is_network_path
from atref.integrations._background import run_for_next_time

# Claude Code caps a string at 10,000 UTF-16 units. Codex counts four bytes a token, and spills past about 2,500.
_MAX_STRING = 10_000
_MAX_TOKENS = 2_400
_SIZES: dict[str, Callable[[str], int]] = {
    "claude-code": lambda text: len(text.encode("utf-16-le")) // 2,
    "codex": lambda text: len(text.encode()),
}
# The person is waiting, and the host gives up after 30 s.
_INDEXING_S = 12
_AFTER_A_PATH = re.compile(r"[^\w\s]*(?:\s|\Z)")


class _Patience:
    """For `on_index`. When time runs out the prompt is answered from what is indexed, and the rest goes on apart."""

    def __init__(self, workspace: Workspace, cache: str) -> None:
        self._workspace = workspace
        self._cache = cache
        self._deadline = time.monotonic() + _INDEXING_S

    def __call__(self, done: int, total: int) -> bool:
        if done == total or time.monotonic() < self._deadline:
            return True
        encoding = self._workspace.settings.encoding
        command = ["expand", "@codebase index", "--mode=inject", *([f"--encoding={encoding}"] if encoding else [])]
        with suppress(OSError):
            run_for_next_time(command, self._workspace.roots, self._cache)
        return False


def answer(host: str, prompt: str, cwd: str, workspace: Workspace, cache: str) -> dict[str, Any]:
    settings = replace(workspace.settings, images=False, pasted_mentions=False)
    indexed = partial(Workspace, workspace.roots, cache=cache, on_index=_Patience(workspace, cache))
    if host == "dsh":
        result = indexed(settings=settings).expand(prompt)
        return {"context": result.context, "receipt": result.receipt()} if result.sources else {}
    size = _SIZES[host]
    settings = replace(
        settings,
        budget=min(settings.budget, _MAX_TOKENS),
        counter=lambda text: max(estimate_tokens(text), math.ceil(size(text) / 4)),
    )
    spans, files = _inlined(workspace.preview(prompt, mode="reference"), cwd) if host == "claude-code" else ([], set())

    def is_ours(request: Request) -> bool:
        return bool(request.selector) or request.kind != "file" or (request.root, request.target) not in files

    result = indexed(settings=settings, policy=is_ours if files else None).expand(prompt, pasted=spans)
    added = {"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": result.context}}
    return (
        {"systemMessage": clip(result.receipt(), _MAX_STRING // 2), **(added if result.context else {})}
        if result.sources
        else {}
    )


def _inlined(found: Expansion, cwd: str) -> tuple[list[tuple[int, int]], set[tuple[str | None, str]]]:
    """The mentions that Claude Code reads itself, and the files that it sends whole.

    It takes a path that stands between spaces, just as it is written, with at most `#L5-9` after it.
    """
    spans, files = [], set()
    for mention in found.mentions:
        start, end = mention.span
        path, lines = re.subn(r"#L\d+(?:-\d+)?\Z", "", mention.text[1:])
        path = path.strip('"').replace("\0", "")
        if is_network_path(path):
            continue
        path = os.path.join(cwd, os.path.expanduser(path))
        stands_alone = not found.prompt[start - 1 : start].strip() and _AFTER_A_PATH.match(found.prompt, end)
        if mention.text[0] == "@" and stands_alone and os.path.exists(path):
            spans.append(mention.span)
            files |= {
                (found.sources[index].root, found.sources[index].target) for index in mention.sources if not lines
            }
    return spans, files
