"""The rows of the menu that are no path."""

import pytest
from helpers import eventually, git, write

import atref


@pytest.fixture
def workspace(root):
    git(root, "init", "-qb", "main")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "first")
    git(root, "branch", "feature/登录")
    write(root, ["traceback.py", "my notes/to do.md"])
    with atref.Workspace() as workspace:
        yield workspace


def choices(workspace, text):
    eventually(lambda: not workspace.find(active_first=True).building)
    found = workspace.complete(text, len(text))
    return found.choices if found else ()


def inserted(workspace, text):
    return [choice.accept.text for choice in choices(workspace, text)]


def test_the_first_screen_of_the_empty_menu_has_each_form_and_says_what_it_sends(workspace):
    forms = [one for one in choices(workspace, "@")[:8] if one.match.kind == "form"]
    assert [one.accept.text for one in forms[:4]] == ["@git:diff ", "@#", "@codebase ", "@trace "]
    forms = [one for one in choices(workspace, "@") if one.match.kind == "form"]
    assert [one.accept.text for one in forms[4:]] == ["@related ", "@uses:", "@pkg:"]
    assert all(one.detail for one in forms)
    assert choices(workspace, "@")[0].match.kind != "form"
    workspace.configure(atref.Settings(lang="zh"))
    assert choices(workspace, "@git:st")[0].detail == "已暂存的改动"


def test_a_name_too_long_to_mention_costs_the_menu_no_other(root, workspace):
    write(root, {"generated.py": f"def subtotal_{'x' * 5_000}(): ...\n\n\ndef subtotal(): ...\n"})
    eventually(lambda: inserted(workspace, "@#subtot"))
    assert inserted(workspace, "@#subtot") == ["@generated.py#subtotal "]


def test_git_forms_and_branches_all_resolve(workspace):
    rows = inserted(workspace, "@git:")
    assert rows[:4] == ["@git:diff ", "@git:staged ", "@git:log ", "@git:HEAD "]
    assert sorted(rows[4:]) == ["@git:feature/登录... ", "@git:main... "]
    assert all(workspace.expand(row).sources[0].status == "whole" for row in rows)
    assert inserted(workspace, "@git:登") == ["@git:feature/登录... "]
    assert "@git:log " in inserted(workspace, "@gi")


@pytest.mark.parametrize(
    "typed", ["@trace", "@related", "@codebase", "@git:diff", "@git:main", "@git:main...", "@git:HEAD"]
)
def test_a_form_that_is_typed_out_is_the_first_row(workspace, typed):
    assert inserted(workspace, typed)[0] == typed + " "


@pytest.mark.parametrize("prefix", ["git:diff:", "git:HEAD~1:", "git:log:", "trace:", "!"])
def test_a_path_completes_after_a_prefix(workspace, prefix):
    assert inserted(workspace, f"@{prefix}a.p")[0] == f"@{prefix}src/a.py "
    assert inserted(workspace, f"@{prefix}todo")[0] == f'@{prefix}"my notes/to do.md" '
    assert inserted(workspace, f"@{prefix}*.py") == []


def test_a_form_is_not_offered_where_it_would_not_work(root, tmp_path):
    write(root, ["codebase"])
    with atref.Workspace(loaders=dict.fromkeys(["trace", "related", "uses", "pkg"], str)) as workspace:
        assert [one.match.path for one in choices(workspace, "@") if one.match.kind == "form"] == ["#"]
        assert choices(workspace, "@git:") == ()
