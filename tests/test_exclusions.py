import pytest
from helpers import expand, fates, limited, write

import atref

FILES = [
    "a.py",
    "test_a.py",
    "app/[id]/p.py",
    "app/i/p.py",
    "app/tests/t.py",
    "tests/u.py",
    "my notes/n.py",
    "lib/a.py",
]


@pytest.fixture
def tree(tmp_path):
    write(tmp_path / "tree", dict.fromkeys(FILES, "x = 1\n"))
    return tmp_path / "tree"


@pytest.mark.parametrize(
    ("exclusion", "left_out"),
    [
        ("@!**/test_*", ["test_a.py"]),
        ("@!test_*", ["test_a.py"]),
        ("@!a.py", ["a.py", "lib/a.py"]),
        ("@!./a.py", ["a.py"]),
        ("@!tests", ["app/tests/t.py", "tests/u.py"]),
        ("@!tests/,", ["app/tests/t.py", "tests/u.py"]),
        ("不要＠！tests/里的", ["app/tests/t.py", "tests/u.py"]),
        ("@!tests/**", ["tests/u.py"]),
        ("**@!lib/a.py**", ["lib/a.py"]),
        (r"@!lib\a.py", ["lib/a.py"]),
        ("@!{lib,tests}/*.py", ["lib/a.py", "tests/u.py"]),
        ('@!"my notes/"', ["my notes/n.py"]),
        ('@"!my notes/n.py"', ["my notes/n.py"]),
        (r"@!my\ notes", ["my notes/n.py"]),
        ("@!ROOT/lib", ["lib/a.py"]),
        ("@!a.py/", []),
        ("@!a.py:1-2", []),
    ],
)
@pytest.mark.parametrize("glob", ["@**/*.py", "@codebase"])
def test_what_an_exclusion_leaves_out_wherever_it_stands(tree, exclusion, left_out, glob):
    exclusion = exclusion.replace("ROOT", str(tree))
    for prompt in (f"{glob} {exclusion}", f"{exclusion} {glob}"):
        result = expand(prompt, tree)
        assert sorted(set(FILES) - {one.target for one in result.sources}) == left_out
        assert (f"files left out: {len(left_out)}" if left_out else "left nothing out") in result.receipt()
        assert "plain text" not in result.receipt()


def test_a_folder_with_brackets_in_its_name(tree):
    assert "app/[id]/p.py: whole" not in fates(expand("@codebase @!app/[id]/p.py", tree))


def test_a_named_source_is_never_left_out_and_a_file_of_that_name_wins(tree):
    assert fates(expand("@a.py @*.py @!*a.py @lib/", tree)) == ["a.py: whole", "*.py: no_match", "lib: whole"]
    write(tree, {"!a.py": "mine"})
    assert fates(expand("@!a.py", tree)) == ["!a.py: whole"]


def test_the_result_says_what_it_did_in_either_language(tree):
    result = expand("@*.py @!test_* @!!!", tree, lang="zh")
    assert [(one.text, one.sources, one.message) for one in result.mentions][1:] == [
        ("@!test_*", (), "已排除 1 个文件")
    ]
    assert result.to_dict()["mentions"][1]["message"] == "已排除 1 个文件"


def test_a_question_cannot_bring_an_excluded_file_back(tree):
    write(tree, {f"m{n}.py": f"def f{n}():\n    return 'zebra'\n" * 40 for n in range(9)})
    result = expand("where is zebra? @codebase @!m[0-4].py", tree, budget=600)
    assert "zebra" in result.context
    assert not any(f"m{n}.py" in result.context for n in range(5))


def test_with_too_many_to_apply_nothing_is_sent(tree):
    workspace = limited(atref.Workspace(tree), reading_steps=100_000)
    result = workspace.expand("@codebase " + " ".join(f"@!n{n}" for n in range(200)))
    assert fates(result) == ["codebase: too_large"]
    assert len(result.receipt()) < 1500
