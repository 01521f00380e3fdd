"""The saved index changes how long a question takes, and never its answer."""

import os
import random
import sqlite3
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import eventually, limited, write

import atref
from atref._files.gate import Gate
from atref.integrations import _hook_answers
from atref.integrations._hosts.hooks import HOOKS

PROMPT = "where is the backoff capped? @codebase"
WORDS = ["backoff", "capped", *["retry", "cart", "total", "render", "缓存"] * 40]


@pytest.fixture(autouse=True)
def tree(root, monkeypatch):
    monkeypatch.setattr("atref._files.local.SETTLE_NS", 0)
    chance = random.Random(0)
    write(root, {f"p/{n:03}.txt": " ".join(chance.choices(WORDS, k=chance.randrange(1, 300))) for n in range(150)})
    write(root, {".env": "backoff_capped=dummyvalue"})


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def ask(cache=None, settings=None, **options):
    workspace = limited(
        atref.Workspace(cache=cache, settings=settings, **options), saved_index_bytes=0, focused_files=5
    )
    return workspace.expand(PROMPT, budget=1000)


def saved(cache):
    (path,) = cache.glob("*.words")
    return path


@pytest.fixture
def opened(monkeypatch):
    paths, real_open = [], Gate.open
    monkeypatch.setattr(Gate, "open", lambda gate, entry: paths.append(entry.target) or real_open(gate, entry))
    return paths


def test_a_warm_index_spares_the_reading_and_follows_every_change(root, cache, opened):
    cold = ask(cache)
    opened.clear()
    assert ask(cache) == cold and len(set(opened)) < 40
    write(root, {"p/149.txt": "the backoff is capped", "p/new.txt": "backoff capped, backoff capped"})
    (root / cold.sources[0].target).unlink()
    changed = ask(cache)
    assert {"p/149.txt", "p/new.txt"} <= {source.target for source in changed.sources}
    assert changed == ask()


def test_files_that_were_just_written_give_the_same_answer(cache, monkeypatch):
    settled = ask(cache)
    monkeypatch.setattr("atref._files.local.SETTLE_NS", 10**12)
    assert ask(cache) == settled


def test_with_no_cache_nothing_is_written(root, home):
    before = set(root.parent.rglob("*"))
    assert "chosen by the question" in ask().receipt()
    assert set(root.parent.rglob("*")) == before


def test_it_is_private_and_holds_nothing_denied_even_if_that_is_allowed(cache):
    assert "dummyvalue" in ask(cache, atref.Settings(allow_files=[".env"])).context
    assert [stat.S_IMODE(path.stat().st_mode) for path in (cache, saved(cache))] == [0o700, 0o600]
    data = b"".join(path.read_bytes() for path in cache.iterdir())
    assert b"cart" in data and b"dummyvalu" not in data and b".env" not in data
    assert "dummyvalue" not in ask(cache).context


def test_what_the_policy_withholds_has_no_part_in_the_ranking(root, cache, opened):
    ask(cache)
    opened.clear()
    withheld = ask(cache, policy=lambda request: "/0" not in request.target)
    assert not [path for path in opened if "/0" in path]
    for path in root.glob("p/0*"):
        path.unlink()
    assert [one.content for one in withheld.sources[:-1]] == [one.content for one in ask().sources[:-1]]


@pytest.mark.parametrize("damage", ["noise", "half", "empty", "another layout", "a folder"])
def test_a_damaged_index_costs_only_time(cache, damage):
    expected, path = ask(cache), saved(cache)
    data = path.read_bytes()
    path.unlink()
    if damage == "a folder":
        path.mkdir()
    elif damage == "another layout":
        database = sqlite3.connect(path)
        database.execute("CREATE TABLE files (x)")
        database.close()
    else:
        path.write_bytes(
            {"noise": random.Random(0).randbytes(9000), "half": data[: len(data) // 2], "empty": b""}[damage]
        )
    assert ask(cache) == ask(cache) == expected


def test_a_cache_that_cannot_be_made_costs_only_time(root):
    assert ask(root / "README.md" / "cache") == ask()


ASK = f"""
import resource, signal, sys, atref
from atref._files import local
from atref._limits import Limits
local.SETTLE_NS = 0
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
workspace = atref.Workspace(cache=sys.argv[1])
workspace._limits = Limits(saved_index_bytes=0, focused_files=5)
sys.stdout.buffer.write(workspace.expand({PROMPT!r}, budget=1000).context.encode())
"""


@pytest.mark.parametrize("max_bytes", [1 << 30, 20_000], ids=["room on the disk", "a full disk"])
def test_several_processes_may_build_it_at_once(cache, max_bytes):
    words = [sys.executable, "-B", "-c", ASK, str(cache), str(max_bytes)]
    processes = [subprocess.Popen(words, stdout=subprocess.PIPE) for _ in range(3)]
    assert {process.communicate()[0].decode() for process in processes} == {ask().context}
    assert ask(cache) == ask()


def test_what_is_left_of_old_versions_does_not_pile_up(root, cache):
    for _ in range(9):
        for path in root.glob("p/*"):
            os.utime(path)
        assert "chosen" in ask(cache).receipt()
    database = sqlite3.connect(saved(cache))
    assert database.execute("SELECT max(id) FROM files").fetchone()[0] < 9 * 150
    database.close()
    assert ask(cache) == ask()


def test_progress_is_told_and_the_host_can_stop_it(cache, monkeypatch):
    monkeypatch.setattr("atref._index.survey._BATCH_FILES", 100)
    told = []
    workspace = atref.Workspace(on_index=lambda *counts: told.append((counts, workspace.indexing)))
    workspace.expand(PROMPT, budget=1000)
    assert told == [((done, 153), (done, 153)) for done in (0, 100, 153)] and workspace.indexing is None
    stopped = ask(cache, on_index=lambda done, _: done == 0)
    assert "chosen by the question" in stopped.receipt() and "53 files are not indexed yet" in stopped.receipt()
    assert ask(cache) == ask()


def test_past_the_limit_on_ranking_the_files_go_in_path_order_and_it_says_so():
    result = limited(ranked_bytes=1000).expand(PROMPT, budget=1000)
    assert result.sources[0].target == ".env" and "too much for the question" in result.sources[-1].message


def test_with_no_fts5_the_files_go_in_path_order_and_it_says_so(cache, monkeypatch):
    monkeypatch.setattr("atref._index.word_index._SCHEMA", "CREATE VIRTUAL TABLE words USING absent(tokens);")
    assert "lacks FTS5 (no such module" in ask(cache).sources[-1].message


def test_a_hook_out_of_time_says_so_and_the_index_is_finished_apart(root, home, monkeypatch):
    write(root, {f"big/{n}.txt": "cart total " * 50_000 for n in range(5)})
    monkeypatch.setattr(_hook_answers, "_INDEXING_S", 0)
    cache = home / ".cache/atref"

    def message():
        return _hook_answers.answer(HOOKS["codex"], PROMPT, str(root), [str(root)], atref.Settings(), str(cache))[1]

    # Only files that have been at rest for two seconds are stored.
    eventually(lambda: Path("big/4.txt").stat().st_ctime < time.time() - 2.1)
    assert "not indexed yet" in message()
    assert eventually(lambda: "not indexed yet" not in message())
    assert "chosen by the question" in message()
