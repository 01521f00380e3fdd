import random

import pytest
from helpers import body, expand, numbered, only, write

import atref
from atref._read.search import search


def test_matching_lines_come_with_three_neighbours_and_true_numbers(root):
    write(root, {"app.log": numbered(9) + "an Error here\n" + numbered(20) + "ERROR 错误\n"})
    source = only("为什么@app.log#/error/？")
    assert (source.status, source.ranges, source.count) == ("whole", ((7, 13), (28, 31)), 2)
    assert "13\tline 3.\n…\n28\tline 18." in source.content
    assert only("@app.log#/错误/").ranges == ((28, 31),)
    assert only("@app.log#/an error here/").ranges == ((7, 13),)
    write(root, {"ru.log": "ОШИБКА"})
    assert only("@ru.log#/Ошибка/").status == "whole"
    assert only("@app.log#/e.ror/").reason == "no_match"


def test_any_division_into_blocks_gives_the_same_lines():
    chance = random.Random(0)
    for _ in range(300):
        lines = [*chance.choices(["a hIt", "", "miss", "other"], [chance.random(), 1, 3, 3], k=40), "hit"]
        chance.shuffle(lines)
        text = "".join(line + chance.choice(["\n", "\r\n"]) for line in lines)
        cuts = sorted(chance.sample(range(len(text)), chance.randrange(40)))
        blocks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]
        hits = [number for number, line in enumerate(lines, 1) if "hit" in line.lower()]
        near = [number for number in range(1, 42) if any(abs(number - hit) <= 3 for hit in hits)]
        found = search(blocks, "HIT", 10_000, "{text}")
        assert (found.numbers, found.lines.numbers, found.lines.total) == (hits, near, 41)
        assert found.lines.texts == [lines[number - 1] for number in near]


@pytest.mark.parametrize("mode", ["inject", "auto"])
@pytest.mark.parametrize("budget", [150, 2000, 32_000])
def test_over_the_budget_the_newest_stay_and_the_rest_are_counted(root, mode, budget):
    write(root, {"app.log": ("quiet\n" * 9 + "ERROR something broke\n") * 50_000})
    result = expand("@app.log#/error/", mode=mode, budget=budget)
    (source,) = result.sources
    sent = source.content.count("ERROR")
    assert (source.status, source.ranges[-1][1]) == ("cut", 500_000)
    assert f"{50_000 - sent:,} left out" in source.message
    assert f"{50_000 - sent:,} earlier matching lines" in source.content
    assert 0.7 * budget < result.budget.used <= budget


def test_a_huge_line_is_shortened_around_its_match(root):
    write(root, {"min.js": "İ" * 1_500_000 + "needle" + "x" * 2_500_000 + "\nnext\n"})
    source = only("@min.js#/NEEDLE/")
    assert (source.status, source.ranges) == ("cut", ((1, 2),))
    assert "İneedlex" in source.content
    assert len(source.content) < 2_200
    assert only("@min.js#/NEEDLE/", budget=200).status == "cut"


def test_a_file_that_is_too_large_offers_a_search_and_attachments_take_one(root):
    write(root, {"app.log": numbered(50_000)})
    assert "@app.log#/text/" in only("@app.log").message
    (source,) = atref.expand("@out#/line 5./", attachments={"out": numbered(5).encode("utf-16")}).sources
    assert body(source).endswith("5\tline 5.")


def test_what_was_seen_is_not_sent_again_until_it_changes(root):
    first = expand("@src/a.py @src/b.py")
    write(root, {"src/b.py": "beta = 3\n"})
    again = atref.expand("@src/a.py @src/b.py", seen={source.sha256 for source in first.sources})
    assert [(one.status, one.reason) for one in again.sources] == [("marker", "unchanged"), ("whole", None)]
    assert again.sources[0].content == '<unchanged path="src/a.py" see="the earlier snapshot" />'
    assert again.sources[0].sha256 == first.sources[0].sha256
