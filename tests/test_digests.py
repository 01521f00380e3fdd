"""Tables, JSON and logs that do not fit; values by their path; outlines that are asked for."""

import json
import random
import re

import pytest
from helpers import body, expand, fates, numbered, only, write
from producers import pdf, workbook

import atref
from atref._read.json_values import Scanner
from atref._read.logs import log_digest


def table(rows, delimiter=",", above=""):
    return above + "".join(delimiter.join(row) + "\n" for row in [["id", "商品", "price"], *rows])


def orders(count):
    return [[str(n), ["鼠标", "无线耳机", "显示器的支架"][n % 3], f"{n * 3}"] for n in range(count)]


@pytest.mark.parametrize("mode", ["inject", "auto"])
@pytest.mark.parametrize("count", [900, 20_000, 200_000])
def test_a_table_is_its_header_its_count_and_its_ends(root, mode, count):
    write(root, {"t.csv": table(orders(count))})
    source = only("@t.csv", budget=2000, mode=mode)
    assert (source.status, source.ranges) == ("outline", ((1, 11), (count - 3, count + 1)))
    assert body(source).startswith(f"[{count:,} rows of 3 columns, below this header]\n1\tid,商品,price\n2\t0,鼠标,0\n")
    assert f"[… {count - 15:,} more rows]" in source.content and f"{count:,} rows of 3 columns" in source.message


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("t.csv", table(orders(20_000), ";").replace("\n", "\r\n"), "gbk"),
        ("t.tsv", table(orders(20_000), "\t"), "utf-16"),
        ("t.csv", table(orders(20_000), above="Orders,,\n,,\n") + ",,\n\n", "utf-8-sig"),
        ("t.csv", table([[str(n), '"two\nlines, quoted"', "1"] for n in range(20_000)]), "utf-8"),
        ("t.csv", table(orders(20_000)).replace("\n", ",\n") + "  \n", "utf-8"),
        ("piped", table(orders(20_000)), "utf-8"),
    ],
    ids=["semicolons", "tabs", "a title", "line breaks in cells", "a last comma", "no name"],
)
def test_a_table_counts_the_same_however_it_was_saved(root, name, text, encoding):
    write(root, {name: text.encode(encoding)})
    source = only(f"@{name}")
    assert re.search(r"\[20,000 rows of 3 columns, below this header]\n\d\tid.商品.price,?\n", body(source))
    assert ("read as" in source.message) == (not encoding.startswith("utf-8"))


def test_a_search_of_a_table_carries_its_header(root):
    rows = [*orders(50), ["50", "键盘", "9"], *orders(50)]
    write(
        root, {"t.csv": table(rows, above="Orders\n"), "t.xlsx": workbook(A=orders(9), B=[["id", "item", "p"], *rows])}
    )
    assert body(only("@t.csv#/键盘/")).startswith("2\tid,商品,price\n…\n50\t47,")
    assert re.match(r"\d+\t\| id \| item \| p \|\n…\n", body(only("@t.xlsx#/键盘/")))


def test_a_workbook_is_a_sample_of_each_sheet(root):
    write(root, {"t.xlsx": workbook(Orders=[["id", "item", "p"], *orders(2000)], Totals=[["sum", "n"], [7, 8]])})
    source = only("@t.xlsx", budget=2000)
    assert source.status == "outline"
    assert re.search(r"Orders\n\[2,000 rows of 3.*\| 1999 \|.*Totals.*\| 7 \| 8 \|", source.content, re.DOTALL)


def test_a_digest_leaves_the_room_that_it_does_not_need_to_others(root):
    write(root, {"a.csv": table(orders(150)), "b.csv": table(orders(140)), "c.txt": numbered(900)})
    assert fates(expand("@a.csv @b.csv", budget=2500)) == ["a.csv: outline", "b.csv: whole"]
    write(root, {"a.csv": table(orders(900))})
    assert expand("@a.csv @c.txt", budget=2200).sources[1].tokens > 1800


