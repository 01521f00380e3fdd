"""The estimator's error against o200k, on packages that it was not fitted to."""

from collections import defaultdict
from statistics import median

import corpus
import toktok
from measure import Report, p95

from atref._tokens import estimate_tokens

errors = defaultdict(list)
for kind, text in corpus.samples(corpus.HELD_OUT):
    error = abs(estimate_tokens(text) / toktok.batch_count([text], "o200k_base")[0] - 1) * 100
    errors[kind].append(error)
# The target covers code, JSON, minified JS, English and Chinese. The rest is reported, and is known to be worse.
every = [error for kind, some in errors.items() if kind != "other languages" for error in some]
errors["all six"] = every + errors["other languages"]
for kind, some in errors.items():
    print(f"{kind:16} {len(some):4} samples  median {median(some):4.1f}%  p95 {p95(some):4.1f}%")
with Report() as report:
    report.at_most(f"median error over {len(every)} samples, %", median(every), 5)
    report.at_most("p95 error, %", p95(every), 12)
