"""Files that are being worked on win ties in the interactive pickers."""

import os
import threading
import time
from pathlib import Path

import pytest
from helpers import eventually, git, write

import atref
from atref._files.git import Repository

HOUR, YEAR = 3600, 365 * 24 * 3600


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Every search that waits gets a fresh poll and a fresh look."""
    monkeypatch.setattr("atref._picker.index.FRESH_S", 0)
    monkeypatch.setattr("atref._picker.activity.FRESH_S", 0)


@pytest.fixture
def project(root):
    write(root, ["user", "user.py", "users.py", "src/user_service.py", "src/deep/user_views.py", "lib/user.py"])
    git(root, "init", "-q")
    commit(root)
    return root


def commit(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Change")


def edit(root, *names, ago=0):
    for name in names:
        write(root, {name: f"{time.time_ns()}"})
        os.utime(root / name, (time.time() - ago,) * 2)


def paths(query="", limit=3, roots=".", active_first=True, **options):
    with atref.Workspace(roots, **options) as workspace:
        return [match.path for match in workspace.find(query, limit=limit, active_first=active_first).matches]


def menu(workspace, draft):
    return [one.match.path for one in workspace.complete(draft, len(draft)).choices if one.match.kind != "form"]


def test_a_changed_file_wins_a_tie_but_never_beats_a_better_match(project):
    before = paths("use", active_first=False)
    edit(project, "src/deep/user_views.py")
    assert paths("use", limit=1) == ["src/deep/user_views.py"]
    assert paths("use", active_first=False) == before
    assert paths("user") == ["user", "user.py", "src/deep/user_views.py"]
    assert paths("sr/us", limit=1) == ["src/deep/user_views.py"]
    assert paths("src/serv", limit=1) == ["src/user_service.py"]
    assert paths("src/") == paths("src/", active_first=False)


def test_a_name_that_lacks_only_its_extension_is_exact_too(project):
    (project / "user").unlink()
    edit(project, "src/user_service.py")
    assert paths("user") == ["user.py", "src/user_service.py", "lib/user.py"]
    edit(project, "lib/user.py", ago=HOUR)
    assert paths("user") == ["lib/user.py", "user.py", "src/user_service.py"]


def test_the_empty_menu_has_mentions_then_changes_then_commits_then_the_tree(project):
    edit(project, "users.py")
    commit(project)
    edit(project, "src/new 文件.py", ago=HOUR)
    edit(project, "src/a.py")
    git(project, "add", "src/a.py")
    with atref.Workspace() as workspace:
        workspace.expand("@lib/user.py")
        expected = ["lib/user.py", "src/a.py", "src/new 文件.py", "users.py", "lib", "src"]
        eventually(lambda: menu(workspace, "@")[:6] == expected)
        edit(project, "user.py")
        eventually(lambda: menu(workspace, "@")[1] == "user.py")
    edit(project, *(f"src/{number}.py" for number in range(30)))
    assert paths(limit=12)[10:] == ["lib", "src"]


def test_an_abbreviation_that_starts_later_is_no_tie(project):
    edit(project, "old_user_service.py")
    assert paths("usse", limit=2) == ["src/user_service.py", "old_user_service.py"]


def test_what_is_old_or_came_in_bulk_says_nothing(project, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setenv("GIT_COMMITTER_DATE", f"{int(time.time() - YEAR)} +0000")
        edit(project, "users.py")
        commit(project)
    edit(project, *(f"src/{number}.py" for number in range(60)))
    commit(project)
    edit(project, *(f"src/unpacked{number}.py" for number in range(60)))
    edit(project, "src/forgotten.py", ago=YEAR)
    assert paths() == paths(active_first=False)


def test_denied_ignored_deleted_and_outside_files_never_show(project, home):
    write(project, {".ignore": "*.log", ".env": "", "a.log": "", "../out": "", "link": Path("../out")})
    git(project, "add", "-f", "a.log")
    commit(project)
    edit(project, ".env", "a.log", "node_modules/x.js", "id_rsa", "gone.py")
    assert "gone.py" in paths(cache=home / "cache")
    (project / "gone.py").unlink()
    (project / "users.py").unlink()
    with atref.Workspace(cache=home / "cache") as workspace:
        everything = {match.path for match in workspace.find(limit=99).matches}
        assert set(menu(workspace, "@")) == everything == set(paths(limit=99))
    assert not everything & {".env", "a.log", "node_modules/x.js", "id_rsa", "link", "gone.py", "users.py"}


def test_several_roots_and_a_root_below_the_top(project, tmp_path):
    other = tmp_path.resolve() / "other"
    edit(other, "a.txt", "b.txt", ago=YEAR)
    edit(other, "deep/notes.txt", ago=HOUR)
    edit(project, "[s]/deep/old.py")
    commit(project)
    edit(project, "[s]/deep/new.py", "users.py")
    assert paths(limit=4, roots=[other, project / "[s]"]) == ["deep/new.py", "deep/notes.txt", "deep/old.py", "deep"]


def test_a_repository_with_no_commit(root):
    git(root, "init", "-q")
    edit(root, "README.md", "src/a.py", ago=HOUR)
    assert paths(limit=1) == ["src/b.py"]


def test_without_git_the_times_of_files_tell(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    # They were all written at once, as by a checkout.
    assert paths() == paths(active_first=False)
    edit(project, "src/deep/user_views.py", ago=HOUR)
    edit(project, "users.py", ago=2 * HOUR)
    edit(project, "src/a.py", ago=YEAR)
    assert paths() == ["src/deep/user_views.py", "users.py", "lib"]


def test_a_repository_cannot_make_the_picker_run_or_write_anything(project, tmp_path):
    mark = tmp_path / "ran"
    write(project, {".git/info/attributes": "* filter=x diff=x"})
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external"):
        git(project, "config", key, f"touch {mark}; cat")
    edit(project, "users.py")
    os.utime(project / "user.py", (1, 1))
    index = (project / ".git/index").read_bytes()
    assert paths(limit=2) == ["users.py", "lib"]
    assert not mark.exists() and (project / ".git/index").read_bytes() == index


def test_a_keystroke_does_not_wait_for_git(project, monkeypatch):
    entered, release, run = threading.Event(), threading.Event(), Repository.run

    def slow(*arguments, **options):
        entered.set()
        assert release.wait(20)
        return run(*arguments, **options)

    monkeypatch.setattr(Repository, "run", slow)
    edit(project, "users.py")
    with atref.Workspace() as workspace:
        workspace.find()
        assert workspace.complete("@use", 4).building and entered.wait(20)
        assert menu(workspace, "@use")[0] == "user"
        release.set()
        eventually(lambda: menu(workspace, "@use")[0] == "users.py")


def test_claude_code_gets_them_from_the_last_process(project, cli, home):
    def first():
        return cli("hook", "file-suggestion", stdin='{"query": "use"}')[1].split()[0]

    edit(project, "users.py")
    eventually(lambda: first() == "users.py")
    (saved,) = home.rglob("*.active.index")
    for damage in ("", "[1]", '[["/", "/etc/passwd"]]', f'[["{project}", "../use"]]'):
        saved.write_text(damage)
        assert first() in ("user", "users.py")
    assert cli("find", "use", "--limit=1", "--active-first")[1] == "users.py\n"
    assert cli("find", "use", "--limit=1")[1] == "user\n"
