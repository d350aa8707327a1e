"""A formant synthesiser: a pulse train and a hiss, shaped frame by frame in the spectrum."""

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing, istft, stft
from pytwin.synthetic.articulation import Articulation

RATE = 16000

_FRAMING = Framing(RATE, 20, 5)
_FORMANTS = (("f1", 70, 1.0), ("f2", 100, 0.5), ("f3", 150, 0.25))  # half-width in Hz, amplitude
_ROOM_NOISE = 5e-4


def speak(speech: Articulation, pitch_hz: float, rng: np.random.Generator) -> Floats:
    """(samples,) at `RATE`, peaking near full scale. Higher voices have higher formants too."""
    num_samples = round(speech.seconds * RATE)
    progress = np.linspace(0, 1, num_samples)
    melody = 0.1 - 0.2 * progress + 0.05 * np.sin(2 * np.pi * (2 * progress + rng.random()))
    cycles = np.cumsum(pitch_hz * np.exp(melody + rng.normal(0, 0.03)) / RATE)
    # Each pulse is shared between two samples, or its period would jitter audibly.
    pulses = np.maximum(0, 1 - abs(cycles % 1 - 0.5) * RATE / pitch_hz)
    times = _FRAMING.times(_FRAMING.num_frames(num_samples))
    hertz = np.linspace(0, RATE / 2, _FRAMING.num_bins) / (pitch_hz / 120) ** 0.25

    def resonance(name: str, width: float) -> Floats:
        return 1 / (1 + ((hertz - speech.curve(name, times, 0.05)[:, None]) / width) ** 2)

    vowel = sum(amplitude * resonance(name, width) for name, width, amplitude in _FORMANTS)
    voiced = stft(pulses - pulses.mean(), _FRAMING) * (vowel + 0.01)
    hissed = stft(rng.normal(0, 0.02, num_samples), _FRAMING) * resonance("hiss_hz", 700)
    voice, hiss = (speech.curve(name, times, 0.02)[:, None] for name in ("voice", "hiss"))
    signal = istft(voiced * voice + hissed * hiss, _FRAMING, num_samples)
    signal *= rng.uniform(0.7, 0.9) / np.abs(signal).max()
    return (signal + rng.normal(0, _ROOM_NOISE, num_samples)).astype(np.float32)
