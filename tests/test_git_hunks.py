"""What a patch gains from its whole file: the rest of its functions, redaction, and a notebook without pictures."""

import base64
import json
import random
import subprocess

import pytest
from helpers import body, expand, fates, git, limited, numbered, write

import atref


def function(name, lines=12, end="return 1"):
    steps = "".join(f"    {name}_{number} = {number}\n" for number in range(lines))
    return f"def {name}():\n{steps}    {end}\n"


def commit(root, files):
    write(root, files)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "change")


def patch_of(prompt="@git:diff", **settings):
    return expand(prompt, **settings).sources[1]


def noise(size, seed=1):
    return base64.b64encode(random.Random(seed).randbytes(size)).decode()


@pytest.fixture
def repo(root):
    git(root, "init", "-qb", "main")
    return root


def test_each_comparison_is_widened_on_its_own_new_side(repo):
    def code(state, end):
        return function("other") + function("pay", end=end).replace("pay_0 = 0", f"pay_0 = '{state}'")

    commit(repo, {"m.py": code("first", "return 1")})
    commit(repo, {"m.py": code("first", "return 2")})
    commit(repo, {"m.py": code("second", "return 2")})
    write(repo, {"m.py": code("second", "return 3")})
    git(repo, "add", "-A")
    write(repo, {"m.py": code("second", "return 4")})
    for mention, state, end in [("HEAD~1", "first", 2), ("staged", "second", 3), ("diff", "second", 4)]:
        source = patch_of(f"@git:{mention}")
        assert f"@@ -15,14 +15,14 @@\n def pay():\n     pay_0 = '{state}'\n" in source.content
        assert f"+    return {end}" in source.content and "other" not in source.content
        assert source.status == "whole" and "widened" in source.message
    unsaved = atref.expand("@git:diff", buffers={"m.py": code("second", "return 5")}).sources[1]
    assert " def pay():" in unsaved.content and "+    return 5" in unsaved.content and "unsaved" in unsaved.message


@pytest.mark.parametrize("seed", range(6))
def test_a_widened_patch_still_applies(repo, seed):
    chance = random.Random(seed)
    old = "\n\n".join(function(f"f{number}", chance.choice([2, 12, 30, 170])) for number in range(8)).splitlines()
    new = list(old)
    for _ in range(6):
        at = chance.choice([number for number, line in enumerate(new) if " = " in line])
        new[at : at + chance.randrange(2)] = ["    edited = 0"] * chance.randrange(3)
    new[-9:-9] = ["    late = 0"] if new[-9].startswith(" ") else []
    start, end = "\ufeff" * (seed == 2), "\n" * (seed % 2)
    commit(repo, {"m.py": start + "\n".join(old) + end})
    write(repo, {"m.py": start + "\n".join(new) + end})
    source = patch_of()
    assert "widened" in source.message
    subprocess.run(["git", "apply", "--cached"], input=(body(source) + "\n").encode(), check=True)
    assert git(repo, "diff") == ""


def test_a_long_function_adds_only_what_is_near_and_is_named_above_the_hunk(repo):
    commit(repo, {"m.py": function("long", 300)})
    write(repo, {"m.py": function("long", 300).replace("= 150\n", "= 0\n")})
    content = patch_of().content
    assert "@@ def long():\n     long_125 =" in content and "long_175 =" in content and "long_176" not in content


def test_a_removed_last_line_belongs_to_its_function_and_a_removed_neighbour_does_not(repo):
    commit(repo, {"m.py": function("kept") + "    done()\n", "n.py": function("kept") + function("gone")})
    write(repo, {"m.py": function("kept"), "n.py": function("kept")})
    assert ["kept_0" in one.content for one in expand("@git:diff").sources[1:]] == [True, False]


def test_a_record_is_completed_and_a_class_with_methods_is_not(repo):
    fields = "class Row:\n" + "".join(f"    field_{number}: int\n" for number in range(12))
    files = {"m.py": fields, "n.py": fields + "    def total(self): ...\n"}
    commit(repo, files)
    write(repo, {name: text.replace("field_9: int", "field_9: str") for name, text in files.items()})
    assert ["field_0" in one.content for one in expand("@git:diff").sources[1:]] == [True, False]


@pytest.mark.parametrize(
    ("name", "start", "row", "end", "is_widened"),
    [
        ("m.go", "package m\nfunc pay() {\n", "\tstep({})\n", "}\n", True),
        ("tool", "#!/bin/sh\npay() {\n", "  step {}\n", "}\n", True),
        ("m.md", "# pay\n", "line {}\n", "", False),
        ("m.yml", "all:\n pay:\n", "  key{}: 1\n", "", False),
        ("m_pb2.py", "import a\ndef pay():\n", "    step({})\n", "", False),
    ],
)
def test_only_code_that_people_write_is_widened(repo, name, start, row, end, is_widened):
    text = start + "".join(map(row.format, range(20))) + end
    commit(repo, {name: text})
    write(repo, {name: text.replace("15", "51")})
    source = patch_of()
    assert (row.format(0) in source.content) == ("widened" in source.message) == is_widened


