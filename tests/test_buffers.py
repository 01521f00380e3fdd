"""An editor's unsaved text stands in for its file."""

from pathlib import Path

import pytest
from helpers import body, fates, git, limited, numbered, write

import atref

NEW = "import os\n\n\ndef fresh_name():\n    return '未保存'\n"


@pytest.mark.parametrize("path", ["src/a.py", "lib/new/n.py"])
@pytest.mark.parametrize(
    "text",
    [
        "@{path}",
        "@{name}:5",
        "@{path}#fresh_name",
        "@**/*.py",
        "@#fresh_name",
        "@fresh_name",
        "@trace {path}:5:1: error",
    ],
)
def test_every_way_to_a_file_leads_to_its_buffer(root, path, text):
    workspace = atref.Workspace(settings=atref.Settings(encoding="gbk"))
    for call in (workspace.expand, workspace.preview):
        result = call(text.format(path=path, name=Path(path).name), buffers={path: NEW})
        (source,) = (one for one in result.sources if one.target == path)
        assert ("未保存'" in source.content, "unsaved=" in source.content, "unsaved" in source.message) == (True,) * 3
    assert "fresh_name" not in workspace.expand("@**/*.py").context


def test_listings_markers_and_tools(root):
    workspace, buffers = atref.Workspace(), {root / "src/n.py": NEW, "./src/a.py": "edited"}
    assert body(workspace.expand("@src/", buffers=buffers).sources[0]).split() == ["a.py", "b.py", "n.py"]
    (marker,) = workspace.expand("@src/a.py", mode="reference", buffers=buffers).sources
    assert "unsaved" in marker.content and "unsaved" in marker.message
    assert workspace.run_tool("read_file", {"path": "src/a.py"}, buffers=buffers).startswith("1\tedited\n[unsaved")
    assert workspace.run_tool("grep", {"text": "fresh"}, buffers=buffers) == "src/n.py:4:def fresh_name():"


def test_the_question_ranks_a_buffer_and_the_index_keeps_nothing_of_it(root, home, monkeypatch):
    monkeypatch.setattr("atref._files.local.SETTLE_NS", -(10**9))
    write(root, {f"m{number}.txt": numbered(200) for number in range(80)})
    workspace = limited(atref.Workspace(cache=home / "cache"), saved_index_bytes=0)
    workspace.expand("line 7 @codebase", budget=800)
    buffers = {"m79.txt": numbered(100) + "\nthe zebrafish quota\n"}
    assert "zebrafish quota" in workspace.expand("which zebrafish? @codebase", budget=800, buffers=buffers).context
    assert not any(b"zebrafish" in path.read_bytes() for path in home.glob("cache/*/*"))


def test_a_buffer_passes_the_gate_the_policy_and_redaction(root, home):
    write(root, {"out.txt": home / "x.txt", "in.py": Path("src/a.py"), ".gitignore": "*.log"})
    token = "ghp_" + "x7Kq2Lm9Pw4Rt8Yv3Bn6Cd1Fg5Hj0Zs2Ae4U"
    buffers = dict.fromkeys([".env", "../x.txt", "out.txt", "no.txt", "x.log", "//host/share/x"], "private")
    workspace = atref.Workspace(policy=lambda request: request.target != "no.txt")
    result = workspace.expand("@.env @../x.txt @out.txt @no.txt @* @src/a.py", buffers=buffers | {"in.py": token})
    assert "private" not in result.context and "1\t[REDACTED:github-token]" in result.context
    assert fates(result)[:3] == [".env: denied", "../x.txt: outside", "out.txt: outside"]


def test_a_diff_is_as_it_would_be_after_saving(root):
    write(root, {"c.py": "gamma = 3\r\n", ".env": "A=1"})
    for command in ("init -q", "add -A", "commit -qm first"):
        git(root, *command.split())
    write(root, {"src/b.py": "beta = 20\n"})
    buffers = {
        "src/a.py": "alpha = 10\n",
        "src/b.py": "beta = 2\n",
        "c.py": "gamma = 3\n",
        "n.py": "new",
        ".env": "A=2",
    }
    result = atref.expand("@git:diff", buffers=buffers)
    assert fates(result) == ["git:diff: whole", "src/a.py: whole", "n.py: whole"]
    assert "M src/a.py +1 -1" in result.context and "-alpha = 1\n+alpha = 10" in result.context
    assert all("unsaved" in source.message for source in result.sources[1:])
    assert "alpha = 10" not in atref.expand("@git:staged @git:HEAD @git:HEAD:src/a.py", buffers=buffers).context


@pytest.mark.parametrize(
    ("commands", "buffers", "row", "patch"),
    [
        (["mv src/a.py z.py"], {"z.py": "alpha = 1\n"}, "R src/a.py -> z.py +0 -0", "rename to z.py"),
        (["add n.py"], {"n.py": "edited\n"}, "A n.py +1 -0", "--- /dev/null\n+++ b/n.py\n@@ -0,0 +1 @@\n+edited"),
        (["add n.py"], {"n.py": ""}, "A n.py +0 -0", "new file"),
        (
            ["config core.fileMode false", "update-index --chmod=+x src/a.py"],
            {"src/a.py": "alpha = 1\n"},
            "M src/a.py +0 -0",
            "old mode 100644\nnew mode 100755",
        ),
    ],
)
def test_a_buffer_does_not_hide_that_its_file_was_renamed_added_or_made_executable(root, commands, buffers, row, patch):
    for command in ("init -q", "add -A", "commit -qm first"):
        git(root, *command.split())
    write(root, {"n.py": "new\n"})
    for command in commands:
        git(root, *command.split())
    summary, change = atref.expand("@git:diff", buffers=buffers).sources[:2]
    assert row in summary.content and patch in change.content


@pytest.mark.parametrize(
    ("buffers", "message"),
    [
        (["a.py"], "must map paths"),
        ({"a.py": b"x"}, "with a str"),
        ({"src": "x"}, "path of a folder"),
        ({"src/a.py/x": "x"}, "inside a file"),
        ({"a.py": "x" * 2000}, "hold over"),
    ],
)
def test_a_bad_buffer_names_its_cause(root, buffers, message):
    with pytest.raises(atref.UsageError, match=message):
        limited(attachment_bytes=1000).expand("@src/a.py", buffers=buffers)
