"""State posteriors by the forward-backward algorithm, in the log domain."""

from dataclasses import dataclass
from math import inf

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.hmm.graph import Graph
from pytwin.jit import kernel

# Terms this many nats below another add nothing in single precision.
_NEGLIGIBLE = 18.0
_STEPS_PER_NAT = 256
_LOG1P_EXP = np.log1p(np.exp(-np.arange(_NEGLIGIBLE * _STEPS_PER_NAT + 2) / _STEPS_PER_NAT))


@dataclass(frozen=True)
class Posteriors:
    log_likelihood: float
    occupancies: Floats  # (frames, states), gamma; each row sums to one
    stays: Floats  # (states,), the expected number of self-loops


def forward_backward(graph: Graph, scores: Floats, beam: float = inf) -> Posteriors | None:
    """Posteriors of a one-stream graph under (frames, states) log-likelihoods.

    None if the frames are too few for any path. `beam` prunes as in `viterbi`.
    """
    scores = np.require(scores, np.float32, ("C", "W"))
    states = graph.states[0]
    arcs = graph.arc_offsets, graph.arc_targets, graph.arc_log_probs
    exits = graph.exit_sources, graph.exit_targets, graph.exit_log_probs
    alpha, total = _forward(states, arcs, exits, graph.initial, graph.final, scores, float(beam))
    if total == -inf:
        return forward_backward(graph, scores) if beam < inf else None
    return Posteriors(total, *_backward(states, arcs, exits, graph.final, scores, alpha, total))


@kernel
def _log_add(a: float, b: float) -> float:
    """ln(e^a + e^b) by table look-up, to within 1e-6."""
    gap, larger = abs(a - b), max(a, b)
    if not gap < _NEGLIGIBLE:  # also when both are -inf, and the gap is NaN
        return larger
    position = gap * _STEPS_PER_NAT
    index = np.uint32(position)
    below = _LOG1P_EXP[index]
    return float(larger + below + (position - index) * (_LOG1P_EXP[index + 1] - below))


@kernel
def _forward(
    states: Ints,
    arcs: tuple[Ints, Ints, Floats],
    exits: tuple[Ints, Ints, Floats],
    initial: Floats,
    final: Floats,
    scores: Floats,
    beam: float,
) -> tuple[Floats, float]:
    offsets, targets, log_probs = arcs
    exit_sources, exit_targets, exit_log_probs = exits
    alpha = np.full((len(scores), len(initial)), -np.inf)
    previous = initial
    for t in range(len(scores)):
        current = alpha[t]
        for source in range(len(initial)):
            score = previous[source]
            if score > -np.inf:
                for arc in range(np.uint64(offsets[source]), np.uint64(offsets[source + 1])):
                    target = np.uint64(targets[arc])
                    current[target] = _log_add(current[target], score + log_probs[arc])
        best = -np.inf
        for node in range(len(states)):
            current[node] += scores[t, np.uint64(states[node])]
            best = max(best, current[node])
        for node in range(len(states)):
            current[node] = current[node] if current[node] > best - beam else -np.inf
        for arc in range(len(exit_sources)):
            leaving = current[exit_sources[arc]] + exit_log_probs[arc]
            current[exit_targets[arc]] = _log_add(current[exit_targets[arc]], leaving)
        previous = current
    total = -np.inf
    for node in range(len(final)):
        total = _log_add(total, previous[node] + final[node])
    return alpha, total


@kernel
def _backward(
    states: Ints,
    arcs: tuple[Ints, Ints, Floats],
    exits: tuple[Ints, Ints, Floats],
    final: Floats,
    scores: Floats,
    alpha: Floats,
    total: float,
) -> tuple[Floats, Floats]:
    offsets, targets, log_probs = arcs
    exit_sources, exit_targets, exit_log_probs = exits
    occupancies, stays = np.zeros(scores.shape, np.float32), np.zeros(scores.shape[1])
    beta, ahead = final.copy(), np.full(len(states), -np.inf)
    for t in range(len(scores) - 1, -1, -1):
        for arc in range(len(exit_sources)):
            leaving = beta[exit_targets[arc]] + exit_log_probs[arc]
            beta[exit_sources[arc]] = _log_add(beta[exit_sources[arc]], leaving)
        for node in range(len(states)):
            before = alpha[t, node] - total
            # All paths through a node together weigh its occupancy, so this pruning is safe.
            if before + beta[node] > -_NEGLIGIBLE:
                state = states[node]
                occupancies[t, state] += np.exp(before + beta[node])
                stays[state] += np.exp(before + log_probs[offsets[node]] + ahead[node])
                ahead[node] = beta[node] + scores[t, state]
            else:
                ahead[node] = -np.inf
        for source in range(len(beta)):
            score = -np.inf
            if t and alpha[t - 1, source] > -np.inf:
                for arc in range(np.uint64(offsets[source]), np.uint64(offsets[source + 1])):
                    onward = ahead[np.uint64(targets[arc])]
                    if onward > -np.inf:
                        score = _log_add(score, onward + log_probs[arc])
            beta[source] = score
    return occupancies, stays
