"""Our picker behind Claude Code's `@`."""

import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

from atref import Workspace
from atref._text import slashed

# The host shows 15 paths, and waits 5 s for them.
_LIMIT = 15
_PATIENCE_S = 3.0
_POLL_S = 0.005
_BUILD_S = 120


def suggestions(query: str, workspace: Workspace, cache: str) -> str:
    if not workspace.settings.enabled:
        return ""
    deadline = time.monotonic() + _PATIENCE_S
    while workspace.find(limit=1, wait=False).building and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    found = workspace.find(query, limit=_LIMIT, wait=False)
    if found.building:
        _build_for_next_time(workspace.roots, cache)
    return "".join(slashed(match.path, match.kind) + "\n" for match in found.matches)


def _build_for_next_time(roots: tuple[str, ...], cache: str) -> None:
    """Each keystroke is a new process, so an index that takes longer than one may wait would never be saved."""
    started = Path(cache, f"{zlib.crc32(ascii(roots).encode()):08x}.building")
    if started.exists() and time.time() - started.stat().st_mtime < _BUILD_S:
        return
    os.makedirs(cache, mode=0o700, exist_ok=True)
    started.touch()
    words = [sys.executable, "-P", "-m", "atref", "find", *(f"--root={root}" for root in roots)]
    nowhere = subprocess.DEVNULL
    subprocess.Popen(words, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
