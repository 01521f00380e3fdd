"""Our picker behind Claude Code's `@`."""

import time
from contextlib import suppress

from atref import Workspace
from atref._text import slashed
from atref.integrations._background import run_for_next_time

# The host shows 15 paths, and waits 5 s for them.
_LIMIT = 15
_PATIENCE_S = 3.0
_POLL_S = 0.005
_ACTIVE_EVERY_S = 5


def suggestions(query: str, workspace: Workspace, cache: str) -> str:
    if not workspace.settings.enabled:
        return ""
    deadline = time.monotonic() + _PATIENCE_S
    while (building := workspace.find(limit=1, wait=False).building) and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    found = workspace.find(query, limit=_LIMIT, wait=False, active_first=True)
    # Each keystroke is a new process, which stays neither for git nor for a slow index. Another saves what they give.
    with suppress(OSError):
        if building:
            run_for_next_time(["find"], workspace.roots, cache)
        else:
            run_for_next_time(["find", "--active-first"], workspace.roots, cache, _ACTIVE_EVERY_S)
    return "".join(slashed(match.path, match.kind) + "\n" for match in found.matches)
