"""Propagated moments against Monte Carlo simulation and a dense linear map."""

import numpy as np
import pytest
import scipy.linalg

from pytwin.dsp.stft import Framing
from pytwin.features.deltas import add_deltas
from pytwin.features.lda import apply_lda
from pytwin.features.mfcc import MfccOptions, cepstrum, mfcc
from pytwin.features.propagation import propagate_cepstrum, propagate_projection

FRAMING, OPTIONS = Framing(8000, 25, 6.25), MfccOptions(23, 13, 64, 0.9, -90, 4)
CHAIN = cepstrum(FRAMING, OPTIONS)


def amplitudes(rng, frames):
    """Spectra with a tilt and harmonics, and an uncertainty of 20 to 40% of each amplitude."""
    bins = np.arange(129)
    harmonics = 1.5 + np.cos(bins * rng.uniform(1, 2, (frames, 1)))
    mean = (harmonics * np.exp(-bins / 40)).astype(np.float32)
    return mean, (mean * rng.uniform(0.2, 0.4, mean.shape).astype(np.float32)) ** 2


def test_the_whole_chain_agrees_with_monte_carlo():
    rng = np.random.default_rng(0)
    mean, variance = amplitudes(rng, 12)
    lda = rng.normal(size=(8, 40)).astype(np.float32)
    draws = (mean + np.sqrt(variance) * rng.normal(size=mean.shape) for _ in range(3000))
    simulated = np.array(
        [apply_lda(lda, add_deltas(mfcc(draw**2, FRAMING, OPTIONS), 4)) for draw in draws]
    )
    features, variances = propagate_projection(*propagate_cepstrum(mean, variance, CHAIN), 4, lda)
    assert np.abs((features - simulated.mean(axis=0)) / simulated.std(axis=0)).max() < 0.15
    np.testing.assert_allclose(variances, simulated.var(axis=0), rtol=0.2)


def test_certain_amplitudes_give_ordinary_features():
    mean, _ = amplitudes(np.random.default_rng(0), 5)
    mean[0] = 0
    statics, covariances = propagate_cepstrum(mean, 0 * mean, CHAIN)
    np.testing.assert_allclose(statics, mfcc(mean**2, FRAMING, OPTIONS), atol=1e-4)
    assert not covariances.any()


@pytest.mark.parametrize("frames", [2, 4, 15])
def test_derivatives_and_lda_are_exact_up_to_the_ends(frames):
    rng = np.random.default_rng(frames)
    roots, lda = rng.normal(size=(frames, 3, 3)), rng.normal(size=(5, 10))
    covariances = roots @ roots.transpose(0, 2, 1)
    impulses = np.eye(frames * 3).reshape(-1, frames, 3)
    dense = np.array([(add_deltas(impulse, 4) @ lda[:, :-1].T).ravel() for impulse in impulses])
    expected = np.diag(dense.T @ scipy.linalg.block_diag(*covariances) @ dense)

    _, variances = propagate_projection(np.zeros((frames, 3)), covariances, 4, lda)
    np.testing.assert_allclose(variances.ravel(), expected, rtol=1e-4)
