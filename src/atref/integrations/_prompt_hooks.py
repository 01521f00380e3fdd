"""What a coding agent's prompt hook adds, within that host's cap."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from atref import Settings, Workspace
from atref.integrations._background import run_for_next_time
from atref.integrations._hosts.hooks import Hook

# The person is waiting, and the host gives up after 30 s.
_INDEXING_S = 12


def answer(hook: Hook, prompt: str, cwd: str, roots: Sequence[str], settings: Settings, cache: str) -> tuple[str, str]:
    """The context and the receipt. With no receipt there is nothing to tell the host."""
    if not settings.enabled:
        return "", ""
    deadline = time.monotonic() + _INDEXING_S

    def on_index(done: int, total: int) -> bool:
        """When time runs out the prompt is answered from what is indexed, and the rest goes on apart."""
        if done == total or time.monotonic() < deadline:
            return True
        encoding = [f"--encoding={settings.encoding}"] if settings.encoding else []
        with suppress(OSError):
            run_for_next_time(["expand", "@codebase index", "--mode=inject", *encoding], workspace.roots, cache)
        return False

    divider = hook.divider(prompt, cwd, settings.lang)
    workspace = Workspace(roots, settings=settings, policy=divider.policy, cache=cache, on_index=on_index)
    share = divider.our_share(workspace)
    ours = replace(settings, images=False)
    result = workspace.expand(share.prompt, pasted=share.pasted, settings=hook.cap.fitted(ours) if hook.cap else ours)
    rows = [result.receipt()] if result.sources else []
    return result.context, "\n".join([*rows, *(f"  ! {note}" for note in share.notes)])
