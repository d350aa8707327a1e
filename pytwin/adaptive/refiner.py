"""A network that corrects the twin HMM's gain, and mixes in the neighbouring pitch periods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from pytwin.adaptive.fusion import Beliefs
from pytwin.adaptive.objective import Objective, ObjectiveOptions
from pytwin.adaptive.pitch import comb_spectrum, track_pitch
from pytwin.adaptive.separation import Separation
from pytwin.arrays import Bools, Complexes, Floats, Ints
from pytwin.dsp.stft import Framing, istft, power, stft
from pytwin.errors import InputError
from pytwin.learning.classifier import random_crop
from pytwin.learning.fitting import Loss, NetworkOptions, Turn, fit
from pytwin.learning.network import Network

_BINS_PER_PLACE = 4
_COMB_PERIODS = 1, 2
_COMB_SCALE = 0.5
_FEATURE_FLOOR = 1e-7


@dataclass(frozen=True)
class RefinerOptions(NetworkOptions, ObjectiveOptions):
    """conf/refiner.conf"""

    folds: int

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.folds < 2 or not 0 < self.compression <= 1:
            raise InputError("--folds must be 2 or more, and --compression above 0 and at most 1")


@dataclass(frozen=True)
class Draft:
    """What the network sees and acts on. Bins leave out the one at 0 Hz."""

    grid: Floats  # (frames, places, channels)
    logits: Floats  # (frames, bins), of the twin HMM's gain
    noisy: Complexes  # (frames, bins)
    combs: Complexes  # (frames, combs, bins), each less the noisy spectrum

    @staticmethod
    def of(audio: Floats, separation: Separation, beliefs: Beliefs, framing: Framing) -> "Draft":
        """`audio` has a loud level of one."""
        spectrum = stft(audio, framing)
        pitch = track_pitch(istft(spectrum * separation.gain, framing, len(audio)), framing)
        combs = [comb_spectrum(audio, framing, n * pitch.periods)[:, 1:] for n in _COMB_PERIODS]
        noisy, gain = spectrum[:, 1:], separation.gain[:, 1:]
        powers = power(noisy) + _FEATURE_FLOOR
        log_powers, logits = np.log(powers), np.log((gain + 1e-5) / (1.001 - gain))
        snrs = np.maximum(log_powers - np.log(separation.noise[:, 1:]), -4)

        # The constants bring each input to about +-1.
        by_bin = [(log_powers + 4) / 3, snrs / 2, (logits + 3) / 4]
        for comb in combs:
            total = powers + power(comb) + _FEATURE_FLOOR
            by_bin += [2 * (comb * noisy.conj()).real / total, 1.5 - 3 * powers / total]
        log_pitch = np.log(framing.sample_rate / 115 / pitch.periods)
        misfit = np.log1p(np.maximum(separation.misfit, 0))
        by_frame = [misfit, beliefs.pause, 2 * beliefs.doubt, 2 * pitch.strength, 2 * log_pitch]
        frames, places = len(noisy), noisy.shape[1] // _BINS_PER_PLACE
        columns = [values.reshape(frames, places, -1) for values in by_bin]
        columns.append(np.repeat(np.stack(by_frame, axis=1)[:, None], places, axis=1))
        grid = np.concatenate(columns, axis=2, dtype=np.float32)
        return Draft(grid, logits, noisy, np.stack(combs, axis=1) - noisy[:, None])

    def crop(self, frames: Ints) -> "Draft":
        return Draft(*(getattr(self, field.name)[frames] for field in fields(self)))

    def apply(self, outputs: Floats) -> tuple[Floats, Complexes]:
        """The gain, and the combed spectrum that it multiplies, from a network's outputs."""
        by_bin = outputs.reshape(*outputs.shape[:2], -1, _BINS_PER_PLACE).transpose(2, 0, 1, 3)
        correction, *amounts = by_bin.reshape(-1, *self.logits.shape)
        combed = self.noisy.copy()
        for index, amount in enumerate(amounts):
            combed += _COMB_SCALE * amount * self.combs[:, index]
        return 1 / (1 + np.exp(-np.clip(self.logits + correction, -20, 20))), combed


@dataclass(frozen=True)
class Lesson:
    draft: Draft
    clean: Complexes  # (frames, bins), on the draft's scale
    speech: Bools

    def __len__(self) -> int:
        return len(self.speech)


def refine(network: Network | None, draft: Draft) -> tuple[Floats, Complexes]:
    """The gain and the enhanced spectrum, both (frames, bins) with the bin at 0 Hz."""
    nothing = np.zeros((*draft.grid.shape[:2], _BINS_PER_PLACE), np.float32)
    gain, combed = draft.apply(network(draft.grid) if network else nothing)
    with_dc = ((0, 0), (1, 0))
    return np.pad(gain, with_dc), np.pad(gain * combed, with_dc)


def train_refiner(
    start: Network | None,
    make_lesson: Callable[[], Lesson],
    framing: Framing,
    options: RefinerOptions,
    turn: Turn,
) -> Network:
    objective = Objective(framing, options)

    def make_batch(lessons: Sequence[Lesson]) -> list[tuple[Floats, Loss]]:
        batch: list[tuple[Floats, Loss]] = []
        for lesson in lessons:
            frames = random_crop(lesson.speech, options.crop_frames, turn.rng)
            draft = lesson.draft.crop(frames)
            batch.append((draft.grid, partial(draft_loss, objective, draft, lesson.clean[frames])))
        return batch

    _, places, channels = make_lesson().draft.grid.shape
    network = start or options.network(channels, _BINS_PER_PLACE * (1 + len(_COMB_PERIODS)), places)
    fit(network, make_lesson, make_batch, options, turn)
    return network


def draft_loss(
    objective: Objective, draft: Draft, clean: Complexes, outputs: Floats
) -> tuple[float, Floats]:
    """The objective, and its slope at the network's outputs."""
    gain, combed = draft.apply(outputs)
    value, log_slope = objective(gain * combed, clean)
    # The slope of a logarithm has a pole where the combs cancel the spectrum; this rounds it off.
    reach = power(combed) + 0.02 * power(draft.noisy) + 1e-12
    comb_slope = _COMB_SCALE * (log_slope * combed).conj() / reach
    slopes = np.concatenate(
        [(log_slope.real * (1 - gain))[:, None], (comb_slope[:, None] * draft.combs).real], axis=1
    )
    by_place = slopes.reshape(*slopes.shape[:2], -1, _BINS_PER_PLACE).transpose(0, 2, 1, 3)
    return value, by_place.reshape(outputs.shape)
