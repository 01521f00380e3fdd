"""Ranking takes every kind of definition, and an error that nobody foresaw costs only its own source."""

import random

import pytest
from helpers import expand, fates, limited, numbered, write

import atref

FORMS = {
    "a.js": ["class K{n} {{\n  #{name}() {{ return {other}; }}\n  get {name}() {{ return this.#{name}(); }}\n}}"],
    "a.ts": ["class K{n} {{\n  static #{name} = () => {other};\n  ['{name}?']() {{}}\n  '='() {{ {other}(); }}\n}}"],
    "a.rb": [
        "def {name}?\n  {other}\nend",
        "class K{n}\n  def {name}!\n    {other}\n  end\n  def {name}=(to)\n  end\nend",
        "def ==(to)\n  {other}\nend",
        "module M{n}\n  def self.[](at)\n    {other}\n  end\n  def !\n  end\nend",
    ],
    "a.py": ["class K{n}:\n    def __{name}__(self):\n        return {other}", "{name}_总 = lambda: {other}"],
    "a.cpp": ["struct K{n} {{\n  bool operator==(K{n} {name}) {{ return {other}; }}\n  ~K{n}() {{ {other}(); }}\n}};"],
    "a.c": ["#define {name}(x) {other}(x)\nint {name}{n}(void) {{ return {other}; }}"],
    "a.cs": ["class K{n} {{\n  public static bool operator !(K{n} {name}) => {other};\n  int @{name}() => 1;\n}}"],
    "a.kt": ["fun `{name} is {other}?`() {{ {other}() }}"],
    "a.scala": ["object K{n} {{\n  def {name}_=(to: Int) = {other}\n  def !(to: Int) = {other}\n  def ?? = 1\n}}"],
    "a.swift": ["struct K{n} {{\n  static func == (a: K{n}, {name}: K{n}) -> Bool {{ {other} }}\n  init?() {{}}\n}}"],
    "a.rs": ["macro_rules! {name} {{ () => {{ {other} }} }}\nfn r#{name}() {{ {other}!() }}"],
    "a.go": ["func (k *K{n}) {name}() {{ {other}() }}\nfunc _() {{}}"],
    "a.java": ["class K{n} {{\n  void ${name}() {{ {other}(); }}\n}}"],
    "a.php": ["<?php function {name}{n}() {{ return ${other}; }} ?>"],
    "a.sh": ["{name}?() {{\n  {other}\n}}", "function {name}::{other}! {{\n  :\n}}"],
    "a.vue": ["<script>\nclass K{n} {{ #{name}() {{ return {other}; }} }}\n</script>"],
    "a.md": ["# {name}?\n\n{other}", "## ?!\n\n{name}"],
    "a.yaml": ["'#{name}{n}=': {other}"],
}
WORDS = ["total", "empty", "refund", "ledger", "basket", "coupon"]


@pytest.mark.parametrize("seed", range(6))
def test_every_kind_of_definition_is_ranked(root, seed):
    chance = random.Random(seed)

    def text(forms):
        filled = (
            chance.choice(forms).format(n=n, name=chance.choice(WORDS), other=chance.choice(WORDS)) for n in range(25)
        )
        return "\n\n".join(filled) + "\n"

    write(root, {name: text(forms) for name, forms in FORMS.items()})
    question = " ".join(chance.sample(WORDS, 2))
    for mention in ["codebase", *FORMS]:
        result = expand(f"@{mention} how does {question}() work?", budget=1500 if mention == "codebase" else 200)
        assert 'chosen="by the question"' in result.context or fates(result) == [f"{mention}: whole"], mention


