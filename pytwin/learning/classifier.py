"""Networks that score HMM states: posteriors divided by priors stand in for likelihoods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from pytwin.arrays import Bools, Floats, Ints
from pytwin.learning.fitting import Loss, NetworkOptions, Turn, fit
from pytwin.learning.network import Network

_SPEECH_SHARE = 0.85  # of the crops are centred on speech, since pauses teach little


@dataclass(frozen=True)
class Labelled:
    features: Floats  # (frames, dims)
    classes: Ints  # (frames,)
    speech: Bools  # (frames,)

    def __len__(self) -> int:
        return len(self.classes)


@dataclass(frozen=True)
class Classifier:
    network: Network
    log_priors: Floats  # (classes,)

    @staticmethod
    def mean(copies: Sequence["Classifier"]) -> "Classifier":
        log_priors = np.mean([copy.log_priors for copy in copies], axis=0)
        return Classifier(Network.mean([copy.network for copy in copies]), log_priors)

    def log_posteriors(self, features: Floats) -> Floats:
        """(frames, dims) to (frames, classes)."""
        return _log_softmax(self.network(features[:, None])[:, 0])


def train_classifier(
    start: Classifier | None,
    make_sentence: Callable[[], Labelled],
    num_classes: int,
    options: NetworkOptions,
    turn: Turn,
) -> Classifier:
    """One turn of training by cross-entropy, which uses up `start`."""
    counts = np.ones(num_classes)

    def make_batch(sentences: Sequence[Labelled]) -> list[tuple[Floats, Loss]]:
        crops = [(s, random_crop(s.speech, options.crop_frames, turn.rng)) for s in sentences]
        classes = np.stack([s.classes[rows] for s, rows in crops], axis=1)
        counts[:] += np.bincount(classes.ravel(), minlength=num_classes)
        grid = np.stack([s.features[rows] for s, rows in crops], axis=1)
        return [(grid, partial(cross_entropy, classes))]

    dims = make_sentence().features.shape[1]
    network = start.network if start else options.network(dims, num_classes, 1)
    fit(network, make_sentence, make_batch, options, turn)
    return Classifier(network, np.log(counts / counts.sum()).astype(np.float32))


def random_crop(speech: Bools, length: int, rng: np.random.Generator) -> Ints:
    """The indices of `length` frames in a row. The last repeats if the sentence is shorter."""
    centres = np.flatnonzero(speech | (rng.random() > _SPEECH_SHARE or not speech.any()))
    start = max(0, min(rng.choice(centres) - length // 2, len(speech) - length))
    return np.minimum(np.arange(start, start + length), len(speech) - 1)


def cross_entropy(classes: Ints, logits: Floats) -> tuple[float, Floats]:
    """The mean over the points of a grid, and its slope."""
    log_posteriors = _log_softmax(logits.reshape(classes.size, -1))
    targets = np.arange(classes.size), classes.ravel()
    # The floor keeps denormal numbers, which are very slow, out of the gradients.
    slope = np.exp(np.maximum(log_posteriors, -25))
    slope[targets] -= 1
    return float(-log_posteriors[targets].mean()), slope.reshape(logits.shape) / classes.size


def _log_softmax(logits: Floats) -> Floats:
    logits = logits - logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(np.maximum(logits, -50)).sum(axis=1, keepdims=True))
    return logits
