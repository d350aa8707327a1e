"""Short-time objective intelligibility (Taal et al., 2011), in agreement with pystoi."""

import math
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Floats

RATE = 10000
FRAME, HOP, FFT_SIZE = 256, 128, 512
NUM_BANDS, LOWEST_BAND_HZ = 15, 150.0
SEGMENT_FRAMES = 30
DYNAMIC_RANGE_DB = 40.0
LOWEST_SDR_DB = -15.0

_WINDOW = np.hanning(FRAME + 2)[1:-1].astype(np.float32)
_EPS = np.float32(np.finfo(np.float64).eps)


class Stoi:
    """Scores any number of signals against one clean (samples,) signal, analysed once."""

    def __init__(self, clean: Floats, rate: int):
        self._rate = rate
        frames = _frames(_resample(clean, rate))
        levels = np.linalg.norm(frames * _WINDOW, axis=1)
        self._speech = levels > levels.max(initial=0) * 10 ** (-DYNAMIC_RANGE_DB / 20)
        self._scorable = np.count_nonzero(self._speech) > SEGMENT_FRAMES
        if self._scorable:
            segments = _envelope_segments(frames[self._speech])
            self._norms = _norms(segments)
            self._ceiling = segments * np.float32(1 + 10 ** (-LOWEST_SDR_DB / 20))
            centred = segments - segments.mean(axis=0)
            self._unit = centred / (_norms(centred) + _EPS)

    def __call__(self, processed: Floats) -> float:
        """The score of a signal as long as the clean one; NaN with under 0.4 s of speech."""
        if not self._scorable:
            return math.nan
        segments = _envelope_segments(_frames(_resample(processed, self._rate))[self._speech])
        clipped = np.minimum(segments * (self._norms / (_norms(segments) + _EPS)), self._ceiling)
        clipped -= clipped.mean(axis=0)
        correlations = np.einsum("ij,ij->j", clipped, self._unit) / (_norms(clipped) + _EPS)
        return float(correlations.mean())


def _frames(signal: Floats) -> Floats:
    """The frames that end before the last sample, as in the authors' program."""
    if len(signal) <= FRAME:
        return np.zeros((0, FRAME), np.float32)
    return sliding_window_view(signal[:-1], FRAME)[::HOP]


def _envelope_segments(speech_frames: Floats) -> Floats:
    """Third-octave envelopes of the rejoined frames, as (SEGMENT_FRAMES, segments * bands)."""
    windowed = speech_frames * _WINDOW
    joined = np.zeros((len(windowed) + 1, HOP), np.float32)
    joined[:-1] = windowed[:, :HOP]
    joined[1:] += windowed[:, HOP:]
    spectrum = scipy.fft.rfft(_frames(joined.reshape(-1)) * _WINDOW, FFT_SIZE)
    envelopes = np.sqrt(np.square(spectrum.view(np.float32)) @ _band_sums()).reshape(-1)
    width = len(envelopes) - (SEGMENT_FRAMES - 1) * NUM_BANDS
    return sliding_window_view(envelopes, width)[::NUM_BANDS]


def _norms(segments: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->j", segments, segments)))


@cache
def _band_sums() -> Floats:
    """Sums squared real and imaginary parts by band, (2 * bins, bands)."""
    edges_hz = LOWEST_BAND_HZ * 2 ** ((np.arange(NUM_BANDS + 1) - 0.5) / 3)
    edges = np.rint(edges_hz * FFT_SIZE / RATE)
    bins = np.arange(FFT_SIZE // 2 + 1).repeat(2)[:, None]
    return np.asarray((edges[:-1] <= bins) & (bins < edges[1:]), np.float32)


def _resample(signal: Floats, rate: int) -> Floats:
    """To 10 kHz. The top band straddles 4 kHz, so the score depends on this very filter."""
    if rate == RATE:
        return signal.astype(np.float32, copy=False)
    matrix, step = _resampling_matrix(rate)
    margin = (len(matrix) - step) // 2
    padded = np.zeros(len(signal) + len(matrix), np.float32)
    padded[margin : margin + len(signal)] = signal
    blocks = np.ascontiguousarray(sliding_window_view(padded, len(matrix))[::step])
    return (blocks @ matrix).reshape(-1)[: -(-len(signal) * RATE // rate)]


@cache
def _resampling_matrix(rate: int) -> tuple[Floats, int]:
    """Octave's Kaiser low-pass as a matrix from `step` samples and their margins to 10 kHz."""
    divisor = math.gcd(RATE, rate)
    up, down = RATE // divisor, rate // divisor
    rejection_db, cutoff = 60.0, 0.5 / max(up, down)
    half = math.ceil((rejection_db - 8) / (2.8714 * cutoff))
    taps = np.sinc(2 * cutoff * np.arange(-half, half + 1))
    taps *= np.kaiser(len(taps), 0.1102 * (rejection_db - 8.7))
    taps *= up / taps.sum()
    periods, margin = max(1, 64 // down), half // up + 1
    inputs = np.arange(-margin, periods * down + margin)[:, None]
    lags = np.arange(periods * up) * down - inputs * up
    matrix = np.where(np.abs(lags) <= half, taps[np.clip(lags + half, 0, 2 * half)], 0)
    return matrix.astype(np.float32), periods * down
