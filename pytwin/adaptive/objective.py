"""What the refiner minimises: errors in compressed spectra, in loudness and in band envelopes."""

from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Complexes, Floats
from pytwin.dsp.stft import Framing, power
from pytwin.features.mel import mel_filter_bank

_LOUDNESS_EXPONENT = 0.23  # Zwicker's law
_LOUDNESS_BANDS = 34
_LOUDNESS_FLOOR = 1e-7
_LOW_HZ = 200
_ENVELOPE_BANDS = 15
_AUDIBLE_POWER = 2e-4  # frames of the clean signal below this are pauses


@dataclass(frozen=True)
class ObjectiveOptions:
    compression: float
    phase_weight: float
    bass_phase_weight: float
    loudness_weight: float
    envelope_weight: float


class Objective:
    """Takes spectra without the bin at 0 Hz, (frames, bins), at a loud level of one."""

    def __init__(self, framing: Framing, options: ObjectiveOptions) -> None:
        self._options = options
        hertz = np.fft.rfftfreq(framing.fft_size, 1 / framing.sample_rate)[1:]
        weights = np.where(hertz < _LOW_HZ, options.bass_phase_weight, options.phase_weight)
        self._phase_weights = weights.astype(np.float32)
        self._loudness_bank, self._envelope_bank = (
            mel_filter_bank(_LOW_HZ, framing.sample_rate, framing.fft_size, bands)[1:].astype(
                np.float32
            )
            for bands in (_LOUDNESS_BANDS, _ENVELOPE_BANDS)
        )

    def __call__(self, estimate: Complexes, clean: Complexes) -> tuple[float, Complexes]:
        """The loss a frame, and its slope: real along ln |estimate|, imaginary along its phase."""
        powers, clean_powers = power(estimate) + 1e-18, power(clean) + 1e-18
        value, slope = self._compressed(powers, clean_powers, estimate * clean.conj())
        for weight, bank, term in (
            (self._options.loudness_weight, self._loudness_bank, _loudness),
            (self._options.envelope_weight, self._envelope_bank, _envelope),
        ):
            bands = powers @ bank + _LOUDNESS_FLOOR
            part, band_slope = term(bands, clean_powers @ bank + _LOUDNESS_FLOOR)
            value += weight * part
            slope += 2 * weight * powers * ((band_slope / bands) @ bank.T)
        return value / len(estimate), slope / len(estimate)

    def _compressed(
        self, powers: Floats, clean_powers: Floats, cross: Complexes
    ) -> tuple[float, Complexes]:
        """A blend of the squared errors of compressed amplitudes, without and with their phases."""
        exponent, blend = self._options.compression, self._phase_weights
        ours, theirs = powers ** (exponent / 2), clean_powers ** (exponent / 2)
        turn = cross / (np.sqrt(powers) * np.sqrt(clean_powers))
        match = ours * theirs * (1 - blend + blend * turn.real)
        value = np.sum(ours**2 + theirs**2 - 2 * match) / (2 * exponent)
        return float(value), ours**2 - match + 1j * (blend / exponent * ours * theirs * turn.imag)


def _loudness(bands: Floats, clean_bands: Floats) -> tuple[float, Floats]:
    """The distance between the loudness patterns of each frame; the slope is along ln bands."""
    ours = bands**_LOUDNESS_EXPONENT
    difference = ours - clean_bands**_LOUDNESS_EXPONENT
    distances = np.sqrt(np.sum(difference**2, axis=1, keepdims=True) + 1e-6)
    return float(distances.sum()), _LOUDNESS_EXPONENT * ours * difference / distances


def _envelope(bands: Floats, clean_bands: Floats) -> tuple[float, Floats]:
    """One minus the correlation of each band's amplitude over the frames with speech."""
    audible = (clean_bands.mean(axis=1, keepdims=True) > 10 * _AUDIBLE_POWER).astype(np.float32)
    count, amplitudes = max(float(audible.sum()), 1), np.sqrt(bands)
    ours, theirs = (
        audible * (a - audible.T @ a / count) for a in (amplitudes, np.sqrt(clean_bands))
    )
    clean_energy = np.sum(theirs**2, axis=0) + 1e-9
    energy = np.sum(ours**2, axis=0) + 1e-3 * clean_energy
    scale = count / np.sqrt(energy * clean_energy)
    overlap = np.sum(ours * theirs, axis=0)
    slope = scale * (ours * overlap / energy - theirs)
    return float(np.sum(count - scale * overlap)), slope * amplitudes / 2