@pytest.mark.parametrize(
    ("name", "start", "form", "end"),
    [("a.js", "class A {\n", "  #{}() {{\n    return 1;\n  }}\n", "}\n"), ("a.rb", "", "def {}?\n  1\nend\n", "")],
)
def test_a_name_with_a_mark_is_found_by_its_word(root, name, start, form, end):
    steps = [form.format(f"step{n}").replace("1", "vacant(vacant)") for n in range(2, 10)] * 20
    write(root, {name: start + "".join([*steps[:80], form.format("vacant"), *steps[80:]]) + end})
    assert form.format("vacant").split("\n")[0] in expand(f"@{name} what is `vacant`?", budget=150).context


def failing(monkeypatch, target, when, error=ZeroDivisionError):
    module, _, name = target.rpartition(".")
    real = getattr(__import__(module, fromlist=[name]), name)

    def broken(*arguments, **keywords):
        if when in repr(arguments):
            raise error("planted")
        return real(*arguments, **keywords)

    monkeypatch.setattr(target, broken)


@pytest.fixture
def project(root):
    write(root, {"bad.py": "def poison():\n" + numbered(900, "    # refund"), "big.txt": numbered(900, "refund")})


@pytest.mark.parametrize("error", [ZeroDivisionError, type("PanicException", (BaseException,), {})])
@pytest.mark.parametrize(
    ("target", "prompt"),
    [
        ("atref._read.blob.checked_as_text", "@bad.py"),
        ("atref._code.python.definitions", "@bad.py#poison"),
        ("atref._code.python.definitions", "@bad.py refund"),
        ("atref._rank.chosen.rank", "@bad.py refund"),
        ("atref._rank.chosen.select", "@bad.py refund"),
        ("atref._code.python.definitions", "@b*.* refund"),
    ],
)
def test_an_unexpected_error_refuses_only_its_source(project, monkeypatch, faults, target, prompt, error):
    failing(monkeypatch, target, "poison", error)
    result = expand(f"{prompt} @src/a.py @big.txt", budget=900)
    by_target = {source.target: source for source in result.sources}
    assert by_target["bad.py"].status == "refused" and f"{error.__name__}: planted" in by_target["bad.py"].message
    assert (by_target["src/a.py"].status, by_target["big.txt"].status) == ("whole", "cut")
    assert faults.records[-1].exc_info[0] is error
    faults.clear()


@pytest.mark.parametrize("target", ["atref._plan.pool.rank", "atref._plan.pool.select"])
def test_an_error_in_ranking_refuses_the_glob_and_tells_a_tool(project, monkeypatch, faults, target):
    failing(monkeypatch, target, "")
    assert fates(expand("@codebase @src/a.py refund", budget=900)) == ["codebase: unreadable", "src/a.py: whole"]
    workspace = atref.Workspace(settings=atref.Settings(budget=900))
    assert "ZeroDivisionError: planted" in workspace.run_tool("search", {"question": "refund"})
    faults.clear()


def test_an_error_in_resolving_refuses_only_that_mention(project, monkeypatch, faults):
    failing(monkeypatch, "atref._kinds.symbol.catalog.code_files", "")
    assert [source.status for source in expand("@#poison @src/a.py").sources] == ["refused", "whole"]
    faults.clear()


@pytest.mark.parametrize("prompt", ["@codebase refund", "@#poison"])
def test_an_index_is_rebuilt_whatever_its_damage_raises(project, root, tmp_path, monkeypatch, prompt):
    monkeypatch.setattr("atref._files.local.SETTLE_NS", 0)

    def ask():
        workspace = atref.Workspace(settings=atref.Settings(budget=900), cache=tmp_path / "cache")
        return limited(workspace, saved_index_bytes=0).expand(prompt).context

    expected = ask()
    for damage in (lambda data: data[:3], lambda data: data[:20] + b"\xff" + data[21:], lambda data: data[:-1] + b"\0"):
        sound = {path: path.read_bytes() for path in tmp_path.glob("cache/*/*")}
        for path, data in sound.items():
            path.write_bytes(damage(data))
        assert sound and ask() == expected
        assert sorted(path.read_bytes() for path in tmp_path.glob("cache/*/*")) == sorted(sound.values())
