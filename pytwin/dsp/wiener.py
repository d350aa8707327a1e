"""The Wiener filter as a density: an estimate of each clean amplitude, with its variance."""

from dataclasses import dataclass

import numpy as np
from scipy.special import i0e, i1e

from pytwin.arrays import Floats
from pytwin.dsp.gains import PriorSnrOptions, decision_directed_gain
from pytwin.dsp.stft import Framing

_RICE_IS_GAUSSIAN = 1e6  # above this SNR the exact variance is lost to cancellation


@dataclass(frozen=True)
class WienerOptions(PriorSnrOptions):
    """With `rice_moments`, amplitudes get their exact moments instead of the complex ones."""

    rice_moments: bool


def wiener_posterior(
    power: Floats, noise: Floats, framing: Framing, options: WienerOptions
) -> tuple[Floats, Floats]:
    """Mean and variance of the clean amplitudes given noisy and noise powers, all (frames, bins).

    The complex posterior has mean G Y and variance G times the noise power.
    """
    gain = decision_directed_gain(power, noise, framing, options, log_spectral=False)
    magnitude, variance = gain * np.sqrt(power), gain * noise
    return rice_moments(magnitude, variance) if options.rice_moments else (magnitude, variance)


def rice_moments(magnitude: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Mean and variance of |X| for a complex Gaussian X with that |mean| and positive variance."""
    snr = np.square(magnitude, dtype=np.float64) / variance
    unit_mean = np.sqrt(np.pi) / 2 * ((1 + snr) * i0e(snr / 2) + snr * i1e(snr / 2))
    unit_variance = np.where(snr < _RICE_IS_GAUSSIAN, 1 + snr - unit_mean**2, 0.5)
    return (
        (unit_mean * np.sqrt(variance)).astype(magnitude.dtype),
        (unit_variance * variance).astype(magnitude.dtype),
    )
