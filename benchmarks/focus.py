"""How long a question takes, as whole processes beside a peer: about a project, a huge tree, and a 100 MB log.

usage: scripts/bench focus [--project FOLDER] [--tree FOLDER]      The second needs ripgrep.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from measure import BIN, Report, command, peak_megabytes, side_by_side, timed

import atref

ATREF = BIN / "atref"
BM25S = """
import sys, bm25s
windows = []
for name in sys.stdin.read().split("\\n"):
    lines = open(name, encoding="utf-8", errors="replace").read().split("\\n")
    windows += ["\\n".join(lines[start : start + 40]) for start in range(0, len(lines), 40)]
bm25s.BM25().index(bm25s.tokenize(windows, show_progress=False), show_progress=False)
"""


def asking(prompt, root, cache):
    """The command, checked to be one that the question decides."""
    words = "env", f"XDG_CACHE_HOME={cache}", ATREF, "expand", prompt, "--root", root, "--format", "json"

    def run():
        assert any("chosen by the question" in one["message"] for one in json.loads(command(*words)())["sources"])

    return run, words


def project(root, cache, report):
    for mention, pattern in (("@codebase", "**/*"), ("@**/*.py", "**/*.py")):
        names = [name for name in atref.Workspace(root).glob(pattern) if b"\0" not in Path(root, name).read_bytes()]
        warm, _ = asking(f"how is a password reset token checked for expiry? {mention}", root, cache)

        def cold(warm=warm):
            shutil.rmtree(cache, ignore_errors=True)
            warm()

        peer = command(sys.executable, "-c", BM25S, cwd=root, stdin="\n".join(names).encode())
        first, again, theirs = side_by_side(cold, warm, peer, rounds=5)
        report.at_most(f"{mention} with no cache, × bm25s", first / theirs, 1.5, f"{first:.2f} s, {theirs:.2f} s")
        report.at_most(f"{mention} with a warm cache, × bm25s", again / theirs, 0.4, f"{again:.2f} s")


def tree(root, cache, report):
    shutil.rmtree(cache, ignore_errors=True)
    ask, words = asking("how does the OOM killer choose which process to kill? @codebase", root, cache)
    build = timed(ask)
    size = sum(path.stat().st_size for path in Path(cache).rglob("*.words*"))
    print(f"     the first question, which builds the index: {build:.0f} s, {size / 2**20:.0f} MB on disk")
    ours, peer = side_by_side(ask, command("rg", "-c", "killer", ".", cwd=root), rounds=7)
    report.at_most("a huge tree with a warm index, × rg -c", ours / peer, 3, f"{ours:.2f} s, {peer:.2f} s")
    report.at_most("a huge tree with a warm index, MB", peak_megabytes(*words), 500)


def log(root, cache, report):
    chance = random.Random(0)
    with Path(root, "app.log").open("w", encoding="utf-8") as file:
        while file.tell() < 100 << 20:
            for number in range(1000):
                when = f"2026-01-01T00:{number // 60:02}:{number % 60:02}"
                file.write(f"{when} INFO request {chance.getrandbits(64):x} served in {number % 97} ms to a client\n")
            file.write(f"{when} ERROR 连接超时 to db-{chance.randrange(9)}\nTraceback:\n  File pool.py, in connect\n")
    ask, words = asking("why did the connection to db-3 time out for the client's request? @app.log", root, cache)
    digest = ATREF, "expand", "@app.log", "--root", root
    ours, summary, peer = side_by_side(
        ask, command(*digest), command("grep", "-ic", "db-3", "app.log", cwd=root), rounds=3
    )
    report.at_most("a question about 100 MB of log, s", ours, 5, f"{ours / peer:.0f}× grep")
    report.at_most("a question about 100 MB of log, MB", peak_megabytes(*words), 200)
    report.at_most("its digest, s", summary, 5, f"{summary / peer:.0f}× grep")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", help="Django's sources, or any project with Python in it")
    parser.add_argument("--tree", help="the Linux sources, without the rule in Debian's .gitignore that hides them all")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        # A file that changed in the last two seconds is never indexed.
        time.sleep(2)
        for benchmark, root in ((project, given.project), (log, folder), (tree, given.tree)):
            if root:
                benchmark(root, str(Path(folder, "cache")), report)
