"""Sufficient statistics of Gaussian mixtures, the M-step and mixture splitting."""

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.hmm.gmm import Gmm, score_entry
from pytwin.jit import vector_kernel

_MIN_OCCUPANCY = 1e-6  # of a state in one frame; less is not accumulated
_MIN_FRAMES = 3.0  # a Gaussian with fewer keeps its mean and variance
_MIN_WEIGHT = 1e-5
_MIN_VARIANCE = 1e-12
_SPLIT_OFFSET = 0.2  # standard deviations


def flat_gmm(num_states: int, features: Floats) -> Gmm:
    """One Gaussian a state, all with the mean of the (frames, dims) features and unit variance."""
    means = np.tile(features.mean(axis=0, dtype=np.float64), (num_states, 1, 1))
    return Gmm(np.ones((num_states, 1)), means, np.ones_like(means))


class GmmStats:
    """Occupancy-weighted sums of [x, x^2, 1] for each component of `gmm`."""

    def __init__(self, gmm: Gmm) -> None:
        self.gmm = gmm
        states, components, dims = gmm.means.shape
        self._sums = np.zeros((states, components, 2 * dims + 1))

    @property
    def frames(self) -> Floats:
        """The occupancy of each state, (states,)."""
        return np.asarray(self._sums[:, :, -1].sum(axis=1))

    def add(self, moments: Floats, states: Ints, occupancies: Floats) -> None:
        """Column j of the (frames, n) occupancies belongs to `states[j]`."""
        _accumulate(moments, self.gmm.coefficients, states, occupancies, self._sums)

    def add_aligned(self, features: Floats, alignment: Ints) -> None:
        states, columns = np.unique(alignment, return_inverse=True)
        occupancies = np.eye(len(states), dtype=np.float32)[columns]
        self.add(self.gmm.moments(features), states.astype(np.int64), occupancies)

    def estimate(
        self,
        phone_parts: Ints,
        variance_floor: float,
        variance_prior: float = 0.0,
        tied: bool = False,
    ) -> Gmm:
        """The maximum-likelihood mixtures.

        `variance_floor` is a fraction of the overall variance. `variance_prior` pulls variances
        towards the mean within-Gaussian variance with the weight of that many frames. A state
        without data, or every state if `tied`, takes one Gaussian from all states with the same
        `phone_parts` entry, failing that from all data.
        """
        overall = self._sums.sum(axis=(0, 1))
        pooled = np.zeros((phone_parts.max() + 1, len(overall)))
        np.add.at(pooled, phone_parts, self._sums.sum(axis=1))
        pooled[pooled[:, -1] < _MIN_FRAMES] = overall
        borrowing = (self.frames < _MIN_FRAMES) | tied
        sums = np.where(borrowing[:, None, None], pooled[phone_parts, None], self._sums)

        counts, means, variances = _normalise(sums)
        within = np.average(variances, axis=(0, 1), weights=self._sums[:, :, -1] + 1e-12)
        variances += (within - variances) * variance_prior / (counts + variance_prior)
        floor = np.maximum(variance_floor * _normalise(overall)[2], _MIN_VARIANCE)
        weights = np.maximum(counts / counts.sum(axis=1, keepdims=True), _MIN_WEIGHT)[:, :, 0]
        enough = counts >= _MIN_FRAMES
        return Gmm(
            weights / weights.sum(axis=1, keepdims=True),
            np.where(enough, means + self.gmm.centre, self.gmm.means),
            np.where(enough, np.maximum(variances, floor), self.gmm.variances),
        )


def split_heaviest(gmm: Gmm) -> Gmm:
    """One more component in each state, by moving two halves of the heaviest apart."""
    heaviest = np.arange(len(gmm.weights)), gmm.weights.argmax(axis=1)
    weights, means = gmm.weights.copy(), gmm.means.copy()
    offset = _SPLIT_OFFSET * np.sqrt(gmm.variances[heaviest])
    weights[heaviest] /= 2
    means[heaviest] -= offset
    return Gmm(
        np.hstack([weights, weights[heaviest][:, None]]),
        np.hstack([means, (gmm.means[heaviest] + offset)[:, None]]),
        np.hstack([gmm.variances, gmm.variances[heaviest][:, None]]),
    )


def _normalise(sums: Floats) -> tuple[Floats, Floats, Floats]:
    counts = np.maximum(sums[..., -1:], 1e-12)
    means, squares = np.split(sums[..., :-1] / counts, 2, axis=-1)
    return counts, means, squares - means**2


@vector_kernel
def _accumulate(
    moments: Floats, coefficients: Floats, states: Ints, occupancies: Floats, sums: Floats
) -> None:
    shares = np.ones(len(coefficients), np.float32)
    for t in range(len(moments)):
        for column in range(len(states)):
            if occupancies[t, column] > _MIN_OCCUPANCY:
                state = states[column]
                if len(shares) > 1:
                    score_entry(moments, coefficients, t, state, shares)
                for k in range(len(shares)):
                    weight = occupancies[t, column] * shares[k]
                    if weight > 1e-3 * _MIN_OCCUPANCY:
                        for d in range(moments.shape[1]):
                            sums[state, k, d] += weight * moments[t, d]
