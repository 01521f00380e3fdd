import os
import shutil
import subprocess

import pytest
from helpers import body, expand, fates, git, numbered, only, write

import atref

CHINESE = "数据库连接失败，请检查配置文件之后再重新启动服务。\n"


def commit(root, files=(), message="change"):
    write(root, files)
    git(root, "add", "-Af")
    git(root, "commit", "-qm", message)


def stopped(root, *arguments):
    assert subprocess.run(["git", *arguments], cwd=root, capture_output=True).returncode


def told(source, words):
    """Both the person and the model."""
    return words in source.message and words in source.content.partition("\n")[0]


def by_target(text, roots=".", **settings):
    return {one.target: one for one in expand(text, roots, **settings).sources}


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.fixture
def repo(root):
    git(root, "init", "-qb", "main")
    commit(root, message="first")
    return root


@pytest.fixture
def diverged(repo):
    git(repo, "checkout", "-qb", "side")
    (repo / "README.md").unlink()
    commit(repo, {"src/a.py": "alpha = 'side'\n", "src/b.py": "beta = 'side'\n", "both": "side\n"})
    git(repo, "checkout", "-q", "main")
    (repo / "src/a.py").unlink()
    commit(repo, {"README.md": "# Main\n", "src/b.py": "beta = 'main'\n", "both": "main\n"})
    return repo


@pytest.fixture
def nested(repo, tmp_path):
    """`lib` is a submodule, and `lib/deep` one of that."""
    for name in "deep", "lib":
        write(tmp_path / name, {"code.py": f"{name} = 1\n", ".env": "KEY=old-secret\n"})
        git(tmp_path / name, "init", "-q")
        commit(tmp_path / name)
    local = "-c", "protocol.file.allow=always", "submodule"
    for outer, name in (tmp_path / "lib", "deep"), (repo, "lib"):
        git(outer, *local, "add", str(tmp_path / name))
        commit(outer)
    git(repo, *local, "update", "--init", "--recursive")
    return repo


def cloned(repo, depth):
    git(repo.parent, "clone", "-q", f"--depth={depth}", "--no-single-branch", repo.as_uri(), "clone")
    return repo.parent / "clone"


@pytest.mark.parametrize("form", ["diff", "staged", "main..."])
def test_each_conflict_is_named(diverged, form):
    stopped(diverged, "merge", "side")
    sources = by_target(f"@git:{form}")
    summary = sources.pop(f"git:{form}")
    assert told(summary, "a merge is under way") and told(summary, "unresolved conflicts: 4")
    kinds = {"README.md": "deleted by them", "src/a.py": "deleted by us", "src/b.py": "both modified", "both": "added"}
    assert set(sources) == set(kinds)
    assert all(told(sources[name], kind) and kind in body(summary) for name, kind in kinds.items())
    if form != "staged":
        assert "+<<<<<<<" in body(sources["src/b.py"])
        assert "-# Hello\n+# Main" in body(sources["README.md"])
        assert "-alpha = 1\n+alpha = 'side'" in body(sources["src/a.py"])


def test_a_conflict_with_no_markers_shows_the_other_side_or_says_that_it_cannot(diverged):
    write(diverged, {".git/info/attributes": "b.py merge=binary\n"})
    stopped(diverged, "merge", "side")
    assert "-beta = 'main'\n+beta = 'side'" in body(by_target("@git:diff")["src/b.py"])
    stages = "".join(f"160000 {str(stage) * 40} {stage}\tlib\n" for stage in (1, 2, 3))
    subprocess.run(["git", "update-index", "--index-info"], cwd=diverged, input=stages.encode(), check=True)
    assert told(by_target("@git:diff")["lib"], "the other side is not shown")


def test_a_conflict_in_a_denied_file_shows_nothing_of_it(repo):
    commit(repo, {".env": "KEY=old-secret\n"})
    git(repo, "checkout", "-qb", "side")
    commit(repo, {".env": "KEY=new-secret\n"})
    git(repo, "checkout", "-q", "main")
    (repo / ".env").unlink()
    commit(repo)
    stopped(repo, "merge", "side")
    result = expand("@git:diff")
    assert fates(result) == ["git:diff: whole", ".env: denied"]
    assert "-secret" not in result.context


