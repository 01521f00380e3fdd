"""Our picker behind Claude Code's `@`."""

import time

from atref import Workspace
from atref._text import slashed
from atref.integrations._background import run_for_next_time

# The host shows 15 paths, and waits 5 s for them.
_LIMIT = 15
_PATIENCE_S = 3.0
_POLL_S = 0.005


def suggestions(query: str, workspace: Workspace, cache: str) -> str:
    if not workspace.settings.enabled:
        return ""
    deadline = time.monotonic() + _PATIENCE_S
    while workspace.find(limit=1, wait=False).building and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    found = workspace.find(query, limit=_LIMIT, wait=False)
    if found.building:
        # Each keystroke is a new process, so an index that takes longer than one may wait would never be saved.
        run_for_next_time(["find"], workspace.roots, cache)
    return "".join(slashed(match.path, match.kind) + "\n" for match in found.matches)
