"""Fits the token estimator's weights to o200k, and rewrites src/atref/_token_weights.py.

UDHR is a checkout of github.com/eric-muller/udhr. Every other translation in Latin letters is used.
"""

import argparse
import textwrap
from pathlib import Path

import corpus
import numpy as np
import toktok
import unusual
from scipy.optimize import minimize, nnls

import atref
from atref._tokens import TELLING_BYTES, features

# The share of the true count that a rare language is raised towards. All of it would overcharge the common ones.
AIM = 0.92
# What it costs to raise a text of the corpus past its true count, against leaving a rare language short.
OVERCHARGE = 0.3
# The same for a language that needs no raising, such as Spanish.
KNOWN_LANGUAGE = 0.25
# Keeps the weights small, or they would learn that the declaration has no brackets.
RIDGE = 0.0002


def true_counts(texts):
    return np.array(toktok.batch_count(texts, "o200k_base"))


def fit_runs(texts):
    truth = true_counts(texts)
    counts, rare = map(np.array, zip(*map(features, texts), strict=True))
    # Dividing by the true count fits the relative error. Weights stay positive, so no count is less than nothing.
    return nnls(counts / truth[:, None], 1 - rare / truth)[0]


def fit_languages(weights, texts, translations):
    """A sum that is above zero only for text that the runs price too low."""

    def shares(some):
        truth = true_counts(some)
        counts, rare = map(np.array, zip(*map(features, some), strict=True))
        telling = np.array([list(map(text.encode().count, TELLING_BYTES)) for text in some])
        return telling / truth[:, None], (counts @ weights + rare) / truth

    (usual, usual_share), (rare, rare_share) = shares(texts), shares(translations)

    def loss(trial):
        short = np.maximum(0, AIM - rare_share - np.maximum(0, rare @ trial))
        known = np.maximum(0, rare @ trial)[rare_share > AIM]
        over = np.maximum(0, usual_share + np.maximum(0, usual @ trial) - np.maximum(1, usual_share))
        return (
            np.mean(short**2) + OVERCHARGE * np.mean(over) + KNOWN_LANGUAGE * np.mean(known**2) + RIDGE * trial @ trial
        )

    # The loss is flat where the sum is below zero for every text, so the search starts from a plain fit.
    wanted = np.concatenate([1 - rare_share, np.full(len(usual[::8]), -0.1)])
    start = np.linalg.lstsq(np.vstack([rare, usual[::8]]), wanted)[0]
    return minimize(loss, start, method="Powell").x


def written(name, weights):
    numbers = textwrap.indent(textwrap.fill(", ".join(f"{weight:.4f}" for weight in weights), 112), "    ")
    return f"{name} = (\n{numbers},\n)  # fmt: skip\n"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("udhr", type=Path, metavar="UDHR")
translations = [text for name, text in list(unusual.languages(parser.parse_args().udhr))[::2] if name[:4] == "Latn"]
texts = [text for _, text in corpus.samples(corpus.FIT)]
weights = fit_runs(texts)
Path(atref.__file__).with_name("_token_weights.py").write_text(
    '"""Tokens for each count that `_tokens` makes. Written by benchmarks/fit_estimator.py."""\n\n'
    + written("WEIGHTS", weights)
    + written("LANGUAGE_WEIGHTS", fit_languages(weights, texts, translations))
)
print(f"fitted to {len(texts)} samples and {len(translations)} translations")
