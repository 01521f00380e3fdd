"""How much of what a real change needed is sent by `@related` and `@trace`, and in how many tokens.

usage: scripts/bench changes CLONES TASKS.jsonl[.xz] [--every N] [--job edit|review|test]
       scripts/bench changes CLONES --from OWNER/NAME [--count N] > TASKS.jsonl

CLONES is a folder that has a git clone of each repository as OWNER/NAME or OWNER+NAME. They are only read.
The second form makes tasks from a repository's latest small commits. A task is one commit:

  {"repository": …, "commit": …, "jobs": […], "places": [[path, [line, …]], …], "others": […],
   "function": [path, name, first, last], "assertion": [path, line]}

A place is the lines that a hunk changes in the parent, or the line before an insertion. `others` are the places outside
`function`, the function that changes most. `assertion` is a line that the commit adds to a test.

  edit    the commit's subject, the function and `@related`; it needs the other places
  review  `@git:diff @related`, with only the function's file changed; it needs the places in other files
  test    `@trace` at the assertion, with only the test's file changed; it needs all the places
"""

import argparse
import json
import lzma
import re
import subprocess
import tempfile
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean

import atref
from atref._code.languages import code_files, definitions, language_of
from atref._files.roles import is_own_source, is_test

BUDGET = 8_000
MAX_FILES, MAX_PLACES, MAX_LINES = 4, 8, 80
ASSERTION = re.compile(r"assert|expect\s*\(|require\.|should|\bt\.(Error|Fatal)|EXPECT_|ASSERT_", re.IGNORECASE)


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True).stdout.decode(errors="replace")


def clone_of(clones, repository):
    flat = repository.replace("/", "+")
    return next(place for place in (clones / flat / "repo", clones / flat, clones / repository) if place.is_dir())


def hunks(clone, commit):
    """Each as its file, its lines in the parent, and the numbered lines that it adds."""
    for patch in git(clone, "diff", "-U0", "--no-renames", "--diff-filter=M", f"{commit}^", commit).split("\n+++ b/")[
        1:
    ]:
        path, _, body = patch.partition("\n")
        for hunk in re.finditer(r"^@@ -(\d+)(?:,(\d+))? \+(\d+).*\n((?:[-+\\].*\n?)*)", body, re.MULTILINE):
            first, count = int(hunk[1]), int(hunk[2] or 1)
            added = enumerate((line for line in hunk[4].split("\n") if line[:1] == "+"), int(hunk[3]))
            yield path, list(range(max(1, first), max(1, first) + max(1, count))), list(added)


def task_of(clone, repository, commit):
    changed = [hunk for hunk in hunks(clone, commit) if code_files([hunk[0]])]
    own = [hunk for hunk in changed if is_own_source(hunk[0])]
    places = [[path, numbers] for path, numbers, _ in own]
    paths = {path for path, _ in places}
    size = sum(len(numbers) + len(added) for _, numbers, added in own)
    if not places or len(paths) > MAX_FILES or len(places) > MAX_PLACES or size > MAX_LINES:
        return None
    task = {"repository": repository, "commit": commit, "places": places, "jobs": []}
    functions = []
    for path in sorted(paths):
        text = git(clone, "show", f"{commit}^:{path}")
        for one in definitions(language_of(path, text), text, len(text)):
            inside = [n for at, numbers in places for n in numbers if at == path and one.first <= n <= one.last]
            if inside and one.role == "function" and not one.minor and one.names[-1].isidentifier():
                functions.append((len(inside), [path, one.names[-1], one.first, one.last]))
    if functions:
        path, _, first, last = task["function"] = max(functions)[1]
        task["others"] = [[at, lines] for at, lines in places if at != path or lines[-1] < first or lines[0] > last]
        task["jobs"] += ["edit"] * bool(task["others"]) + ["review"] * (len(paths) > 1)
    checks = [[at, n] for at, _, added in changed if is_test(at) for n, line in added if ASSERTION.search(line)]
    if checks:
        task["assertion"] = checks[0]
        task["jobs"].append("test")
    return task if task["jobs"] else None


def latest_tasks(clones, repository, count):
    """`count` for each job, as far as the last thousand commits have them."""
    clone, left = clone_of(clones, repository), dict.fromkeys(("edit", "review", "test"), count)
    for commit in git(clone, "rev-list", "--no-merges", "--max-count=1000", "HEAD").split():
        task = task_of(clone, repository, commit)
        if task and (jobs := [job for job in task["jobs"] if left[job]]):
            left |= {job: left[job] - 1 for job in jobs}
            yield task | {"jobs": jobs}
        if not any(left.values()):
            return


def set_up(job, task, clones, scratch):
    """Returns the tree, the mentions, the words beside them, and the places that are needed."""
    root, commit = scratch / task["repository"].replace("/", "+"), task["commit"]
    if not root.exists():
        git(scratch, "clone", "--shared", "--no-checkout", clone_of(clones, task["repository"]), root)
    git(root, "checkout", "--force", "--detach", f"{commit}^")
    if job == "test":
        path, line = task["assertion"]
        git(root, "checkout", commit, "--", path)
        return root, "fix @trace", f"{path}:{line}:1: error: assertion failed", task["places"]
    path, name, first, _ = task["function"]
    if job == "edit":
        return root, f"@{path}#{name}:{first} @related", git(root, "log", "-1", "--format=%s", commit), task["others"]
    git(root, "checkout", commit, "--", path)
    return root, "review @git:diff @related", "", [place for place in task["others"] if place[0] != path]


def score(job, task, clones, scratch):
    """The share of the needed lines that are sent, and the tokens."""
    root, mentions, words, places = set_up(job, task, clones, scratch)
    prompt = f"{mentions}\n{words}"
    with atref.Workspace(root, cache=scratch / "cache") as workspace:
        result = workspace.expand(prompt, budget=BUDGET, pasted=[(len(mentions) + 1, len(prompt))])
    sent = defaultdict(str)
    for source in result.sources:
        sent[source.target] += source.content
    return mean(mean(f"\n{n}\t" in sent[path] for n in numbers) for path, numbers in places), result.tokens


def report(job, tasks, clones, scratch):
    by_project = defaultdict(list)
    for task in tasks:
        by_project[task["repository"]].append(score(job, task, clones, scratch))
    scores = [one for some in by_project.values() for one in some]
    each = ", ".join(f"{name} {mean(share for share, _ in some):.0%}" for name, some in by_project.items())
    shares, tokens = zip(*scores, strict=True)
    print(f"{job:7}{mean(shares):.1%} of {len(scores)} tasks in {mean(tokens):,.0f} tokens ({each})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("tasks", nargs="?")
    parser.add_argument("--from", dest="repository")
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--job", choices=["edit", "review", "test"])
    options = parser.parse_args()
    if options.repository:
        print(*map(json.dumps, latest_tasks(options.clones, options.repository, options.count)), sep="\n")
    elif not options.tasks:
        parser.error("give a file of tasks, or --from")
    else:
        with (lzma.open if options.tasks.endswith(".xz") else open)(options.tasks, "rt", encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        with tempfile.TemporaryDirectory() as folder:
            for name in [options.job] if options.job else ["edit", "review", "test"]:
                if some := list(islice((row for row in rows if name in row["jobs"]), 0, None, options.every)):
                    report(name, some, options.clones.resolve(), Path(folder))
