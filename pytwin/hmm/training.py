"""Baum-Welch training of whole-word HMMs, and of the twin densities that share their states."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.errors import InputError
from pytwin.hmm.estimation import GmmStats, flat_gmm, split_heaviest
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.graph import Graph, GraphBuilder
from pytwin.hmm.language import Grammar
from pytwin.hmm.posteriors import forward_backward
from pytwin.hmm.topology import Topology
from pytwin.hmm.viterbi import viterbi

logger = logging.getLogger(__name__)

_BEAM = 1000.0  # nats; far wider than any path that matters
_STAY_RANGE = 0.02, 0.995


@dataclass(frozen=True)
class Hmm:
    topology: Topology
    gmm: Gmm

    @cached_property
    def graphs(self) -> GraphBuilder:
        return GraphBuilder(self.topology)


@dataclass(frozen=True)
class Example:
    features: Floats  # (frames, dims)
    words: Sequence[str]


@dataclass(frozen=True)
class TrainingOptions:
    gaussians: int
    passes_per_split: int
    variance_floor: float  # a fraction of the overall variance
    variance_prior: float  # frames; see GmmStats.estimate

    def __post_init__(self) -> None:
        if min(self.gaussians, self.passes_per_split) < 1:
            raise InputError("the numbers of Gaussians and passes must be positive")
        if min(self.variance_floor, self.variance_prior) < 0:
            raise InputError("the variance floor and prior can't be negative")


@dataclass(frozen=True)
class Trained:
    hmm: Hmm
    log_likelihoods: list[float]  # per frame, of the model that entered each pass
    twin: Gmm | None


def initial_hmm(
    topology: Topology,
    aligned: Iterable[tuple[Floats, Ints]],
    options: TrainingOptions,
    tied: bool = False,
) -> Hmm:
    """One Gaussian a state, from pairs of (frames, dims) features and (frames,) states."""
    stats, stays = None, np.zeros(topology.num_states)
    for features, states in aligned:
        stats = stats or GmmStats(flat_gmm(topology.num_states, features))
        stats.add_aligned(features, states)
        stays += np.bincount(states[1:][states[1:] == states[:-1]], minlength=len(stays))
    if stats is None:
        raise InputError("there is no usable training sentence")
    return _maximise(topology, stats, stays, options, tied)


def baum_welch_pass(
    hmm: Hmm,
    examples: Iterable[Example],
    options: TrainingOptions,
    tied: bool = False,
    twin_features: Sequence[Floats] | None = None,
) -> Trained:
    """One E-step and M-step. The same occupancies weight `twin_features`, one array an example."""
    stats, stays = GmmStats(hmm.gmm), np.zeros(hmm.topology.num_states)
    twin_stats = GmmStats(flat_gmm(len(stays), twin_features[0])) if twin_features else None
    total, too_short = 0.0, 0
    for index, example in enumerate(examples):
        graph, states = _transcript_graph(hmm, example.words)
        moments = hmm.gmm.moments(example.features)
        posteriors = forward_backward(graph, hmm.gmm.score_moments(moments, states), _BEAM)
        if posteriors is None:
            too_short += 1
            continue
        total += posteriors.log_likelihood
        stats.add(moments, states, posteriors.occupancies)
        stays[states] += posteriors.stays
        if twin_stats and twin_features:
            twin_moments = twin_stats.gmm.moments(twin_features[index])
            twin_stats.add(twin_moments, states, posteriors.occupancies)

    frames = stats.frames.sum()
    if not frames or not np.isfinite(total):
        raise InputError("no training sentence has finite features and enough frames for its words")
    logger.info(
        "pass with %d Gaussians a state: log-likelihood %.4f a frame, %d sentences too short",
        *(hmm.gmm.weights.shape[1], total / frames, too_short),
    )
    # Spectra span many decades, so a floor relative to their overall variance would swamp pauses.
    twin = twin_stats.estimate(hmm.topology.phone_parts, 0.0) if twin_stats else None
    return Trained(_maximise(hmm.topology, stats, stays, options, tied), [total / frames], twin)


def train(
    hmm: Hmm,
    examples: Sequence[Example],
    options: TrainingOptions,
    twin_features: Sequence[Floats] | None = None,
) -> Trained:
    """Baum-Welch with mixture splitting. The sequences may load their items on demand.

    With `twin_features`, the last E-step's occupancies also give each state one Gaussian over
    them: the twin HMM's synthesis density (first paper, section 2.1).
    """
    history: list[float] = []
    twin = None
    for gaussians in range(hmm.gmm.weights.shape[1], options.gaussians + 1):
        if gaussians > hmm.gmm.weights.shape[1]:
            hmm = Hmm(hmm.topology, split_heaviest(hmm.gmm))
        for passes_left in reversed(range(options.passes_per_split)):
            is_last = gaussians == options.gaussians and not passes_left
            result = baum_welch_pass(
                hmm, examples, options, False, twin_features if is_last else None
            )
            hmm, twin = result.hmm, result.twin
            history += result.log_likelihoods
    return Trained(hmm, history, twin)


def align(hmm: Hmm, example: Example) -> Ints | None:
    """The best state of each frame given the words, (frames,); None if the frames are too few."""
    graph, states = _transcript_graph(hmm, example.words)
    path = viterbi(graph, hmm.gmm.scores(example.features, states))
    return None if path is None else states[path.states[0]]


def _transcript_graph(hmm: Hmm, words: Sequence[str]) -> tuple[Graph, Ints]:
    """The graph of one sentence, renumbered to index just the states that it uses."""
    graph = hmm.graphs.build(Grammar.from_transcript(words))
    states = np.bincount(graph.states[0]).nonzero()[0]
    return replace(graph, states=states.searchsorted(graph.states)), states


def _maximise(
    topology: Topology, stats: GmmStats, stays: Floats, options: TrainingOptions, tied: bool
) -> Hmm:
    frames = stats.frames
    stay = np.where(frames > 1, stays / np.maximum(frames, 1), topology.stay)
    gmm = stats.estimate(topology.phone_parts, options.variance_floor, options.variance_prior, tied)
    return Hmm(topology.with_stay(np.clip(stay, *_STAY_RANGE)), gmm)
