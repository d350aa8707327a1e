"""Spectral gains from the decision-directed a priori SNR (Ephraim and Malah, 1984 and 1985)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import exp1

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.jit import kernel

POWER_FLOOR = 1e-10  # for divisors; below the rounding noise of 16-bit audio
REFERENCE_SHIFT_MS = 8.0  # the frame shift at which smoothing constants are stated

# v exp(E1(v)) is smooth, starts at exp(-Euler's constant) and soon equals v, so a table serves.
_TABLE_END, _TABLE_STEPS_PER_UNIT = 16, 64
_GRID = np.linspace(1e-12, _TABLE_END, _TABLE_END * _TABLE_STEPS_PER_UNIT + 1)
_TABLE = _GRID * np.exp(exp1(_GRID))


@dataclass(frozen=True)
class PriorSnrOptions:
    """The decision-directed rule: the weight of the previous frame, and the lowest SNR."""

    smoothing: float
    floor_db: float

    def __post_init__(self) -> None:
        if not 0 <= self.smoothing < 1:
            raise InputError(f"--smoothing must be at least 0 and below 1, not {self.smoothing}")


def per_frame(smoothing: float, framing: Framing) -> float:
    """The constant that forgets as fast, in seconds, as `smoothing` does at the reference shift."""
    return float(smoothing ** (framing.frame_shift_ms / REFERENCE_SHIFT_MS))


@kernel
def prior_wiener_gain(posterior_snr: float, memory: float, weight: float, floor: float) -> float:
    """xi / (1 + xi), where `memory` is the previous frame's enhanced power over its noise."""
    prior_snr = max(floor, weight * memory + (1 - weight) * max(posterior_snr - 1, 0.0))
    return prior_snr / (1 + prior_snr)


@kernel
def log_spectral_snr(wiener_gain: float, posterior_snr: float) -> float:
    """The squared log-MMSE amplitude over the noise power: G v exp(E1(v)), with v = G gamma."""
    v = wiener_gain * posterior_snr
    if not v < _TABLE_END:
        return wiener_gain * v
    position = v * _TABLE_STEPS_PER_UNIT
    index = int(position)
    return wiener_gain * (_TABLE[index] + (position - index) * (_TABLE[index + 1] - _TABLE[index]))


def decision_directed_gain(
    power: Floats, noise: Floats, framing: Framing, options: PriorSnrOptions, *, log_spectral: bool
) -> Floats:
    """The Wiener or the log-MMSE gain for noisy and noise powers, all (frames, bins)."""
    weight, floor = per_frame(options.smoothing, framing), 10 ** (options.floor_db / 10)
    return _track_gain(np.maximum(power, POWER_FLOOR) / noise, weight, floor, log_spectral)


@kernel
def _track_gain(posterior_snr: Floats, weight: float, floor: float, log_spectral: bool) -> Floats:
    gains = np.empty_like(posterior_snr)
    memory = np.ones(posterior_snr.shape[1])
    for t in range(posterior_snr.shape[0]):
        for k in range(posterior_snr.shape[1]):
            snr = posterior_snr[t, k]
            gain = prior_wiener_gain(snr, memory[k], weight, floor)
            if log_spectral:
                memory[k] = log_spectral_snr(gain, snr)
                gains[t, k] = np.sqrt(memory[k] / snr)
            else:
                memory[k] = gain * gain * snr
                gains[t, k] = gain
    return gains
