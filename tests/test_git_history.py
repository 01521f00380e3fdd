"""Diffs of some paths, new files, a file at a commit, and the log."""

from pathlib import Path

import pytest
from helpers import body, expand, fates, git, limited, numbered, only, write
from producers import pdf

import atref

OLD = "def total():\n    return 41\n\n\ndef clear():\n    return 0\n"


def commit(root, message):
    git(root, "add", "-Af")
    git(root, "commit", "-qm", message)


@pytest.fixture
def repo(root):
    git(root, "init", "-qb", "main")
    write(root, {".env": "KEY=old-secret\n", "src/a.py": OLD, "旧 文档/v1说明.md": "# 安装\n一\n# 回滚\n二\n"})
    commit(root, "add the cart\n\nso that totals can be had")
    git(root, "rm", "-qr", ".env", "旧 文档")
    write(root, {"src/a.py": "def total():\n    return 42\n", "lib/src/c.py": "c = 1\n"})
    commit(root, "fix the total")
    write(root, {"src/b.py": "edited\n", "lib/src/c.py": "c = 2\n", "README.md": "edited\n", "src/new.js": "fresh\n"})
    return root


@pytest.mark.parametrize(
    ("mention", "files"),
    [
        ("@git:diff:src/", ["src/b.py", "src/new.js"]),
        ("@git:diff:src,", ["src/b.py", "src/new.js"]),
        ("看看@git:diff:src/的改动", ["src/b.py", "src/new.js"]),
        ("@git:diff:./README.md.", ["README.md"]),
        ("@git:diff:c.py", ["lib/src/c.py"]),
        ("@git:diff:*.py", ["lib/src/c.py", "src/b.py"]),
        ("@git:diff:src/*.{js,md}", ["src/new.js"]),
        (r"@git:diff:lib\src", ["lib/src/c.py"]),
        ("@git:diff:ROOT/lib", ["lib/src/c.py"]),
        ("@git:HEAD~1...:*.py", ["lib/src/c.py", "src/a.py", "src/b.py"]),
        ("@git:HEAD~1..HEAD:src/a.py", ["src/a.py"]),
        ("@git:HEAD:src/", ["src/a.py"]),
        ("@git:HEAD:lib", ["lib/src/c.py"]),
        ('@git:HEAD:"旧 文档/"', ["旧 文档/v1说明.md"]),
        ("@git:diff @!*.py", ["README.md", "src/new.js"]),
        ("@git:diff: is it right?", ["README.md", "lib/src/c.py", "src/b.py", "src/new.js"]),
    ],
)
def test_a_diff_of_some_paths(repo, mention, files):
    result = expand(mention.replace("ROOT", str(repo)))
    assert fates(result)[1:] == [f"{name}: whole" for name in files]
    assert ("README" in result.context) == ("README.md" in files)


def test_a_diff_says_when_it_is_not_of_everything(repo):
    assert "Only in src/" in expand("@git:diff:src/").context
    assert only("@git:diff:scr/").reason == "no_match"
    assert only("@git:diff:src/b.py:1").reason == "unsupported"
    context = expand("@git:diff @!*").context
    assert "4 more files, which the user left out" in context and "No tracked file changed" not in context


def test_new_files_are_sent_but_not_what_is_ignored_denied_skipped_or_linked(repo, tmp_path):
    write(tmp_path, {"outside.txt": "private"})
    hidden = dict.fromkeys(["debug.log", ".env.local", "node_modules/x/index.js"], "private")
    write(repo, {".git/info/exclude": "*.log\n", "link": tmp_path / "outside.txt", "a.lock": "1\n", **hidden})
    result = expand("@git:diff")
    assert fates(result)[-2:] == ["src/new.js: whole", "a.lock: whole"]
    assert body(result.sources[-2]) == "1\tfresh"
    assert result.sources[-2].message == "new in git:diff"
    assert "untracked link" in result.context and "private" not in result.context
    assert "secret or on the skip list: 2" in result.sources[0].message
    assert "fresh" not in expand("@git:staged @git:HEAD").context
    assert expand("@git:diff @src/new.js").context.count("fresh") == 1
    assert "src/new.js: marker" in fates(expand("@git:diff", mode="reference"))
    assert "past the limit: 3" in limited(changed_files=3).expand("@git:diff").sources[0].message


@pytest.mark.parametrize(
    ("mention", "sent"),
    [
        ("@git:HEAD~1:src/a.py#total", "1\tdef total():\n2\t    return 41"),
        ("@git:HEAD^:src/a.py:2-2,", "2\t    return 41"),
        ("@git:HEAD@{1}:./src/a.py:-1", "6\t    return 0"),
        ("@git:main:a.py#L2-2", "2\t    return 42"),
        ("为什么@git:HEAD:src/a.py#/42/是这样", "1\tdef total():\n2\t    return 42"),
        ('@git:HEAD~1:"旧 文档/v1说明.md"#回滚', "3\t# 回滚\n4\t二"),
        ('@"git:HEAD~1:旧 文档/v1说明.md:1-1"', "1\t# 安装"),
        ("@git:HEAD~1:v1说明.md#安装是什么", "1\t# 安装\n2\t一"),
    ],
)
def test_a_file_at_a_commit_takes_any_selector(repo, mention, sent):
    source = only(mention)
    assert (source.status, source.kind) == ("whole", "git")
    assert body(source).endswith(sent)


