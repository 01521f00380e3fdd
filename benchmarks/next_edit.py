"""How often the file that is edited next comes first, with `active_first` and without, over real commits.

Each commit is replayed in a scratch clone. The picker is asked with its parent checked out and the clock set to the
parent's time, so git's log and the disk hold only the past. The commit's modified files are then looked for and edited
one by one, in a random order, since git does not record the real one. So the first is asked for in a clean tree, and
the later ones while the earlier are changed.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean
from unittest import mock

from measure import Report
from picker import queries

import atref

# A larger commit is a tool's work. Nobody picks its files one at a time.
MAX_FILES = 10
BYSTANDER = "a file that the commit leaves alone"


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True).stdout.decode()


def commits(clone):
    """Each commit that modified a few files, newest first: its id, its parent's, and those files."""
    for line in git(clone, "rev-list", "--no-merges", "--min-parents=1", "--parents", "HEAD").splitlines():
        commit, parent = line.split()
        fields = git(clone, "diff", "--name-status", "--no-renames", "-z", parent, commit).split("\0")[:-1]
        modified = [path for status, path in zip(fields[::2], fields[1::2], strict=True) if status == "M"]
        if modified and len(fields) // 2 <= MAX_FILES:
            yield commit, parent, modified


def ask(workspace, path, chance):
    """For each kind of query, whether the file came first without and with."""
    name = path.rpartition("/")[2]
    for kind, text in {"empty": "", "3 letters": name[:3], **queries(path, chance)}.items():
        firsts = (workspace.find(text, limit=1, active_first=is_on).matches for is_on in (False, True))
        yield kind, [[match.path for match in first] == [path] for first in firsts]


def replay(clone, count, skip, chance):
    wins = defaultdict(lambda: defaultdict(list))
    history = [one for one, _ in zip(commits(clone), range(skip + count), strict=False)][skip:]
    for commit, parent, modified in reversed(history):
        git(clone, "checkout", "--quiet", "--force", "--detach", parent)
        now = int(git(clone, "log", "-1", "--format=%ct"))
        others = sorted(set(git(clone, "ls-files", "-z").split("\0")[:-1]).difference(modified))
        chance.shuffle(modified)
        for turn, path in enumerate(modified):
            wanted = {"a later file of a commit" if turn else "the first file of a commit": path}
            if not turn:
                wanted[BYSTANDER] = chance.choice(others)
            with mock.patch("atref._picker.activity.time", wraps=time) as clock, atref.Workspace(clone) as workspace:
                clock.time.return_value = now
                for group, target in wanted.items():
                    for kind, won in ask(workspace, target, chance):
                        wins[group][kind].append(won)
            git(clone, "restore", f"--source={commit}", "--", f":(literal){path}")
    return wins


def shares(results):
    return [100 * mean(column) for column in zip(*results, strict=True)]


def run(wins, report):
    edited = defaultdict(list)
    for group, kinds in wins.items():
        print(f"     {group} ({len(kinds['stem'])} files)")
        for kind, results in kinds.items():
            print("       {:13} {:5.1f}% without, {:5.1f}% with".format(kind, *shares(results)))
            if group != BYSTANDER:
                edited[kind] += results
    for kind, results in edited.items():
        without, with_it = shares(results)
        report.at_least(
            f"edited file first, points gained, {kind}", with_it - without, 0, f"{without:.1f}%, {with_it:.1f}%"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path, help="it is only read, and may be bare")
    parser.add_argument("--commits", type=int, default=200, help="how many of the latest to replay")
    parser.add_argument("--skip", type=int, default=0, help="how many of the very latest to leave out")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Report() as report:
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", arguments.repository.resolve(), "clone")
        run(replay(Path(folder, "clone"), arguments.commits, arguments.skip, random.Random(arguments.seed)), report)