def test_with_focus_off_there_are_no_digests(root):
    write(root, {"t.csv": table(orders(900)), "u.csv": table(orders(20_000))})
    assert fates(expand("@t.csv @u.csv", budget=2000, focus=False)) == ["t.csv: cut", "u.csv: too_large"]


DATA = {"orders": [{"sku": f"S{n}", "qty": n or None} for n in range(90_000)], "config": {"a.b": {"limit": [417, 9]}}}


@pytest.mark.parametrize("indent", [None, 2])
def test_json_is_its_shape_and_a_path_picks_a_value(root, indent):
    text = json.dumps(DATA, indent=indent)
    write(root, {"d.json": text})
    source = only("@d.json")
    assert source.status == "outline"
    assert body(source).split("\n")[1:5] == [
        "orders: array of 90,000",
        "orders.0: object of 2",
        'orders.0.sku: string, such as "S0", "S1", "S2"',
        "orders.0.qty: null or number, such as 1, 2, 3",
    ]
    number, _, line = body(only("@d.json#orders.89999.sku的值")).partition("\t")
    assert line.strip() == '"sku": "S89999"' and line in text.split("\n")[int(number) - 1]
    assert body(only("@d.json#config.a.b.limit.0")).split()[1:] == ["417"]
    assert "did you mean config?" in only("@d.json#confg").message
    assert only("@d.json#orders").reason == "too_large"


@pytest.mark.parametrize("item", [7, "a},b],", [1, [2], 3], {"a": {"b": 1}, "c": 2}], ids=str)
def test_a_huge_array_is_counted_exactly(root, item):
    write(root, {"d.json": json.dumps({"items": [item] * 400_001, "after": [1, 2]})})
    assert re.search(r"items: array of 400,001\n.*after: array of 2\n", only("@d.json").content, re.DOTALL)


def test_json_lines_and_json_with_comments(root):
    records = "".join(json.dumps({"id": n, "tags": ["a"]}) + "\n" for n in range(20_000))
    commented = '{\n  // Paths\n  "options": {"strict": true, /* and */ "paths": ["a",],},\n}\n'
    write(root, {"r.jsonl": records, "tsconfig.json": commented, "bad.json": '{"a": [1, }'})
    assert body(only("@r.jsonl")).startswith("(top): array of 20,000\n0: object of 2\n0.id: number")
    assert body(only("@r.jsonl#19999.id")) == '20000\t"id": 19999'
    assert body(only("@tsconfig.json#options.paths")) == '3\t"paths": ["a",]'
    assert (only("@bad.json#b").reason, "line 1" in only("@bad.json#b").message) == ("unreadable", True)


def test_json_whose_records_look_like_a_log_still_has_its_paths(root):
    records = [json.dumps({"level": "info", "msg": f"step {n}"}) for n in range(8)]
    write(root, {"array.json": "[\n" + ",\n".join(records) + "\n]\n", "lines.jsonl": "\n".join(records) + "\n"})
    assert body(only("@array.json#0.msg")) == '2\t"msg": "step 0"'
    assert body(only("@lines.jsonl#5.msg")) == '6\t"msg": "step 5"'
    assert only("@lines.jsonl#msg").reason == "no_symbol"
    assert "[the end of the log]" in body(only("@lines.jsonl#outline"))
    assert "[the end of the log]" in body(only("@array.json#outline"))
    write(root, {"own.json": '{"events": [\n' + ",\n".join(records) + '\n],\n"outline": "mine"}\n'})
    assert body(only("@own.json#outline")) == '11\t"outline": "mine"'


