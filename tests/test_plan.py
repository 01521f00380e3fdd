"""The planner charges only what it renders, and spends the room that there is."""

import random
import re

import pytest
from helpers import body, expand, fates, limited, numbered, only, write
from producers import workbook

import atref

MANY = {**{f"a{n}.py": "x = 1\n" for n in range(100, 300)}, "z.py": "def target():\n    return 41\n"}


@pytest.mark.parametrize("mode", ["inject", "auto"])
@pytest.mark.parametrize("selector", ["#target", "#/return/", ":2-2"])
def test_files_that_lack_what_a_glob_selects_cost_nothing(root, mode, selector):
    write(root, MANY)
    result = expand(f"@*.py{selector}", budget=300, mode=mode)
    assert fates(result) == ["z.py: whole"]
    assert f"other files with no {selector}: 200" in result.sources[0].message


def test_a_selector_that_no_match_has_is_one_refusal(root):
    write(root, MANY)
    source = only("@*.py#nothing")
    assert (source.kind, source.reason, source.count) == ("glob", "no_symbol", 201)
    assert source.message == "no file has #nothing (201 looked at); search for it: @*.py#/nothing/"


@pytest.mark.parametrize("mode", ["inject", "auto"])
def test_what_was_seen_takes_only_the_room_of_its_marker(root, mode):
    write(root, {f"{name}.txt": numbered(45, name) for name in "abcd"})
    seen = {source.sha256 for source in expand("@*.txt").sources}
    write(root, {"d.txt": numbered(45, "new")})
    result = atref.expand("@*.txt", budget=700, seen=seen, mode=mode)
    assert [(one.status, one.reason) for one in result.sources] == [("marker", "unchanged")] * 3 + [("whole", None)]


def test_a_cut_that_was_seen_frees_its_room(root):
    write(root, {"big.txt": numbered(500), **{f"g/{n}.txt": numbered(30) for n in range(4)}})
    first = expand("@big.txt @g/*", budget=1200)
    assert fates(first)[0] == "big.txt: cut" and first.sources[-1].status == "dropped"
    again = atref.expand("@big.txt @g/*", budget=1200, seen={first.sources[0].sha256})
    assert [one.reason or one.status for one in again.sources] == ["unchanged", *["whole"] * 4]


@pytest.mark.parametrize("small", [60, 160])
def test_oversized_files_at_the_head_of_a_glob_do_not_cost_the_rest_their_content(root, small):
    write(root, {"g/0.txt": numbered(9000), "g/1.txt": numbered(9000)})
    write(root, {f"g/s{n:03}.txt": numbered(100) for n in range(small)})
    result = expand("@g/*", mode="auto")
    assert [one.status for one in result.sources[:3]] == ["marker", "marker", "whole"]
    assert result.budget.used > 31_000


def test_a_later_file_that_fits_is_sent_and_those_that_do_not_are_named(root):
    write(root, {"g/a.txt": numbered(60), "g/b.txt": numbered(60), "g/c.txt": numbered(60), "g/d.txt": "tiny\n"})
    result = expand("@g/*", budget=1100)
    assert fates(result) == ["g/a.txt: whole", "g/b.txt: whole", "g/d.txt: whole", "g/*: dropped"]
    assert '<left-out from="g/*">\ng/c.txt\n</left-out>' in result.context
    assert result.sources[-1].message.startswith("1 of 4 files did not fit (g/c.txt)")


def test_a_later_file_takes_no_room_from_an_earlier_one_that_is_cut(root):
    write(root, {"g/a.txt": numbered(170), "g/b.txt": numbered(170), "g/c.txt": numbered(40)})
    assert fates(expand("@g/*", budget=1100)) == ["g/a.txt: whole", "g/*: dropped"]


def test_no_name_is_given_that_the_gate_or_the_policy_would_withhold(root):
    write(root, {f"g/{n:03}.txt": numbered(50) for n in range(150)})
    result = atref.Workspace(policy=lambda request: "1" not in request.target).expand("@g/*", budget=2000)
    names = re.findall(r"g/\d+", result.context + result.receipt())
    assert "left-out" in result.context and not [name for name in names if "1" in name]


