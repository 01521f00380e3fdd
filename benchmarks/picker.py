"""The picker beside fzf, frizbee and ripgrep, on a folder or on a list of paths (one a line; it may be .xz)."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import frizbee
from measure import BIN, Report, command, p95, peak_megabytes, side_by_side, timed
from trees import chinese_paths, empty_files, tree

import atref

LARGE = 500_000
# For (a tree below LARGE, a larger one).
TARGETS = {"fzf": (8, 10), "frizbee": (1.5, 0.667), "memory": (40, 400), "warm": (1, 3)}


def queries(path, chance):
    """What someone who wants this file might type, by class."""
    *folders, name = path.lower().split("/")
    stem = name.rpartition(".")[0] or name
    words = re.findall(r"[A-Z]+[a-z]*|[a-z]+|[0-9]+", path.rpartition("/")[2][: len(stem)])
    found = {"prefix": name[: max(3, len(name) * 2 // 3)], "stem": stem}
    if folders:
        found["dir/name"] = f"{chance.choice(folders[-2:])}/{stem}"
    if len(words) > 1:
        found["abbreviation"] = "".join(word[: chance.randint(1, 3)] for word in words).lower()
    if len(stem) > 4:
        at = chance.randrange(1, len(stem) - 1)
        edit = chance.choice([stem[at + 1] + stem[at], stem[at + 1], chance.choice("aeinost") + stem[at + 1]])
        found["typo"] = stem[:at] + edit + stem[at + 2 :]
    return found


def fzf(list_file, query, *flags):
    words = [BIN / "fzf", "--scheme=path", "--no-extended", "-i", "--filter", query, *flags]
    with open(list_file) as paths:
        return subprocess.run(words, stdin=paths, capture_output=True, text=True).stdout


def keystrokes(workspace, files, list_file, count, seed):
    """Milliseconds for each keystroke of typed names, abbreviations and dir/name queries. Each is timed once."""
    chance, typed = random.Random(seed), []
    for number, path in enumerate(chance.sample(files, count)):
        options = queries(path, chance)
        text = options.get(["stem", "abbreviation", "dir/name"][number % 3], options["stem"])[:20]
        typed += [text[:length] for length in range(1, len(text) + 1)]
    times = {"atref": [1e3 * timed(lambda text=text: workspace.find(text)) for text in typed]}
    workspace.close()
    haystacks = frizbee.Haystacks(files)

    def with_frizbee(text):
        return frizbee.Matcher(text, max_items=50, casing="ignore").match_list_parallel(haystacks, 2)

    times["frizbee"] = [1e3 * timed(lambda text=text: with_frizbee(text)) for text in typed]
    # fzf reads the list anew for each run, so it gets an even sample of the keystrokes.
    reports = [fzf(list_file, text, "--bench", "1ms") for text in typed[:: max(1, len(typed) // 150)]]
    times["fzf"] = [float(re.search(r"avg: ([\d.]+)ms", report)[1]) for report in reports]
    return times


def top_one(workspace, files, list_file, count, seed):
    chance, wins = random.Random(seed), defaultdict(lambda: defaultdict(list))
    for path in chance.sample(files, count):
        for kind, text in queries(path, chance).items():
            wins[kind]["atref"].append([match.path for match in workspace.find(text, limit=1).matches] == [path])
            wins[kind]["fzf"].append(fzf(list_file, text).partition("\n")[0] == path)
    return {kind: {engine: 100 * mean(won) for engine, won in both.items()} for kind, both in wins.items()}


def cold(root):
    with atref.Workspace(root) as workspace:
        workspace.find("x")


def run(root, scratch, arguments, report):
    rg = command("rg", "--files", "--hidden", ".", cwd=root)
    files = sorted(line.removeprefix("./") for line in rg().decode().splitlines() if "/.git/" not in line)
    list_file = scratch / "paths.txt"
    list_file.write_text("\n".join(files))
    target = {name: values[len(files) > LARGE] for name, values in TARGETS.items()}
    print(f"{len(files):,} files")

    ours, peer = side_by_side(lambda: cold(root), rg, rounds=3)
    report.at_most("cold build, × rg --files", ours / peer, 5, f"{ours:.2f} s, {peer:.2f} s")

    typing = "import atref, sys; w = atref.Workspace(); [w.find(t[:n]) for t in sys.argv[1:] for n in range(len(t))]"
    texts = [text for path in files[:: len(files) // 15] for text in queries(path, random.Random(0)).values()]
    (scratch / "empty").mkdir()
    full, empty = (peak_megabytes(sys.executable, "-c", typing, *texts, cwd=at) for at in (root, scratch / "empty"))
    report.at_most("peak memory that the index adds, MB", full - empty, target["memory"])

    wanted = queries(files[len(files) // 2], random.Random(0))["stem"]
    ours, peer = side_by_side(
        command(BIN / "atref", "find", wanted, "--root", root, env={"XDG_CACHE_HOME": str(scratch)}),
        command("sh", "-c", 'rg --files . | "$0" -f "$1"', BIN / "fzf", wanted, cwd=root),
        rounds=9,
    )
    report.at_least(
        "warm `atref find`, times faster than rg | fzf", peer / ours, target["warm"], f"{ours:.2f} s, {peer:.2f} s"
    )

    with atref.Workspace(root) as workspace:
        if arguments.targets:
            shares = top_one(workspace, files, list_file, arguments.targets, arguments.seed)
            for kind, share in shares.items():
                report.at_least(
                    f"top-1 lead, {kind}", share["atref"] - share["fzf"], -5, "{atref:.0f}%, {fzf:.0f}%".format(**share)
                )
            ours, peer = (mean(share[engine] for share in shares.values()) for engine in ("atref", "fzf"))
            report.at_least("top-1 lead over all classes", ours - peer, 4, f"{ours:.0f}%, {peer:.0f}%")
        workspace.find("")
        workspace.find("")
        times = keystrokes(workspace, files, list_file, arguments.typed, arguments.seed + 1)
    for engine, some in times.items():
        print(f"     {engine:8} p50 {median(some):6.2f} ms  p95 {p95(some):6.2f} ms  ({len(some)} keystrokes)")
    report.at_least("p95, times faster than fzf", p95(times["fzf"]) / p95(times["atref"]), target["fzf"])
    report.at_most("p95, × frizbee", p95(times["atref"]) / p95(times["frizbee"]), target["frizbee"])
    if arguments.save:
        arguments.save.write_text(json.dumps({"files": len(files), "times": times}))


def in_pinyin(path):
    """What someone who wants this file might type without leaving the Latin keyboard, by class."""
    from pypinyin import lazy_pinyin

    *folders, name = path.rpartition(".")[0].split("/")
    syllables = lazy_pinyin(name, errors=list)
    found = {"syllables": "".join(syllables), "initials": "".join(syllable[0] for syllable in syllables)}
    if folders:
        found["dir/name"] = "".join(lazy_pinyin(folders[-1])) + "/" + found["syllables"]
    return found


def run_pinyin(scratch, arguments, report):
    files = chinese_paths(arguments.chinese, arguments.seed)
    root = empty_files(files, scratch)
    times, wins = [], defaultdict(list)
    with atref.Workspace(root) as workspace:
        print(f"{len(files):,} Chinese names, indexed in {timed(workspace.find):.2f} s")
        for path in random.Random(arguments.seed).sample(files, arguments.typed):
            for kind, text in in_pinyin(path).items():
                typed = [text[:length] for length in range(1, min(len(text), 20) + 1)]
                times += [1e3 * timed(lambda some=some: workspace.find(some)) for some in typed]
                wins[kind].append(path in [match.path for match in workspace.find(text, limit=10).matches])
    for kind, won in wins.items():
        print(f"     among the first ten, {kind}: {100 * mean(won):.0f}%")
    report.at_most("a keystroke in pinyin, p95 ms", p95(times), 20, f"p50 {median(times):.1f}, {len(times)} keystrokes")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("tree", type=Path, nargs="?")
    source.add_argument("--chinese", type=int, metavar="N", help="type pinyin instead, among N made-up Chinese names")
    parser.add_argument("--typed", type=int, default=120, help="how many queries to type")
    parser.add_argument(
        "--targets", type=int, default=200, help="how many files to look for in the top-1 test; 0 skips it"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--save", type=Path, help="write the keystroke times here, for picker_plot.py")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        if arguments.chinese:
            run_pinyin(Path(folder), arguments, report)
        else:
            run(tree(arguments.tree, Path(folder)), Path(folder), arguments, report)
