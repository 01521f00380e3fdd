"""Finding a definition by its name: as a whole process beside ripgrep, and key by key in the menu. Then its uses.

usage: scripts/bench symbols FOLDER      A Python project, such as Django. It needs ripgrep.
"""

import argparse
import json
import os
import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from measure import BIN, Report, command, p95, side_by_side, timed

import atref

KEYSTROKE_MS = 16


def expanding(prompt, root, cache):
    return command(BIN / "atref", "expand", prompt, "--format", "json", cwd=root, env={"XDG_CACHE_HOME": cache})


def settled(workspace, text):
    while (found := workspace.complete(text, len(text))).building:
        time.sleep(0.02)
    return found


def sample_of_names(workspace, chance):
    """Qualified names of functions, from the menus of some of the files."""
    files = workspace.glob("**/*.py")
    menus = (workspace.complete(f"@{path}#", len(path) + 2) for path in chance.sample(files, min(200, len(files))))
    choices = [chance.choice(menu.choices) for menu in menus if menu]
    return [one.match.path.partition("#")[2].partition(":")[0] for one in choices if one.detail.startswith("def")]


def processes(root, names, workspace, report):
    unique = [name for name in names if [one.status for one in workspace.expand(f"@#{name}").sources] == ["whole"]][:5]
    path = workspace.expand(f"@#{unique[0]}").sources[0].target
    with tempfile.TemporaryDirectory() as cache:
        start_up = expanding(f"@{path}:1-1", root, cache)
        prose = expanding("@pytest.fixture", root, cache)
        with_prose, without = side_by_side(prose, start_up, rounds=9)
        print(f"     a name that stays prose, with no index: {with_prose - without:+.2f} s")
        print(f"     the first @#name, which builds the index: {timed(expanding(f'@#{unique[0]}', root, cache)):.1f} s")
        ratios, rows = [], []
        for name in unique:
            ask = expanding(f"@#{name}", root, cache)
            assert json.loads(ask())["sources"][0]["status"] == "whole"
            search = command("rg", "-n", f"def {name.rpartition('.')[2]}", ".", cwd=root)
            rows.append(side_by_side(ask, search, start_up, prose, rounds=9))
            ratios.append(rows[-1][0] / (2 * rows[-1][1] + rows[-1][2]))
        following(root, unique, cache, report)
    ours, theirs, starting, with_prose = map(median, zip(*rows, strict=True))
    detail = f"{ours * 1000:.0f} ms; rg {theirs * 1000:.0f} ms, start-up {starting * 1000:.0f} ms"
    report.at_most("@#name with a warm cache, × (2 × rg + start-up)", median(ratios), 1, detail)
    print(f"     a name that stays prose, with the index: {with_prose - starting:+.2f} s")


def processor_seconds(*runs, rounds=3):
    """The median of each command. They take turns."""

    def spent(run):
        before = os.times()
        run()
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    for run in runs:
        run()
    return [median(times) for times in zip(*([spent(run) for run in runs] for _ in range(rounds)), strict=True)]


def following(root, names, cache, report, rounds=3):
    """`@uses:` beside the definition alone, and `@related` beside a question about it."""
    forms = "@uses:{}", "@#{}", "@#{} @related", "how does {} work? @codebase"
    rows = [
        processor_seconds(*(expanding(form.format(name), root, cache) for form in forms), rounds=rounds)
        for name in names
    ]
    for label, ours, theirs, target in (("@uses:, × @#name", 0, 1, 2), ("@related, × @codebase", 2, 3, 1.5)):
        detail = ", ".join(f"{row[ours]:.2f} s / {row[theirs]:.2f} s" for row in rows)
        report.at_most(f"{label} in processor time", median(row[ours] / row[theirs] for row in rows), target, detail)


def keystrokes(workspace, names, report):
    for label, sigil in (("after @#", "@#"), ("below the paths", "@")):
        times, found = [], 0
        for name in names:
            for length in range(1, len(name) + 1):
                text = sigil + name[:length]
                times.append(timed(lambda text=text: workspace.complete(text, len(text))) * 1000)
            menu = workspace.complete(sigil + name, len(sigil + name))
            found += bool(menu) and any(f"#{name}" in one.match.path for one in menu.choices)
        detail = f"median {median(times):.1f} ms of {len(times)}; {found} of {len(names)} names are in the last menu"
        report.at_most(f"a keystroke {label}, p95 in ms", p95(times), KEYSTROKE_MS, detail)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    root = parser.parse_args().folder
    cache = tempfile.mkdtemp()
    with Report() as report:
        for state in ("no", "a warm"):
            with atref.Workspace(root, cache=cache) as workspace:
                workspace.find()
                print(f"     the menu's symbols with {state} cache: {timed(lambda: settled(workspace, '@#')):.1f} s")
        with atref.Workspace(root, cache=cache) as workspace:
            settled(workspace, "@#")
            names = sample_of_names(workspace, random.Random(7))
            keystrokes(workspace, names, report)
            processes(root, names, workspace, report)
        shutil.rmtree(cache)


if __name__ == "__main__":
    main()
