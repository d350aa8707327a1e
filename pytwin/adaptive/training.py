"""Training the synthesis side of the default system: its spectra and its refiner."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pytwin.adaptive.level import relative_power
from pytwin.adaptive.model import AdaptiveModel
from pytwin.adaptive.refiner import Lesson, RefinerOptions, train_refiner
from pytwin.adaptive.rehearsal import Rehearsal, Sentence
from pytwin.adaptive.separation import SeparationOptions
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.dsp.stft import Framing, stft
from pytwin.hmm.topology import Topology
from pytwin.learning.fitting import Turn
from pytwin.learning.network import Network

_STRANGERS_PER_STATE = 30


def train_spectra(
    sentences: Iterable[Sentence],
    rehearsal: Rehearsal,
    topology: Topology,
    framing: Framing,
    options: SeparationOptions,
    rng: np.random.Generator,
) -> SpectrumMixtures:
    """The mixtures of the states, followed by those of background speech."""
    aligned = ((relative_power(s.audio, framing)[0], s.states) for s in sentences)
    own = SpectrumMixtures.of_states(aligned, topology, options.spectra_per_state, rng)
    states = options.background_states
    strangers = (rehearsal.stranger() for _ in range(_STRANGERS_PER_STATE * states))
    speech = (relative_power(s.audio, framing)[0][topology.is_speech(s.states)] for s in strangers)
    return own + SpectrumMixtures.of_background(speech, states, options.spectra_per_state, rng)


def train_refiner_for(
    model: AdaptiveModel,
    fold_spectra: Sequence[SpectrumMixtures],
    rehearsal: Rehearsal,
    options: RefinerOptions,
    turn: Turn,
) -> Network:
    """One turn for the model's refiner, on what the rest of the model makes of rehearsed takes.

    Spectra that were fitted to a sentence know its very pitch, and the refiner would learn to
    trust them too much. So `fold_spectra[k]` must leave out the sentences k, k + folds, ...
    """
    observers = [replace(model, spectra=spectra) for spectra in fold_spectra]

    def make_lesson() -> Lesson:
        take = rehearsal.take(perturb=False)
        observer = observers[take.index % len(observers)]
        observation = observer.observe(take.noisy, take.lips)
        clean = stft(take.clean / observation.scale, model.framing)[:, 1:]
        return Lesson(observer.draft(observation)[0], clean, take.speech)

    return train_refiner(model.refiner, make_lesson, model.framing, options, turn)
