"""Adding noise to speech at a signal-to-noise ratio."""

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.level import speech_level
from pytwin.errors import InputError


def draw_excerpt(noise: Floats, num_samples: int, rng: np.random.Generator) -> Floats:
    """A random stretch of the noise, (num_samples,). A shorter noise is looped."""
    slack = len(noise) - num_samples
    start = int(rng.integers(slack + 1 if slack >= 0 else len(noise)))
    return np.take(noise, np.arange(start, start + num_samples), mode="wrap")


def mix_at_snr(speech: Floats, noise: Floats, snr_db: float, sample_rate: int) -> Floats:
    """Add equally long noise whose mean square is `snr_db` below the P.56 active speech level.

    The speech keeps its scale and the sum is not clipped, so it may exceed [-1, 1].
    """
    level = speech_level(speech, sample_rate)
    if level.activity == 0:
        raise InputError("the speech is silent, so no SNR can be set")
    noise_power = np.mean(np.square(noise, dtype=np.float64))
    if noise_power == 0:
        raise InputError("the noise excerpt is silent, so no SNR can be set")
    gain = np.sqrt(10 ** ((level.active_db - snr_db) / 10) / noise_power)
    return np.asarray(speech + gain * noise, np.float32)
