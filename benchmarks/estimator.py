"""The estimator's error against o200k: on packages that it was not fitted to, and on text unlike them."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import median

import corpus
import toktok
import unusual
from measure import Report, p95, timed

from atref._tokens import estimate_tokens

LEAST_SHARE = 0.8


def share(text):
    return estimate_tokens(text) / toktok.batch_count([text], "o200k_base")[0]


def usual(report):
    samples = list(corpus.samples(corpus.HELD_OUT))
    errors = defaultdict(list)
    for kind, text in samples:
        errors[kind].append(abs(share(text) - 1) * 100)
    # The target covers code, JSON, minified JS, English and Chinese. The rest is reported, and is known to be worse.
    every = [error for kind, some in errors.items() if kind != "other languages" for error in some]
    errors["all six"] = every + errors["other languages"]
    for kind, some in errors.items():
        print(f"{kind:16} {len(some):4} samples  median {median(some):4.1f}%  p95 {p95(some):4.1f}%")
    report.at_most(f"median error over {len(every)} samples, %", median(every), 5)
    report.at_most("p95 error, %", p95(every), 12)
    seconds = min(timed(lambda: [estimate_tokens(text) for _, text in samples]) for _ in range(5))
    print(f"{sum(len(text) for _, text in samples) / seconds / 1e6:.1f} million characters a second")


def lowest(title, shares):
    ranked = sorted((value, name) for name, value in shares)
    short = [f"{name} {value:.2f}" for value, name in ranked if value < LEAST_SHARE]
    print(f"{title}: {len(ranked)}, from {ranked[0][0]:.2f} to {ranked[-1][0]:.2f} of the true count, ", end="")
    print(f"median {median(value for value, _ in ranked):.2f}; {len(short)} under {LEAST_SHARE}", *short[:40], sep="; ")
    return ranked[0][0]


def shares_of(samples):
    return [(name, share(text)) for name, text in samples]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("udhr", type=Path, nargs="?", metavar="UDHR", help="a checkout of github.com/eric-muller/udhr")
udhr = parser.parse_args().udhr
with Report() as report:
    usual(report)
    # The prices were set while looking at seed 0.
    report.at_least("the lowest data format", lowest("data formats", shares_of(unusual.formats(seed=1))), LEAST_SHARE)
    lowest("characters at random", shares_of(unusual.scripts(seed=1)))
    if udhr:
        languages, by_script = shares_of(unusual.languages(udhr)), defaultdict(list)
        lowest("languages", languages)
        lowest("languages that were not fitted", languages[1::2])
        for name, value in languages:
            by_script[name.split()[0]].append(value)
        medians = [(script, median(some)) for script, some in by_script.items()]
        report.at_least("the lowest script", lowest("scripts, by their median language", medians), LEAST_SHARE)
