"""Segmental SNR (Quackenbush et al., 1988), with the framing and limits of Loizou's routine."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Floats

FRAME_SECONDS = 0.030
LIMITS_DB = (-10.0, 35.0)
_EPS = np.finfo(np.float64).eps


def segmental_snr(clean: Floats, processed: Floats, rate: int) -> float:
    """The mean in dB over all frames, pauses included; NaN if there is no whole frame.

    Both signals are (samples,), aligned and on the same scale.
    """
    length = round(FRAME_SECONDS * rate)
    hop = length // 4
    count = (len(clean) - length) // hop
    if count < 1:
        return math.nan
    weights = np.hanning(length + 2)[1:-1] ** 2

    def energies(signal: Floats) -> Floats:
        frames = sliding_window_view(np.square(signal, dtype=np.float64), length)[::hop][:count]
        return np.asarray(np.einsum("tn,n->t", frames, weights))

    ratios = energies(clean) / (energies(clean - processed) + _EPS) + _EPS
    return float(np.mean(np.clip(10 * np.log10(ratios), *LIMITS_DB)))
