"""Speech and noise told apart under the state posteriors: the twin HMM's own estimate."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter

from pytwin.adaptive.fusion import Beliefs
from pytwin.adaptive.level import POWER_FLOOR, loud_level
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError

_LEAST_SPEECH = 1e-3  # of the input's level
_LEAST_WEIGHT = 1e-4
_STEEPEST_FALL = 0.05  # of the noise power in one pass


@dataclass(frozen=True)
class SeparationOptions:
    """conf/separation.conf"""

    spectra_per_state: int
    background_states: int
    sharpness: float
    noise_passes: int
    noise_seconds: float
    noise_hertz: float

    def __post_init__(self) -> None:
        if min(self.spectra_per_state, self.background_states) < 1 or self.noise_passes < 0:
            raise InputError("the numbers of spectra and states must be positive")
        if min(self.sharpness, self.noise_seconds, self.noise_hertz) <= 0:
            raise InputError("--sharpness, --noise-seconds and --noise-hertz must be above 0")


@dataclass(frozen=True)
class Separation:
    gain: Floats  # (frames, bins), the posterior mean of the Wiener gain
    noise: Floats  # (frames, bins), its power
    misfit: Floats  # (frames,), see SpectrumMixtures.estimate


def separate(
    noisy: Floats,
    beliefs: Beliefs,
    mixtures: SpectrumMixtures,
    framing: Framing,
    options: SeparationOptions,
) -> Separation:
    """`noisy` is (frames, bins) relative powers.

    The noise starts as the mean of the pauses. Each pass then takes a multiplicative step towards
    its maximum likelihood: first for each bin over all time, then for patches of the spectrogram.
    """
    pauses = beliefs.pause + 1e-3
    noise = np.tile(pauses @ noisy / pauses.sum(), (len(noisy), 1))
    level = loud_level(np.maximum(noisy.mean(axis=1) - noise.mean(), _LEAST_SPEECH))
    patch = (
        round(options.noise_seconds * framing.frame_rate) | 1,
        round(options.noise_hertz * framing.fft_size / framing.sample_rate) | 1,
    )
    for passes_left in reversed(range(options.noise_passes + 1)):
        gain, misfit = mixtures.estimate(noisy, noise, level, beliefs.states, options.sharpness)
        if passes_left:
            # A bin tells about the noise as far as the noise, not the speech, explains it.
            noise_share = np.maximum(1 - gain, 0)
            weight = noise_share**2
            excess = weight * noise_share * noisy / noise + _LEAST_WEIGHT
            weight += _LEAST_WEIGHT
            overall = excess.sum(axis=0) / weight.sum(axis=0)
            local = uniform_filter(excess / overall, patch) / uniform_filter(weight, patch)
            noise = noise * overall * np.maximum(local, _STEEPEST_FALL) + POWER_FLOOR
    return Separation(gain, noise, misfit)