@pytest.mark.parametrize("operation", ["merge", "rebase", "cherry-pick", "revert"])
def test_work_that_is_half_done_is_named_even_with_no_conflict_left(diverged, operation):
    stopped(diverged, operation, "side")
    git(diverged, "add", "-A")
    for form in "diff", "staged", "log", "HEAD":
        assert told(expand(f"@git:{form}").sources[0], f"a {operation} is under way"), form
    git(diverged, operation, "--abort")
    assert only("@git:diff").message == "files changed: 0"


def test_a_merge_commit_says_so(diverged):
    git(diverged, "merge", "-qs", "ours", "side", "-m", "join")
    assert told(only("@git:HEAD"), "a merge commit")
    for form in "log", "side..main":
        text = body(expand(f"@git:{form}").sources[0])
        assert "join [merge of " in text and text.count("[merge") == 1


def test_a_shallow_clone_does_not_pass_for_the_whole_history(diverged):
    clone = cloned(diverged, 1)
    edge = only("@git:HEAD", clone)
    assert told(edge, "shallow clone lacks its parent") and "No tracked" not in edge.content
    assert told(only("@git:log", clone), "shallow") and told(only("@git:log:README.md", clone), "shallow")
    assert told(expand("@git:origin/side..main", clone).sources[0], "shallow")
    for form in "HEAD~1", "origin/side...", "log:src/a.py":
        assert "shallow" in only(f"@git:{form}", clone).message
    assert "shallow" not in expand("@git:diff @git:HEAD:README.md", clone).context


def test_a_shallow_clone_that_holds_all_that_was_asked_for_needs_no_remark(diverged):
    assert "shallow" not in expand("@git:HEAD @git:HEAD~1 @git:log @git:origin/side...", cloned(diverged, 2)).context


def test_a_parent_beyond_the_edge_is_used_if_it_is_there(repo):
    commit(repo, {"src/a.py": "alpha = 2\n"})
    write(repo, {".git/shallow": git(repo, "rev-parse", "HEAD")})
    assert fates(expand("@git:HEAD")) == ["git:HEAD: whole", "src/a.py: whole"]


def test_edits_inside_submodules_are_read_through_the_gate(nested):
    assert "No tracked file changed" in only("@git:diff").content
    write(nested / "lib", {"code.py": "lib = 2\n", "deep/code.py": "deep = 2\n", "new": "x", ".env": "new-secret"})
    git(nested, "config", "submodule.lib.ignore", "all")
    result = expand("@git:diff")
    assert fates(result)[1:] == ["lib/.env: denied", "lib/code.py: whole", "lib/deep/code.py: whole", "lib/new: whole"]
    assert told(result.sources[0], "inside submodules: 3")
    assert "+++ b/lib/deep/code.py\n@@ -1 +1 @@\n-deep = 1\n+deep = 2" in result.context
    assert "-secret" not in result.context
    assert list(by_target("@git:diff:lib/deep/")) == ["git:diff:lib/deep/", "lib/deep/code.py"]
    assert "No change is staged" in only("@git:staged").content


def test_a_submodule_that_moved_or_cannot_be_opened_is_named(nested):
    commit(nested / "lib", {"code.py": "lib = 2\n"})
    assert told(by_target("@git:diff")["lib"], "only its commit is shown")
    commit(nested)
    git(nested / "lib", "config", "core.worktree", str(nested / "src"))
    summary = only("@git:diff")
    assert told(summary, "could not be checked for edits: 1") and "No tracked" not in summary.content


