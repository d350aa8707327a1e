"""IMCRA against a frame-by-frame statement of Cohen's algorithm, and on known noise."""

import numpy as np
import pytest
from scipy.special import exp1

from pytwin.dsp.imcra import ImcraOptions, imcra
from pytwin.dsp.stft import Framing, power, stft

FRAMING = Framing(8000, 25, 6.25)
OPTIONS = ImcraOptions(0.9, 0.85, 0.92, -25, 8, 120)


def white(seconds):
    return 0.01 * np.random.default_rng(0).normal(size=8000 * seconds)


def tracked_db(signal):
    """The estimate relative to the power of `white`, (frames, bins)."""
    noise = imcra(power(stft(signal, FRAMING)), FRAMING, OPTIONS)
    return 10 * np.log10(noise / (1e-4 * np.sum(FRAMING.window**2)))


class Minimum:
    def __init__(self):
        self.stored = []

    def update(self, frame, smoothed):
        if frame <= 19:
            self.stored, self.sub = [smoothed] * 8, smoothed
            return smoothed
        self.sub = np.minimum(self.sub, smoothed)
        minimum = np.min([*self.stored, self.sub], axis=0)
        if frame % 19 == 0:
            self.stored, self.sub = [*self.stored[1:], self.sub], smoothed
        return minimum


def plain_imcra(powers):
    a_s, a_d, a = np.array([0.9, 0.85, 0.92]) ** (6.25 / 8)

    def across(values):
        return np.convolve(values, [0.25, 0.5, 0.25], "same")

    def snrs():
        gamma = y / noise
        xi = np.maximum(10**-2.5, a * memory + (1 - a) * np.maximum(gamma - 1, 0))
        return gamma, xi, gamma * xi / (1 + xi)

    edges = across(np.ones(powers.shape[1]))
    noise = average = powers[0]
    first = second = across(powers[0]) / edges
    memory, minima = 1.0, (Minimum(), Minimum())
    for frame, y in enumerate(powers, 1):
        _, xi, v = snrs()
        first = a_s * first + (1 - a_s) * across(y) / edges
        level = 1.66 * minima[0].update(frame, first)
        quiet = 1.0 * ((y < 4.6 * level) & (first < 1.67 * level))
        mean = np.divide(across(quiet * y), across(quiet), second.copy(), where=across(quiet) > 0)
        second = a_s * second + (1 - a_s) * mean if frame > 19 else first
        level = 1.66 * minima[1].update(frame, second)
        q = np.clip((3 - y / level) / 2, 0, 1) * (first < 1.67 * level)
        p = (1 - q) / (1 - q + q * (1 + xi) * np.exp(-v) + 1e-300)
        weight = a_d + (1 - a_d) * p
        average = weight * average + (1 - weight) * y
        noise = 1.47 * average
        gamma, xi, v = snrs()
        memory = (xi / (1 + xi)) ** 2 * np.exp(exp1(v)) * gamma
        yield noise


def test_agrees_with_the_plain_algorithm():
    time = np.arange(24000) / 8000
    bursts = 0.1 * np.sin(2 * np.pi * 300 * time**2) * (time % 0.8 > 0.4)
    powers = power(stft(white(3) + bursts, FRAMING))
    expected = np.array(list(plain_imcra(np.maximum(powers, 1e-10).astype(np.float64))))
    np.testing.assert_allclose(imcra(powers, FRAMING, OPTIONS), expected, rtol=1e-3)


def test_stationary_noise_is_estimated_without_bias():
    error = tracked_db(white(10))
    assert abs(10 * np.log10(np.mean(10 ** (error[400:] / 10)))) < 0.1
    assert np.abs(error[400:]).mean() == pytest.approx(0.8, abs=0.1)
    assert np.abs(error[16:160]).mean() < 1.05


@pytest.mark.parametrize(("step_db", "seconds"), [(-10, (0.1, 0.3)), (10, (1.8, 2.6))])
def test_a_fall_is_followed_sooner_than_a_rise(step_db, seconds):
    signal = white(7)
    signal[24000:] *= 10 ** (step_db / 20)
    close = np.abs(tracked_db(signal)[480:].mean(axis=1) - step_db) < 2
    assert seconds[0] < close.argmax() / FRAMING.frame_rate < seconds[1]


def test_digital_silence_does_not_reset_the_estimate():
    signal = white(3)
    signal[8000:16000] = 0
    assert abs(tracked_db(signal)[340:].mean()) < 2
    assert np.isfinite(tracked_db(np.zeros(400))).all()
