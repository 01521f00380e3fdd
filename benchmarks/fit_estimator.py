"""Fits the token estimator's weights to o200k, and rewrites src/atref/_token_weights.py."""

import textwrap
from pathlib import Path

import corpus
import numpy as np
import toktok
from scipy.optimize import nnls

import atref
from atref._tokens import features

texts = [text for _, text in corpus.samples(corpus.FIT)]
truth = np.array(toktok.batch_count(texts, "o200k_base"))
counts, rare = map(np.array, zip(*map(features, texts), strict=True))
# Dividing by the true count fits the relative error. Weights stay positive, so no text can count as less than nothing.
weights, _ = nnls(counts / truth[:, None], 1 - rare / truth)
numbers = textwrap.indent(textwrap.fill(", ".join(f"{weight:.4f}" for weight in weights), 112), "    ")
Path(atref.__file__).with_name("_token_weights.py").write_text(
    '"""Tokens for each count in `_tokens.features`. Written by benchmarks/fit_estimator.py."""\n\n'
    f"WEIGHTS = (\n{numbers},\n)  # fmt: skip\n"
)
print(f"fitted {len(weights)} weights to {len(texts)} samples")
