import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from pytwin.errors import InputError
from pytwin.hmm.bootstrap import bootstrap, spread_over_speech
from pytwin.hmm.estimation import split_heaviest
from pytwin.hmm.gmm import Gmm
from pytwin.hmm.language import SILENCE
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import (
    Example,
    Hmm,
    TrainingOptions,
    align,
    baum_welch_pass,
    initial_hmm,
    train,
)

TOPOLOGY = Topology.from_lexicon({"a": ("x", "y"), "b": ("y", "z"), "unseen": ("z", "x")}, 2)
OPTIONS = TrainingOptions(gaussians=2, passes_per_split=3, variance_floor=1e-3, variance_prior=0)
MEANS = np.random.default_rng(0).normal(0, 3, (TOPOLOGY.phone_parts.max() + 1, 4))
MEANS[:, 0] = np.where(np.arange(len(MEANS)) < 2, 0, 12)  # the first dimension is loudness


def corpus(seed, sentences=40):
    rng = np.random.default_rng(seed)
    examples, alignments = [], []
    for _ in range(sentences):
        words = rng.choice(["a", "b"], 3).tolist()
        states = TOPOLOGY.states_of([SILENCE, *words, SILENCE])
        states = np.repeat(states, rng.integers(3, 9, len(states)) + 12 * (states < 2))
        features = MEANS[TOPOLOGY.phone_parts[states]] + rng.normal(size=(len(states), 4))
        examples.append(Example(features.astype(np.float32), words))
        alignments.append(states)
    return examples, alignments


def seeded_hmm(examples, alignments):
    return initial_hmm(
        TOPOLOGY, zip((e.features for e in examples), alignments, strict=True), OPTIONS
    )


def test_scores_are_the_mixture_log_density_even_far_from_the_origin():
    rng = np.random.default_rng(0)
    means, variances = rng.normal(500, 3, (7, 3, 5)), rng.uniform(0.5, 4, (7, 3, 5))
    gmm = Gmm(rng.dirichlet(np.ones(3), 7), means, variances)
    features = rng.normal(500, 3, (20, 5)).astype(np.float32)
    densities = norm.logpdf(features[:, None, None], means, np.sqrt(variances)).sum(axis=3)
    expected = logsumexp(densities, b=gmm.weights, axis=2)
    np.testing.assert_allclose(gmm.scores(features), expected, atol=1e-4)
    np.testing.assert_allclose(
        gmm.scores(features, np.array([5, 1])), expected[:, [5, 1]], atol=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_em_never_lowers_the_likelihood(seed):
    examples, alignments = corpus(seed)
    hmm = seeded_hmm(examples, [np.roll(states, 4) for states in alignments])
    hmm = Hmm(hmm.topology, split_heaviest(hmm.gmm))
    history = []
    for _ in range(10):
        result = baum_welch_pass(hmm, examples, OPTIONS)
        hmm, history = result.hmm, history + result.log_likelihoods
    assert np.diff(history).min() > -1e-5
    assert history[-1] > history[0] + 0.5


def test_twin_densities_describe_the_other_features_of_each_state():
    examples, alignments = corpus(0)
    spectra = [10.0 * TOPOLOGY.phone_parts[states, None] for states in alignments]
    trained = train(seeded_hmm(examples, alignments), examples, OPTIONS, spectra)
    assert trained.hmm.gmm.weights.shape[1] == 2
    # The word that never occurs borrows its phones from the others.
    np.testing.assert_allclose(trained.twin.means[:, 0, 0], 10 * TOPOLOGY.phone_parts, atol=1.5)


def test_transcripts_alone_recover_the_alignment():
    examples, alignments = corpus(1)
    rough = [spread_over_speech(TOPOLOGY, e.words, e.features[:, 0], 80) for e in examples]
    hmm = bootstrap(TOPOLOGY, examples, rough, OPTIONS, tied_passes=3)
    found = np.concatenate([align(hmm, example) for example in examples])
    truth = np.concatenate(alignments)
    assert np.mean((found == truth)[truth >= 2]) > 0.95


def test_sentences_too_short_for_their_words_are_refused():
    examples, alignments = corpus(0, 5)
    short = [Example(example.features[:5], example.words) for example in examples]
    with pytest.raises(InputError, match="enough frames"):
        baum_welch_pass(seeded_hmm(examples, alignments), short, OPTIONS)


@pytest.mark.parametrize("settings", [(0, 1, 0.01, 0), (1, 0, 0.01, 0), (1, 1, -1, 0)])
def test_impossible_options_are_refused(settings):
    with pytest.raises(InputError):
        TrainingOptions(*settings)