def test_the_scanner_reads_the_same_wherever_the_blocks_break(monkeypatch):
    monkeypatch.setattr("atref._read.json_values.BLOCK", 16)
    chance = random.Random(0)

    def value(depth):
        if depth == 0 or chance.random() < 0.3:
            return chance.choice([1234.5, None, True, "x" * chance.randrange(60), '"\\/*'])
        members = [value(depth - 1) for _ in range(chance.randrange(4))]
        return members if chance.random() < 0.5 else {f"k{n}": one for n, one in enumerate(members)}

    for _ in range(300):
        data = {"before": value(3), "wanted": value(3), "after": 1}
        text, size = json.dumps(data, indent=chance.choice([None, 1])), chance.randint(1, 40)
        scanner = Scanner(text[start : start + size] for start in range(0, len(text), size))
        for key in scanner.members():
            if key == "wanted":
                break
            scanner.skim()
        line, source = scanner.source(10**6)
        assert json.loads(f"{{{source}}}") == {"wanted": data["wanted"]}
        assert line == text.count("\n", 0, text.index('"wanted"')) + 1


YAML = """\
name: top
base: &base {retries: 3}
jobs:
  test:
    name: inner
    steps:
      - run: |
          make
          make test
      - uses: *base

  on: yes
---
second: 1
"""
TOML = """\
name = "top"
[tool.ruff]
select = [
  "B",  # ]
  "E",
]
text = '''
[not.a.table]
'''
[[jobs]]
name = "first"
[[jobs]]
name = "second"
[jobs.env]
a.b = 1
[tool.mypy]
strict = true
"""


