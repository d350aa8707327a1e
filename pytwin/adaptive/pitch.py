"""Spectra of the neighbouring pitch periods, in which voiced speech repeats and noise does not."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Complexes, Floats, Ints
from pytwin.dsp.stft import Framing, power

_PITCH_RANGE_HZ = 60, 400
_WINDOW_SECONDS = 0.05
_FLATTENING = 0.7  # the exponent on the power spectrum, so that no single harmonic decides
_WINDOW_CORRECTION = 0.6  # less than full, which favours the shorter of two fitting periods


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

    def autocorrelation(segments: Floats, exponent: float) -> Floats:
        spectra = power(scipy.fft.rfft(segments, size)) ** exponent
        lags = scipy.fft.irfft(spectra, size)[..., : longest + 2]
        return np.asarray(lags / (lags[..., :1] + 1e-20))

    centring = np.full(len(frames), (framing.length - len(window)) // 2)
    likeness = autocorrelation(
        _segments(speech, framing, centring, len(window)) * window, _FLATTENING
    )
    likeness /= autocorrelation(window, 1) ** _WINDOW_CORRECTION
    likeness[1:-1] = 0.6 * likeness[1:-1] + 0.2 * (likeness[:-2] + likeness[2:])
    peaks = shortest + likeness[:, shortest:-1].argmax(axis=1)
    below, peak, above = (likeness[frames, peaks + offset] for offset in (-1, 0, 1))
    vertex = (below - above) / 2 / np.minimum(below - 2 * peak + above, -1e-6)
    return Pitch((peaks + np.clip(vertex, -0.5, 0.5)).astype(np.float32), peak)


def comb_spectrum(signal: Floats, framing: Framing, lags: Floats) -> Complexes:
    """The mean of the STFTs taken `lags` (frames,) samples earlier and later, (frames, bins)."""
    whole = np.rint(lags).astype(int)
    angles = np.outer(lags - whole, 2 * np.pi * np.fft.rfftfreq(framing.fft_size)).astype(
        np.float32
    )
    advance = np.cos(angles) + 1j * np.sin(angles)
    earlier, later = (
        scipy.fft.rfft(
            _segments(signal, framing, shifts, framing.length) * framing.window, framing.fft_size
        )
        for shifts in (-whole, whole)
    )
    return np.asarray((earlier * advance.conj() + later * advance) / 2)


def _segments(signal: Floats, framing: Framing, shifts: Ints, length: int) -> Floats:
    """(frames, length) samples, each row starting `shifts` after its frame; zero off the ends."""
    margin = int(np.abs(shifts).max()) + length + framing.length
    starts = np.arange(len(shifts)) * framing.hop - framing.lead + shifts + margin
    return sliding_window_view(np.pad(signal, margin), length)[starts]
