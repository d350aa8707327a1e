"""P.56 against readings of the ITU-T speech voltmeter, and mixing on top of it."""

import numpy as np
import pytest
import soundfile

from pytwin.dsp.level import SILENT_DB, speech_level
from pytwin.dsp.mixing import draw_excerpt, mix_at_snr
from pytwin.errors import InputError

SAMPLES = np.arange(24000)
SINE = np.round(16384 * np.sin(2 * np.pi * SAMPLES / 8)) / 32768
BURST = SINE * ((SAMPLES >= 8000) & (SAMPLES < 16000))


def reading(signal):
    level = speech_level(signal, 8000)
    return level.long_term_db, level.active_db, 100 * level.activity


def test_check_values():
    assert reading(SINE) == pytest.approx((-9.031, -8.996, 99.196), abs=1e-3)
    assert reading(BURST) == pytest.approx((-13.802, -10.076, 42.400), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("clean", (-32.348, -29.234, 48.816)),
        ("white10", (-31.546, -31.459, 98.020)),
        ("babble0", (-27.469, -27.421, 98.911)),
    ],
)
def test_voltmeter_readings_of_speech(real_data, name, expected):
    signal, _ = soundfile.read(real_data / "reference" / f"{name}.wav")
    assert reading(signal) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("gain", np.geomspace(0.003, 1.9, 9))
def test_the_level_follows_the_gain(gain):
    expected = speech_level(BURST, 8000).active_db + 20 * np.log10(gain)
    assert speech_level(gain * BURST, 8000).active_db == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("signal", [np.zeros(0), np.zeros(800), 1e-6 * SINE])
def test_silence(signal):
    level = speech_level(signal, 8000)
    assert (level.active_db, level.activity) == (SILENT_DB, 0)


@pytest.mark.parametrize("snr", [15, 0, -7.5])
def test_noise_is_set_against_the_active_level(snr):
    noise = np.random.default_rng(0).normal(size=len(BURST))
    added = mix_at_snr(BURST, noise, snr, 8000) - BURST
    assert 10 * np.log10(np.mean(added**2)) == pytest.approx(-10.076 - snr, abs=1e-3)


def test_silent_speech_or_noise_is_refused():
    with pytest.raises(InputError, match="speech is silent"):
        mix_at_snr(0 * SINE, SINE, 0, 8000)
    with pytest.raises(InputError, match="noise excerpt is silent"):
        mix_at_snr(SINE, 0 * SINE, 0, 8000)


def test_an_excerpt_loops_only_if_the_noise_is_too_short():
    rng, noise = np.random.default_rng(0), np.arange(10.0)
    assert {draw_excerpt(noise, 8, rng)[0] for _ in range(50)} == {0, 1, 2}
    looped = draw_excerpt(noise, 25, rng)
    assert np.array_equal(looped, (looped[0] + np.arange(25)) % 10)