def test_a_cut_file_names_the_mention_that_brings_back_the_rest_and_a_document_is_read_as_one(repo):
    write(repo, {"long.txt": numbered(400), "spec.pdf": pdf("one", "two"), "link": Path("long.txt")})
    commit(repo, "more")
    assert "see @git:HEAD:long.txt:" in only("@git:HEAD:long.txt", budget=500).content
    assert "two" in only("@git:HEAD:spec.pdf#page=2").content
    assert only("@git:HEAD:link").reason == "unsupported"
    assert limited(git_output_bytes=1000).expand("@git:HEAD:long.txt").sources[0].reason == "too_large"
    assert "see @git:log:long.txt" in only("@git:HEAD~1:long.txt").message
    assert only("@git:nope:long.txt").reason == "not_found"


@pytest.mark.parametrize("path", [".env", "./.env", "src/../.env", ".ENV", ".env#/KEY/", "ROOT/.env", "never/.env"])
@pytest.mark.parametrize("revision", ["HEAD~1", "HEAD", "log"])
def test_what_is_denied_stays_denied_though_it_is_gone(repo, revision, path):
    result = expand(f"@git:{revision}:{path.replace('ROOT', str(repo))}")
    assert result.sources[0].status == "refused"
    assert result.sources[0].reason == "denied" or "#" in path
    assert "old-secret" not in result.context + expand(f"@git:{revision}:.e* @git:HEAD~1..HEAD:*").context


def test_a_root_below_the_top_counts_paths_either_way_and_shows_nothing_else(repo):
    assert "return 41" in only("@git:HEAD~1:a.py", "src").content
    assert "return 41" in only("@git:HEAD~1:src/a.py", "src").content
    assert [only(f"@git:HEAD:{path}", "src").status for path in ("README.md", "c.py")] == ["refused"] * 2
    assert only("@git:HEAD:../README.md", "src").reason == "outside"
    assert "add the cart" not in only("@git:log", "lib").content
    assert "old-secret" in only("@git:HEAD~1:.env", allow_files=[".env"]).content


@pytest.mark.parametrize("kind", ["file", "git"])
def test_a_policy_holds_at_every_commit_whichever_kind_it_knows(repo, kind):
    workspace = atref.Workspace(policy=lambda request: (request.kind, request.target) != (kind, "src/a.py"))
    result = workspace.expand("@git:HEAD:src/a.py @git:HEAD:a.py @git:log:src/a.py")
    assert {one.status for one in result.sources} == {"refused"}


def test_the_log(repo):
    lines = body(only("最近@git:log做了什么")).split("\n")
    assert [line.rpartition(": ")[2] for line in lines[1:]] == [
        "fix the total",
        "add the cart",
        "    so that totals can be had",
    ]
    for mention, subjects in [
        ("lib/", ["fix"]),
        ("*.md", ["fix", "add"]),
        ("c.py", ["fix"]),
        ("HEAD~1", ["add"]),
        ("HEAD~1..", ["fix"]),
    ]:
        content = only(f'@"git:log:{mention}"').content
        assert [word for word in ("fix", "add") if f": {word} the" in content] == subjects, mention
    assert only("@git:log:nothing.py").reason == "no_match"


def test_the_log_of_a_file_follows_its_renames_and_says_where_it_stops(repo):
    git(repo, "mv", "src/a.py", "cart.py")
    git(repo, "commit", "-qm", "move it")
    assert "fix the total" in only("@git:log:cart.py").content
    for number in range(20):
        git(repo, "commit", "-q", "--allow-empty", "-m", f"step {number}\n\n{numbered(30)}")
    source = only("@git:log")
    assert source.message == "the latest 20 commits; long messages shortened: 20"
    assert "22 more lines; see @git:" in source.content and body(source).endswith("[… older commits]")
    git(repo, "branch", "log", "HEAD~20")
    assert "move it" in expand("@git:log").sources[0].content


def test_no_commit_yet(root):
    git(root, "init", "-q")
    assert only("@git:log").message == "there is no commit yet"
    assert "src/a.py: whole" in fates(expand("@git:diff"))


def test_a_range_may_end_in_its_dots_and_a_branch_in_prose(repo):
    git(repo, "branch", "功能/登录", "HEAD~1")
    for mention in ("@git:log:功能/登录..", "@git:log:HEAD~1... why", "@git:log:功能/登录..main"):
        content = only(mention).content
        assert "fix the total" in content and "add the cart" not in content
    assert "src/b.py: whole" in fates(expand("@git:HEAD.. why"))
    result = expand("看@git:功能/登录的改动")
    assert (result.mentions[0].text, result.sources[0].status) == ("@git:功能/登录", "whole")


def test_from_a_subfolder_a_dot_is_that_folder(repo):
    write(repo, {"lib/README.md": "inner\n"})
    git(repo, "add", "lib/README.md")
    git(repo, "commit", "-qm", "more")
    roots = ["lib", "."]
    assert fates(expand("@git:diff:./", roots))[1:] == ["src/c.py: whole"]
    assert body(only("@git:HEAD:./README.md", roots)) == "1\tinner"
    assert "at the repository's top" in only("@git:HEAD:README.md", roots).message
