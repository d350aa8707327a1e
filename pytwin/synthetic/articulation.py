"""From words to the movements that drive both the synthetic voice and the drawn lips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pytwin.arrays import Floats
from pytwin.hmm.language import Lexicon


class Gesture(NamedTuple):
    """A target held for `seconds`. Frequencies are in Hz; the rest runs from 0 to 1."""

    seconds: float
    f1: float
    f2: float
    f3: float
    voice: float
    hiss: float
    hiss_hz: float
    opening: float
    spread: float
    teeth: float


def _vowel(f1: float, f2: float, spread: float, seconds: float = 0.1) -> Gesture:
    return Gesture(seconds, f1, f2, 2600, 1, 0, 3000, (f1 - 150) / 650, spread, spread / 2)


def _sonorant(f1: float, f2: float, f3: float, opening: float, spread: float) -> Gesture:
    return Gesture(0.07, f1, f2, f3, 0.4, 0, 3000, opening, spread, 0.1)


def _fricative(hertz: float, hiss: float, voice: float, opening: float, spread: float) -> Gesture:
    return Gesture(0.1, 280, 1600, 2600, voice, hiss, hertz, opening, spread, 1)


def _stop(hertz: float, voiced: bool, opening: float) -> list[Gesture]:
    closure = Gesture(0.05, 220, hertz * 0.55, 2500, 0.08 * voiced, 0, hertz, opening, 0.5, opening)
    return [closure, closure._replace(seconds=0.02 if voiced else 0.05, hiss=0.5, opening=0.3)]


_REST = Gesture(0, 500, 1500, 2500, 0, 0, 3000, 0.05, 0.5, 0)
_PHONES = {
    "aa": [_vowel(720, 1100, 0.5, 0.17)],
    "ae": [_vowel(780, 1650, 0.8)],
    "ah": [_vowel(660, 1250, 0.6)],
    "ao": [_vowel(450, 750, 0.1, 0.17)],
    "aw": [_vowel(760, 1400, 0.7), _vowel(430, 900, 0.1)],
    "ax": [_vowel(500, 1450, 0.5, 0.06)],
    "ay": [_vowel(750, 1200, 0.6), _vowel(380, 2050, 0.9)],
    "eh": [_vowel(570, 1850, 0.8)],
    "ey": [_vowel(520, 1900, 0.8), _vowel(330, 2200, 1.0, 0.07)],
    "ia": [_vowel(350, 2100, 0.9, 0.07), _vowel(480, 1550, 0.6, 0.07)],
    "ih": [_vowel(400, 2000, 0.8, 0.08)],
    "iy": [_vowel(290, 2300, 1.0, 0.15)],
    "ow": [_vowel(520, 1250, 0.4), _vowel(380, 900, 0.1, 0.07)],
    "uw": [_vowel(310, 1000, 0.0, 0.15)],
    "l": [_sonorant(360, 1250, 2900, 0.45, 0.6)],
    "m": [_sonorant(250, 1000, 2200, 0.0, 0.5)],
    "n": [_sonorant(250, 1600, 2700, 0.25, 0.6)],
    "r": [_sonorant(340, 1100, 1550, 0.25, 0.2)],
    "w": [_sonorant(300, 650, 2300, 0.15, 0.0)],
    "y": [_sonorant(270, 2200, 3000, 0.25, 0.8)],
    "f": [_fricative(2000, 0.15, 0, 0.1, 0.6)],
    "v": [_fricative(2000, 0.1, 0.2, 0.1, 0.6)],
    "th": [_fricative(3200, 0.15, 0, 0.35, 0.6)],
    "dh": [_fricative(3200, 0.1, 0.2, 0.35, 0.6)],
    "s": [_fricative(4200, 0.7, 0, 0.2, 0.9)],
    "z": [_fricative(4200, 0.4, 0.2, 0.2, 0.9)],
    "ch": [_stop(3400, False, 0.2)[0], _fricative(2600, 0.7, 0, 0.3, 0.2)],
    "jh": [_stop(3400, True, 0.2)[0], _fricative(2600, 0.4, 0.2, 0.3, 0.2)],
    "p": _stop(1200, False, 0.0),
    "b": _stop(1200, True, 0.0),
    "t": _stop(3400, False, 0.2),
    "d": _stop(3400, True, 0.2),
    "k": _stop(2200, False, 0.4),
    "g": _stop(2200, True, 0.4),
}


@dataclass(frozen=True)
class Articulation:
    """Gestures in turn, and the start and end of each word in seconds."""

    gestures: list[Gesture]
    words: list[tuple[str, float, float]]

    @property
    def seconds(self) -> float:
        return sum(gesture.seconds for gesture in self.gestures)

    def curve(self, name: str, times: Floats, glide: float) -> Floats:
        """A field of `Gesture` at `times`, taking up to `glide` seconds between targets."""
        durations = np.array([gesture.seconds for gesture in self.gestures])
        ends, edges = np.cumsum(durations), np.minimum(glide, 0.9 * durations) / 2
        knots = np.column_stack([ends - durations + edges, ends - edges]).ravel()
        targets = np.repeat([getattr(gesture, name) for gesture in self.gestures], 2)
        return np.asarray(np.interp(times, knots, targets))


def articulate(words: Sequence[str], lexicon: Lexicon, rng: np.random.Generator) -> Articulation:
    """One way of saying the words, between pauses, with varied timing and targets."""
    gestures, spans = [_REST._replace(seconds=rng.uniform(0.3, 0.5))], []
    for word in words:
        start = sum(gesture.seconds for gesture in gestures)
        for gesture in (gesture for phone in lexicon[word] for gesture in _PHONES[phone]):
            spread = np.array([0.12, 0.04, 0.04, 0.02, 0.15, 0.15, 0.04, 0.15, 0.1, 0.1])
            gestures.append(Gesture(*(gesture * np.exp(rng.normal(0, spread)))))
        spans.append((word, start, sum(gesture.seconds for gesture in gestures)))
        if rng.random() < 0.05:
            gestures.append(_REST._replace(seconds=rng.uniform(0.05, 0.15)))
    return Articulation([*gestures, _REST._replace(seconds=rng.uniform(0.3, 0.5))], spans)