def test_widening_takes_only_the_room_that_every_patch_leaves(repo):
    names = [f"m{number}.py" for number in range(5)]
    commit(repo, {name: function("pay", 40) for name in names})
    write(repo, {name: function("pay", 40, "return 2") for name in names})
    counts = []
    for budget in (800, 1400, 4000):
        result = expand("@git:diff", budget=budget)
        assert fates(result)[1:] == [f"{name}: whole" for name in names] and result.tokens <= budget
        counts.append(sum("widened" in one.message for one in result.sources))
    assert 0 == counts[0] < counts[1] < counts[2] == 5


@pytest.mark.parametrize("budgets", [(4000, 4000), (4000, 300), (300, 4000)])
def test_a_patch_that_the_model_has_in_either_form_is_unchanged(repo, budgets):
    commit(repo, {"m.py": function("pay", 60)})
    write(repo, {"m.py": function("pay", 60, "return 2")})
    first = expand("@git:diff", budget=budgets[0])
    history = [{"role": "user", "content": first.context}]
    for known in ({"history": history}, {"seen": [first.sources[1].sha256]}):
        again = atref.expand("@git:diff", settings=atref.Settings(budget=budgets[1]), **known)
        assert again.sources[1].reason == "unchanged"


def test_a_secret_in_the_added_context_is_redacted_and_reported(repo):
    token = "ghp_" + noise(60).replace("+", "").replace("/", "")[:36]
    code = function("pay").replace("pay_0 = 0", f"pay_0 = '{token}'")
    commit(repo, {"m.py": code})
    write(repo, {"m.py": code.replace("return 1", "return 2")})
    source = patch_of()
    assert "pay_0 = '[REDACTED:github-token]'" in source.content
    assert source.message.count("redacted github-token") == source.content.count("redacted github-token") == 1


LINES = [noise(48, seed) for seed in range(20)]
BLOCKS = {
    "key.txt": "-----BEGIN RSA PRIVATE KEY-----\n{}-----END RSA PRIVATE KEY-----\n",
    "app.yml": "db:\n  password: |\n{}",
    "settings.py": 'SECRET_KEY = """\n{}"""\n',
}


@pytest.mark.parametrize("name", BLOCKS)
@pytest.mark.parametrize("is_saved", [True, False])
def test_the_middle_of_a_secret_is_known_by_the_whole_file(repo, name, is_saved):
    old = BLOCKS[name].format("".join(f"{'    ' * (name == 'app.yml')}{line}\n" for line in LINES))
    new = old.replace(LINES[10], noise(48, 99))
    commit(repo, {name: old})
    write(repo, {name: new} if is_saved else {})
    buffers = None if is_saved else {name: new}
    source = atref.expand("@git:diff", buffers=buffers).sources[1]
    assert not [line for line in [*LINES, noise(48, 99)] if line[:12] in source.content]
    assert body(source).count("[REDACTED:") >= 8 and "redacted" in source.message
    for settings in (atref.Settings(redact=False), atref.Settings(allow_files=[str(repo / name)])):
        assert LINES[10] in atref.expand("@git:diff", buffers=buffers, settings=settings).context


def test_the_line_that_git_repeats_is_known_by_the_whole_file_too(repo):
    old = 'PASSWORD = """\nplum7Tree4\n"""\n' + "\n" * 9
    commit(repo, {"settings.py": old})
    write(repo, {"settings.py": old + "# more\n"})
    assert "@@ plum7Tree4" in git(repo, "diff") and "plum7" not in expand("@git:diff").context


def test_the_old_side_of_a_rename_is_judged_by_its_old_name(repo):
    commit(repo, {"app.yml": "password: plumtree\n" + numbered(20)})
    git(repo, "mv", "app.yml", "notes.txt")
    write(repo, {"notes.txt": numbered(20)})
    assert "-password: [REDACTED:password]" in patch_of().content


def test_a_file_too_large_to_hold_goes_as_git_gives_it(repo):
    commit(repo, {"m.py": function("pay"), "n.txt": numbered(3)})
    write(repo, {"m.py": function("pay", end="return 2"), "n.txt": numbered(4)})
    result = limited(parsed_bytes=100).expand("@git:diff")
    assert "+    return 2" in result.context and "pay_0" not in result.context and "+line 4." in result.context


def notebook(source, picture, indent):
    output = {"output_type": "display_data", "data": {"image/png": picture, "text/plain": ["<Figure>"]}}
    return json.dumps({"cells": [{"cell_type": "code", "outputs": [output], "source": [source]}]}, indent=indent)


@pytest.mark.parametrize(
    ("pictures", "indent"),
    [
        ([noise(900_000, seed) for seed in (1, 2)], 1),
        ([noise(9_000, seed) for seed in (1, 2)], None),
        ([LINES * 9, [*LINES * 4, "changed", *LINES * 5]], 1),
    ],
    ids=["over the limit of a patch", "on one line", "as a list of lines"],
)
def test_a_notebook_goes_without_its_pictures(repo, pictures, indent):
    commit(repo, {"n.ipynb": notebook("plot(xs)", pictures[0], indent)})
    write(repo, {"n.ipynb": notebook("plot(sorted_xs)", pictures[1], indent)})
    source = patch_of()
    assert "plot(sorted_xs)" in source.content and source.tokens < 500 and "left out: 2" in source.message
    assert [row[0] for row in body(source).split("\n") if "image/png" in row] == ["-", "+"]
    assert expand("@git:HEAD:*.ipynb").tokens < 600
