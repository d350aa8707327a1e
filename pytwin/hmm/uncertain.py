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

_LOG_2PI = np.float32(np.log(2 * np.pi))
_DIMS_PER_LOG = 4  # so many variances can be multiplied without leaving single precision


def uncertain_scores(gmm: Gmm, features: Floats, uncertainties: Floats, rule: str) -> Floats:
    """The (frames, states) log-likelihoods of (frames, dims) features and their variances.

    - significance: the likelihood's expectation under the posterior of the clean features, (6).
    - uncertainty: conventional uncertainty decoding, which widens every Gaussian.
    - imputation: modified imputation, which scores each Gaussian at its own posterior mean.

    All three equal `gmm.scores` where the uncertainty is zero.
    """
    if rule not in RULES:
        raise InputError(f"the decoding rule must be one of {', '.join(RULES)}, not {rule}")
    # States come last, so that the innermost loops are long and contiguous.
    log_weights = np.ascontiguousarray(np.log(gmm.weights).T, np.float32)
    means = np.ascontiguousarray(gmm.means.transpose(1, 2, 0), np.float32)
    variances = np.ascontiguousarray(gmm.variances.transpose(1, 2, 0), np.float32)
    observed = np.stack([features, uncertainties], axis=1, dtype=np.float32)

    scores = np.empty((len(features), len(gmm.weights)), np.float32)
    _score(log_weights, means, variances, observed, RULES.index(rule), scores)
    return scores


@vector_kernel
def _score(
    log_weights: Floats, means: Floats, variances: Floats, observed: Floats, rule: int, out: Floats
) -> None:
    components, dims, states = means.shape
    significance, imputation = rule == 0, rule == 2
    points, spreads = np.empty((dims, states), np.float32), np.empty((dims, states), np.float32)
    evidence = np.empty((1, components, states), np.float32)
    pairs = np.empty((1, components * components, states), np.float32)
    normaliser = np.empty((1, states), np.float32)
    for t in range(len(observed)):
        for n in range(components):
            for d in range(dims):
                points[d, :] = observed[t, 0, d]
                spreads[d, :] = observed[t, 1, d]
            if imputation:
                _to_posterior(means[n], variances[n], points, spreads)
                spreads[:] = 0
            _log_gaussians(log_weights[n], means[n], variances[n], points, spreads, evidence[0, n])
            if significance:
                _to_posterior(means[n], variances[n], points, spreads)  # (8), (9)
                for k in range(components):
                    pair = pairs[0, n * components + k]
                    _log_gaussians(log_weights[k], means[k], variances[k], points, spreads, pair)
                    for s in range(states):
                        pair[s] += evidence[0, n, s]  # the numerator of (7)
        log_sum_components(pairs if significance else evidence, out[t : t + 1])
        if significance:
            log_sum_components(evidence, normaliser)
            for s in range(states):
                out[t, s] -= normaliser[0, s]


@vector_kernel
def _to_posterior(means: Floats, variances: Floats, points: Floats, spreads: Floats) -> None:
    """Replace (dims, states) points and spreads by their products with the states' Gaussians."""
    for d in range(means.shape[0]):
        for s in range(means.shape[1]):
            points[d, s], spreads[d, s] = gaussian_product(
                means[d, s], variances[d, s], points[d, s], spreads[d, s]
            )


@vector_kernel
def _log_gaussians(
    log_weights: Floats,
    means: Floats,
    variances: Floats,
    points: Floats,
    spreads: Floats,
    out: Floats,
) -> None:
    """ln(w N(point; mean, variance + spread)) of (dims, states) arrays, into (states,)."""
    dims, states = means.shape
    determinant = np.ones(states, np.float32)
    out[:] = np.float32(dims) * _LOG_2PI
    for d in range(dims):
        for s in range(states):
            variance, offset = variances[d, s] + spreads[d, s], points[d, s] - means[d, s]
            out[s] += offset * offset / variance
            determinant[s] *= variance
        if (d + 1) % _DIMS_PER_LOG == 0 or d + 1 == dims:
            for s in range(states):
                out[s] += log32(determinant[s])
                determinant[s] = 1
    for s in range(states):
        out[s] = log_weights[s] - np.float32(0.5) * out[s]
