"""Spectra of the neighbouring pitch periods, in which voiced speech repeats and noise does not."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Complexes, Floats, Ints
from pytwin.dsp.stft import Framing, power
from pytwin.jit import vector_kernel

_PITCH_RANGE_HZ = 60, 400
_WINDOW_SECONDS = 0.05
_WINDOW_CORRECTION = 0.6  # less than full, which favours the shorter of two fitting periods

# Lanczos filters that read a signal between its samples, at each of `_PHASES` fractions.
_TAPS, _PHASES = np.arange(-7, 9), 32
_DISTANCES = _TAPS - np.arange(_PHASES)[:, None] / _PHASES
_INTERPOLATORS = (np.sinc(_DISTANCES) * np.sinc(_DISTANCES / _TAPS[-1])).astype(np.float32)


@dataclass(frozen=True)
class Pitch:
    periods: Floats  # (frames,), in samples
    strength: Floats  # (frames,), the normalised autocorrelation at the period


def track_pitch(speech: Floats, framing: Framing) -> Pitch:
    """The autocorrelation peak of each frame of (samples,), which should be fairly clean."""
    rate, frames = framing.sample_rate, np.arange(framing.num_frames(len(speech)))
    longest, shortest = (round(rate / hertz) for hertz in _PITCH_RANGE_HZ)
    window = np.hanning(round(_WINDOW_SECONDS * rate) + 2)[1:-1].astype(np.float32)
    size = scipy.fft.next_fast_len(len(window) + longest + 2, real=True)

    margin = framing.lead + (len(window) - framing.length) // 2
    padded = np.pad(speech, (margin, len(window) + framing.length))
    segments = np.zeros((len(frames), size), np.float32)
    views = sliding_window_view(padded, len(window))[:: framing.hop][: len(frames)]
    np.multiply(views, window, out=segments[:, : len(window)])
    # Power to the 3/4, so that no single harmonic decides.
    amplitudes = np.sqrt(power(scipy.fft.rfft(segments)))
    likeness = _autocorrelation(amplitudes * np.sqrt(amplitudes), size, longest + 2)
    taper = _autocorrelation(power(scipy.fft.rfft(window, size)), size, longest + 2)
    likeness /= taper**_WINDOW_CORRECTION
    likeness[1:-1] = 0.6 * likeness[1:-1] + 0.2 * (likeness[:-2] + likeness[2:])
    peaks = shortest + likeness[:, shortest:-1].argmax(axis=1)
    below, peak, above = (likeness[frames, peaks + offset] for offset in (-1, 0, 1))
    vertex = (below - above) / 2 / np.minimum(below - 2 * peak + above, -1e-6)
    return Pitch((peaks + np.clip(vertex, -0.5, 0.5)).astype(np.float32), peak)


def comb_spectrum(signal: Floats, framing: Framing, lags: Floats) -> Complexes:
    """The mean of the STFTs taken `lags` (frames,) samples earlier and later, (frames, bins)."""
    margin = int(lags.max()) + framing.fft_size + len(_TAPS)
    starts = margin - framing.lead + framing.hop * np.arange(len(lags))
    segments = np.zeros((len(lags), framing.fft_size), np.float32)
    padded = np.pad(signal, margin)
    for positions in starts - lags, starts + lags:
        whole, phases = np.divmod(np.rint(positions * _PHASES).astype(np.int64), _PHASES)
        _add_filtered(padded, whole + _TAPS[0], _INTERPOLATORS[phases], segments)
    segments *= np.pad(framing.window / 2, (0, framing.fft_size - framing.length))
    return np.asarray(scipy.fft.rfft(segments))


def _autocorrelation(powers: Floats, size: int, count: int) -> Floats:
    lags = scipy.fft.irfft(powers, size)[..., :count]
    return np.asarray(lags / (lags[..., :1] + 1e-20))


@vector_kernel
def _add_filtered(signal: Floats, firsts: Ints, weights: Floats, segments: Floats) -> None:
    for t in range(len(segments)):
        for tap in range(weights.shape[1]):
            weight, shifted = weights[t, tap], signal[firsts[t] + tap :]
            for i in range(segments.shape[1]):
                segments[t, i] += weight * shifted[i]
