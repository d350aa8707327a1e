"""The noise reduction of ETSI ES 202 050: two mel-warped Wiener filters and offset removal.

Samples are at 8 kHz on the 16-bit scale. Every number here is a constant of the standard.
"""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Bools, Floats
from pytwin.features.mel import mel_spaced_bins
from pytwin.jit import kernel

SAMPLE_RATE = 8000
FRAME_LENGTH = 200
FFT_SIZE = 256
BLOCK = 80
LOOK_AHEAD = 4 * BLOCK

_HALF_TAPS = 8
_NOISE_FLOOR = np.exp(-10.0)
_WINDOW = 0.5 - 0.5 * np.cos(2 * np.pi * (np.arange(FRAME_LENGTH) + 0.5) / FRAME_LENGTH)


def _filter_design() -> tuple[Floats, Floats]:
    """The maps from 65 bin gains to 25 mel gains, and from those to 17 filter taps."""
    centres = mel_spaced_bins(0, SAMPLE_RATE, FFT_SIZE // 2, 25)
    bins = np.arange(FFT_SIZE // 4 + 1)
    triangles = np.column_stack([np.interp(bins, centres, peak) for peak in np.eye(25)])
    triangles /= triangles.sum(axis=0)

    cycles = np.r_[0, (bins @ triangles)[1:-1] / (FFT_SIZE // 2), 0.5]  # per sample
    widths = np.r_[cycles[1:], 0.5] - np.r_[0, cycles[:-1]]
    lags = np.arange(-_HALF_TAPS, _HALF_TAPS + 1)
    taper = 0.5 + 0.5 * np.cos(2 * np.pi * lags / len(lags))
    return triangles, widths[:, None] * np.cos(2 * np.pi * np.outer(cycles, lags)) * taper


_BINS_TO_BANDS, _BANDS_TO_TAPS = _filter_design()


def denoise(samples: Floats) -> Floats:
    """The denoised waveform, aligned with the input: its whole blocks, less `LOOK_AHEAD` samples.

    Leading blocks of zeros stay in place, and do not count towards the noise estimate.
    """
    blocks = samples[: len(samples) // BLOCK * BLOCK].astype(np.float64).reshape(-1, BLOCK)
    output = np.zeros(max(blocks.size - LOOK_AHEAD, 0))
    audible = np.flatnonzero(blocks.any(axis=1))
    if len(audible) and audible[0] * BLOCK < len(output):
        output[audible[0] * BLOCK :] = _remove_offset(_two_stages(blocks[audible[0] :]))
    return output


def _two_stages(blocks: Floats) -> Floats:
    power, mean_power = _spectra(blocks.ravel())
    speech = _detect_speech(0.5 + 16 * np.log2(1 + np.square(blocks).sum(axis=1) / 64))
    gains, speech_sums = _wiener_gains(power, mean_power, _noise_in_pauses(mean_power, speech))
    first_output = _apply(gains @ _BINS_TO_BANDS, blocks.ravel())

    power, mean_power = _spectra(first_output)
    noise = _noise_throughout(mean_power)
    gains, _ = _wiener_gains(power, mean_power, noise)
    strength = _filter_strength(speech_sums, noise.sum(axis=1))[:, None]
    return _apply(1 - strength + strength * (gains @ _BINS_TO_BANDS), first_output)


def _spectra(signal: Floats) -> tuple[Floats, Floats]:
    """Each block's power at half resolution, and its mean with the block before, (blocks, 65)."""
    frames = sliding_window_view(np.pad(signal, (20, 0)), FRAME_LENGTH)[::BLOCK]
    fine = np.abs(scipy.fft.rfft(frames * _WINDOW, FFT_SIZE)) ** 2
    power = np.column_stack([(fine[:, :-1:2] + fine[:, 1::2]) / 2, fine[:, -1]])
    return power, (power + np.pad(power[:-1], ((1, 0), (0, 0)))) / 2


def _apply(band_gains: Floats, signal: Floats) -> Floats:
    """Filter each block with the taps for its own gains."""
    context = sliding_window_view(np.pad(signal, (_HALF_TAPS, 0)), 2 * _HALF_TAPS + 1)
    by_block = context[: len(band_gains) * BLOCK].reshape(len(band_gains), BLOCK, -1)
    return np.asarray(np.einsum("bnj,bj->bn", by_block, band_gains @ _BANDS_TO_TAPS)).ravel()


@kernel
def _detect_speech(log_energy: Floats) -> Bools:
    speech = np.zeros(len(log_energy), np.bool_)
    mean, run, hangover = 0.0, 0, 0
    for t, energy in enumerate(log_energy, 1):
        if t < 10 or energy - mean < 20:
            rate = 1 / t if t < 10 else 0.03 if energy < mean else 0.01
            mean = max(80.0, mean + rate * (energy - mean))
        if t < 5:
            continue
        if energy - mean > 15:
            speech[t - 1] = True
            run += 1
        else:
            if run > 4:
                hangover = 15
            speech[t - 1] = hangover > 0
            run, hangover = 0, max(hangover - 1, 0)
    return speech


@kernel
def _noise_in_pauses(mean_power: Floats, speech: Bools) -> Floats:
    """The first stage's noise magnitudes, which stand still during speech."""
    noise = np.empty_like(mean_power)
    for t in range(len(noise)):
        rate = 0.0 if speech[t] else max(1 / (t + 1), 0.01)
        for k in range(noise.shape[1]):
            last = noise[t - 1, k] if t else _NOISE_FLOOR
            noise[t, k] = max(_NOISE_FLOOR, last + rate * (np.sqrt(mean_power[t, k]) - last))
    return noise


@kernel
def _noise_throughout(mean_power: Floats) -> Floats:
    """The second stage's noise magnitudes, which need no speech detector."""
    noise = np.empty_like(mean_power)
    for t in range(len(noise)):
        for k in range(noise.shape[1]):
            last, new = (noise[t - 1, k] if t else _NOISE_FLOOR) ** 2, mean_power[t, k]
            if t < 10:
                updated = last + (new - last) / (t + 1)
            else:
                updated = last * (0.9 + 0.1 * new / (new + last) * (1 + 1 / (1 + 0.1 * new / last)))
            noise[t, k] = max(_NOISE_FLOOR, np.sqrt(updated))
    return noise


@kernel
def _wiener_gains(power: Floats, mean_power: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The gain of each bin, and each block's sum of denoised magnitudes."""
    gains, sums = np.empty_like(power), np.zeros(len(power))
    denoised = np.zeros(power.shape[1])
    for t in range(len(power)):
        for k in range(power.shape[1]):
            ratio = np.sqrt(mean_power[t, k]) / noise[t, k]
            first = 0.98 * denoised[k] / noise[t, k] + 0.02 * max(ratio - 1, 0.0)
            second = max(ratio * first / (1 + first), 0.079432823)
            gains[t, k] = second / (1 + second)
            denoised[k] = gains[t, k] * np.sqrt(power[t, k])
            sums[t] += denoised[k]
    return gains, sums


@kernel
def _filter_strength(speech_sums: Floats, noise_sums: Floats) -> Floats:
    """Gain factorisation: the second filter acts strongly in pauses and weakly on speech."""
    strengths = np.empty_like(noise_sums)
    low_snr, strength = 0.0, 0.8
    for t in range(len(noise_sums)):
        speech = speech_sums[t] * speech_sums[t + 1] * speech_sums[t + 2]
        snr = 20 / 3 * np.log10(max(speech / noise_sums[t] ** 3, 1e-5))
        if t < 9 or snr - low_snr < 10:
            rate = 1 / (t + 1) if t < 9 else 0.05 if snr < low_snr else 0.01
            low_snr += rate * (snr - low_snr)
        if speech_sums[t + 2] > 100:
            in_pause = snr < low_snr + 3.5
            strength = min(strength + 0.15, 0.8) if in_pause else max(strength - 0.3, 0.1)
        strengths[t] = strength
    return strengths


@kernel
def _remove_offset(signal: Floats) -> Floats:
    output = signal.copy()
    for n in range(1, len(signal)):
        output[n] += 1023 / 1024 * output[n - 1] - signal[n - 1]
    return output
