"""The active speech level of ITU-T P.56, method B."""

from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.jit import kernel

SILENT_DB = -100.0

_TIME_CONSTANT_S = 0.03
_HANGOVER_S = 0.2
_MARGIN_DB = 15.9
_TOLERANCE_DB = 0.5
_THRESHOLDS = 2.0 ** np.arange(-15, 0)


@dataclass(frozen=True)
class SpeechLevel:
    """Levels in dBov, where 0 is a mean square of 1, and the active share of the signal."""

    long_term_db: float
    active_db: float
    activity: float


def speech_level(signal: Floats, sample_rate: int) -> SpeechLevel:
    """Measure (samples,) in [-1, 1]. Silence has the active level `SILENT_DB` and activity 0."""
    samples = signal.astype(np.float64)
    energy = float(np.square(samples).sum())
    if energy == 0:
        return SpeechLevel(SILENT_DB, SILENT_DB, 0.0)
    long_term_db = float(10 * np.log10(energy / len(samples)))

    decay = np.exp(-1 / (_TIME_CONSTANT_S * sample_rate))
    counts = _count_active(samples, _THRESHOLDS, decay, round(_HANGOVER_S * sample_rate))
    levels = 10 * np.log10(energy / counts[counts > 0])
    excess = levels - 20 * np.log10(_THRESHOLDS[counts > 0]) - _MARGIN_DB
    crossings = np.flatnonzero(excess[1:] <= 0)
    if len(crossings) == 0 or excess[0] < 0:
        return SpeechLevel(long_term_db, SILENT_DB, 0.0)

    points = np.column_stack([levels, excess])
    active_db = _level_at_margin(lower=points[crossings[0]], upper=points[crossings[0] + 1])
    return SpeechLevel(long_term_db, active_db, 10 ** ((long_term_db - active_db) / 10))


@kernel
def _count_active(samples: Floats, thresholds: Floats, decay: float, hangover: int) -> Ints:
    """Per threshold, the samples at most `hangover` after the envelope last reached it."""
    counts = np.zeros(len(thresholds), np.int64)
    active_until = np.full(len(thresholds), -1, np.int64)
    rectified = envelope = 0.0
    for n in range(len(samples)):
        rectified = decay * rectified + (1 - decay) * abs(samples[n])
        envelope = decay * envelope + (1 - decay) * rectified
        for j in range(len(thresholds)):
            if envelope >= thresholds[j]:
                active_until[j] = n + hangover
            counts[j] += n <= active_until[j]
    return counts


def _level_at_margin(lower: Floats, upper: Floats) -> float:
    """Search between two (level, excess over the margin) points for an excess near zero.

    This is the search of the ITU-T speech voltmeter, whose readings it reproduces. It is no true
    bisection and can stall, which the widening tolerance ends.
    """
    for point in (upper, lower):
        if abs(point[1]) < _TOLERANCE_DB:
            return float(point[0])
    middle, tolerance, steps = (upper + lower) / 2, _TOLERANCE_DB, 0
    while abs(middle[1]) > tolerance:
        steps += 1
        if steps >= 20:
            tolerance *= 1.1
        if middle[1] > tolerance:
            middle = lower = (middle + upper) / 2
        elif middle[1] < -tolerance:
            middle = upper = (middle + lower) / 2
    return float(middle[0])
