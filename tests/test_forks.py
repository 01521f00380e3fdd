"""A workspace that was used before a fork, as under gunicorn's preload, works in the child."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, pathlib, signal, sys, threading, time
import atref, fsspec
from atref._read.conversions import CONVERTING

fsspec.filesystem("memory").pipe("/ws/remote.py", b"x = 1")
workspace = atref.Workspace([".", "memory://ws"])
workspace.find("a")
workspace.complete("@#al", 4)
workspace.expand("@remote.py")
# As if another thread were converting a web page at this moment.
CONVERTING.acquire()
if os.fork() == 0:
    signal.alarm(60)
    pathlib.Path("fresh.py").write_text("def in_the_child(): pass")
    while not workspace.find("fresh").matches:
        time.sleep(0.05)
    statuses = [source.status for source in workspace.expand("@fresh.py#in_the_child @remote.py").sources]
    workspace.close()
    os._exit(statuses != ["whole", "whole"] or CONVERTING.locked())
CONVERTING.release()
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]) or not workspace.find("a.py").matches)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_the_child_finds_and_expands_a_new_file(root):
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
