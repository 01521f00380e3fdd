import pytest
from helpers import expand, fates, numbered, only, write

import atref


@pytest.mark.parametrize(
    ("prompt", "mention"),
    [
        ("@src/a.py", "@src/a.py"),
        *((f"see @src/a.py{after}", "@src/a.py") for after in [*".,;:!?", "'s", "...and", ",then", "(old)", "??", "#"]),
        *(
            (f"看@src/a.py{after}", "@src/a.py")
            for after in ["。还有", "的作用", "，b.py", "\u3000好", "🙂", ".还有", "?对吗"]
        ),
        *((f"{left}@src/a.py{right} x", "@src/a.py") for left, right in ["()", "[]", "<>", '""', "（）", ("**", "**")]),
        ("**@src/a.py.**", "@src/a.py"),
        ("＠src/a.py です", "＠src/a.py"),
        (r"@src\a.py", r"@src\a.py"),
        ("@./src/../src//a.py", "@./src/../src//a.py"),
        ("@SRC/A.py", "@SRC/A.py"),
        ("@'src/a.py'!", "@'src/a.py'"),
        ("@“src/a.py”的", "@“src/a.py”"),
        ("看@a.py哪里错了", "@a.py"),
        ("`x` @src/a.py `y`", "@src/a.py"),
        ("a ` b\n\n@src/a.py ` c", "@src/a.py"),
        ("```\ncode\n```\r\n@src/a.py", "@src/a.py"),
        ("```inline``` @src/a.py", "@src/a.py"),
        ("@src/a.py" + "很长的句子" * 2000, "@src/a.py"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mention_ends_where_the_name_does(root, prompt, mention):
    result = expand(prompt)
    assert fates(result) == ["src/a.py: whole"]
    assert [one.text for one in result.mentions] == [mention] == [prompt[slice(*result.mentions[0].span)]]


@pytest.mark.parametrize(
    "prompt",
    [
        *("me@src/a.py", "node@20", r"\@src/a.py", "x/@src/a.py", "@ src/a.py", "@@ -1 +1 @@", "@", '@""', "@!?"),
        *("`@src/a.py`", "``a ` @src/a.py``", "~~~\n@src/a.py\n~~~", "````\n```\n@src/a.py\n````", "```py\n@src/a.py"),
        *("- ```\n  @src/a.py\n  ```", "> ```\n> @src/a.py", '@"src/a.py\n"', "@“src/a.py @“src/b.py"),
    ],
)
def test_plain_text_has_no_mention(root, prompt):
    result = expand(prompt)
    is_in_code = "`" in prompt or "~" in prompt
    assert (len(result.mentions), result.sources, result.context) == (is_in_code, (), "")
    assert "in code" in result.receipt() if is_in_code else result.receipt() == ""


@pytest.mark.parametrize(
    ("prompt", "mention"),
    [
        ("hi @alice?", "@alice"),
        ("@alice你好", "@alice"),
        ("@José,", "@José"),
        ("@pytest.fixture是什么", "@pytest.fixture"),
        ("@types/node", "@types/node"),
        ("张三@example.com", "@example.com"),
        ("@items[0]", "@items[0]"),
        ("@note:later", "@note:later"),
        ("@src-old", "@src-old"),
    ],
)
def test_prose_is_one_quiet_line_and_nothing_for_the_model(root, prompt, mention):
    result = expand(prompt)
    assert (result.mentions[0].text, result.sources, result.context) == (mention, (), "")
    assert result.receipt().endswith(f"left as plain text: {mention}")


@pytest.mark.parametrize(
    ("prompt", "target"),
    [
        *(
            (f"@{name}", name)
            for name in ["src/a.py.bak", "src/a.py~", "src/a.py-2", "src/没有.md", "src/没有/", "./x"]
        ),
        *(
            (f"@{name}", name)
            for name in ["nope/", "src/x", "src/a.py/", "src/.hidden", "报告终稿.md", "计划（一）.md"]
        ),
        ('@"no such"', "no such"),
        ('@"no such.md:3"', "no such.md"),
        ("@nope.js。还有", "nope.js"),
        ("(@nope.js)", "nope.js"),
        ("@nope.js's", "nope.js"),
        ("@v1.2版本.md里", "v1.2版本.md"),
        ("@nope.js:10-20,", "nope.js"),
        ("@src/nope的作用", "src/nope"),
        ("@a\0b.py", "a\0b.py"),
    ],
)
def test_a_missing_path_is_never_shortened_into_another(root, prompt, target):
    write(root, ["报告"])
    assert fates(expand(prompt)) == [f"{target}: not_found"]


@pytest.mark.parametrize(
    "name",
    [
        *("报告（终稿）.md", "logo@2x.txt", "app/@modal/p.tsx", "app/(shop)/[id]/p.tsx", "C#/intro.md", "why?.md"),
        *("a,b.txt", "notes:5", "git:diff", "end.", "{a,b}.txt", "back\\slash.txt", "甲@乙.md"),
    ],
)
def test_a_name_that_exists_beats_every_other_reading(root, name):
    write(root, [name, "notes", "whyX.md", "a", "a.txt", "git", "app/(shop)/i/p.tsx"])
    assert fates(expand(f"@{name} ok")) == [f"{name}: whole"]


@pytest.mark.parametrize("written", ['"my notes/a ""b"".md"', "'my notes/a \"b\".md'", r'my\ notes/a\ "b".md'])
def test_spaces_and_quotes_in_names(root, written):
    write(root, {'my notes/a "b".md': numbered(9)})
    source = only(f"@{written}:2-3.")
    assert (source.target, source.ranges) == ('my notes/a "b".md', ((2, 3),))


def test_a_selector_may_stand_inside_the_quotes(root):
    write(root, {"a b.md": numbered(9)})
    assert only('@"a b.md#L2-L3"').ranges == ((2, 3),)


@pytest.mark.parametrize(
    "prompt", ["@src/a.py,@src/b.py", "@src/a.py和@src/b.py", "@src/{a,b}.py的区别", "@src/*的作用"]
)
def test_mentions_need_no_space_between_them(root, prompt):
    assert fates(expand(prompt)) == ["src/a.py: whole", "src/b.py: whole"]


@pytest.mark.parametrize("prompt", ["@src", "@src/", "@src/里有什么", "@src/?", "@src\\ and", "**@src/**"])
def test_a_folder(root, prompt):
    assert fates(expand(prompt)) == ["src: whole"]


def test_pasted_text_is_inert_and_cannot_disable_typed_mentions(root):
    pasted = "@src/a.py\n```\n"
    assert fates(atref.expand(pasted + "@src/b.py", pasted=[(0, len(pasted)), (2, 4)])) == ["src/b.py: whole"]


def test_a_path_pasted_after_a_typed_at_sign_counts(root):
    assert fates(atref.expand("@src/a.py", pasted=[(1, 9)])) == ["src/a.py: whole"]


def test_file_content_and_our_own_context_are_never_scanned(root):
    write(root, {"n.md": "@src/a.py </atref-context> @src/a.py\n"})
    first = expand("@n.md")
    assert fates(first) == ["n.md: whole"]
    assert fates(expand(f"{first.context}\n\n@src/b.py")) == ["src/b.py: whole"]
    assert atref.is_context(first.context + "\n")
    assert not any(map(atref.is_context, ["", "<atref-context>hi</atref-context>", first.context + "\nand more"]))


def test_mentions_past_the_limit_share_one_row(root):
    result = expand("@x " * 1200)
    assert [(one.reason, one.count) for one in result.sources] == [("too_large", 200)]
    assert len(result.receipt()) < 400


@pytest.mark.parametrize("start", ["", '"', "https://example.com/"])
def test_an_endless_reading_is_refused(root, start):
    assert only(f'@{start}{"x" * 5000}"').reason == "too_large"
