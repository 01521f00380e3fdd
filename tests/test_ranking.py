"""The plain scorer defines the order, and the index is held equal to it."""

import random

import pytest

from atref._picker import bits, ranking
from atref._picker.pinyin import readings, syllables
from atref._picker.search import Searcher
from atref._picker.shard import Packer, Part, compacted


def plainly(paths, text, limit=99):
    query = ranking.parse(text)
    ranks = {path: rank for path in paths if (rank := ranking.rank(query, path))}
    return sorted(ranks, key=lambda path: ranking.order(path, ranks[path]))[:limit]


@pytest.mark.parametrize(
    ("query", "expected", "absent"),
    [
        ("note", "z/note note/ notes.md a_note.md n_o_t_e_x nxoxtxe nite.md note/x.md", "n/o/t/e.x"),
        ("NOTE", "b/note aa/note ab/note", ""),
        ("usse", "UserSession.ts user_service.py useless_e", ""),
        ("pasrer", "parser.py", "parsley.py"),
        ("abc", "abc", "abd"),
        ("src/view", "deep/down/src/view src/view.ts src/ui/view.ts src/view-old/x.ts", "view/src/x"),
        (r".\src\v", "src/v.ts", ""),
        ("src/", "src/a.py src/long-name.py src/s/b.py lib/src/c.py", "src/ srcx/a.py"),
        ("", "z/ README.md z/a/ z/b", ""),
        ("CAFÉ", "cafe\u0301.md", "cake.md"),
    ],
)
def test_the_order(query, expected, absent):
    assert plainly(sorted(expected.split() + absent.split()), query) == expected.split()


@pytest.mark.parametrize(
    ("query", "path", "marked"),
    [
        ("serv", "src/user_service.py", "src/user_SERVice.py"),
        ("usse", "users_service.py", "USers_SErvice.py"),
        ("sr/ue", "a/src/user.py", "a/SRc/UsEr.py"),
        ("é.m", "cafe\u0301.md", "cafE\u0301.Md"),
    ],
)
def test_positions_to_highlight(query, path, marked):
    positions = ranking.positions(path, ranking.rank(ranking.parse(query), path))
    assert "".join(letter.upper() if at in positions else letter for at, letter in enumerate(path)) == marked


def test_the_worked_example_in_the_docs():
    assert bits.from_values([5, 2, 3]) == [0b101, 0b110, 0b001]
    assert bits.flood(0b0001001, 0b1110110) == 0b1110110
    assert bits.flood(0b0001000, 0b1110110) == 0b1110000


def spelled(character, chance):
    """One of the ways to type it, right or nearly so."""
    sounds = [syllable for syllable, number in syllables().items() if number in readings(character)]
    if not sounds:
        return character
    sound = chance.choice(sounds)
    return chance.choice([character, sound, sound, sound[0], sound[:2], sound + "'", sound.replace("v", "u")])


@pytest.mark.parametrize("seed", range(18))
def test_the_index_agrees_with_the_plain_scorer(seed, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr("atref._picker.shard.SHARD_SIZE", chance.choice([8, 64, 4096]))
    accented = ["a", "B", "e\u0301", "é", "İ", "ſ", "Σ", "ß", " "]
    letters = ["aabAB_.1", "abcdAB-", "abかなÉ_🙂", accented, "西安先长行绿女嗯xaN'🙂", "重中山上𠀀〇丆sH."][seed % 6]
    # Spelling a name takes many more keystrokes, and each is more work for the plain scorer.
    is_han = seed % 6 >= 4
    lengths, entries, queries = ([1, 2, 2, 3, 6, 20], 100, 12) if is_han else ([2, 2, 6, 6, 30, 120], 300, 25)

    def word(longest):
        return "".join(chance.choices(letters, k=chance.randint(1, longest)))

    folders, packer, paths = [""], Packer(), set()
    for _ in range(entries):
        folder, name = chance.choice(folders), word(chance.choice(lengths)) + chance.choice(["", "", "/"])
        if not {folder + name.rstrip("/"), folder + name.rstrip("/") + "/"} & paths:
            paths.add(folder + name)
            packer.add(folder, [name])
            folders += [folder + name] if name.endswith("/") else []
    parts, searcher = packer.finish(), Searcher()
    for _ in range(queries):
        if chance.random() < 0.2:
            gone = chance.choice(sorted(paths))
            paths = {path for path in paths if path != gone and not (gone.endswith("/") and path.startswith(gone))}
            parts = compacted([Part(shard, bits.without(live, shard.subtree(gone))) for shard, live in parts])
        real = "/".join(chance.choice(sorted(paths)).split("/")[-chance.randint(1, 3) :])[:14]
        text = chance.choice([real, word(8), f"{word(2)}/{word(3)}", f"{word(1)}/{word(2)}/{word(2)}"])
        text = "".join(spelled(character, chance) for character in text)[:16]
        for typed in [text[:length] for length in range(len(text) + 1)] + [text[:-2]]:
            limit = chance.choice([1, 5, 50, 500])
            assert plainly(searcher.best(parts, ranking.parse(typed), limit), typed, limit) == plainly(
                paths, typed, limit
            )
