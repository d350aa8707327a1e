"""Viterbi and forward-backward against an enumeration that never looks at the graph."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

from pytwin.hmm.gmm import Gmm
from pytwin.hmm.graph import GraphBuilder
from pytwin.hmm.language import SILENCE, Grammar
from pytwin.hmm.posteriors import forward_backward
from pytwin.hmm.topology import Topology
from pytwin.hmm.viterbi import viterbi

LEXICON = {"a": ("x",), "b": ("x", "y"), "c": ("z",)}
GRAMMARS = [Grammar.from_slots([["a", "b"], ["c", "a"]]), Grammar.word_loop(["a", "b"])]


def random_topology(rng, states_per_phone):
    topology = Topology.from_lexicon(LEXICON, states_per_phone)
    return topology.with_stay(rng.uniform(0.2, 0.8, topology.num_states))


def ways_through(topology, word, frames):
    states = topology.states_of([word])
    for cuts in itertools.combinations(range(1, frames), len(states) - 1):
        durations = np.diff([0, *cuts, frames])
        stay = topology.stay[states]
        yield np.repeat(states, durations), np.sum((durations - 1) * np.log(stay) + np.log1p(-stay))


def all_paths(grammar, topologies, frames, node=0):
    """Every (words, states of each stream, prior log probability)."""
    if frames == 0:
        for final, log_prob in grammar.finals:
            if final == node:
                yield [], np.empty((len(topologies), 0), int), log_prob
        return
    arcs = [(arc.word, arc.target, arc.log_prob) for arc in grammar.arcs if arc.source == node]
    for word, target, log_prob in [*arcs, (SILENCE, node, 0.0)]:
        for length in range(1, frames + 1):
            ways = list(itertools.product(*(ways_through(t, word, length) for t in topologies)))
            rests = all_paths(grammar, topologies, frames - length, target) if ways else []
            for (words, states, rest), way in itertools.product(rests, ways):
                head = np.array([stream for stream, _ in way])
                prior = log_prob + rest + sum(p for _, p in way)
                yield [(word, length), *words], np.hstack([head, states]), prior


def scored_paths(grammar, topologies, tables):
    frames = np.arange(len(tables[0]))
    return [
        (
            prior + sum(t[frames, s].sum() for t, s in zip(tables, states, strict=True)),
            words,
            states,
        )
        for words, states, prior in all_paths(grammar, topologies, len(frames))
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("grammar", GRAMMARS)
@pytest.mark.parametrize("states_per_phone", [(2,), (2, 1)], ids=["single", "coupled"])
def test_viterbi_finds_the_best_of_all_paths(seed, grammar, states_per_phone):
    rng = np.random.default_rng(seed)
    topologies = [random_topology(rng, count) for count in states_per_phone]
    tables = [rng.normal(0, 3, (9, t.num_states)) for t in topologies]
    score, words, states = max(scored_paths(grammar, topologies, tables), key=lambda p: p[0])
    path = viterbi(GraphBuilder(*topologies).build(grammar), *tables)
    assert path.log_prob == pytest.approx(score, abs=1e-4)
    assert np.array_equal(path.states, states)
    assert [(span.word, span.end - span.start) for span in path.spans] == words


@pytest.mark.parametrize("spread", [0.3, 3, 300])
@pytest.mark.parametrize("grammar", GRAMMARS)
def test_forward_backward_sums_all_paths(spread, grammar):
    rng = np.random.default_rng(1)
    topology = random_topology(rng, 2)
    table = rng.normal(0, spread, (9, topology.num_states)).astype(np.float32)
    paths = scored_paths(grammar, [topology], [table.astype(float)])
    total = logsumexp([score for score, _, _ in paths])
    occupancies, stays = np.zeros(table.shape), np.zeros(topology.num_states)
    for score, _, (states,) in paths:
        occupancies[np.arange(9), states] += np.exp(score - total)
        np.add.at(stays, states[1:][np.diff(states) == 0], np.exp(score - total))
    posteriors = forward_backward(GraphBuilder(topology).build(grammar), table)
    assert posteriors.log_likelihood == pytest.approx(total, abs=1e-4)
    np.testing.assert_allclose(posteriors.occupancies, occupancies, atol=1e-5)
    np.testing.assert_allclose(posteriors.stays, stays, atol=1e-4)


def test_too_few_frames_give_no_path_unless_the_ends_are_open():
    topology = Topology.from_lexicon(LEXICON, 3)
    graph = GraphBuilder(topology).build(GRAMMARS[0])
    table = np.zeros((5, topology.num_states))
    assert viterbi(graph, table, beam=5) is None
    assert forward_backward(graph, table) is None
    assert viterbi(graph.open_ended(), table).states.shape == (1, 5)


def test_no_asynchrony_keeps_both_streams_in_the_same_phone():
    rng = np.random.default_rng(0)
    audio, video = random_topology(rng, 3), random_topology(rng, 1)
    graph = GraphBuilder(audio, video, max_asynchrony=0).build(GRAMMARS[0])
    assert np.array_equal(audio.convert(graph.states[0], video), graph.states[1])


@pytest.mark.parametrize("beam", [1e-3, 200, np.inf])
def test_scoring_on_demand_finds_a_complete_path_and_with_a_wide_beam_the_best(beam):
    rng = np.random.default_rng(0)
    topology = random_topology(rng, 3)
    shape = topology.num_states, 2, 5
    gmm = Gmm(np.full(shape[:2], 0.5), rng.normal(size=shape), rng.uniform(0.5, 2, shape))
    features = rng.normal(size=(40, 5))
    graph = GraphBuilder(topology).build(GRAMMARS[0])
    pruned = viterbi(graph, gmm.deferred_scores(features), beam=beam)
    assert len(pruned.words) == 2
    if beam > 1:
        exact = viterbi(graph, gmm.scores(features))
        assert pruned.spans == exact.spans
        assert pruned.log_prob == pytest.approx(exact.log_prob, abs=1e-3)
