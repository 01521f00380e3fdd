import random
import re

import pytest
from helpers import body, expand, fates, numbered, only, write

import atref
from atref._plan.sharing import Claim, allot


def shares(*claims, room=100, reserve=0):
    """A claim is a size, negative for a derived source. Every stub is 10."""
    claims = [Claim(abs(size), min(10, abs(size)), size > 0) for size in claims]
    return allot(claims, room, 50, reserve)


def test_how_room_is_shared():
    assert shares(70, -30) == [70, 30]
    assert shares(70, -30, -5) == [70, 30, None]
    assert shares(200, -50) == [50, 50]
    assert shares(20, -60, -40, -1) == [20, 60, None, None]
    assert shares(200, 300, 20, 90, -1) == [26, 26, 20, 26, None]
    assert shares(200, -20) == [80, 20]
    assert shares(10, -200) == [10, 90]
    assert shares(50, 50, 50, room=25) == [12, 12, None]


def test_notes_take_room_from_cuts_but_never_cost_a_named_source():
    assert shares(200, reserve=30) == [70]
    assert shares(95, reserve=30) == [95]


def test_a_cut_names_the_range_that_brings_back_the_rest(root):
    write(root, {"my file.txt": numbered(1000)})
    result = expand('@"my file.txt"', budget=1000)
    (source,) = result.sources
    (_, head), (tail, _) = source.ranges
    missing = numbered(1000).splitlines()[head : tail - 1]
    recall = f'@"my file.txt":{head + 1}-{tail - 1}'
    assert f"[… cut: {len(missing)} lines, {sum(map(len, missing)):,} characters; see {recall}]" in source.content
    assert recall in source.message
    assert [row.split("\t")[1] for row in body(only(recall)).split("\n")] == missing
    assert 970 <= result.budget.used <= 1000


@pytest.mark.parametrize("text", ["<" + "x" * 9000 + ">", "<\n" + "x" * 4000 + "\n" + "y" * 4000 + ">"])
def test_huge_lines_are_cut_by_characters(root, text):
    write(root, {"d.json": text})
    source = only("@d.json", counter="chars", budget=2000)
    assert source.status == "cut" and source.chars > 1800
    assert body(source).startswith("1\t<") and body(source).endswith(">")
    cut = int(re.search(r"([\d,]+) characters", source.content)[1].replace(",", ""))
    assert cut + len(re.findall("x|y", body(source))) == len(re.findall("x|y", text))


def test_ten_times_the_budget_is_refused(root):
    write(root, {"r.txt": numbered(1000)})
    assert "over ten times the budget" in only("@r.txt", budget=300).message
    assert only("@r.txt:1-900", budget=300).message.endswith("ask for less of it")


def test_notes_collapse_to_a_count_and_then_go(root):
    prompt = "@src/a.py " + " ".join(f"@missing{n}.py" for n in range(9))
    contexts = [expand(prompt, counter="chars", budget=budget).context for budget in (900, 300, 190)]
    assert [context.count("<not-sent") for context in contexts] == [9, 1, 0]
    assert '<not-sent count="9" />' in contexts[1]
    assert all("alpha" in context for context in contexts)


def test_the_model_is_told_of_dropped_matches(root):
    write(root, {f"g/{n}.txt": numbered(20) for n in range(40)})
    for budget in range(300, 900, 37):
        result = expand("@g/*.txt", budget=budget)
        assert f'<not-sent name="g/*.txt" reason="budget" count="{41 - len(result.sources)}" />' in result.context


def test_reference_mode_reads_and_fetches_nothing(root, home, monkeypatch):
    write(home, ["x.bin"])
    monkeypatch.setattr("atref._files.gate.Gate.open", None)
    result = expand("@src/a.py:1-5 @src/ @x.bin @https://example.com/?a&b", [root, home], mode="reference")
    assert [one.content for one in result.sources] == [
        '<workspace-reference path="src/a.py" kind="file" selector=":1-5" />',
        '<workspace-reference path="src" kind="directory" />',
        f'<workspace-reference path="x.bin" kind="file" root="{home}" />',
        '<workspace-reference path="https://example.com/?a&amp;b" kind="url" />',
    ]
    assert fates(atref.expand("@log", mode="reference", attachments={"log": "x"})) == ["log: whole"]


