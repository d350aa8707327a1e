"""The decoding rules against numerical integration of their definitions."""

import numpy as np
import pytest

from pytwin.errors import InputError
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.product import gaussian_product
from pytwin.hmm.uncertain import RULES, uncertain_scores

AXIS = np.linspace(-9, 9, 241)
GRID = np.stack(np.meshgrid(AXIS, AXIS), axis=-1).reshape(-1, 2)
CELL = (AXIS[1] - AXIS[0]) ** 2


def random_gmm(rng, states, components, dims):
    shape = states, components, dims
    weights = rng.dirichlet(np.ones(components), states)
    return Gmm(weights, rng.normal(size=shape), rng.uniform(0.3, 2, shape))


def density(x, mean, variance):
    return np.prod(np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance), -1)


def integrated(rule, weights, means, variances, feature, uncertainty):
    components = weights * density(GRID[:, None], means, variances)
    joint = components * density(GRID, feature, uncertainty)[:, None]
    if rule == "uncertainty":
        return joint.sum() * CELL
    if rule == "significance":  # the second paper's equation (4)
        return components.sum(axis=1) @ joint.sum(axis=1) / joint.sum()
    imputed = joint.T @ GRID / joint.sum(axis=0)[:, None]
    return weights @ density(imputed, means, variances)


@pytest.mark.parametrize("rule", RULES)
def test_agrees_with_numerical_integration(rule):
    rng = np.random.default_rng(0)
    gmm = random_gmm(rng, 3, 3, 2)
    features, uncertainties = rng.normal(size=(3, 2)), rng.uniform(0.1, 4, (3, 2))
    states = list(zip(gmm.weights, gmm.means, gmm.variances, strict=True))
    expected = [
        [integrated(rule, *state, *frame) for state in states]
        for frame in zip(features, uncertainties, strict=True)
    ]
    scores = uncertain_scores(gmm, features, uncertainties, rule)
    np.testing.assert_allclose(scores, np.log(expected), atol=1e-4)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("components", [1, 4])
def test_equals_maximum_likelihood_without_uncertainty(rule, components):
    rng = np.random.default_rng(1)
    gmm, features = random_gmm(rng, 21, components, 31), 3 * rng.normal(size=(10, 31))
    scores = uncertain_scores(gmm, features, 0 * features, rule)
    np.testing.assert_allclose(scores, gmm.scores(features), rtol=1e-5)


def test_significance_ignores_a_wholly_uncertain_feature():
    rng = np.random.default_rng(2)
    gmm, features = random_gmm(rng, 5, 3, 31), rng.normal(size=(2, 31))
    scores = uncertain_scores(gmm, features, np.full_like(features, 1e7), "significance")
    np.testing.assert_allclose(scores[0], scores[1], atol=1e-3)


def test_an_unknown_rule_is_refused():
    with pytest.raises(InputError, match="significance"):
        uncertain_scores(random_gmm(np.random.default_rng(0), 1, 1, 2), GRID, GRID, "best")


def test_the_gaussian_product():
    posterior = density(AXIS[:, None], 1.0, 2.0) * density(AXIS[:, None], -2.0, 0.5)
    mean = np.average(AXIS, weights=posterior)
    expected = mean, np.average((AXIS - mean) ** 2, weights=posterior)
    assert gaussian_product(*np.float32([1, 2, -2, 0.5])) == pytest.approx(expected)
