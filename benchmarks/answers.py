"""How often the lines that answer a question are sent: by atref, by atref with no focus, and by plain BM25.

usage: scripts/bench answers QUESTIONS.jsonl[.xz] [--every N] [--only atref|no-focus|bm25] [--suite NAME]

A row about code is {"question": …, "places": [[path, [line, …]], …]} with either "root", a folder, or "release", a
pinned wheel such as "django==4.2". It may name the "glob" to ask about. A place counts if all its lines are sent.
A row about a document is {"name": …, "text": …, "questions": [[question, words of the answer], …]}.
"""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from statistics import mean

import bm25s

import atref

DOWNLOADS = Path(__file__).parent / "downloads"
# name: (budget, whether only the first line is asked, whether only the file with the first place is mentioned)
SUITES = {
    "package-32k": (32_000, False, False),
    "package-8k": (8_000, False, False),
    "package-8k-title": (8_000, True, False),
    "file-2400": (2_400, False, True),
}
LARGE_FILE_BYTES = 36_000
DOCUMENT_BUDGET = 2_000
WINDOW_LINES = 40


def unpacked(release):
    folder = DOWNLOADS / release.replace("==", "-")
    platforms = [f"--platform=manylinux{name}_x86_64" for name in ("1", "2010", "2014")]
    for python in () if folder.exists() else ("3.9", "3.7", "3.6"):
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--no-deps", "--only-binary=:all:", f"--python-version={python}", *platforms, "--dest", scratch]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, release], capture_output=True)
            for wheel in Path(scratch).glob("*.whl"):
                with zipfile.ZipFile(wheel) as archive:
                    archive.extractall(folder, [name for name in archive.namelist() if name.endswith(".py")])
                return folder
    return folder if folder.exists() else sys.exit(f"pip could not download {release}")


@lru_cache(1)
def workspace_at(root):
    return atref.Workspace(root)


def by_atref(root, pattern, question, budget, focus=True):
    """What is sent of each file."""
    settings = atref.Settings(budget=budget, focus=focus)
    result = workspace_at(root).expand(f"@{pattern}", settings=settings, question=question)
    assert result.budget.used <= budget
    return {source.target: source.content for source in result.sources}


def without_focus(*arguments):
    return by_atref(*arguments, focus=False)


def tokenized(texts):
    # Words, with each Han character as one.
    pattern = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]{2,}"
    return bm25s.tokenize(texts, token_pattern=pattern, return_ids=False, show_progress=False)


@lru_cache(2)
def windows_of(root, pattern):
    """A document's paragraphs are its lines, so each is a window."""
    size, windows = 1 if pattern.endswith(".md") else WINDOW_LINES, []
    for path in sorted(root.glob(pattern)):
        rows = [f"\n{number}\t{line}" for number, line in enumerate(path.read_text("utf-8").split("\n"), 1)]
        name = path.relative_to(root).as_posix()
        windows += [(name, "".join(rows[start : start + size])) for start in range(0, len(rows), size)]
    index = bm25s.BM25()
    index.index(tokenized([text for _, text in windows]), show_progress=False)
    return windows, index


def by_bm25(root, pattern, question, budget):
    windows, index = windows_of(root, pattern)
    sent = defaultdict(str)
    (words,) = tokenized([question])
    for number in index.get_scores(words).argsort()[::-1] if words else ():
        name, text = windows[number]
        budget -= atref.estimate_tokens(text if name in sent else name + text)
        if budget < 0:
            break
        sent[name] += text
    return sent


def code_scores(row, send, suites):
    root = Path(row["root"]) if "root" in row else unpacked(row["release"])
    first = row["places"][0][0]
    for name in suites:
        budget, only_title, only_file = SUITES[name]
        if only_file and (root / first).stat().st_size <= LARGE_FILE_BYTES:
            continue
        question = row["question"].split("\n")[0] if only_title else row["question"]
        sent = send(root, first if only_file else row.get("glob", "**/*.py"), question, budget)
        found = []
        for path, numbers in row["places"]:
            lines = (root / path).read_text("utf-8").split("\n")
            if path == first or not only_file:
                found.append(all(f"\n{number}\t{lines[number - 1]}" in sent.get(path, "") for number in numbers))
        yield name, mean(found)


def document_scores(row, send, every):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "book.md").write_text(row["text"], "utf-8")
        for question, answer in row["questions"][::every]:
            yield row["name"], answer in send(Path(folder), "book.md", question, DOCUMENT_BUDGET).get("book.md", "")


if __name__ == "__main__":
    senders = {"atref": by_atref, "no-focus": without_focus, "bm25": by_bm25}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("questions")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    parser.add_argument("--only", choices=senders, action="append")
    parser.add_argument("--suite", choices=SUITES, action="append")
    given = parser.parse_args()
    with (lzma.open if given.questions.endswith(".xz") else open)(given.questions, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    code = [row for row in rows if "places" in row][:: given.every]
    for sender in given.only or senders:
        scores = defaultdict(list)
        for row in [*code, *(row for row in rows if "text" in row)]:
            if "places" in row:
                found = code_scores(row, senders[sender], given.suite or SUITES)
            else:
                found = document_scores(row, senders[sender], given.every)
            for name, score in found:
                scores[name].append(score)
        print(f"{sender:9}", *(f"{name} {mean(some):.1%} of {len(some)}" for name, some in scores.items()), sep="  ")
