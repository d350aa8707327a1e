"""PESQ from the ITU's reference code: narrowband (P.862) below 16 kHz, else wideband (P.862.2)."""

import math

import numpy as np
import pesq
import soxr

from pytwin.arrays import Floats

# The reference code writes past its tables beyond 50 stretches of speech, which take 20 s or more.
MAX_SECONDS = 20.0
# Slope and offset of the logistic map from the raw score to MOS-LQO (P.862.1 and P.862.2).
_MAPPINGS = {"nb": (1.4945, 4.6607), "wb": (1.3669, 3.8224)}


def pesq_scores(clean: Floats, processed: Floats, rate: int) -> tuple[float, float]:
    """The raw score (at most 4.5) and MOS-LQO; NaN for silent, too short or too long signals."""
    if len(clean) > MAX_SECONDS * rate or not (clean.any() and processed.any()):
        return math.nan, math.nan
    mode, pesq_rate = ("nb", 8000) if rate < 16000 else ("wb", 16000)
    if rate != pesq_rate:
        clean, processed = soxr.resample(np.stack([clean, processed], 1), rate, pesq_rate).T
    try:
        lqo = float(pesq.pesq(pesq_rate, clean, processed, mode))
    except (pesq.PesqError, ValueError):
        return math.nan, math.nan
    return raw_from_lqo(lqo, mode), lqo


def raw_from_lqo(lqo: float, mode: str) -> float:
    slope, offset = _MAPPINGS[mode]
    return (offset - math.log(4 / (lqo - 0.999) - 1)) / slope