@pytest.mark.parametrize(("mode", "status"), [("inject", "refused"), ("auto", "marker")])
def test_max_file_bytes_holds_in_every_mode(root, mode, status):
    write(root, {"a.txt": "x" * 500})
    source = only("@a.txt", mode=mode, max_file_bytes=100)
    assert (source.status, "(500 B, limit 100 B)" in source.message) == (status, True)


def test_a_hosts_kind_is_not_taken_for_a_url(root):
    (source,) = atref.Workspace(loaders={"wiki": str}).expand("@wiki:https://example.com/a").sources
    assert source.content.startswith('<custom name="wiki:https://example.com/a">')
    assert source.marker == '<not-sent name="wiki:https://example.com/a" reason="budget" />'


def test_the_limit_on_reading_gives_the_same_bytes_whatever_the_clock_or_the_cache(root, monkeypatch):
    write(root, {f"w{n:02}.xlsx": workbook(Sheet=[[n, "tea"]]) for n in range(12)})
    workspace = limited(reading_steps=1_000_000)
    cold = workspace.expand("@*.xlsx:1-3")
    ticks = iter(range(0, 10**9, 60))
    monkeypatch.setattr("time.monotonic", lambda: next(ticks))
    monkeypatch.setattr("time.thread_time", lambda: next(ticks))
    assert workspace.expand("@*.xlsx:1-3") == cold
    *sent, rest = cold.sources
    assert 2 < len(sent) < 12
    assert (rest.reason, rest.count, "were not read" in rest.message) == ("too_large", 12 - len(sent), True)


def code(chance):
    lines = chance.choice([1, 2, 6, 30])
    return "".join(f"def f{n}():\n" + "    work(中文)\n" * lines for n in range(chance.choice([0, 1, 3, 12])))


@pytest.mark.parametrize("seed", range(12))
def test_nothing_is_dropped_or_marked_while_its_next_better_form_would_fit(root, seed):
    chance = random.Random(seed)
    names = [f"{folder}/{n:02}.py" for folder in "nd" for n in range(chance.randint(3, 14))]
    write(root, {name: code(chance) for name in names})
    workspace = atref.Workspace()
    gave_way = 0
    for _ in range(20):
        counter, mode = chance.choice(["estimate", "chars", "o200k"]), chance.choice(["inject", "auto"])
        settings = atref.Settings(counter=counter, mode=mode)

        def alone(name, settings=settings, **options):
            """The source's form when it is mentioned alone, and what that costs."""
            (source,) = workspace.expand(f"@{name}", settings=settings, **options).sources
            return source, source.chars + 1 if settings.counter == "chars" else source.tokens

        named = chance.sample([name for name in names if name.startswith("n/")], chance.randint(0, 3))
        seen = {alone(name, budget=10**6)[0].sha256 for name in chance.sample(names, chance.choice([0, 0, 3]))}
        budget = int(10 ** chance.uniform(2, 3.8))
        prompt = " ".join(f"@{name}" for name in [*named, "d/*"])
        result = workspace.expand(prompt, settings=settings, budget=budget, seen=seen)
        spare = budget - result.budget.used
        assert spare >= 0
        if not result.context:
            continue
        rows = {source.target: source for source in result.sources}
        for name in [*named, *(name for name in names if name.startswith("d/"))]:
            row, (_, whole) = rows.get(name), alone(name, budget=10**6, seen=seen)
            if row is None or row.status == "dropped":
                marker = len(f'<workspace-reference path="{name}" kind="file" bytes="0000" />\n')
                assert (whole if mode == "inject" else max(whole, marker)) > spare, (name, budget)
            elif row.status in ("marker", "outline") and row.reason == "budget":
                now = row.chars + 1 if counter == "chars" else row.tokens
                assert whole - now > spare, (name, budget)
                outline, size = alone(name, budget=max(1, whole - 1))
                assert row.status == "outline" or outline.status != "outline" or size - now > spare, (name, budget)
            else:
                continue
            gave_way += 1
    assert gave_way > 5


def test_the_names_of_dropped_files_stay_text(root):
    write(root, {"g/a.txt": numbered(60), "g/b.txt": numbered(60), "g/c\x1b\n<left-out>.txt": numbered(60)})
    result = expand("@g/*", budget=1100)
    assert r"g/c\x1b\n<left-out>.txt" in result.context and "\x1b" not in result.context + result.receipt()
    assert body(result.sources[0]).endswith("line 60.")
