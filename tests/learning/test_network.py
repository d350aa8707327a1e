from functools import partial

import numpy as np
import pytest

from pytwin.errors import InputError
from pytwin.learning.classifier import (
    Classifier,
    Labelled,
    cross_entropy,
    random_crop,
    train_classifier,
)
from pytwin.learning.fitting import NetworkOptions, Turn
from pytwin.learning.network import Network


def plain_network(network, grid, parameters):
    """The same function in double precision, by padding and slicing."""
    weights, biases = parameters[: len(network.weights)], parameters[len(network.weights) :]
    frames, places, _ = grid.shape

    def layer(index, inputs):
        return inputs @ weights[index] + biases[index].reshape(-1, weights[index].shape[1])

    hidden = layer(0, grid.astype(float))
    for index, (t, p) in enumerate(network.steps, 1):
        padded = np.pad(np.maximum(hidden, 0), ((t, t), (p, p), (0, 0)))
        taps = [padded[k * t :, k * p :][:frames, :places] for k in range(3)]
        hidden = hidden + layer(index, np.concatenate(taps, axis=2))
    return layer(-1, np.maximum(hidden, 0))


@pytest.mark.parametrize(
    ("places", "steps"), [(5, [(0, 1), (2, 0), (0, 8)]), (1, [(1, 0), (9, 0)])]
)
def test_outputs_and_gradients_match_a_plain_version_and_its_differences(places, steps):
    rng = np.random.default_rng(0)
    network = Network.random((3, 6, 4), places, steps, rng)
    for bias in network.biases:
        bias += rng.normal(0, 0.3, bias.shape)
    grid = rng.standard_normal((7, 5, 3), np.float32)
    loss = partial(cross_entropy, rng.integers(4, size=(7, 5)))
    tape, parameters = [], [parameter.astype(float) for parameter in network.parameters]
    outputs = network(grid, tape)
    np.testing.assert_allclose(outputs, plain_network(network, grid, parameters), atol=1e-5)

    for index, gradient in enumerate(network.gradients(tape, loss(outputs)[1])):
        direction, values = rng.normal(size=gradient.shape), []
        for nudge in 1e-6, -1e-6:
            nudged = [p + nudge * direction if i == index else p for i, p in enumerate(parameters)]
            values.append(loss(plain_network(network, grid, nudged))[0])
        expected = (values[0] - values[1]) / 2e-6
        assert np.sum(gradient * direction) == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_averaged_rounds_learn_a_rule_that_needs_the_neighbouring_frames():
    options = NetworkOptions(24, ("t1", "t1"), 3, 2, 40, 40, 8, 30, 0.02, 0.01)

    def sentence(rng):
        signs = rng.choice([-1, 1], 60).astype(np.float32)
        classes = (np.roll(signs, 1) != np.roll(signs, -1)).astype(int)
        return Labelled(signs[:, None], classes, np.ones(60, bool))

    classifier = None
    for number in range(options.rounds):
        turns = [Turn(number, np.random.default_rng([number, copy])) for copy in range(2)]
        starts = [classifier and Classifier.mean([classifier]) for _ in turns]
        classifier = Classifier.mean(
            [
                train_classifier(start, partial(sentence, turn.rng), 2, options, turn)
                for start, turn in zip(starts, turns, strict=True)
            ]
        )
    unseen = sentence(np.random.default_rng(9))
    guesses = classifier.log_posteriors(unseen.features).argmax(axis=1)
    assert np.array_equal(guesses[1:-1], unseen.classes[1:-1])
    np.testing.assert_allclose(np.exp(classifier.log_priors), 0.5, atol=0.05)


@pytest.mark.parametrize("frames", [1, 10, 200])
def test_crops_stay_inside_any_sentence(frames):
    rng = np.random.default_rng(0)
    for speech in np.zeros(frames, bool), np.arange(frames) == frames - 1:
        crop = random_crop(speech, 20, rng)
        assert len(crop) == 20
        assert crop.min() >= 0
        assert crop.max() < frames


def test_a_misspelt_block_is_refused():
    with pytest.raises(InputError, match="--blocks"):
        NetworkOptions(8, ("x1",), 1, 1, 1, 1, 1, 1, 0.1, 0)
