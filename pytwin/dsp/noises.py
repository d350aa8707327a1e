"""Seeded noises for when no recordings are given. Each is (samples,) float32 of unit power."""

from collections.abc import Sequence

import numpy as np
import scipy.fft

from pytwin.arrays import Floats

_WHINES = ((2750.0, 25.0, 3.0), (5500.0, 40.0, 1.0))  # centre in Hz, width in Hz, amplitude
_NUM_VOICES = 24


def white_noise(num_samples: int, rng: np.random.Generator) -> Floats:
    return _unit_power(rng.standard_normal(num_samples))


def jet_like_noise(num_samples: int, rate: int, rng: np.random.Generator) -> Floats:
    """A roar that falls by 3 dB an octave above 500 Hz, and the narrow whines of a turbine."""
    hertz = scipy.fft.rfftfreq(num_samples, 1 / rate)
    shape = hertz / np.hypot(hertz, 100) / (1 + (hertz / 500) ** 2) ** 0.25
    for centre, width, amplitude in _WHINES:
        shape += amplitude / (1 + ((hertz - centre) / width) ** 2)
    spectrum = scipy.fft.rfft(rng.standard_normal(num_samples)) * shape
    return _unit_power(scipy.fft.irfft(spectrum, num_samples))


def babble_noise(
    num_samples: int,
    sentences: Sequence[Floats],
    rng: np.random.Generator,
    num_voices: int = _NUM_VOICES,
) -> Floats:
    """Many voices, each saying randomly drawn `sentences` one after another.

    Each voice has its own playback speed, which shifts pitch and formants, so that one talker's
    sentences make a crowd.
    """
    total = np.zeros(num_samples)
    for _ in range(num_voices):
        speed = np.exp(rng.uniform(-0.15, 0.25))
        position = -int(rng.integers(max(map(len, sentences))))
        while position < num_samples:
            sentence = _unit_power(sentences[int(rng.integers(len(sentences)))])
            samples = np.arange(len(sentence))
            spoken = np.interp(np.arange(0, len(sentence), speed), samples, sentence)
            part = spoken[max(0, -position) : num_samples - position]
            total[max(0, position) :][: len(part)] += part
            position += len(spoken)
    return _unit_power(total)


def _unit_power(signal: Floats) -> Floats:
    return np.asarray(signal / (np.sqrt(np.mean(np.square(signal))) + 1e-20), np.float32)
