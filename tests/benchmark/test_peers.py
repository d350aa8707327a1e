import numpy as np
import pytest

from pytwin.benchmark.hmmlearn import HmmlearnTrainer
from pytwin.benchmark.kaldi import UNPRUNED, Kaldi, KaldiModel
from pytwin.benchmark.timing import MissingPeerError
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.language import Grammar
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import Example, Hmm, TrainingOptions, baum_welch_pass
from pytwin.hmm.viterbi import viterbi
from pytwin.io.archive import ArchiveWriter


@pytest.fixture
def hmm():
    rng = np.random.default_rng(0)
    topology = Topology.from_lexicon({"a": ("a",), "b": ("b", "b"), "c": ("c",)}, 2)
    shape = topology.num_states, 2, 3
    gmm = Gmm(np.full(shape[:2], 0.5), 4 * rng.normal(size=shape), rng.uniform(0.5, 2, shape))
    return Hmm(topology.with_stay(rng.uniform(0.3, 0.9, shape[0])), gmm)


def test_kaldi_finds_our_words_in_random_frames(kaldi, tmp_path, hmm):
    grammar = Grammar.from_slots([["a", "b", "c"], ["b", "c"], ["a", "c"]])
    rng, ours = np.random.default_rng(1), {}
    with ArchiveWriter(tmp_path / "feats") as writer:
        for key in "abcdefghij":
            writer.write(key, features := 3 * rng.normal(size=(30, 3)))
            path = viterbi(hmm.graphs.build(grammar), hmm.gmm.scores(features))
            ours[key] = tuple(span.word for span in path.words)
    model = KaldiModel(Kaldi(tmp_path), hmm, grammar)
    model.decode("feats", UNPRUNED)
    assert model.words() == ours
    assert len(set(ours.values())) > 3


def test_hmmlearn_sees_our_likelihood(hmm):
    pytest.importorskip("hmmlearn")
    states = hmm.topology.states_of(["a", "b", "c"]).repeat(50)
    features = hmm.gmm.means[states, 0] + np.random.default_rng(1).normal(size=(len(states), 3))
    hmm = Hmm(hmm.topology.with_stay(np.full(hmm.topology.num_states, 0.98)), hmm.gmm)
    examples = [Example(features.astype(np.float32), ["a", "b", "c"])]
    (ours,) = baum_welch_pass(hmm, examples, TrainingOptions(2, 1, 0.01, 0)).log_likelihoods
    # Its models never pay for leaving a word.
    assert HmmlearnTrainer(hmm, examples).baum_welch_pass() == pytest.approx(ours, abs=0.1)


def test_kaldi_may_be_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingPeerError):
        Kaldi(tmp_path)
