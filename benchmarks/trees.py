"""A tree to measure on."""

import lzma
import random
import time


def tree(given, scratch):
    """`given` is a folder, or a list of paths (one a line; it may be .xz), which become empty files under `scratch`."""
    if given.is_dir():
        return given.resolve()
    with (lzma.open if given.suffix == ".xz" else open)(given, "rt", encoding="utf-8") as lines:
        return empty_files(filter(None, lines.read().split("\n")), scratch)


def chinese_paths(count, seed):
    """Made-up paths, from pypinyin's list of words, with some of the Latin letters and digits that real ones have."""
    from pypinyin.constants import PHRASES_DICT

    chance = random.Random(seed)
    words = chance.sample(sorted(word for word in PHRASES_DICT if len(word) == 2), 3000)
    folders, paths = [""], set()
    while len(folders) < count // 20:
        folders.append(chance.choice(folders[: len(folders) // 10 + 1]) + chance.choice(words) + "/")
    while len(paths) < count:
        stem = "".join(chance.choices(words, k=chance.randint(1, 5)))
        before, after = chance.choice(["", "", "", "API", "2024-"]), chance.choice(["", "", "v2", "_01"])
        paths.add(chance.choice(folders) + before + stem + after + chance.choice([".md", ".docx", ".xlsx", ".pdf"]))
    return sorted(paths)


def empty_files(paths, scratch):
    root = scratch / "tree"
    for path in [*paths, ".gitignore"]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()
    # Folders that changed in the last two seconds are always listed again.
    time.sleep(2.5)
    return root
