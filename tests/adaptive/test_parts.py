import numpy as np
import pytest
from scipy.special import softmax

from pytwin.adaptive.disturbances import NoiseMaker
from pytwin.adaptive.fusion import Beliefs, Fusion, FusionOptions
from pytwin.adaptive.listener import Heard
from pytwin.adaptive.objective import Objective, ObjectiveOptions
from pytwin.adaptive.pitch import comb_spectrum, track_pitch
from pytwin.adaptive.refiner import Draft, draft_loss
from pytwin.adaptive.separation import SeparationOptions, separate
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.dsp.stft import Framing, power, stft
from pytwin.hmm.language import SILENCE, Grammar
from pytwin.hmm.topology import Topology

FRAMING = Framing(8000, 30, 10)
TOPOLOGY = Topology.from_lexicon({word: (word,) for word in "abcd"}, 3)


def random_spectrum(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def test_the_gain_is_the_posterior_mean_of_the_wiener_gains():
    rng = np.random.default_rng(0)
    weights, spectra = rng.dirichlet(np.full(2, 9), 3), rng.uniform(0.1, 4, (3, 2, 20))
    noisy, noise = rng.uniform(0.1, 4, (2, 6, 20)).astype(np.float32)
    posteriors = rng.dirichlet(np.full(3, 9), 6).astype(np.float32)
    mixtures = SpectrumMixtures(weights.astype(np.float32), spectra.astype(np.float32))
    gain, _ = mixtures.estimate(noisy, noise, 2.0, posteriors, 5.0)

    variances = 2 * spectra + noise[:, None, None]
    log_densities = np.mean(-np.log(variances) - noisy[:, None, None] / variances, axis=3)
    shares = softmax(np.log(posteriors[:, :, None] * weights) + 5 * log_densities, axis=(1, 2))
    expected = np.einsum("tsk,tskf->tf", shares, 2 * spectra / variances)
    np.testing.assert_allclose(gain, expected, atol=1e-4)


def test_each_state_finds_its_two_spectra_and_an_unseen_one_gets_some():
    rng = np.random.default_rng(0)
    states, kinds = rng.integers(12, size=3000), rng.integers(2, size=3000)
    powers = ((1 + states) * 100.0**kinds)[:, None] * rng.uniform(0.9, 1.1, (3000, 8))
    mixtures = SpectrumMixtures.of_states([(powers, states)], TOPOLOGY, 2, rng)
    found = np.sort(mixtures.spectra.mean(axis=2), axis=1)
    np.testing.assert_allclose(found[:12], np.outer(np.arange(1, 13), [1, 100]), rtol=0.03)
    np.testing.assert_allclose(mixtures.weights.sum(axis=1), 1, rtol=1e-5)


def test_the_noise_model_follows_a_step_under_speech(conf):
    rng = np.random.default_rng(0)
    talking = (np.arange(300) > 60) & (np.arange(300) < 240)
    voice = np.where(np.arange(129) % 8 == 0, 8.0, 1e-4)
    true_noise = np.where(np.arange(300) < 150, 0.01, 0.1)[:, None]
    noisy = rng.exponential(talking[:, None] * voice + true_noise).astype(np.float32)
    spectra = np.array([[np.full(129, 1e-6)], [voice / voice.mean()]], np.float32)
    states = np.column_stack([~talking, talking]).astype(np.float32)
    separation = separate(
        noisy,
        Beliefs(states, states[:, 0], np.zeros(300)),
        SpectrumMixtures(np.ones((2, 1), np.float32), spectra),
        FRAMING,
        conf.load("separation", SeparationOptions),
    )
    error_db = 10 * np.log10(separation.noise / true_noise).mean(axis=1)
    assert np.abs(error_db[np.r_[70:130, 170:230]]).max() < 1.5


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("hertz", [87.0, 213.0])
def test_the_comb_keeps_a_voice_and_halves_the_noise(rate, hertz):
    framing, seconds = Framing(rate, 30, 10), np.arange(rate) / rate
    voice = sum(np.sin(2 * np.pi * n * hertz * seconds + n * n) / n for n in range(1, 12))
    voice, middle = voice.astype(np.float32), slice(10, -10)
    periods = track_pitch(voice, framing).periods
    np.testing.assert_allclose(periods[middle], rate / hertz, rtol=0.005)
    spectrum = stft(voice, framing)[middle]
    error = comb_spectrum(voice, framing, periods)[middle] - spectrum
    assert power(error).sum() < 0.01 * power(spectrum).sum()
    noise = np.random.default_rng(0).standard_normal(rate, np.float32)
    combed = comb_spectrum(noise, framing, 2 * periods)
    assert power(combed).sum() / power(stft(noise, framing)).sum() == pytest.approx(0.5, abs=0.06)


def test_the_refiner_slope_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    noisy, clean = random_spectrum(rng, 2, 12, 128)
    combs = 0.3 * noisy[:, None] * random_spectrum(rng, 12, 2, 128)
    draft = Draft(np.empty(0), rng.normal(size=(12, 128)), noisy, combs)
    objective = Objective(FRAMING, ObjectiveOptions(0.3, 0.3, 0.6, 1.0, 1.0))
    outputs = rng.normal(0, 0.3, (12, 32, 12))
    slope = draft_loss(objective, draft, clean, outputs)[1]
    # The slope along the combs is damped by 2% on purpose.
    for channels, tolerance in (slice(0, 4), 1e-4), (slice(4, 12), 0.04):
        direction = np.zeros_like(outputs)
        direction[:, :, channels] = np.sign(slope[:, :, channels])
        up, down = (
            draft_loss(objective, draft, clean, outputs + h * direction)[0] for h in (1e-6, -1e-6)
        )
        assert np.sum(slope * direction) == pytest.approx((up - down) / 2e-6, rel=tolerance)


def test_generated_noises_are_finite_and_of_unit_power():
    rng = np.random.default_rng(0)
    maker = NoiseMaker([rng.standard_normal(900, np.float32)], FRAMING, rng)
    for length in rng.integers(50, 9000, 60):
        assert power(maker.spectrum(length)).mean() == pytest.approx(1, rel=1e-3)


def scores_for(words):
    states = np.repeat(TOPOLOGY.states_of([SILENCE, *words, SILENCE]), 10)
    return np.where(states[:, None] == np.arange(TOPOLOGY.num_states), 0, -45).astype(np.float32)


@pytest.mark.parametrize(
    ("said", "shown", "trust", "doubt"),
    [("ac", "ac", 1, 0), ("ac", "bd", 0, 0), ("ac", None, 0, 0), ("aa", None, 0, 1)],
)
def test_wrong_lips_lose_their_weight_and_wrong_words_the_grammar(conf, said, shown, trust, doubt):
    grammar = Grammar.from_slots(["ab", "cd"])
    fusion = Fusion(TOPOLOGY, grammar, FRAMING, conf.load("fusion", FusionOptions))
    nothing = np.zeros(120, np.float32)
    heard = Heard(scores_for(said), nothing, nothing)
    evidence = fusion.weigh(heard, shown and scores_for(shown), excerpt=False)
    np.testing.assert_allclose(evidence.scores, evidence.audio + (trust and evidence.lips))
    assert np.all(evidence.doubt > 0.2) if doubt else not evidence.doubt.any()
    beliefs = fusion.beliefs(evidence, heard, 2, excerpt=False)
    np.testing.assert_allclose(beliefs.states.sum(axis=1), 1, atol=1e-3)
