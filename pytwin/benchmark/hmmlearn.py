"""hmmlearn as a peer. It has no embedded training, so each word's model gets that word's frames."""

import itertools
import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pytwin.arrays import Floats
from pytwin.benchmark.timing import import_peer
from pytwin.hmm.training import Example, Hmm, align


class HmmlearnTrainer:
    """Starts each pass from a copy of our HMM set. Being told the word boundaries saves it work."""

    def __init__(self, hmm: Hmm, examples: Sequence[Example]):
        self._package = import_peer("hmmlearn.hmm")
        logging.getLogger("hmmlearn").setLevel(logging.ERROR)
        self._hmm = hmm
        self._segments: dict[int, list[Floats]] = defaultdict(list)
        topology = hmm.topology
        for example in examples:
            if (states := align(hmm, example)) is not None:
                words = topology.state_words[states]
                ends = np.flatnonzero((np.diff(words) != 0) | (np.diff(states) < 0)) + 1
                for start, end in itertools.pairwise([0, *ends, len(states)]):
                    self._segments[words[start]].append(example.features[start:end])

    def baum_welch_pass(self) -> float:
        """The log-likelihood a frame."""
        total = sum(self._fit(word, segments) for word, segments in self._segments.items())
        return total / sum(len(s) for segments in self._segments.values() for s in segments)

    def _fit(self, word: int, segments: list[Floats]) -> float:
        gmm, topology = self._hmm.gmm, self._hmm.topology
        states = topology.states_of([topology.words[word]])
        model = self._package.GMMHMM(
            len(states), gmm.weights.shape[1], n_iter=1, params="tmcw", implementation="scaling"
        )
        # `fit` would run k-means even on a model that is already initialised.
        model._init = lambda *_: None
        stay = np.append(topology.stay[states][:-1], 1)
        model.n_features = gmm.means.shape[2]
        model.startprob_ = np.eye(len(states))[0]
        model.transmat_ = np.diag(stay) + np.diag(1 - stay[:-1], 1)
        model.weights_, model.means_ = gmm.weights[states], gmm.means[states]
        model.covars_ = gmm.variances[states]
        with np.errstate(all="ignore"):
            model.fit(np.concatenate(segments), [len(segment) for segment in segments])
        return float(model.monitor_.history[-1])
