"""State scores from the lips: Gaussian mixtures after an LDA, and a network."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.features.lda import Splicing
from pytwin.features.projection import Projection
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.topology import Topology
from pytwin.learning.classifier import Classifier, Labelled, train_classifier
from pytwin.learning.fitting import NetworkOptions, Turn
from pytwin.video.lips import Lips

_FRAME_STEP = 2  # video has far fewer frames than audio, so the network skips some
_CENTRING = Splicing(remove_mean=True, context=0, stride=1)


@dataclass(frozen=True)
class LipNetworkOptions(NetworkOptions):
    """conf/lip_network.conf"""

    input_noise: float
    speed_spread: float
    mean_spread: float


@dataclass(frozen=True)
class LipNetwork:
    whitening: Floats  # (coefficients, coefficients)
    classifier: Classifier

    @staticmethod
    def mean(copies: Sequence["LipNetwork"]) -> "LipNetwork":
        return LipNetwork(copies[0].whitening, Classifier.mean([c.classifier for c in copies]))


@dataclass(frozen=True)
class LipReader:
    projection: Projection
    gmm: Gmm
    network: LipNetwork

    def scores(self, lips: Lips, gmm_weight: float) -> Floats:
        """ln p(lips | state) up to a constant a frame, (frames, states); zero without a face."""
        mixtures = self.gmm.scores(self.projection.apply(lips.features, lips.presence))
        centred = _CENTRING.apply(lips.features, lips.presence, _FRAME_STEP)
        classifier = self.network.classifier
        learnt = classifier.log_posteriors(_with_motion(centred @ self.network.whitening))
        learnt = np.repeat(learnt - classifier.log_priors, _FRAME_STEP, axis=0)[: len(mixtures)]
        return np.asarray((learnt + gmm_weight * mixtures) * lips.presence[:, None])


def train_lip_network(
    start: LipNetwork | None,
    sentences: Sequence[tuple[Lips, Ints]],
    topology: Topology,
    options: LipNetworkOptions,
    turn: Turn,
) -> LipNetwork:
    rng = turn.rng
    whitening = start.whitening if start else _half_whitening(lips for lips, _ in sentences)

    def make_sentence() -> Labelled:
        lips, states = sentences[int(rng.integers(len(sentences)))]
        centred = _CENTRING.apply(lips.features, lips.presence)
        # The mean depends on how much of a recording is pause, which must not matter.
        centred += options.mean_spread * rng.normal() * centred[rng.integers(len(centred))]
        step = _FRAME_STEP * np.exp(options.speed_spread * rng.uniform(-1, 1))
        frames = np.arange(rng.random(), len(centred), step).astype(int)
        features = _with_motion(centred[frames] @ whitening)
        features += options.input_noise * rng.standard_normal(features.shape, np.float32)
        return Labelled(features, states[frames], topology.is_speech(states[frames]))

    before = start.classifier if start else None
    classifier = train_classifier(before, make_sentence, topology.num_states, options, turn)
    return LipNetwork(whitening, classifier)


def _half_whitening(all_lips: Iterable[Lips]) -> Floats:
    """Halves the principal components' spread in dB; all the way would amplify pixel noise."""
    scatter, frames = np.zeros(()), 0
    for lips in all_lips:
        centred = _CENTRING.apply(lips.features, lips.presence)
        scatter, frames = scatter + centred.T @ centred, frames + len(centred)
    variances, directions = np.linalg.eigh(scatter / frames)
    deviations = np.sqrt(np.maximum(variances, 1e-6 * variances.max() + 1e-12))
    return np.asarray(directions / np.sqrt(deviations * deviations.mean()), np.float32)


def _with_motion(features: Floats) -> Floats:
    padded = np.pad(features, ((1, 1), (0, 0)), mode="edge")
    return np.hstack([features, padded[2:] - padded[:-2]])