def test_a_submodule_cannot_make_us_run_or_write_anything(nested, tmp_path):
    lib, ran, program = nested / "lib", tmp_path / "ran", tmp_path / "program"
    commit(lib, {".gitattributes": "*.py diff=own filter=inner\n", "local.py": "1\n"})
    git(lib, "update-index", "--assume-unchanged", "local.py")
    write(tmp_path, {"program": f'#!/bin/sh\ntouch "{ran}"\n'})
    program.chmod(0o755)
    shutil.copy(program, nested / ".git/modules/lib/hooks/post-index-change")
    for key in "diff.external", "diff.own.textconv", "core.fsmonitor", "filter.inner.clean":
        git(lib, "config", key, str(program))
    write(lib, {"code.py": "lib = 2\n", "local.py": "2\n"})
    before = snapshot(nested)
    sources = by_target("@git:diff")
    assert "+lib = 2" in body(sources["lib/code.py"]) and told(sources["lib/code.py"], "inner filter was not run")
    assert "+2" in body(sources["lib/local.py"])
    assert snapshot(nested) == before and not ran.exists()
    subprocess.run(["git", "diff"], cwd=lib, capture_output=True)
    assert ran.exists()


@pytest.mark.parametrize("mark", ["assume-unchanged", "skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_shown_and_named(repo, mark):
    git(repo, "update-index", f"--{mark}", "src/a.py", "src/b.py")
    write(repo, {"src/a.py": "alpha = 2\n"})
    os.utime(repo / "src/b.py", (1, 1))
    before = snapshot(repo)
    summary, change = expand("@git:diff").sources
    assert told(summary, mark) and told(change, mark) and "+alpha = 2" in body(change)
    assert snapshot(repo) == before


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repo, index):
    git(repo, "sparse-checkout", "set", "--cone", index, "other")
    write(repo, {"README.md": "# Other\n"})
    git(repo, "add", "README.md")
    before = snapshot(repo)
    assert fates(expand("@git:diff")) == ["git:diff: whole", "README.md: whole"]
    assert snapshot(repo) == before


def test_a_patch_that_lacks_the_content_says_so(repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5\n"
    commit(repo, {"a.bin": b"\0\1", "model.pt": pointer, "notes": "Binary files a and b differ\n"})
    sources = by_target("@git:HEAD")
    assert told(sources["git:HEAD"], "binary") and told(sources["a.bin"], "binary")
    assert told(sources["model.pt"], "Git LFS")
    assert "note=" not in sources["notes"].content


def test_a_guessed_encoding_is_named_and_spoils_neither_names_nor_the_other_side(repo):
    commit(repo, {"日志.txt": CHINESE.encode("gbk")})
    added = by_target("@git:HEAD")["日志.txt"]
    assert "read as gb" in added.message and f"+++ b/日志.txt\n@@ -0,0 +1 @@\n+{CHINESE}" in added.content
    write(repo, {"日志.txt": CHINESE})
    converted = by_target("@git:diff")["日志.txt"]
    assert "read as gb" in converted.message and f"-{CHINESE}+{CHINESE}" in converted.content
    assert "read as big5" in by_target("@git:HEAD", encoding="big5")["日志.txt"].message


def test_the_guessed_encoding_of_a_commit_message_is_named(repo):
    head, who = git(repo, "rev-parse", "HEAD", "HEAD^{tree}").split(), "dev <dev@example.com> 1700000000 +0000"
    raw = f"tree {head[1]}\nparent {head[0]}\nauthor {who}\ncommitter {who}\n\n{CHINESE}"
    write(repo, {"../raw": raw.encode("gbk")})
    git(repo, "reset", "-q", git(repo, "hash-object", "-wt", "commit", "../raw").strip())
    for form in "HEAD", "log", "HEAD~1..HEAD":
        source = only(f"@git:{form}")
        assert "read as gb" in source.message and CHINESE.strip() in source.content


def test_commits_and_lines_that_are_left_out_are_counted(repo, monkeypatch):
    monkeypatch.setattr("atref._kinds.git.revisions._MAX_SUBJECTS", 1)
    commit(repo, {"one": ""})
    commit(repo, {"two": ""}, "long\n\n" + numbered(20))
    summary = atref.expand("@git:HEAD~2..HEAD").sources[0]
    assert "latest 1 commits" in summary.message and "[… older commits]" in summary.content
    assert "long messages shortened: 1" in only("@git:log").message
