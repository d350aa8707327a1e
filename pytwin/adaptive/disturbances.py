"""Random noises for training: coloured, tonal, babbling, steady or changing."""

from collections.abc import Sequence

import numpy as np
import soxr

from pytwin.arrays import Complexes, Floats
from pytwin.dsp.mixing import draw_excerpt
from pytwin.dsp.stft import Framing, power, stft

# These ranges define the family of noises. They are wide on purpose, and not fitted to any.
_BABBLE_SHARE = 0.4
_TALKERS, _CROWD = (2, 40), (15, 40)
_TALKER_SPEEDS = 0.8, 1.9


def random_colour(rng: np.random.Generator, bins: int, spread_db: float) -> Floats:
    """A smooth amplitude response, (bins,), with about that standard deviation."""
    axis = np.linspace(0, 1, bins) ** rng.uniform(0.4, 1)
    orders = np.arange(1, 13)
    depths = rng.standard_normal(len(orders)) * spread_db / orders
    return np.asarray(10 ** (depths @ np.cos(np.pi * np.outer(orders, axis)) / 20), np.float32)


class NoiseMaker:
    """`voices` are stretches of speech; sped up, slowed down and reversed, they make babble."""

    def __init__(
        self, voices: Sequence[Floats], framing: Framing, rng: np.random.Generator
    ) -> None:
        self._framing, self._rng = framing, rng
        speeds = [_log_uniform(rng, *_TALKER_SPEEDS) for _ in voices]
        self._crowd = np.concatenate(
            [
                soxr.resample(voice[:: rng.choice([1, -1])], speed, 1, "LQ") / (voice.std() + 1e-9)
                for voice, speed in zip(voices, speeds, strict=True)
            ]
        )
        self._hiss = rng.standard_normal(60 * framing.sample_rate, np.float32)

    def spectrum(self, num_samples: int, lone_voices: bool = True) -> Complexes:
        """The STFT of a new noise, with a mean power of one a bin.

        Without `lone_voices`, babble is too dense to be taken for somebody speaking.
        """
        talkers = _TALKERS if lone_voices else _CROWD
        noise = self._source(num_samples, talkers)
        if self._rng.random() < 0.3:
            noise += self._source(num_samples, talkers) * 10 ** self._rng.uniform(-1, 0)
        return _normalised(noise)

    def _source(self, num_samples: int, talkers: tuple[int, int]) -> Complexes:
        rng, bins = self._rng, self._framing.num_bins
        if rng.random() < _BABBLE_SHARE:
            signal = np.zeros(num_samples, np.float32)
            for _ in range(round(_log_uniform(rng, *talkers))):
                signal += draw_excerpt(self._crowd, num_samples, rng) * 10 ** rng.uniform(-0.4, 0)
            colour = random_colour(rng, bins, 5)
        else:
            signal = draw_excerpt(self._hiss, num_samples, rng)
            if rng.random() < 0.2:
                signal += self._tones(num_samples)
            slope = np.arange(2, bins + 2, dtype=np.float32) ** rng.uniform(-1.1, 0.3)
            colour = random_colour(rng, bins, rng.uniform(0, 8)) * slope * self._resonances()
        spectrum = stft(signal, self._framing)
        spectrum *= colour * self._envelope(len(spectrum))[:, None]
        return _normalised(spectrum)

    def _tones(self, num_samples: int) -> Floats:
        """A whistle, or the harmonics of a hum."""
        rng = self._rng
        cycles = _log_uniform(rng, 0.006, 0.45)
        harmonics = cycles * np.arange(1, 1 + min(int(0.5 / cycles), int(rng.integers(1, 9))))
        phases = np.outer(2 * np.pi * harmonics, np.arange(num_samples)).astype(np.float32)
        return np.asarray(10 ** rng.uniform(-0.7, 0.5, len(harmonics)) @ np.sin(phases), np.float32)

    def _resonances(self) -> Floats:
        rng, bins = self._rng, np.arange(self._framing.num_bins, dtype=np.float32)
        response = np.ones_like(bins)
        for _ in range(rng.poisson(0.7)):
            offsets = (bins - rng.uniform(0, len(bins))) / rng.uniform(0.5, 4)
            response += rng.uniform(0, 5) / (1 + offsets**2)
        return response

    def _envelope(self, frames: int) -> Floats:
        """Amplitudes over time: steady, wandering, stepping, or in bursts."""
        rng, seconds = self._rng, np.arange(frames) / self._framing.frame_rate
        level_db = np.zeros(frames)
        kind = rng.choice(["steady", "wander", "step", "bursts"], p=[0.6, 0.2, 0.12, 0.08])
        if kind == "wander":
            knots = np.arange(0, seconds[-1] + 1, _log_uniform(rng, 0.06, 1))
            level_db = np.interp(seconds, knots, rng.normal(0, rng.uniform(1, 6), len(knots)))
        elif kind == "step":
            level_db[rng.integers(frames) :] = rng.uniform(-15, 15)
        elif kind == "bursts":
            for start in rng.integers(frames, size=rng.integers(1, 10)):
                decay = np.exp(-seconds[: frames - start] / rng.uniform(0.01, 0.2))
                level_db[start:] = np.maximum(level_db[start:], rng.uniform(5, 25) * decay)
        return np.asarray(10 ** (level_db / 20), np.float32)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _normalised(spectrum: Complexes) -> Complexes:
    return spectrum * float(np.mean(power(spectrum)) + 1e-20) ** -0.5