def test_auto_marks_derived_sources_first_and_then_the_largest(root):
    write(root, {"s.txt": numbered(60), "m.txt": numbered(100), "g.log": numbered(40), "x.bin": b"\0"})
    prompt = "@m.txt @s.txt @*.log @x.bin"
    statuses = [
        [one.status[0] for one in expand(prompt, mode="auto", budget=size).sources] for size in (1700, 1100, 600)
    ]
    assert ["".join(row) for row in statuses] == ["wwwm", "wwmm", "mwmm"]
    assert only("@x.bin", mode="auto").content == '<workspace-reference path="x.bin" kind="file" bytes="1" />'


@pytest.mark.parametrize("name", ["o200k", "cl100k"])
def test_exact_counters(root, name):
    import toktok

    write(root, {"r.txt": numbered(500, "行")})
    result = expand("@r.txt", counter=name, budget=700)
    assert 680 < result.budget.used == result.tokens == toktok.batch_count([result.context], f"{name}_base")[0] <= 700


COUNTERS = ["estimate", "chars", "o200k", lambda text: len(text.split()) + 9, lambda text: len(text) ** 2 // 4000]


@pytest.mark.parametrize("seed", range(12))
def test_the_budget_holds_and_nothing_is_silent(root, seed):
    chance = random.Random(seed)
    words = ["x", "value = f(a, b)", "中文内容", "</file>", "", "y" * 700]
    files = {
        f"{folder}/{n}.txt": "\n".join(chance.choices(words, k=chance.choice([0, 1, 5, 40, 200])))
        for folder in "nd"
        for n in range(6)
    }
    write(root, files)
    for _ in range(25):
        named = [f"n/{n}.txt" for n in chance.sample(range(6), chance.randint(1, 4))]
        extras = chance.sample(["d/*.txt", "none.txt", "../x.txt"], chance.randint(0, 3))
        prompt = " ".join(f"@{name}" for name in chance.sample(named + extras, len(named + extras)))
        counter, mode = chance.choice(COUNTERS), chance.choice(["inject", "inject", "auto", "reference"])
        needed = expand(" ".join(f"@{name}" for name in sorted(named, key=prompt.index)), counter=counter, budget=10**9)
        budget = chance.choice([needed.budget.used, int(10 ** chance.uniform(0, 4.3))]) or 1
        result = expand(prompt, counter=counter, budget=budget, mode=mode, max_file_bytes=10**9)

        assert result.prompt == prompt
        assert result.budget.used <= budget
        if result.context and (callable(counter) or counter == "chars"):
            assert (counter if callable(counter) else len)(result.context) == result.budget.used
        by_target = {one.target: one for one in result.sources}
        if needed.budget.used <= budget and mode == "inject":
            assert {by_target[name].status for name in named} == {"whole"}
        assert sum(one.count for one in result.sources) == len(named) + len(extras) + 5 * ("d/*.txt" in extras)
        for one in result.sources:
            assert one.content in result.context
            assert bool(one.content) == (one.status not in ("dropped", "refused"))
            if one.status in ("cut", "dropped", "refused"):
                assert one.reason and one.message and one.message in result.receipt()
            elif one.status == "whole":
                assert [row.partition("\t")[2] for row in body(one).splitlines()] == files[one.target].splitlines()


@pytest.mark.parametrize("seed", range(6))
def test_no_text_makes_expand_raise(root, seed):
    chance = random.Random(seed)
    parts = [
        *"@@@@＠\"'“”`*?[]{}(),.:#/\\- \n\0\udc80\ud800的。~é",
        *("src", "a.py", "..", "```", "http://", "git:", ":5", "#L", "::", "**", "{1..3}", "%s", "page=", "x" * 300),
    ]
    for _ in range(400):
        prompt = "".join(chance.choices(parts, k=chance.randint(1, 14)))
        result = expand(prompt, offline=True, mode=chance.choice(["inject", "auto", "reference"]))
        assert result.prompt == prompt
        assert all(prompt[slice(*one.span)] == one.text for one in result.mentions)
        assert {index for one in result.mentions for index in one.sources} == set(range(len(result.sources)))
        assert (result.context + result.receipt()).encode() is not None
