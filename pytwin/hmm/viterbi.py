"""The best path through a graph, for audio, video and coupled models alike."""

from dataclasses import dataclass
from math import inf

import numpy as np

from pytwin.arrays import Bools, Floats, Ints
from pytwin.hmm.gmm import DeferredScores, score_entry
from pytwin.hmm.graph import Graph
from pytwin.hmm.language import SILENCE, WordSpan
from pytwin.jit import kernel

_NO_TABLE = np.empty((0, 0), np.float32)
_NOT_DEFERRED = DeferredScores(_NO_TABLE, np.empty((0, 0, 0), np.float32))


@dataclass(frozen=True)
class Path:
    log_prob: float
    states: Ints  # (streams, frames)
    spans: list[WordSpan]  # pauses included

    @property
    def words(self) -> list[WordSpan]:
        return [span for span in self.spans if span.word != SILENCE]


def viterbi(
    graph: Graph,
    scores: Floats | DeferredScores,
    coupled_scores: Floats | None = None,
    beam: float = inf,
) -> Path | None:
    """The most probable path, or None if the frames are too few for any sentence.

    `scores` are the (frames, states) log-likelihoods of the first stream and `coupled_scores`
    those of the second, stream weights applied. Nodes more than `beam` below a frame's best are
    dropped; if that loses every complete path, the search is repeated in full.
    """
    if isinstance(scores, DeferredScores):
        table, deferred, frames = _NO_TABLE, scores, len(scores.moments)
    else:
        table, deferred, frames = (
            np.require(scores, np.float32, ("C", "W")),
            _NOT_DEFERRED,
            len(scores),
        )
    coupled = (
        _NO_TABLE if coupled_scores is None else np.require(coupled_scores, np.float32, ("C", "W"))
    )
    if len(graph.states) != 1 + (coupled_scores is not None) or len(coupled) not in (0, frames):
        raise ValueError("each of the graph's streams needs scores for the same frames")
    log_prob, nodes, entered = _search(
        frames,
        graph.states,
        (graph.arc_offsets, graph.arc_targets, graph.arc_log_probs),
        (graph.exit_sources, graph.exit_targets, graph.exit_log_probs),
        graph.initial,
        graph.final,
        (table, coupled, deferred.moments, deferred.coefficients),
        float(beam),
    )
    if log_prob == -inf:
        return viterbi(graph, scores, coupled_scores) if beam < inf else None
    bounds = [*np.flatnonzero(entered).tolist(), frames]
    spans = [
        WordSpan(graph.words[graph.node_words[nodes[start]]], start, end)
        for start, end in zip(bounds, bounds[1:], strict=False)  # noqa: RUF007
    ]
    return Path(log_prob, graph.states[:, nodes], spans)


@kernel
def _search(
    frames: int,
    states: Ints,
    arcs: tuple[Ints, Ints, Floats],
    exits: tuple[Ints, Ints, Floats],
    initial: Floats,
    final: Floats,
    evidence: tuple[Floats, Floats, Floats, Floats],
    beam: float,
) -> tuple[float, Ints, Bools]:
    offsets, targets, log_probs = arcs
    exit_sources, exit_targets, exit_log_probs = exits
    table, coupled, moments, coefficients = evidence
    emitting, size = states.shape[1], len(initial)
    shares = np.empty(len(coefficients), np.float32)
    origins = np.empty((frames, size), np.int32)
    previous, current = initial.copy(), np.empty(size)
    threshold = -np.inf
    for t in range(frames):
        origin = origins[t]
        for node in range(size):
            current[node] = -np.inf
        for source in range(size):
            score = previous[source]
            if score > threshold:
                # Unsigned indices spare the check for negative ones.
                for arc in range(np.uint64(offsets[source]), np.uint64(offsets[source + 1])):
                    target, candidate = np.uint64(targets[arc]), score + log_probs[arc]
                    better = candidate > current[target]
                    origin[target] = source if better else origin[target]
                    current[target] = candidate if better else current[target]
        best = -np.inf
        for node in range(emitting):
            score = current[node]
            if score > -np.inf:
                if len(table):
                    score += table[t, np.uint64(states[0, node])]
                else:
                    score += score_entry(moments, coefficients, t, states[0, node], shares)
                if len(coupled):
                    score += coupled[t, np.uint64(states[1, node])]
                current[node] = score
                best = max(best, score)
        for arc in range(len(exit_sources)):
            candidate = current[exit_sources[arc]] + exit_log_probs[arc]
            if candidate > current[exit_targets[arc]]:
                current[exit_targets[arc]] = candidate
                origin[exit_targets[arc]] = exit_sources[arc]
        threshold = best - beam
        previous, current = current, previous

    node, log_prob = 0, -np.inf
    for last in range(size):
        if previous[last] + final[last] > log_prob:
            node, log_prob = last, previous[last] + final[last]
    nodes, entered = np.zeros(frames, np.int64), np.zeros(frames, np.bool_)
    if log_prob > -np.inf:
        for t in range(frames - 1, -1, -1):
            nodes[t] = origins[t, node] if node >= emitting else node
            node = origins[t, nodes[t]]
            entered[t] = node >= emitting or t == 0
    return log_prob, nodes, entered
