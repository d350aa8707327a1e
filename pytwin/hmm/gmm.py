"""Diagonal Gaussian mixtures, one for each state, scored as a matrix product."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.fastmath import exp32, log32
from pytwin.jit import vector_kernel

_BLOCK_VALUES = 1 << 19  # component scores of this many values stay in the cache


@dataclass(frozen=True)
class DeferredScores:
    """The two factors of the score table, for a search to multiply only where it looks."""

    moments: Floats  # (frames, 2 dims + 1)
    coefficients: Floats  # (components, states, 2 dims + 1)


@dataclass(frozen=True)
class Gmm:
    weights: Floats  # (states, components)
    means: Floats  # (states, components, dims)
    variances: Floats  # (states, components, dims)

    @cached_property
    def centre(self) -> Floats:
        """Subtracted from all features, so that single precision suffices for their squares."""
        return np.asarray(self.means.mean(axis=(0, 1)), np.float32)

    @cached_property
    def coefficients(self) -> Floats:
        """ln(w N(x)) as a linear form in `moments`, (components, states, 2 dims + 1)."""
        means, precisions = self.means.astype(np.float64) - self.centre, 1.0 / self.variances
        norms = np.sum(np.log(2 * np.pi * self.variances) + means**2 * precisions, axis=2)
        constants = np.log(self.weights) - norms / 2
        forms = np.dstack([means * precisions, -precisions / 2, constants])
        return np.ascontiguousarray(forms.transpose(1, 0, 2), np.float32)

    def moments(self, features: Floats) -> Floats:
        """[x, x^2, 1] of the centred features, (frames, 2 dims + 1)."""
        return _moments(np.require(features, np.float32, ("C", "W")), self.centre)

    def scores(self, features: Floats, states: Ints | None = None) -> Floats:
        """ln p(x_t | state) for (frames, dims) features, as (frames, states) float32."""
        return self.score_moments(self.moments(features), states)

    def score_moments(self, moments: Floats, states: Ints | None = None) -> Floats:
        forms = self.coefficients if states is None else self.coefficients[:, states]
        components, count, size = forms.shape
        matrix = forms.reshape(-1, size).T
        scores = np.empty((len(moments), count), np.float32)
        step = max(64, _BLOCK_VALUES // (components * count))
        for start in range(0, len(moments), step):
            products = (moments[start : start + step] @ matrix).reshape(-1, components, count)
            log_sum_components(products, scores[start : start + step])
        return scores

    def deferred_scores(self, features: Floats) -> DeferredScores:
        """Stands in for `scores` in a pruned Viterbi search."""
        return DeferredScores(self.moments(features), self.coefficients)


@vector_kernel
def _moments(features: Floats, centre: Floats) -> Floats:
    frames, dims = features.shape
    moments = np.empty((frames, 2 * dims + 1), np.float32)
    for t in range(frames):
        linear, square = moments[t, :dims], moments[t, dims:]
        for d in range(dims):
            linear[d] = features[t, d] - centre[d]
        for d in range(dims):
            square[d] = linear[d] * linear[d]
        square[dims] = 1
    return moments


@vector_kernel
def log_sum_components(terms: Floats, out: Floats) -> None:
    """ln sum exp over the middle axis: (frames, components, states) into (frames, states)."""
    frames, components, states = terms.shape
    peak, total = np.empty(states, np.float32), np.empty(states, np.float32)
    for t in range(frames):
        for s in range(states):
            peak[s] = terms[t, 0, s]
            total[s] = 0
        for k in range(1, components):
            for s in range(states):
                peak[s] = terms[t, k, s] if terms[t, k, s] > peak[s] else peak[s]
        for k in range(components):
            for s in range(states):
                total[s] += exp32(terms[t, k, s] - peak[s])
        for s in range(states):
            out[t, s] = peak[s] + log32(total[s])


@vector_kernel
def score_entry(moments: Floats, coefficients: Floats, t: int, state: int, shares: Floats) -> float:
    """One entry of the score table. `shares` receives the components' posteriors."""
    peak = np.float32(-np.inf)
    for k in range(len(shares)):
        product = np.float32(0)
        for d in range(moments.shape[1]):
            product += moments[t, d] * coefficients[k, state, d]
        shares[k] = product
        peak = max(peak, product)
    total = np.float32(0)
    for k in range(len(shares)):
        shares[k] = exp32(shares[k] - peak)
        total += shares[k]
    for k in range(len(shares)):
        shares[k] /= total
    return float(peak + log32(total))
