"""All bytes come through `Files`. One table holds each implementation to it."""

import io
import os
from pathlib import Path

import pytest
from helpers import expand, fates, write

import atref
from atref._files.local import LocalFiles
from atref._files.storage import Names, Stat

TREE = {"a.py": b"def f():\n    return 1\n", "d/b.txt": b"text\n", "d/c.log": b"", ".gitignore": b"*.log", ".env": b"K"}


class Memory:
    def __init__(self, top):
        self.files = {os.path.join(top, name): data for name, data in TREE.items()}

    def real_path(self, path):
        return os.path.normpath(path)

    def stat(self, path):
        if path in self.files:
            return Stat("file", len(self.files[path]))
        return Stat("folder", 0) if any(self.list(path)) else None

    def list(self, path):
        below = [name.removeprefix(path + "/").partition("/") for name in self.files if name.startswith(path + "/")]
        return Names(
            [name for name, slash, _ in below if not slash], [*{name for name, slash, _ in below if slash}], []
        )

    def open(self, path):
        if path not in self.files:
            raise FileNotFoundError(path)
        return io.BytesIO(self.files[path])


@pytest.fixture(params=["local", "memory"])
def stored(request, tmp_path):
    top = tmp_path.resolve() / "top"
    top.mkdir()
    if request.param == "local":
        write(top, TREE)
    return str(top), LocalFiles([str(top)]) if request.param == "local" else Memory(str(top))


def test_the_protocol(stored):
    top, files = stored
    assert [sorted(names) for names in files.list(top)] == [[".env", ".gitignore", "a.py"], ["d"], []]
    assert files.stat(f"{top}/d/b.txt")[:2] == ("file", 5)
    assert (files.stat(f"{top}/d").kind, files.stat(f"{top}/none")) == ("folder", None)
    with files.open(f"{top}/d/b.txt") as file:
        assert (file.seek(0, io.SEEK_END), file.seek(1), file.read()) == (5, 1, b"ext\n")
    with pytest.raises(OSError):
        files.open(f"{top}/none")


def test_mentions_and_tools_need_nothing_else(stored):
    top, files = stored
    workspace = atref.Workspace(top)
    workspace._files = files
    workspace.configure(atref.Settings())
    result = workspace.expand("@a.py#f @b.txt @d/ @d/* @.env @../x.txt")
    assert fates(result) == ["a.py: whole", "d/b.txt: whole", "d: whole", ".env: denied", "../x.txt: outside"]
    assert workspace.grep("text") == "d/b.txt:1:text"


@pytest.mark.parametrize("path", ["//host/share/x.txt", r"\\host\share\x.txt", "//host/share/*.txt", "//host/share/"])
def test_a_network_share_is_refused_without_a_look_at_it(root, cli, monkeypatch, path):
    probed = []
    for name in ("lstat", "stat", "scandir", "open", "readlink"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *args, real=real, **more: probed.append(args[:1]) or real(*args, **more))
    with atref.Workspace() as workspace:
        assert [source.reason for source in workspace.expand(f"@{path}").sources] == ["outside"]
        for typed in (f"@{path}", f"@{path}#"):
            workspace.complete(typed, len(typed))
        with pytest.raises(atref.Refusal, match="outside"):
            workspace.glob(path) if "*" in path else workspace.read(path)
    assert probed and not [asked for asked in probed if "/host" in str(asked)]


def test_two_slashes_still_lead_into_a_root_or_to_an_allowed_file(root, home):
    write(home, {"x.txt": "x"})
    assert fates(expand(f"@/{root}/src/a.py")) == ["src/a.py: whole"]
    assert fates(expand(f"@/{home}/x.txt", Path("src"), allow_files=["~/*.txt"])) == [f"{home}/x.txt: whole"]
