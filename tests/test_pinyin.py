"""Chinese names are found by how they are read."""

import subprocess
import sys

import pytest
from helpers import eventually, write
from test_ranking import plainly

import atref
from atref._picker import pinyin, ranking


def paths(workspace, query):
    return [match.path for match in workspace.find(query).matches]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("xuqiu", "文档/[需求]说明.md"),
        ("xqsm", "文档/[需求说明].md"),
        ("wendang/xuq", "[文档]/[需求]说明.md"),
        ("需qiu", "文档/[需求]说明.md"),
        ("XuQiuShu", "[需求说]明.md"),
        ("xqshm.md", "[需求说明.md]"),
        ("xu'qiu", "[需求]说明.md"),
        ("x’q’", "[需求]说明.md"),
        ("xvqiu", "[需求]说明.md"),
        ("xuqiushuoming", "[需求]规格[说明]书.md"),
        ("xuqiushuoming", "[需求說明].md"),
        ("apisj", "[API设计]v2.md"),
        ("api'she'ji", "[API设计]v2.md"),
        ("sheji", "API[设计]v2.md"),
        ("sjv2", "API[设计v2].md"),
        ("zhongyao", "[重要].md"),
        ("chonggou", "[重构].md"),
        ("yinhang", "[银行].md"),
        ("lvse", "[绿色].css"),
        ("nuxing", "[女性].md"),
        ("celve", "[策略].md"),
        ("celue", "[策略].md"),
        ("celüe", "[策略].md"),
        ("wd/", "[文档]/a.md"),
        ("docs/wendang/", "[docs]/[文档]/a.md"),
        ("wendang", "[文档]/a.md"),
        ("jihua", "cafe\u0301[计划].md"),
    ],
)
def test_what_is_highlighted(query, marked):
    path = marked.replace("[", "").replace("]", "")
    positions = ranking.positions(path, ranking.rank(ranking.parse(query), path))
    shown = "".join(f"[{letter}]" if at in positions else letter for at, letter in enumerate(path))
    assert shown.replace("][", "") == marked


@pytest.mark.parametrize(
    ("query", "expected", "absent"),
    [
        ("xq", "xq xq-long-name.md a_xq.md x_query.py 需求.md 新需求.md axbq.md 需要请假.md", "求学.md"),
        ("xuqiu", "xuqiu-notes.txt 需求.md xuqui.md", "需要.md"),
        ("rq", "日期表.md 需求.md", ""),
        ("shan", "山.md 四海安宁", "水.md"),
        ("xi'an", "西安.md", "先.md"),
        ("wd/x", "web_docs/x.md 文档/x.md 文档/需求.md", ""),
        ("wendang/", "wendang/z.md a/wendang/z.md 文档/z.md a/文档/z.md", "文档库/z.md"),
        ("a'b", "a'b.md", "ab.md"),
        ("xu" * 2000, "", "需求.md"),
    ],
    ids=lambda value: value[:10],
)
def test_the_order(query, expected, absent):
    assert plainly(sorted(expected.split() + absent.split()), query) == expected.split()


def test_a_mention_is_completed_to_the_real_name(root):
    write(root, {"文档/需求说明.md": "要快", "文档/周会.md": "", "old/文档/草稿.md": ""})
    with atref.Workspace() as workspace:
        assert paths(workspace, "wendang/") == ["文档/周会.md", "文档/需求说明.md"]
        for draft in ("看 @xu'qiu", "看 @wendang/xuq", "看 @需qiu", "看 @xqsm.md"):
            edit = workspace.complete(draft, len(draft)).choices[0].accept
            assert "要快" in workspace.expand(draft[: edit.start] + edit.text).context


def test_changes_and_the_saved_index(root, home, monkeypatch):
    monkeypatch.setattr("atref._picker.index.FRESH_S", 0)
    write(root, [f"d{number}/x" for number in range(50)])
    with atref.Workspace(cache=home / "cache") as workspace:
        assert paths(workspace, "sheji") == []
        write(root, ["d1/设计.md"])
        assert paths(workspace, "sheji") == ["d1/设计.md"]
        (root / "d1/设计.md").rename(root / "d2/计划.md")
        assert (paths(workspace, "sheji"), paths(workspace, "jh")) == ([], ["d2/计划.md"])
    for _ in range(2):
        with atref.Workspace(cache=home / "cache") as workspace:
            assert paths(workspace, "jihua") == ["d2/计划.md"]


def test_an_index_saved_under_another_table_is_built_again(root, home, monkeypatch):
    monkeypatch.setattr("atref._picker.stamps.SETTLE_NS", 0)
    write(root, [f"d{number}/设计.md" for number in range(50)])
    with monkeypatch.context() as earlier:
        earlier.setattr(pinyin, "edition", lambda: 1)
        earlier.setattr("atref._picker.shard.readings", lambda _: (1,))
        with atref.Workspace(cache=home / "cache") as workspace:
            assert paths(workspace, "sheji") == []
            eventually(lambda: list(home.glob("cache/*.index")))
    with atref.Workspace(cache=home / "cache") as workspace:
        assert len(paths(workspace, "sheji")) == 50


@pytest.mark.parametrize(("name", "opened"), [("café-かな.md", False), ("需求.md", True)])
def test_the_table_is_opened_only_for_a_han_name(root, name, opened):
    write(root, [name])
    script = (
        "import sys, atref; opened = [];"
        "sys.addaudithook(lambda event, details: event == 'open' and opened.append(str(details[0])));"
        "[atref.Workspace().find(query) for query in ('xuqiu', '需qiu', 'a/xq', 'wd/')];"
        "print(any('pinyin_dict' in path for path in opened), 'pypinyin' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == f"{opened} False\n"


def test_the_file_that_is_read_says_what_pypinyin_does():
    import pypinyin

    names = {number: syllable for syllable, number in pinyin.syllables().items()}
    for character in map(chr, range(0x4E00, 0x9FA6, 7)):
        found = pypinyin.pinyin(character, style=pypinyin.NORMAL, heteronym=True, errors="ignore")
        expected = [one.replace("ê", "e") for some in found for one in some][: pinyin.MAX_READINGS]
        assert [names[number] for number in pinyin.readings(character)] == expected
