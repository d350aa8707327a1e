"""Significance and confidence of scores."""

import math

import numpy as np
from scipy.special import gammaln

from pytwin.arrays import Floats


def fisher_exact(wrong_a: int, total_a: int, wrong_b: int, total_b: int) -> float:
    """The two-sided p-value of Fisher's exact test that two error rates are equal."""
    wrong = wrong_a + wrong_b
    least = max(0, wrong - total_b)
    in_a = np.arange(least, min(wrong, total_a) + 1)
    cells = np.stack([in_a, total_a - in_a, wrong - in_a, total_b - wrong + in_a])
    log_weights = -gammaln(cells + 1).sum(axis=0)
    weights = np.exp(log_weights - log_weights.max())
    # The slack keeps tables that are equally likely but for rounding.
    as_extreme = log_weights <= log_weights[wrong_a - least] + 1e-7
    return float(weights[as_extreme].sum() / weights.sum())


def bootstrap_interval(
    sums: Floats, counts: Floats, *, confidence: float, replicates: int, seed: int = 0
) -> tuple[float, float]:
    """The percentile interval of sum(sums) / sum(counts), resampling sentences.

    Both arrays are (sentences,). A sentence that occurs in several conditions must be one entry,
    because its scores there are not independent.
    """
    sums, counts = sums[counts > 0], counts[counts > 0]
    if len(sums) < 2:
        return math.nan, math.nan
    rng = np.random.default_rng(seed)
    batch = max(1, 2**20 // len(sums))
    means = []
    for done in range(0, replicates, batch):
        drawn = rng.integers(len(sums), size=(min(batch, replicates - done), len(sums)))
        means.append(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1))
    low, high = np.quantile(np.concatenate(means), [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)
