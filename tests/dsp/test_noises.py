import numpy as np
import pytest
import scipy.signal

from pytwin.dsp.noises import babble_noise, jet_like_noise, white_noise

BURST = np.concatenate([np.zeros(3000), np.sin(2 * np.pi * np.arange(3000) / 16), np.zeros(3000)])
NOISES = {
    "white": lambda rng: white_noise(80000, rng),
    "jet": lambda rng: jet_like_noise(80000, 8000, rng),
    "babble": lambda rng: babble_noise(80000, [BURST], rng),
}


@pytest.mark.parametrize("name", NOISES)
def test_noises_are_seeded_and_of_unit_power_without_pauses(name):
    noise, same, other = (NOISES[name](np.random.default_rng(seed)) for seed in (0, 0, 1))
    np.testing.assert_array_equal(noise, same)
    assert not np.array_equal(noise, other)
    assert np.mean(noise**2) == pytest.approx(1, rel=1e-4)
    assert np.mean(noise.reshape(-1, 1000) ** 2, axis=1).min() > 0.1


def test_the_jet_whines_over_a_falling_roar():
    hertz, density = scipy.signal.welch(NOISES["jet"](np.random.default_rng(0)), 8000)
    assert hertz[density.argmax()] == pytest.approx(2750, abs=40)
    assert density[hertz == 500] > 3 * density[hertz == 3750]
