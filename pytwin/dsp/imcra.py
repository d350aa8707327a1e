"""Noise power by improved minima controlled recursive averaging (Cohen, 2003).

Numbers in brackets are the article's equations.
"""

from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.gains import POWER_FLOOR, log_spectral_snr, per_frame, prior_wiener_gain
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.jit import kernel

# These follow from the chi-square statistics of a smoothed periodogram.
_MINIMUM_BIAS = 1.66  # B_min
_ROUGH_THRESHOLD = 4.6  # gamma_0
_FINE_THRESHOLD = 3.0  # gamma_1
_SMOOTHED_THRESHOLD = 1.67  # zeta_0
_NOISE_BIAS = 1.47  # beta


@dataclass(frozen=True)
class ImcraOptions:
    """Smoothing constants are stated for a frame shift of 8 ms."""

    spectrum_smoothing: float
    noise_smoothing: float
    snr_smoothing: float
    snr_floor_db: float
    num_subwindows: int
    subwindow_ms: float

    def __post_init__(self) -> None:
        constants = (self.spectrum_smoothing, self.noise_smoothing, self.snr_smoothing)
        if not all(0 <= constant < 1 for constant in constants):
            raise InputError("smoothing constants must be at least 0 and below 1")
        if self.num_subwindows < 1 or self.subwindow_ms <= 0:
            raise InputError("--num-subwindows and --subwindow-ms must be positive")


def imcra(power: Floats, framing: Framing, options: ImcraOptions) -> Floats:
    """The noise power in each bin of a noisy power spectrogram, (frames, bins), always positive."""
    noise = np.full(power.shape, POWER_FLOOR, np.float32)
    # Digital silence says nothing about the noise, and would pin the minima to zero.
    audible = power.max(axis=1) > POWER_FLOOR
    if not audible.any():
        return noise
    observed = np.maximum(power[audible], POWER_FLOOR, dtype=np.float32)
    absence = _speech_absence(observed, framing, options)
    noise[audible] = _average_noise(
        observed,
        absence,
        per_frame(options.noise_smoothing, framing),
        per_frame(options.snr_smoothing, framing),
        10 ** (options.snr_floor_db / 10),
    )
    return noise


def _speech_absence(power: Floats, framing: Framing, options: ImcraOptions) -> Floats:
    """The prior probability that a bin holds no speech, from two rounds of minimum tracking."""
    smoothing = np.float32(per_frame(options.spectrum_smoothing, framing))
    subwindow = max(1, round(options.subwindow_ms / framing.frame_shift_ms))

    smoothed = _smooth(power, np.ones_like(power), smoothing)  # [14, 15]
    level = _MINIMUM_BIAS * _track_minimum(smoothed, subwindow, options.num_subwindows)
    quiet = (power < _ROUGH_THRESHOLD * level) & (smoothed < _SMOOTHED_THRESHOLD * level)  # [21]

    quiet[:subwindow] = True  # no minimum is known yet
    without_speech = _smooth(power, quiet.astype(np.float32), smoothing)  # [26, 27]
    level = _MINIMUM_BIAS * _track_minimum(without_speech, subwindow, options.num_subwindows)
    absence = np.clip((_FINE_THRESHOLD - power / level) / (_FINE_THRESHOLD - 1), 0, 1)  # [29]
    return np.asarray(absence * (smoothed < _SMOOTHED_THRESHOLD * level))


@kernel
def _smooth(power: Floats, included: Floats, smoothing: np.float32) -> Floats:
    """Average the included bins over three neighbours, then recursively over time."""
    num_frames, num_bins = power.shape
    smoothed = np.empty_like(power)
    # A spare zero at each end stands for the bins outside the spectrum.
    weights, values = np.zeros(num_bins + 2, np.float32), np.zeros(num_bins + 2, np.float32)
    state = np.zeros(num_bins, np.float32)
    for t in range(num_frames):
        for k in range(num_bins):
            weights[k + 1] = included[t, k]
            values[k + 1] = included[t, k] * power[t, k]
        step = np.float32(1 - smoothing if t else 1)
        for k in range(num_bins):
            weight = weights[k] + weights[k + 1] + weights[k + 1] + weights[k + 2]
            total = values[k] + values[k + 1] + values[k + 1] + values[k + 2]
            state[k] += step * ((total / weight if weight > 0 else state[k]) - state[k])
            smoothed[t, k] = state[k]
    return smoothed


@kernel
def _track_minimum(smoothed: Floats, subwindow: int, num_subwindows: int) -> Floats:
    """The minimum over the last few sub-windows. During the first, it follows its input."""
    num_frames, num_bins = smoothed.shape
    minima = smoothed.copy()
    stored = np.empty((num_subwindows, num_bins), np.float32)
    overall, current = np.empty(num_bins, np.float32), np.empty(num_bins, np.float32)
    for t in range(subwindow - 1, num_frames):
        if t < subwindow:
            for k in range(num_bins):
                stored[:, k] = overall[k] = current[k] = smoothed[t, k]
        for k in range(num_bins):
            current[k] = min(current[k], smoothed[t, k])
            minima[t, k] = min(overall[k], current[k])
        if (t + 1) % subwindow == 0:
            oldest = (t // subwindow) % num_subwindows
            for k in range(num_bins):
                stored[oldest, k] = overall[k] = current[k]
                current[k] = smoothed[t, k]
                for past in range(num_subwindows):
                    overall[k] = min(overall[k], stored[past, k])
    return minima


@kernel
def _average_noise(
    power: Floats, absence: Floats, smoothing: float, snr_smoothing: float, snr_floor: float
) -> Floats:
    """Average the power over time, the more slowly the likelier speech is."""
    num_frames, num_bins = power.shape
    noise = np.empty_like(power)
    average = power[0].astype(np.float64)
    memory = np.ones(num_bins)
    for t in range(num_frames):
        for k in range(num_bins):
            q = absence[t, k]
            presence = 1.0 - q
            if 0 < q < 1:
                snr = power[t, k] / (noise[t - 1, k] if t else average[k])
                gain = prior_wiener_gain(snr, memory[k], snr_smoothing, snr_floor)
                presence /= presence + q * np.exp(-snr * gain) / (1 - gain)  # [7]
            average[k] += (1 - smoothing) * (1 - presence) * (power[t, k] - average[k])  # [10, 11]
            noise[t, k] = _NOISE_BIAS * average[k]  # [12]
        for k in range(num_bins):
            snr = power[t, k] / noise[t, k]
            gain = prior_wiener_gain(snr, memory[k], snr_smoothing, snr_floor)
            memory[k] = log_spectral_snr(gain, snr)  # [32, 33]
    return noise
