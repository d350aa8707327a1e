import math

import numpy as np
import pytest
import scipy.stats

from pytwin.metrics.statistics import bootstrap_interval, fisher_exact


def test_fisher_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for total in (1, 6, 600, 20000):
        for _ in range(10):
            a, b = rng.binomial(total, rng.uniform(), size=2)
            expected = scipy.stats.fisher_exact([[a, total - a], [b, total - b]]).pvalue
            assert fisher_exact(a, total, b, total) == pytest.approx(expected, rel=1e-6)


def test_bootstrap_interval_of_a_mean_is_the_normal_one():
    values = np.random.default_rng(1).normal(3, 2, 2000)
    interval = bootstrap_interval(values, np.ones(2000), confidence=0.95, replicates=2000)
    half_width = 1.96 * values.std() / math.sqrt(2000)
    assert np.array(interval) - values.mean() == pytest.approx([-half_width, half_width], rel=0.1)


def test_one_scored_sentence_has_no_interval():
    interval = bootstrap_interval(np.ones(2), np.array([1.0, 0]), confidence=0.95, replicates=10)
    assert np.isnan(interval).all()
