"""Plain MFCCs: the ETSI cepstrum of the shared spectrogram, without any noise reduction."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.features.mel import cosine_transform, mel_filter_bank, merge_energy


@dataclass(frozen=True)
class MfccOptions:
    num_bands: int
    num_cepstra: int
    low_hz: float
    preemphasis: float
    floor_db: float
    delta_window: int

    def __post_init__(self) -> None:
        if not 1 <= self.num_cepstra <= self.num_bands:
            raise InputError("--num-cepstra must be between 1 and --num-bands")
        if self.delta_window < 1 or self.low_hz < 0:
            raise InputError("--delta-window must be positive and --low-hz not negative")


@dataclass(frozen=True)
class Cepstrum:
    """The map from a power spectrum p to statics: log(p @ bands + floor) @ transform."""

    bands: Floats  # (bins, mel bands + 1); the last column sums the frame's energy
    floor: float
    transform: Floats  # (mel bands + 1, cepstra)


@cache
def cepstrum(framing: Framing, options: MfccOptions) -> Cepstrum:
    """Pre-emphasis is folded into the filter bank, as its power response."""
    size, count = framing.fft_size, options.num_bands
    delay = np.exp(-2j * np.pi * np.arange(framing.num_bins) / size)
    emphasis = np.abs(1 - options.preemphasis * delay) ** 2
    mel = emphasis[:, None] * mel_filter_bank(options.low_hz, framing.sample_rate, size, count)
    parseval = np.r_[1, np.full(framing.num_bins - 2, 2), 1] / (size * np.mean(framing.window**2))

    cosines = np.pad(cosine_transform(count, options.num_cepstra), ((0, 1), (0, 0)))
    transform = merge_energy(cosines, np.eye(count + 1)[count], count)
    return Cepstrum(
        np.column_stack([mel, parseval]).astype(np.float32),
        10 ** (options.floor_db / 10),
        transform.astype(np.float32),
    )


def mfcc(power: Floats, framing: Framing, options: MfccOptions) -> Floats:
    """Statics of a power spectrogram, energy first: (frames, bins) to (frames, cepstra)."""
    chain = cepstrum(framing, options)
    return np.asarray(np.log(power @ chain.bands + chain.floor) @ chain.transform)
