"""The log-MMSE and Wiener filters against their closed forms."""

import numpy as np
import pytest
from scipy.special import exp1

from pytwin.dsp.gains import PriorSnrOptions, decision_directed_gain
from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.logmmse import logmmse
from pytwin.dsp.stft import Framing
from pytwin.dsp.wiener import WienerOptions, rice_moments, wiener_posterior

FRAMING = Framing(8000, 32, 8)
BASELINE = FRAMING, ImcraOptions(0.9, 0.85, 0.92, -25, 8, 120), PriorSnrOptions(0.98, -25)


@pytest.mark.parametrize("log_spectral", [False, True])
def test_gains_follow_the_decision_directed_rule(log_spectral):
    snrs = (10 ** np.random.default_rng(0).uniform(-3, 3, (50, 20))).astype(np.float32)
    gains = decision_directed_gain(
        snrs, np.ones_like(snrs), FRAMING, PriorSnrOptions(0.9, -20), log_spectral=log_spectral
    )
    memory = 1.0
    for gamma, gain in zip(snrs.astype(np.float64), gains, strict=True):
        xi = np.maximum(0.01, 0.9 * memory + 0.1 * np.maximum(gamma - 1, 0))
        expected = xi / (1 + xi) * np.exp(log_spectral * exp1(gamma * xi / (1 + xi)) / 2)
        np.testing.assert_allclose(gain, expected, rtol=1e-4)
        memory = expected**2 * gamma


def test_the_wiener_posterior():
    power, noise = np.float32([[8.0]]), np.float32([[2.0]])
    mean, variance = wiener_posterior(power, noise, FRAMING, WienerOptions(0, -20, False))
    assert (mean.item(), variance.item()) == pytest.approx((0.75 * 8**0.5, 0.75 * 2))


@pytest.mark.parametrize(
    ("magnitude", "variance", "expected"),
    [
        (0, 1, (0.8862269, 0.2146018)),
        (1, 1, (1.2819196, 0.3566822)),
        (2, 0.5, (2.0635968, 0.2415684)),
        (10, 1, (10.0250315, 0.4987437)),
        (1000, 1, (1000.00025, 0.4999999)),
    ],
)
def test_rice_moments(magnitude, variance, expected):
    moments = rice_moments(np.array([float(magnitude)]), np.array([float(variance)]))
    assert np.ravel(moments) == pytest.approx(expected, abs=1e-6)


def test_logmmse_removes_noise_and_keeps_timing_and_scale():
    time = np.arange(16001) / 8000
    clean = 0.2 * np.sin(2 * np.pi * 440 * time) * (np.abs(time - 1) < 0.3)
    noise = 0.02 * np.random.default_rng(0).normal(size=len(time))
    error = logmmse(clean + noise, *BASELINE) - clean
    assert np.mean(error**2) < 0.1 * np.mean(noise**2)


@pytest.mark.parametrize("length", [1, 100, 4000])
def test_logmmse_keeps_silence_silent(length):
    assert np.array_equal(logmmse(np.zeros(length), *BASELINE), np.zeros(length))
