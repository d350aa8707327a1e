"""The papers' system on a toy language, whose words are tones and whose lips name the word."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from pytwin.dsp.imcra import ImcraOptions, imcra
from pytwin.dsp.stft import Framing, power, stft
from pytwin.dsp.wiener import WienerOptions, wiener_posterior
from pytwin.features.projection import LdaOptions, estimate_projection
from pytwin.features.rec import RecOptions, rec_features, syn_features
from pytwin.hmm.bootstrap import spread_over_spans
from pytwin.hmm.language import SILENCE, Grammar, WordSpan
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import Example, TrainingOptions, initial_hmm, train
from pytwin.io.model import load_model, save
from pytwin.paper.decoder import best_weight
from pytwin.paper.enhancement import NO_STATE, most_probable_states
from pytwin.paper.model import PaperModel
from pytwin.paper.options import DecodingOptions
from pytwin.paper.stream import Stream, VideoScores
from pytwin.video.lips import Lips

FRAMING = Framing(8000, 25, 6.25)
REC = RecOptions(23, 13, 64, 0.9, -90, 4, "mfcc")
PITCHES = {"low": 400, "mid": 900, "high": 2000}
SENTENCES = list(itertools.permutations(PITCHES, 2))


class Sentence:
    """Each word lasts 0.2 s and follows a pause of 0.2 s."""

    def __init__(self, words, seed):
        rng = np.random.default_rng(seed)
        self.words = list(words)
        time = np.arange(1600 * (2 * len(words) + 1)) / 8000
        centres = FRAMING.times(FRAMING.num_frames(len(time)))
        self.clean = 0.001 * rng.normal(size=len(time))
        shapes, self.spans = 0.3 * rng.normal(size=(len(centres), 3)), []
        for index, word in enumerate(words):
            start, end = 0.2 + 0.4 * index, 0.4 + 0.4 * index
            tone = rng.uniform(0.08, 0.12) * np.sin(2 * np.pi * PITCHES[word] * time)
            self.clean += tone * ((time >= start) & (time < end))
            self.spans.append(WordSpan(word, *np.searchsorted(centres, [start, end])))
            shapes[self.spans[-1].start : self.spans[-1].end, list(PITCHES).index(word)] += 2
        self.lips = Lips(shapes.astype(np.float32), np.ones(len(centres), np.float32))
        self.noisy = self.clean + 0.05 * rng.normal(size=len(time))


def train_stream(corpus, features, states_per_phone, dims, twin_features=None):
    topology = Topology.from_lexicon({word: (word, "end") for word in PITCHES}, states_per_phone)
    states = [spread_over_spans(topology, s.spans, len(s.lips.presence)) for s in corpus]
    aligned = [(x, None, alignment) for x, alignment in zip(features, states, strict=True)]
    lda, options = LdaOptions(False, 0, 1, dims, 0.01, 1), TrainingOptions(2, 1, 0.01, 5)
    projection = estimate_projection(aligned, topology.num_states, lda)
    examples = [
        Example(projection.apply(x), s.words) for x, s in zip(features, corpus, strict=True)
    ]
    first = initial_hmm(topology, zip((e.features for e in examples), states, strict=True), options)
    trained = train(first, examples, options, twin_features)
    return Stream(projection, trained.hmm), trained.twin


@pytest.fixture(scope="module")
def model():
    corpus = [Sentence(words, seed) for seed, words in enumerate(3 * SENTENCES)]
    rec = [rec_features(s.clean, FRAMING, REC) for s in corpus]
    audio, twin = train_stream(corpus, rec, 3, 6, [syn_features(s.clean, FRAMING) for s in corpus])
    video, _ = train_stream(corpus, [s.lips.features for s in corpus], 1, 0)
    return PaperModel(
        FRAMING,
        REC,
        ImcraOptions(0.9, 0.85, 0.92, -25, 8, 120),
        WienerOptions(0.8, -12.5, False),
        DecodingOptions(250, 2, 0.01, (), "ml", "significance"),
        Grammar.from_slots([list(PITCHES)] * 2),
        audio,
        twin,
        video,
        enhanced=audio,
    )


def said(spans):
    return [span.word for span in spans if span.word != SILENCE]


@pytest.mark.parametrize("words", SENTENCES)
def test_the_lips_carry_recognition_and_enhancement_through_noise(model, words):
    sentence = Sentence(words, 100)
    assert said(model.recognize(sentence.noisy, sentence.lips)) == sentence.words
    error = model.enhance(sentence.noisy, sentence.lips) - sentence.clean
    assert np.mean(error**2) < 0.1 * np.mean((sentence.noisy - sentence.clean) ** 2)


def test_an_unseen_mouth_leaves_the_decision_to_the_audio(model):
    sentence, other = Sentence(SENTENCES[0], 100), Sentence(SENTENCES[-1], 101)
    unseen = replace(other.lips, presence=0 * other.lips.presence)
    for lips in (None, unseen):
        assert said(model.recognize(sentence.clean, lips)) == sentence.words
    assert model.decoder().from_video(VideoScores.of(unseen, model.video)) == []


def test_an_excerpt_may_hold_any_number_of_words(model):
    sentence = Sentence(["low", "high", "mid", "low", "high"], 100)
    assert said(model.recognize(sentence.noisy, sentence.lips, excerpt=True)) == sentence.words


def test_a_stored_model_gives_the_same_output(model, tmp_path):
    sentence = Sentence(SENTENCES[0], 100)
    save(model, tmp_path)
    outputs = [m.enhance(sentence.noisy, sentence.lips) for m in (model, load_model(tmp_path))]
    np.testing.assert_array_equal(*outputs)


@pytest.mark.parametrize("length", [1, 100, 8000])
def test_silence_and_scraps_stay_silent(model, length):
    assert np.array_equal(model.enhance(np.zeros(length), None), np.zeros(length))


def test_too_few_frames_hold_no_words(model):
    assert model.recognize(np.ones(100), None) == []


def test_enhancement_is_equation_4(model):
    noisy = Sentence(SENTENCES[0], 100).noisy
    powers = power(stft(noisy, FRAMING))
    noise = imcra(powers, FRAMING, model.imcra)
    estimate, error = wiener_posterior(powers, noise, FRAMING, model.wiener)
    states = np.arange(len(powers)) % len(model.synthesis.means)
    mean, variance = model.synthesis.means[states, 0], model.synthesis.variances[states, 0]
    states[0] = NO_STATE

    enhanced = model.enhance_with_states(noisy, states)
    expected = (error * mean + variance * estimate) / (variance + error)
    np.testing.assert_allclose(enhanced.mean[1:], expected[1:], rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(enhanced.variance[1:], 1 / (1 / error + 1 / variance)[1:], rtol=1e-3)
    np.testing.assert_array_equal(enhanced.mean[0], estimate[0])


@pytest.mark.parametrize("seed", range(5))
def test_states_are_the_posterior_modes_within_a_word(model, seed):
    topology = model.audio.hmm.topology
    scores = np.random.default_rng(seed).normal(size=(16, topology.num_states))
    own, posteriors = topology.states_of(["mid"]), np.zeros((12, topology.num_states))
    for changes in itertools.combinations(range(1, 12), len(own) - 1):
        path = own[np.searchsorted(changes, np.arange(12), side="right")]
        moves = np.where(np.diff(path), 1 - topology.stay[path[:-1]], topology.stay[path[:-1]])
        posteriors[np.arange(12), path] += moves.prod() * np.exp(
            scores[np.arange(3, 15), path].sum()
        )

    states = most_probable_states(model.audio.hmm, scores, [WordSpan("mid", 3, 15)])
    assert states.tolist() == [NO_STATE] * 3 + posteriors.argmax(axis=1).tolist() + [NO_STATE]


def test_the_best_weight_is_the_middle_of_a_plateau():
    assert best_weight([0.9, 0.1, 0.3, 0.5, 0.7], [5, 4, 2, 2, 2]) == 0.5
