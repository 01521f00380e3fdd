import itertools
import random

import pytest
from helpers import write

import atref


@pytest.fixture
def workspace(root):
    write(root, ["my notes/to do.md"])
    with atref.Workspace(root) as workspace:
        yield workspace


def complete(workspace, draft, **options):
    """`|` marks the cursor."""
    workspace.find()
    return workspace.complete(draft.replace("|", ""), draft.index("|"), **options)


def applied(draft, edit):
    text = draft.replace("|", "")
    text = text[: edit.start] + edit.text + text[edit.end :]
    return text[: edit.cursor] + "|" + text[edit.cursor :]


@pytest.mark.parametrize(
    ("draft", "after"),
    [
        ("see @a.p|", "see @src/a.py |"),
        ("@a.p| and more", "@src/a.py |and more"),
        ("🙂看看＠a.p|的作用", "🙂看看@src/a.py |的作用"),
        ("(@src/b|.py).", "(@src/b.py |)."),
        ("@src/a.py,@b|", "@src/a.py,@src/b.py |"),
        ("@sr|", "@src/ |"),
        ("@todo|", '@"my notes/to do.md" |'),
        (r"@to\ d|", '@"my notes/to do.md" |'),
        ('@"to d|', '@"my notes/to do.md" |'),
        ('@"my notes/to|" x', '@"my notes/to do.md" |x'),
        ('@"to d| and "this"', '@"my notes/to do.md" |and "this"'),
        ("@“to d|\nnext", '@"my notes/to do.md" |\nnext'),
    ],
)
def test_accepting(workspace, draft, after):
    assert applied(draft, complete(workspace, draft).choices[0].accept) == after


def test_stepping_into_a_folder_keeps_the_menu_open(workspace):
    for draft, stepped, inside in [("@sr|", "@src/|", "src/a.py"), ("@my|", '@"my notes/|"', "my notes/to do.md")]:
        assert applied(draft, complete(workspace, draft).choices[0].step) == stepped
        first = complete(workspace, stepped).choices[0]
        assert (first.match.path, first.step) == (inside, None)


@pytest.mark.parametrize(
    "draft", ["me@sr|", r"\@sr|", "`@sr|`", "```\n@sr|", "|@src", "@src |", '@"src"|', '@"sr\nc|', "@https://exa|", "|"]
)
def test_no_menu(workspace, draft):
    assert complete(workspace, draft) is None


def test_no_menu_in_pasted_text(workspace):
    assert complete(workspace, "@sr|", pasted=[(0, 3)]) is None
    assert complete(workspace, "a @|").span == (2, 3)


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_offered_reads_back_as_the_same_file(root, seed):
    chance = random.Random(seed)
    parts = [*"aA@＠ \"'“”`*?[]{},.:#\\~-的。（\u3000\xa0é", "e\u0301", ".py", ":5", "#L1", "git:", "http:", "D:", "\t"]
    roots = [root / "src", root.parent / "second"]
    for base in roots:
        base.mkdir(exist_ok=True)
        for _ in range(80):
            names = ["".join(chance.choices(parts, k=chance.randint(1, 4))) for _ in range(chance.randint(1, 2))]
            if not {".", ".."} & set(names) and not (base / names[0]).is_file() and not base.joinpath(*names).exists():
                write(base, ["/".join(names)])
    with atref.Workspace(roots, settings=atref.Settings(offline=True)) as workspace:
        workspace.find()
        choices = [one for one in workspace.complete("@", 1, limit=999).choices if one.match.kind != "form"]
        assert len(choices) > 100
        for one, other in itertools.pairwise(choices):
            result = workspace.expand(f"看{one.accept.text}{other.accept.text}吧", mode="reference")
            expected = [str(root.joinpath(choice.match.root, choice.match.path)) for choice in (one, other)]
            assert [f"{source.root}/{source.target}" for source in result.sources] == expected, result.prompt


@pytest.mark.parametrize(
    "typed", ["@src/a.py吗", "@src/a.py,", "@src/a.py.", "@src/a.py:1", "@src，", "@README?", "@src/*", "@git:x"]
)
def test_nothing_is_offered_that_would_replace_what_follows_a_name(root, typed):
    with atref.Workspace() as workspace:
        workspace.find()
        assert workspace.complete(typed, len(typed)) is None
