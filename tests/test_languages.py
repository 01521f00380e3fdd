"""How each language's names are spelled and shown. The lines that a name selects are held in `test_symbols.py`."""

import pytest
from helpers import body, expand, fates, only, write

import atref

pytest.importorskip("ast_grep_py")

NAMES = {
    "a.py": "def total(): ...\n",
    "a.rb": "def empty?; end\ndef save; end\ndef save!; end\nattr_writer :name\ndef <=>(other); end\n",
    "a.sh": "log() { :; }\nlog:warn() { :; }\n",
    "a.js": "class Box {\n  #secret = 1\n}\n",
    "a.md": "# Install\n",
    "a.json": '{"test": 1,\n"test:unit": 2}\n',
}


@pytest.mark.parametrize(
    ("text", "mention", "line"),
    [
        ("what is @a.py#total?", "@a.py#total", 1),
        ("fix @a.py#total!", "@a.py#total", 1),
        ("@a.py#total:why so slow", "@a.py#total", 1),
        ("@a.py#total:src/b.py", "@a.py#total", 1),
        ("what is in @a.md#install?", "@a.md#install", 1),
        ("what is @a.rb#empty?", "@a.rb#empty?", 1),
        ("what is @a.rb#empty??", "@a.rb#empty?", 1),
        ("解释@a.rb#empty?的作用", "@a.rb#empty?", 1),
        ("what is @a.rb#save?", "@a.rb#save", 2),
        ("what is @a.rb#save!?", "@a.rb#save!", 3),
        ("see @a.rb#name=.", "@a.rb#name=", 4),
        ("@a.sh#log: why?", "@a.sh#log", 1),
        ("see @a.sh#log:warn.", "@a.sh#log:warn", 2),
        ("what is @a.js##secret?", "@a.js##secret", 2),
        ("(@a.js#Box.#secret)", "@a.js#Box.#secret", 2),
        ("what is @a.json#test:unit?", "@a.json#test:unit", 2),
    ],
)
def test_the_file_says_whether_a_mark_is_the_names_or_the_sentences(root, text, mention, line):
    write(root, NAMES)
    result = expand(text)
    assert ([one.text for one in result.mentions], result.sources[0].ranges) == ([mention], ((line, line),))


def test_a_definition_is_sent_once_however_the_sentence_ends(root):
    write(root, NAMES)
    assert fates(expand("see @a.py#total and then, what is @a.py#total?")) == ["a.py: whole"]


@pytest.mark.parametrize(
    ("mention", "line"), [("*.rb#name=", 4), ("*.rb#empty?", 1), ("*.rb#operator", 5), ("*.js#Box.#secret", 2)]
)
def test_a_glob_finds_a_name_that_the_file_spells_otherwise(root, mention, line):
    write(root, NAMES)
    assert [one.ranges for one in expand("@" + mention).sources if one.ranges] == [((line, line),)]


@pytest.mark.parametrize(
    ("name", "names"),
    [("a.rb", "empty? save save! name= operator"), ("a.sh", "log log:warn"), ("a.js", "Box Box.#secret")],
)
def test_completion_offers_names_with_their_marks(root, name, names):
    write(root, NAMES)
    with atref.Workspace() as workspace:
        choices = workspace.complete(f"@{name}#", len(name) + 2).choices
    assert [choice.accept.text for choice in choices] == [f"@{name}#{one} " for one in names.split()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tool", "#!/bin/sh\nrun() { :; }\n"),
        ("go", "#!/usr/bin/env -S bash -e\nrun() { :; }\n"),
        ("tool", "#!/usr/bin/ruby3.1 -w\ndef run; end\n"),
        ("tool", "#!/usr/bin/env node\nfunction run() {}\n"),
        ("lib/Rakefile", "\ndef run; end\n"),
        ("a.vue", "\ufeff<script>\nfunction run() {}\n</script>\n"),
    ],
)
def test_a_language_is_told_by_the_name_or_the_shebang(root, name, text):
    write(root, {name: text})
    assert only(f"@./{name}#run").ranges == ((2, 2),)


@pytest.mark.parametrize(
    ("name", "text", "outline"),
    [
        (
            "a.js",
            "const a = memo(({ id }) => 1)\nconst b = list.map((one) => 1)\nconst c = {\n  d: (e) => 1 }",
            "1 function a({ id })\n3-4 c\n4  function d(e)",
        ),
        (
            "a.cs",
            "namespace Shop;\nrecord Line(int N) {\n  int Size => 1;\n}",
            "1-4 namespace Shop\n2-4  record Line(int N)\n3   property Size",
        ),
        ("a.kt", "interface Sum\nfun List<Int>.sum(by: Int) = 1", "1 interface Sum\n2 fun List.sum(by: Int)"),
        ("a.swift", "extension Cart {\n  func add(_ n: Int) {}\n}", "1-3 extension Cart\n2  func add(_ n: Int)"),
        ("a.rb", "def self.find id\nend\ndef [](key); end", "1-2 def self.find(id)\n3 def [](key)"),
        ("a.php", "<?php\nnamespace A\\B;\nfunction f($a) {}", "2-3 namespace A\\B\n3  function f($a)"),
        ("a.scala", "trait T\ndef f[A](a: A)(b: A) = 1", "1 trait T\n2 def f(a: A)(b: A)"),
        ("a.sh", "db::open() { :; }", "1 function db::open"),
    ],
)
def test_an_outline_shows_each_definition_as_its_language_writes_it(root, name, text, outline):
    write(root, {name: text + "\n"})
    assert body(only(f"@{name}#outline")) == outline


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cs", "class A {\n  int done() { return 1; }\n  int half( {\n}"),
        ("a.kt", "\nfun done() = 1\nfun half("),
        ("a.swift", "\nfunc done() {}\nfunc half("),
        ("a.rb", "\ndef done; end\ndef half(a,"),
        ("a.php", "<?php\nfunction done() {}\nfunction half("),
        ("a.scala", "\ndef done = 1\ndef half("),
        ("a.sh", "\nDone() { :; }\nhalf() { if"),
        ("a.vue", "<script>\nfunction done() {}\nfunction half("),
        ("a.h", "#if A\nint done() LOCKS(mu) {}\nint half(/* LOCKS("),
    ],
)
def test_what_stands_before_half_written_code_is_found(root, name, text):
    write(root, {name: text + "\n"})
    assert only(f"@{name}#done").ranges == ((2, 2),)


def test_a_decorator_on_one_member_is_not_given_to_the_next(root):
    write(root, {"a.ts": "class A {\n  @Input() size = 1\n  draw() {}\n}\n"})
    assert only("@a.ts#draw").ranges == ((3, 3),)
