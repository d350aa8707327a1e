import numpy as np

from pytwin.dsp.excerpts import cut_excerpts


def test_excerpts_are_short_enough_and_their_weights_add_up_to_one():
    for length in [*range(1, 400), 12345]:
        total = np.zeros(length)
        for excerpt in cut_excerpts(length, 60, 20):
            assert 0 < excerpt.end - excerpt.start <= 60
            total[excerpt.start : excerpt.end] += excerpt.weights()
        np.testing.assert_allclose(total, 1, atol=1e-6)
