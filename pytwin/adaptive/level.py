"""The level to which the default system refers all spectra, so that the input's does not matter."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing, power, stft
from pytwin.features.deltas import add_deltas
from pytwin.features.mfcc import MfccOptions, mfcc

POWER_FLOOR = 1e-9  # relative to the level
_CEPSTRUM_FLOOR = 1e-4  # hides the pauses, which enhancement leaves quieter than they were
_LEAST_SPEECH_SHARE = 0.1
_SMOOTHING_FRAMES = 5


def loud_level(frame_powers: Floats) -> float:
    """The mean of (frames,) powers, each weighted by itself, so that pauses hardly count."""
    smooth = uniform_filter1d(frame_powers.astype(np.float64), _SMOOTHING_FRAMES)
    return max(float(smooth @ smooth / (smooth.sum() + 1e-300)), 1e-30)


def relative_power(audio: Floats, framing: Framing) -> tuple[Floats, float]:
    """The power spectrogram over its loud level, (frames, bins), and that level."""
    powers = power(stft(audio, framing))
    level = loud_level(powers.mean(axis=1))
    return powers / level + POWER_FLOOR, level


def relative_cepstra(
    powers: Floats, framing: Framing, options: MfccOptions, input_level: float = 0.0
) -> Floats:
    """MFCCs with both derivatives of (frames, bins) powers at a loud level of one.

    What is far quieter than the `input_level` that it was enhanced from stays quiet.
    """
    level = max(loud_level(powers.mean(axis=1)), _LEAST_SPEECH_SHARE * input_level)
    floored = powers / level + _CEPSTRUM_FLOOR
    return add_deltas(mfcc(floored, framing, options), options.delta_window)
