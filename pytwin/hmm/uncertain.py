"""State likelihoods of features that are known only as a mean and a variance.

Equation numbers are the second paper's.
"""

import numpy as np

from pytwin.arrays import Floats
from pytwin.errors import InputError
from pytwin.fastmath import log32
from pytwin.hmm.gmm import Gmm, log_sum_components
from pytwin.hmm.product import gaussian_product
from pytwin.jit import vector_kernel

RULES = ("significance", "uncertainty", "imputation")

_GROUP = 4  # so many variances can be multiplied without leaving single precision
_BLOCK = 8  # frames that are scored while a group's Gaussians are in the cache


def uncertain_scores(gmm: Gmm, features: Floats, uncertainties: Floats, rule: str) -> Floats:
    """The (frames, states) log-likelihoods of (frames, dims) features and their variances.

    - uncertainty: conventional uncertainty decoding, which widens every Gaussian.
    - imputation: modified imputation, which scores each Gaussian at its own posterior mean.
    - significance: the likelihood's expectation under the posterior of the clean features, (4).
      By Bayes' rule that is the widened square of the mixture over the widened mixture, which is
      the full double sum (6) to (9) with all that is common to the frames worked out once.

    All three equal `gmm.scores` where the uncertainty is zero.
    """
    if rule not in RULES:
        raise InputError(f"the decoding rule must be one of {', '.join(RULES)}, not {rule}")
    observed = np.stack([features, uncertainties], axis=1)
    mixture = np.log(gmm.weights), gmm.means, gmm.variances
    scores = _mixture_scores(*mixture, observed, impute=rule == "imputation")
    if rule == "significance":
        return _mixture_scores(*_squared(*mixture), observed, impute=False) - scores
    return scores


def _squared(
    log_weights: Floats, means: Floats, variances: Floats
) -> tuple[Floats, Floats, Floats]:
    """The square of each state's mixture: a Gaussian for every unordered pair."""
    i, j = np.triu_indices(log_weights.shape[1])
    spread = variances[:, i] + variances[:, j]
    overlap = np.sum((means[:, i] - means[:, j]) ** 2 / spread + np.log(2 * np.pi * spread), axis=2)
    pair_weights = log_weights[:, i] + log_weights[:, j] - overlap / 2 + np.log(2) * (i != j)
    return pair_weights, *gaussian_product(
        means[:, i], variances[:, i], means[:, j], variances[:, j]
    )


def _mixture_scores(
    log_weights: Floats, means: Floats, variances: Floats, observed: Floats, impute: bool
) -> Floats:
    """Lay the arrays out for `_score`: whole groups of dimensions, and the states last."""
    states, _, dims = means.shape
    # A dimension with variance 1, and zeros elsewhere, adds nothing.
    padding = (0, 0), (0, 0), (0, -dims % _GROUP)
    scores = np.empty((len(observed), states), np.float32)
    _score(
        np.ascontiguousarray(log_weights.T - dims / 2 * np.log(2 * np.pi), np.float32),
        np.ascontiguousarray(np.pad(means, padding).transpose(1, 2, 0), np.float32),
        np.ascontiguousarray(
            np.pad(variances, padding, constant_values=1).transpose(1, 2, 0), np.float32
        ),
        np.pad(observed, padding).astype(np.float32),
        impute,
        scores,
    )
    return scores


@vector_kernel
def _score(
    constants: Floats, means: Floats, variances: Floats, observed: Floats, impute: bool, out: Floats
) -> None:
    components, dims, states = means.shape
    terms = np.empty((_BLOCK, components, states), np.float32)
    for start in range(0, len(observed), _BLOCK):
        block = observed[start : start + _BLOCK]
        for k in range(components):
            for t in range(len(block)):
                for s in range(states):
                    terms[t, k, s] = constants[k, s]
            for first in range(0, dims, _GROUP):
                group = slice(first, first + _GROUP)
                _add_group(means[k, group], variances[k, group], block, first, impute, terms, k)
        log_sum_components(terms[: len(block)], out[start : start + _BLOCK])


@vector_kernel
def _add_group(
    means: Floats,
    variances: Floats,
    block: Floats,
    first: int,
    impute: bool,
    terms: Floats,
    k: int,
) -> None:
    """Add the log densities of a group of dimensions, from `first` on, to component k's terms."""
    for t in range(len(block)):
        for s in range(means.shape[1]):
            # Over a common denominator, the group needs only one division and one logarithm.
            distance, determinant = np.float32(0), np.float32(1)
            for d in range(_GROUP):
                mean, variance = means[d, s], variances[d, s]
                feature, uncertainty = block[t, 0, first + d], block[t, 1, first + d]
                if impute:
                    feature, _ = gaussian_product(mean, variance, feature, uncertainty)
                else:
                    variance += uncertainty
                distance = distance * variance + (feature - mean) ** 2 * determinant
                determinant *= variance
            terms[t, k, s] -= np.float32(0.5) * (distance / determinant + log32(determinant))
