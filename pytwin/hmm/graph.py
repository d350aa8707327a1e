"""Search graphs: a grammar expanded into the states of one HMM set, or of two coupled ones."""

import itertools
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.hmm.language import SILENCE, Grammar
from pytwin.hmm.topology import Topology


@dataclass(frozen=True)
class Graph:
    """N emitting nodes, followed by J junctions that stand for the grammar's nodes.

    Each frame takes one arc, from any node to an emitting one. A word's last node may then exit
    to a junction within the same frame. All probabilities are natural logarithms.
    """

    words: tuple[str, ...]
    states: Ints  # (streams, N), the state that each stream is in
    node_words: Ints  # (N,), indices into `words`
    arc_offsets: Ints  # (N + J + 1,); the arcs of an emitting node begin with its self-loop
    arc_targets: Ints
    arc_log_probs: Floats
    exit_sources: Ints
    exit_targets: Ints
    exit_log_probs: Floats
    initial: Floats  # (N + J,), before the first frame
    final: Floats  # (N + J,), after the last frame

    def open_ended(self, log_prob: float = 0.0) -> "Graph":
        """The graph for an excerpt, which may begin and end in any node at that cost."""
        return replace(
            self, initial=np.maximum(self.initial, log_prob), final=np.maximum(self.final, log_prob)
        )


@dataclass(frozen=True)
class _WordModel:
    states: Ints
    arc_counts: Ints
    arc_targets: Ints
    arc_log_probs: Floats
    exit_log_prob: float


class GraphBuilder:
    """Builds graphs for one topology, or for the product of two (a coupled HMM).

    Coupled streams move independently within a word, and enter and leave it together.
    `max_asynchrony` bounds how far they drift apart, in states of the coarser stream.
    """

    def __init__(self, *topologies: Topology, max_asynchrony: float = inf) -> None:
        self._topologies = topologies
        self._max_asynchrony = max_asynchrony
        self._models: dict[str, _WordModel] = {}

    def build(self, grammar: Grammar) -> Graph:
        pauses = [(node, node, SILENCE, 0.0) for node in range(grammar.num_nodes)]
        spoken = [(arc.source, arc.target, arc.word, arc.log_prob) for arc in grammar.arcs]
        # Arcs with the same word and target share one copy of the word's model.
        copies: dict[tuple[str, int], int] = {}
        entries = sorted(
            (source, copies.setdefault((word, target), len(copies)), log_prob)
            for source, target, word, log_prob in pauses + spoken
        )
        sources, entered, entry_log_probs = zip(*entries, strict=True)
        models = [self._model(word) for word, _ in copies]
        sizes = [len(model.arc_counts) for model in models]
        *starts, junction_0 = itertools.accumulate(sizes, initial=0)

        initial, final = np.full((2, junction_0 + grammar.num_nodes), -inf)
        initial[junction_0] = 0.0
        for node, log_prob in grammar.finals:
            final[junction_0 + node] = log_prob
        counts = [*(m.arc_counts for m in models), np.bincount(sources)]
        targets = [m.arc_targets + start for m, start in zip(models, starts, strict=True)]
        topology, states = self._topologies[0], np.concatenate([m.states for m in models], axis=1)
        return Graph(
            words=topology.words,
            states=states,
            node_words=topology.state_words[states[0]],
            arc_offsets=np.concatenate([[0], *counts]).cumsum(),
            arc_targets=np.concatenate([*targets, [starts[copy] for copy in entered]]),
            arc_log_probs=np.concatenate([*(m.arc_log_probs for m in models), entry_log_probs]),
            exit_sources=np.array([*starts[1:], junction_0]) - 1,
            exit_targets=np.array([junction_0 + target for _, target in copies]),
            exit_log_probs=np.array([model.exit_log_prob for model in models]),
            initial=initial,
            final=final,
        )

    def _model(self, word: str) -> _WordModel:
        if word not in self._models:
            self._models[word] = self._couple(word)
        return self._models[word]

    def _couple(self, word: str) -> _WordModel:
        chains = [topology.states_of([word]) for topology in self._topologies]
        stays = [t.stay[chain] for t, chain in zip(self._topologies, chains, strict=True)]
        move_log_probs = [np.log([stay, 1 - stay]).T.tolist() for stay in stays]
        lengths = [len(chain) for chain in chains]

        def drift(position: tuple[int, ...]) -> float:
            """The gap between the parts of the word that the streams' states cover."""
            pairs = list(zip(position, lengths, strict=True))
            gap = max(i / n for i, n in pairs) - min((i + 1) / n for i, n in pairs)
            return gap * min(lengths)

        grid = itertools.product(*map(range, lengths))
        positions = [p for p in grid if drift(p) < self._max_asynchrony - 1e-9]
        nodes = {position: node for node, position in enumerate(positions)}
        counts, targets, log_probs = np.zeros(len(nodes), np.int64), [], []
        for position, node in nodes.items():
            for moves in itertools.product((0, 1), repeat=len(chains)):
                target = tuple(map(sum, zip(position, moves, strict=True)))
                if target in nodes:
                    counts[node] += 1
                    targets.append(nodes[target])
                    steps = zip(move_log_probs, position, moves, strict=True)
                    log_probs.append(sum(table[i][move] for table, i, move in steps))
        states = np.array(positions).T + np.array([[chain[0]] for chain in chains])
        leave = sum(table[-1][1] for table in move_log_probs)
        return _WordModel(states, counts, np.array(targets), np.array(log_probs), leave)
