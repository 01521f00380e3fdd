"""How long a question takes, as whole processes beside a peer: about a project, a huge tree, and a 100 MB log.

usage: scripts/bench focus [--project FOLDER] [--tree FOLDER]      The second needs ripgrep.
"""

import argparse
import json
import random
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

from measure import BIN, Report, command, peak_megabytes, side_by_side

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
TANTIVY = """
import sys, tantivy
schema = tantivy.SchemaBuilder()
schema.add_text_field("text", index_option="freq")
writer = tantivy.Index(schema.build(), path=sys.argv[1]).writer()
for name in sys.stdin.read().split("\\n"):
    with open(name, "rb") as file:
        data = file.read(2_000_000)
    if b"\\0" not in data:
        writer.add_document(tantivy.Document(text=data.decode(errors="replace")))
writer.commit()
writer.wait_merging_threads()
"""
# They differ, so that a workspace that stays open has not parsed their files before.
QUESTIONS = (
    "how does the OOM killer choose which process to kill?",
    "where is a page fault handled for a user address?",
    "what flushes the TLB on a context switch?",
    "when is the TCP retransmission timer reset?",
    "how is a journal transaction committed?",
    "how does a timer interrupt update jiffies?",
    "what happens when a USB device is unplugged?",
    "how is a kernel module's signature verified?",
    "how does the scheduler pick the next task?",
    "where is a dirty page written back?",
)


def once(function):
    """Its result, its seconds, and the seconds of processor time that its processes took."""

    def processor_seconds():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, used = time.perf_counter(), processor_seconds()
    return function(), time.perf_counter() - began, processor_seconds() - used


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
        report.at_most(f"{mention} with no cache, × bm25s", first / theirs, 1, f"{first:.2f} s, {theirs:.2f} s")
        report.at_most(f"{mention} with a warm cache, × bm25s", again / theirs, 0.4, f"{again:.2f} s")


def tree(root, cache, report):
    shutil.rmtree(cache, ignore_errors=True)
    _, words = asking(f"{QUESTIONS[0]} @codebase", root, cache)
    names = command("rg", "--files", "--hidden", cwd=root)().strip()
    with tempfile.TemporaryDirectory() as folder:
        _, theirs, their_work = once(command(sys.executable, "-c", TANTIVY, folder, cwd=root, stdin=names))
    megabytes, ours, our_work = once(lambda: peak_megabytes(*words))
    size = sum(path.stat().st_size for path in Path(cache).rglob("*.shards/*")) / 2**20
    detail = (
        f"{ours:.0f} s, {theirs:.0f} s; of processor time {our_work:.0f} s, {their_work:.0f} s; {size:.0f} MB saved"
    )
    report.at_most("the first question about a huge tree, × tantivy", ours / theirs, 1.5, detail)
    report.at_most("the first question about a huge tree, MB", megabytes, 1000)
    later_questions(root, cache, report)


def later_questions(root, cache, report):
    ask, words = asking(f"{QUESTIONS[0]} @codebase", root, cache)
    search = command("rg", "-c", "killer", ".", cwd=root)
    ours, peer = side_by_side(ask, search, rounds=5)
    report.at_most("a later one as a new process, × rg -c", ours / peer, 2.5, f"{ours:.2f} s, {peer:.2f} s")
    report.at_most("a later one as a new process, MB", peak_megabytes(*words), 500)
    with atref.Workspace(root, cache=Path(cache, "atref")) as workspace:
        questions = iter(QUESTIONS)

        def ask_again():
            assert "chosen by the question" in workspace.expand(f"{next(questions)} @codebase").receipt()

        # The second question starts the watcher, and the third fills it.
        for _ in range(2):
            ask_again()
        ours, peer = side_by_side(ask_again, search, rounds=len(QUESTIONS) - 3)
    report.at_most("a later one in an open workspace, × rg -c", ours / peer, 0.5, f"{ours:.2f} s, {peer:.2f} s")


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
