"""How well the text of web pages is chosen. No data is in this repository.

ARTICLES is a checkout of github.com/scrapinghub/article-extraction-benchmark (Scrapinghub; MIT). Sorted by name, its
even pages were used for tuning. The score is the benchmark's own: shared runs of four words.
"""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import harmonic_mean, mean, median
from typing import NamedTuple

import httpx2
import toktok
import turbohtml
from measure import Report

import atref

SETTINGS = atref.Settings(budget=10_000_000)
LINK_ADDRESS = re.compile(r"(?<=\])\((?:[^()\n]|\([^()\n]*\))*\)")


class Score(NamedTuple):
    precision: float
    recall: float
    tokens: int
    true_tokens: int


def sent(url, page):
    """The page's text as the model gets it, without the tag around it."""
    response = httpx2.Response(200, content=page, headers={"content-type": "text/html; charset=utf-8"})
    workspace = atref.Workspace(settings=SETTINGS, transport=httpx2.MockTransport(lambda _: response))
    [source] = workspace.expand(f'@"{url or "https://example.com/page"}"').sources
    return "\n".join((source.content or "").split("\n")[1:-1])


def words(text):
    return re.findall(r"\w+", text)


def shingles(text):
    found = words(text)
    return Counter(tuple(found[start : start + 4]) for start in range(max(1, len(found) - 3)))


def score(url, page, truth):
    text = sent(url, gzip.decompress(page.read_bytes()))
    ours, theirs = shingles(LINK_ADDRESS.sub("", text)), shingles(truth)
    shared = (ours & theirs).total()
    tokens = map(int, toktok.batch_count([text, truth], "o200k_base"))
    return Score(shared / ours.total(), shared / theirs.total(), *tokens)


def summary(name, scores):
    precision, recall = mean(one.precision for one in scores), mean(one.recall for one in scores)
    f1, ratio = harmonic_mean([precision, recall]), sum(one.tokens for one in scores)
    ratio /= sum(one.true_tokens for one in scores)
    ratios = [one.tokens / one.true_tokens for one in scores]
    print(
        f"{name:14} {len(scores):4} pages  F1 {f1:.3f}  precision {precision:.3f}  recall {recall:.3f}  "
        f"under half sent {sum(one.recall < 0.5 for one in scores):2}  "
        f"tokens {ratio:.2f}x in all, median {median(ratios):.2f}x, mean {mean(ratios):.2f}x"
    )
    return f1, ratio


def articles(folder, report):
    truths = sorted(json.loads((folder / "ground-truth.json").read_bytes()).items())
    scores = [score(truth["url"], folder / f"html/{name}.html.gz", truth["articleBody"]) for name, truth in truths]
    summary("tuned on", scores[::2])
    for name, some in ("other half", scores[1::2]), ("all", scores):
        f1, ratio = summary(name, some)
        report.at_least(f"F1, {name}", f1, 0.92)
        report.at_most(f"tokens against the articles', {name}", ratio, 1.4)


def by_type(folder):
    scores = defaultdict(list)
    for path in sorted(folder.glob("ground-truth/*.json")):
        label = json.loads(path.read_bytes())
        if truth := label["ground_truth"].get("main_content"):
            page_type = label["_internal"]["page_type"]["primary"]
            scores[page_type].append(score(label["url"], folder / f"html/{path.stem}.html.gz", truth))
    for page_type, some in sorted(scores.items()):
        summary(page_type, some)


def manual(folder, most_pages=60):
    """Counts the lines of code and the table cells whose letters are all sent, in order."""
    paths, kept = sorted(folder.rglob("*.html")), defaultdict(list)
    for path in paths[:: max(1, len(paths) // most_pages)]:
        if not path.is_file():
            continue
        # The address gives no hint that it is a manual.
        text = sent(f"https://example.com/{path.name}", path.read_bytes())
        # A table may have stayed HTML, and code may look like a link.
        bare = LINK_ADDRESS.sub("", text)
        letters = "".join(words(turbohtml.parse(bare).text + bare + text))
        page = turbohtml.parse(path.read_bytes(), encoding="utf-8").remove("script, style, nav, [role=navigation]")
        parts = {
            "code lines": [line for block in page.select("pre") for line in block.text.splitlines()],
            "cells": [cell.text for cell in page.select("table:has(th) :is(td, th):not(:has(table, pre))")],
        }
        for name, some in parts.items():
            kept[name] += ["".join(words(part)) in letters for part in some if words(part)]
    print(folder, *(f"{name} {sum(some)}/{len(some)}" for name, some in kept.items()), sep="  ")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("articles", type=Path, metavar="ARTICLES")
parser.add_argument("--types", type=Path, help="dev/ or test/ of Murrough-Foley/web-content-extraction-benchmark")
parser.add_argument("--manuals", type=Path, nargs="*", default=[], help="folders of documentation in HTML")
arguments = parser.parse_args()
with Report() as report:
    articles(arguments.articles, report)
    if arguments.types:
        by_type(arguments.types)
    for folder in arguments.manuals:
        manual(folder)