@pytest.mark.parametrize(
    ("mention", "lines"),
    [
        ("a.yml#name", ((1, 1),)),
        ("a.yml#base.retries", ((2, 2),)),
        ("a.yml#jobs.test", ((4, 10),)),
        ("a.yml#jobs.test.steps.0", ((7, 9),)),
        ("a.yml#steps.1.uses", ((10, 10),)),
        ("a.yml#jobs.on", ((12, 12),)),
        ("a.yml#second", ((14, 14),)),
        ("a.toml#name", ((1, 1),)),
        ("a.toml#tool.ruff.select", ((3, 6),)),
        ("a.toml#tool", ((2, 9), (16, 17))),
        ("a.toml#jobs.1", ((12, 15),)),
        ("a.toml#jobs.1.env.a.b", ((15, 15),)),
        ("a.toml#not.a.table", "no_symbol"),
        ("bad.yml#a", "unreadable"),
        ("bad.toml#a", "unreadable"),
        ("deep.yml#a", "unreadable"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_path_picks_its_lines_in_yaml_and_toml(root, mention, lines, line_end):
    files = {"a.yml": YAML, "a.toml": TOML, "bad.yml": "a: [", "bad.toml": "a = [", "deep.yml": "a: " + "[" * 5000}
    write(root, {name: text.replace("\n", line_end) for name, text in files.items()})
    source = only(f"@{mention}")
    assert (source.reason or source.ranges) == lines


@pytest.mark.parametrize("name", ["a.yml", "a.toml", "a.json"])
def test_every_key_that_is_offered_expands(root, name):
    write(root, {"a.yml": YAML, "a.toml": TOML, "a.json": '{"a": {"b": [1]}, "c.d": 2}'})
    choices = atref.Workspace().complete(f"@{name}#", len(name) + 2).choices
    assert len(choices) > 3
    assert {one.status for one in expand("".join(choice.accept.text for choice in choices)).sources} == {"whole"}


def records(count, text):
    return "".join(f"2026-03-01 10:{n // 60 % 60:02}:{n % 60:02} {text.format(n)}\n" for n in range(count))


def failure(function):
    return f'ERROR unhandled\nTraceback (most recent call last):\n  File "a.py", line {{}}, in {function}\nKeyError: 1'


def log(scale):
    errors = records(3, failure("save")) + records(1, failure("load")) + records(1, "ERROR db-1 has expired")
    return records(scale, "INFO served {} with 0 errors") + errors + records(scale, "ERROR request a{0}f3c9e timed out")


@pytest.mark.parametrize("mode", ["inject", "auto"])
@pytest.mark.parametrize("scale", [300, 30_000])
def test_a_log_is_its_distinct_errors_and_its_end(root, mode, scale):
    write(root, {"app.log": log(scale) + records(1, "INFO stopping")})
    source = only("why did it crash? @app.log", budget=2000, mode=mode)
    lines = (root / "app.log").read_text().split("\n")
    assert source.status == "outline" and "distinct errors (4)" in source.message
    assert f"[×3 but for their numbers, first at line {scale + 1}, 2026-03-01 10:00:00; the last:]" in source.content
    assert f"[×{scale:,} but for their numbers, first at line {scale + 18}," in source.content
    for wanted in ("in save\n", "in load\n", "db-1 has expired", "INFO stopping"):
        assert wanted in source.content
    assert source.content.count("timed out") == 2 and "served" not in source.content
    assert all(lines[int(number) - 1] == text for number, text in re.findall(r"(?m)^(\d+)\t(.*)", source.content))


@pytest.mark.parametrize(
    "form",
    [
        "[2026-03-01T10:00:00Z] {level} {text}",
        "Mar  1 10:00:00 host app[7]: {level}: {text}",
        "{level}:root:{text}",
        "{level[0]}0301 10:00:00.1 main.go:7] {text}",
        '{{"time": "2026-03-01", "level": "{lower}", "msg": "{text}"}}',
        "time=2026-03-01 level={lower} msg={text}",
        "\x1b[32m10:00:00\x1b[0m {level} {text}",
    ],
)
def test_the_usual_forms_of_log(root, form):
    def line(level, text):
        return form.format(level=level, lower=level.lower(), text=text) + "\n"

    quiet = line("INFO", "served") * 3000
    source = atref.expand("@out", budget=900, attachments={"out": quiet + line("ERROR", "disk full") + quiet}).sources[
        0
    ]
    assert (source.status, "3001\t" in source.content, "errors (1)" in source.message) == ("outline", True, True)


def test_a_logs_digest_is_the_same_wherever_the_blocks_break():
    text, chance = log(40).replace("\n", "\r\n"), random.Random(0)
    expected = log_digest([text], "{number}\t{text}").whole()
    for size in chance.sample(range(1, 900), 40):
        blocks = [text[start : start + size] for start in range(0, len(text), size)]
        assert log_digest(blocks, "{number}\t{text}").whole() == expected


def test_a_question_about_a_log_gets_its_records_and_the_errors_too(root):
    write(root, {"app.log": log(40_000)})
    source = only("when was 31337 served? @app.log", budget=2000)
    assert source.status == "cut" and "31338\t2026-03-01 10:42:17 INFO served 31337 with" in source.content
    assert "served 31336 " in source.content and "db-1 has expired" in source.content


def test_over_the_budget_a_search_of_a_log_folds_its_repeats(root):
    write(root, {"app.log": log(30_000)})
    source = only("@app.log#/error /", budget=2000)
    assert (source.status, source.count) == ("cut", 30_005)
    assert "db-1 has expired" in source.content and source.content.count("timed out") == 1
    assert source.message == "30,005 matching records, folded into the 4 that differ in more than numbers"
    assert only("@app.log#/expired/").status == "whole"


@pytest.mark.parametrize("mode", ["inject", "auto"])
@pytest.mark.parametrize("count", [300, 30_000])
def test_a_folded_search_is_never_whole_and_is_the_same_at_any_size(root, count, mode):
    write(root, {"app.log": log(count)})
    source = only("@app.log#/error /", budget=2000, mode=mode)
    assert (source.status, source.count) == ("cut", count + 5)
    assert source.message.startswith(f"{count + 5:,} matching records, folded")


def test_a_search_is_not_folded_for_grep_or_with_focus_off(root):
    write(root, {"app.log": log(30_000)})
    assert "the newest" in only("@app.log#/error /", budget=2000, focus=False).message
    assert atref.Workspace(root).grep("timed out", limit=20).count("timed out") == 20


def test_a_digest_that_does_not_fit_says_how_much_it_lacks(root):
    words = [a + b for a in "ghijklmnop" for b in "qrstuvwxyz"]
    write(root, {"app.log": "".join(records(9, f"ERROR no {word}") for word in words)})
    source = only("@app.log", budget=500)
    assert re.search(r"\[… cut: \d+ more entries", source.content) and "left out to fit" in source.message
    assert "no pz" in source.content


@pytest.mark.parametrize("mode", ["inject", "auto"])
def test_an_outline_can_be_asked_for(root, mode):
    files = {
        "a.py": "class Cart(Base):\n    def add(self, item, *, count=1):\n        work()\n",
        "a.md": "# Guide\ntext\n## Use\n",
        "a.pdf": pdf("one", "two", bookmarks={2: "Usage"}),
        "a.csv": table(orders(2)),
        "a.json": '{"a": 1}',
        "a.txt": "plain",
        "own.md": "# Outline\nmine\n",
    }
    write(root, files)
    code, guide, book, rows, data, plain, own = expand(
        " ".join(f"@{name}#outline" for name in files), mode=mode
    ).sources
    assert (code.status, body(code)) == ("outline", "1-3 class Cart(Base)\n2-3  def add(item, count)")
    assert (body(guide), body(book)) == ("1-3 # Guide\n3  ## Use", "3-4 # Usage (page 2)")
    assert "2 rows of 3 columns" in rows.content and "a: number = 1" in data.content
    assert (plain.reason, "no outline" in plain.message) == ("no_symbol", True)
    assert (own.status, "mine" in own.content) == ("whole", True)


def test_outlines_in_other_languages_carry_signatures(root):
    pytest.importorskip("ast_grep_py")
    write(root, {"a.go": "func (c *Cart) Add(n int) {\n}\n", "a.c": "int *find(char *s,\n  int n) {\n}\n"})
    assert [body(one) for one in expand("@a.go#outline @a.c#outline").sources] == [
        "1-2 func Cart.Add(n int)",
        "1-3 function find(char *s, int n)",
    ]


def test_an_exact_time_finds_its_record_and_those_around_it(root):
    times = (f"2024-05-01 {n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(70_000))
    write(root, {"app.log": "".join(f"{time} INFO served a page to a client\n" for time in times)})
    source = only("what happened at 08:20:15? @app.log", budget=1500)
    assert all(f"2024-05-01 08:20:{second} " in source.content for second in (14, 15, 16))


def test_matches_that_are_alike_are_all_sent_while_there_is_room_and_else_counted(root):
    write(root, {"a.log": (records(400, "INFO served {}") + records(9, "INFO deployed 1.{}.0")) * 9})
    assert only("what was deployed? @a.log", budget=8000).content.count("INFO deployed") >= 81
    source = only("what was deployed? @a.log", budget=500)
    matching, _, _ = source.content.partition(" more match as well as the best]")
    more = int(matching.rpartition(" ")[2])
    assert matching.count("INFO deployed") + more == 81 and f"{more} more match" in source.message


def test_a_server_error_in_an_access_log_is_an_error(root):
    line = '10.0.0.1 - - [01/May/2024:10:00:00 +0000] "GET /a HTTP/1.1" {} 512\n'
    write(root, {"access.log": line.format(200) * 4000 + line.format(500) + line.format(200) * 4000})
    assert "records marked as errors: 1," in only("@access.log").content and "\n4001\t" in only("@access.log").content


def test_a_sheets_header_is_found_under_its_title(root):
    write(root, {"t.xlsx": workbook(A=[["Orders of May"], [], ["id", "item", "p"], *orders(900), ["1", "Zelda", "2"]])})
    for prompt in ("@t.xlsx#/Zelda/", "Zelda @t.xlsx", "@t.xlsx"):
        assert "| id | item | p |" in only(prompt, budget=600).content
    assert "[901 rows of 3 columns" in only("@t.xlsx#outline").content
