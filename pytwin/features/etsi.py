"""The ETSI ES 202 050 advanced front end at 8 kHz, from the denoised waveform to cepstra.

Every number here is a constant of the standard.
"""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Bools, Floats
from pytwin.dsp.stft import Framing, power
from pytwin.errors import InputError
from pytwin.features.etsi_denoise import (
    BLOCK,
    FFT_SIZE,
    FRAME_LENGTH,
    LOOK_AHEAD,
    SAMPLE_RATE,
    denoise,
)
from pytwin.features.mel import cosine_transform, mel_filter_bank, merge_energy
from pytwin.jit import kernel

_FULL_SCALE = 32768
_NUM_BANDS = 23
_MIN_PERIOD, _MAX_PERIOD = 25, 79  # samples between pitch peaks
_WINDOW = 0.54 - 0.46 * np.cos(2 * np.pi * (np.arange(FRAME_LENGTH) + 0.5) / FRAME_LENGTH)
_BANDS = mel_filter_bank(64, SAMPLE_RATE, FFT_SIZE, _NUM_BANDS)
_COSINES = cosine_transform(_NUM_BANDS, 13)
_FLAT_SPECTRUM_CEPSTRA = np.array([
    -6.618909, 0.198269, -0.740308, 0.055132, -0.227086, 0.144280,
    -0.112451, -0.146940, -0.327466, 0.134571, 0.027884, -0.114905,
])  # fmt: skip


def etsi_statics(signal: Floats, framing: Framing) -> Floats:
    """Energy and c1..c12 of (samples,) in [-1, 1], on the shared frames: (frames, 13)."""
    if (framing.sample_rate, framing.length) != (SAMPLE_RATE, FRAME_LENGTH):
        raise InputError("the ETSI front end needs 25 ms frames at 8000 Hz; use --front-end=mfcc")
    padded = framing.pad(signal) * _FULL_SCALE
    denoised = denoise(np.pad(padded, (0, LOOK_AHEAD + BLOCK), mode="reflect"))
    cepstra, log_energy = etsi_cepstra(denoised[: len(padded)], framing.hop)
    return merge_energy(cepstra, log_energy, _NUM_BANDS).astype(np.float32)


def etsi_cepstra(denoised: Floats, hop: int) -> tuple[Floats, Floats]:
    """Equalised c0..c12 (frames, 13) and log energy (frames,). Frame i starts at sample i * hop."""
    extended = sliding_window_view(np.pad(denoised, (1, 0)), FRAME_LENGTH + 1)[::hop].copy()
    frames = extended[:, 1:]  # the sample ahead of each frame serves the pre-emphasis
    frames *= _pitch_emphasis(frames)
    log_energy = np.log(np.maximum(np.square(frames).sum(axis=1), np.exp(-50)))

    spectrum = scipy.fft.rfft((frames - 0.9 * extended[:, :-1]) * _WINDOW, FFT_SIZE)
    cepstra = np.log(np.maximum(power(spectrum) @ _BANDS, np.exp(-10))) @ _COSINES
    steps = 9 / 1024 * np.clip(log_energy - 211 / 64, 0, 1)
    cepstra[:, 1:] -= _channel_bias(cepstra[:, 1:] - _FLAT_SPECTRUM_CEPSTRA, steps)
    return cepstra, log_energy


def _pitch_emphasis(frames: Floats) -> Floats:
    """Waveform processing: gains of 1.2 after each pitch peak and 0.8 ahead of the next."""
    edged = np.pad(frames, ((0, 0), (1, 1)), mode="edge")
    teager = np.floor(np.abs(frames**2 - edged[:, :-2] * edged[:, 2:]) / 4 + 0.5)
    running = np.pad(teager, ((0, 0), (5, 4)), mode="edge").cumsum(axis=1)
    raised = _after_peaks(running[:, 9:] - running[:, :-9])
    raised = np.pad(raised, ((0, 0), (0, 1)), mode="edge").astype(np.float64)
    gains = 0.8 + 0.2 * (raised[:, :-1] + raised[:, 1:])
    gains[np.square(frames).sum(axis=1) < 100] = 1
    return gains


@kernel
def _after_peaks(contours: Floats) -> Bools:
    """Mark the first four fifths of each pitch period of the (frames, samples) energy contours."""
    marked = np.zeros(contours.shape, np.bool_)
    peaks = np.empty(2 * FRAME_LENGTH // _MIN_PERIOD + 1, np.int64)
    for t, contour in enumerate(contours):
        first = last = len(peaks) // 2  # the list grows both ways from the highest peak
        peaks[first] = _highest(contour, FRAME_LENGTH - 1, 0, -1)
        if contour[peaks[first]] == 0:
            continue
        while peaks[last] + _MIN_PERIOD < FRAME_LENGTH:
            farthest = min(peaks[last] + _MAX_PERIOD, FRAME_LENGTH - 1)
            peaks[last + 1] = _highest(contour, peaks[last] + _MIN_PERIOD, farthest, 1)
            last += 1
        while peaks[first] - _MIN_PERIOD > 0:
            farthest = max(peaks[first] - _MAX_PERIOD, 0)
            peaks[first - 1] = _highest(contour, peaks[first] - _MIN_PERIOD, farthest, -1)
            first -= 1
        for j in range(first, last + 1):
            period = peaks[min(j + 1, last)] - peaks[min(j, last - 1)]
            start = peaks[j] - 4
            marked[t, max(start, 0) : start + (4 * period + 4) // 5] = True
    return marked


@kernel
def _highest(contour: Floats, nearest: int, farthest: int, step: int) -> int:
    """The position of the maximum between two positions; a tie goes to the farther one."""
    best = nearest
    for n in range(nearest, farthest + step, step):
        if contour[n] >= contour[best]:
            best = n
    return best


@kernel
def _channel_bias(deviations: Floats, steps: Floats) -> Floats:
    """Blind equalisation: the running mean of the deviations in the frames before each one."""
    bias = np.zeros_like(deviations)
    for t in range(len(bias) - 1):
        for i in range(bias.shape[1]):
            bias[t + 1, i] = bias[t, i] + steps[t] * (deviations[t, i] - bias[t, i])
    return bias
