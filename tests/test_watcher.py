"""A workspace that stays open does not look at every file again, and yet misses no change."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers import limited, write

import atref
from atref._files.local import LocalFiles
from atref._index import watcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every call looks")
PROMPT, ANSWER = "where is the backoff capped? @codebase", "the backoff is capped"


@pytest.fixture
def workspace(root, monkeypatch):
    monkeypatch.setattr("atref._files.local.SETTLE_NS", 0)
    monkeypatch.setattr(watcher, "_LOCAL", set(watcher._types_of(watcher._mount_table()).values()))
    write(root, {f"p/{n % 3}/deep/{n}.txt": f"cart total {n}\n" * 20 for n in range(90)})
    write(root, {"p/0/weak.txt": "backoff", ".gitignore": "hidden.txt", "hidden.txt": ANSWER})
    with limited(atref.Workspace(root), saved_index_bytes=0, focused_files=5) as workspace:
        yield workspace


def ask(workspace):
    return workspace.expand(PROMPT, budget=600)


def warm(workspace):
    for _ in range(3):
        ask(workspace)


def test_one_call_starts_no_watcher_and_later_ones_look_at_little(workspace, monkeypatch):
    first = ask(workspace)
    assert workspace._shared.watcher is None
    warm(workspace)
    looked = []
    for name in "list", "stat":
        real = getattr(LocalFiles, name)
        monkeypatch.setattr(LocalFiles, name, lambda files, path, real=real: looked.append(path) or real(files, path))
    assert ask(workspace) == first
    assert len({path for path in looked if "/deep" in path}) < 30
    watching = workspace._shared.watcher
    workspace.close()
    assert watching._queue.closed and ask(workspace) == first


def replace_by_renaming(root):
    write(root.parent, {"draft": ANSWER})
    os.replace(root.parent / "draft", root / "p/1/deep/1.txt")


def swap_a_folder(root):
    (root / "p/1").rename(root.parent / "old")
    write(root, {"p/1/deep/1.txt": ANSWER})


def move_a_folder_and_edit_it(root):
    (root / "p/1").rename(root / "p/moved")
    write(root, {"p/moved/deep/1.txt": ANSWER})


def swap_the_root(root):
    root.rename(root.parent / "old")
    shutil.copytree(root.parent / "old", root)
    write(root, {"p/1/deep/1.txt": ANSWER})


def overflow_the_queue(root):
    for number in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(root / f"p/0/deep/{number % 2 * 3}.txt")
    write(root, {"p/1/deep/1.txt": ANSWER})


CHANGES = {
    "edit": lambda root: write(root, {"p/1/deep/1.txt": ANSWER}),
    "add": lambda root: write(root, {"p/1/deep/new.txt": ANSWER}),
    "add folders": lambda root: write(root, {"p/a/b/new.txt": ANSWER}),
    "stop ignoring": lambda root: write(root, {".gitignore": ""}),
    **{
        change.__name__: change
        for change in (replace_by_renaming, swap_a_folder, move_a_folder_and_edit_it, swap_the_root, overflow_the_queue)
    },
}


@pytest.mark.parametrize("change", CHANGES)
def test_what_was_saved_just_before_the_question_is_found(workspace, root, change):
    warm(workspace)
    CHANGES[change](root)
    result = ask(workspace)
    assert ANSWER in result.sources[0].content
    assert result == ask(limited(atref.Workspace(root), focused_files=5))
    write(root, {result.sources[0].target: "cart"})
    write(root, {"p/2/deep/2.txt": ANSWER})
    assert ask(workspace).sources[0].target == "p/2/deep/2.txt"


def test_a_deleted_file_is_gone(workspace, root):
    warm(workspace)
    (root / "p/0/weak.txt").unlink()
    assert ask(workspace) == ask(limited(atref.Workspace(root), focused_files=5))


def test_a_file_that_is_written_by_another_name_is_found(workspace, root):
    os.link(root / "p/1/deep/1.txt", root.parent / "twin")
    warm(workspace)
    (root.parent / "twin").write_text(ANSWER)
    assert ANSWER in ask(workspace).sources[0].content


@pytest.mark.parametrize("trouble", ["no watcher", "no watches left", "a network's disk"])
def test_where_it_cannot_watch_it_looks(workspace, root, monkeypatch, trouble):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC, "none left")

    if trouble == "a network's disk":
        monkeypatch.setattr(watcher, "_mount_table", lambda: b"server:/ / nfs4 rw 0 0\n")
        monkeypatch.setattr(watcher, "_LOCAL", {"ext4"})
    else:
        monkeypatch.setattr("inotify_simple.INotify" + ("" if trouble == "no watcher" else ".add_watch"), refuse)
    warm(workspace)
    assert not (workspace._shared.watcher and workspace._shared.watcher._folders)
    write(root, {"p/1/deep/1.txt": ANSWER})
    assert ANSWER in ask(workspace).sources[0].content
