"""State scores from noisy audio."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import uniform_filter1d

from pytwin.adaptive.level import relative_power
from pytwin.adaptive.rehearsal import Rehearsal
from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.features.mel import mel_filter_bank
from pytwin.hmm.topology import Topology
from pytwin.learning.classifier import Classifier, Labelled, train_classifier
from pytwin.learning.fitting import NetworkOptions, Turn

_LOW_HZ = 60
_BANDS = 32
_BAND_FLOOR = 1e-5
_QUIET_SHARE = 0.25


@dataclass(frozen=True)
class Heard:
    scores: Floats  # (frames, states), ln p(audio | state) up to a constant a frame
    pause: Floats  # (frames,), its probability
    stranger: Floats  # (frames,), the probability of speech that is not the speaker's


def listen(classifier: Classifier, noisy: Floats, topology: Topology, framing: Framing) -> Heard:
    """Score (frames, bins) relative powers."""
    log_posteriors = classifier.log_posteriors(_features(noisy, framing))
    scores = log_posteriors[:, :-1] - classifier.log_priors[:-1]
    pause = np.exp(log_posteriors[:, : topology.num_silence_states]).sum(axis=1)
    return Heard(scores, pause, np.exp(log_posteriors[:, -1]))


def train_listener(
    start: Classifier | None,
    rehearsal: Rehearsal,
    topology: Topology,
    framing: Framing,
    options: NetworkOptions,
    turn: Turn,
) -> Classifier:
    def make_sentence() -> Labelled:
        take = rehearsal.listening_take()
        features = _features(relative_power(take.noisy, framing)[0], framing)
        return Labelled(features, take.states, take.speech)

    return train_classifier(start, make_sentence, topology.num_states + 1, options, turn)


def _features(noisy: Floats, framing: Framing) -> Floats:
    """Log mel bands, as they are and over those of the quietest frames, scaled to about +-1."""
    bands = noisy @ _filter_bank(framing) + _BAND_FLOOR
    log_bands = np.log(bands)
    ranking = np.argsort(uniform_filter1d(log_bands.mean(axis=1), 5))
    quiet = bands[ranking[: 1 + int(_QUIET_SHARE * len(bands))]].mean(axis=0)
    return np.hstack([log_bands / 3 + 1, (log_bands - np.log(quiet) - 1) / 2])


@cache
def _filter_bank(framing: Framing) -> Floats:
    bank = mel_filter_bank(_LOW_HZ, framing.sample_rate, framing.fft_size, _BANDS)
    return np.asarray(bank / bank.sum(axis=0), np.float32)
