"""Finishes, in a process of its own, an index that a hook could not wait for."""

import os
import subprocess
import sys
import time
import zlib
from collections.abc import Sequence
from pathlib import Path

# For this long, one that was started is taken to be still at work.
_BUILD_S = 120


def run_for_next_time(command: list[str], roots: Sequence[str], cache: str, every_s: float = _BUILD_S) -> None:
    started = Path(cache, f"{zlib.crc32(ascii((command, roots)).encode()):08x}.building")
    if started.exists() and time.time() - started.stat().st_mtime < every_s:
        return
    os.makedirs(cache, mode=0o700, exist_ok=True)
    started.touch()
    words = [sys.executable, "-P", "-m", "atref", *command, *(f"--root={root}" for root in roots)]
    nowhere = subprocess.DEVNULL
    subprocess.Popen(words, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
