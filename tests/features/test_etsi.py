"""The advanced front end against values from the ETSI reference program, version 1.1.3."""

import numpy as np
import pytest
import soundfile

from pytwin.dsp.level import speech_level
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.features.etsi import etsi_cepstra, etsi_statics
from pytwin.features.etsi_denoise import denoise

FRAMING = Framing(8000, 25, 6.25)

# c1..c12, c0 and the log energy, by hop and frame.
CHECK_VALUES = {
    (80, 0): "-32.5545 -5.0420 1.3170 -2.5835 -1.9954 -2.0052 -0.8969 -3.4656 -4.5174 -0.3077"
    " 2.1393 4.0249 214.6414 9.2985",
    (80, 20): "-38.2110 5.7854 -5.1863 -5.0007 1.5148 -1.4251 -0.9338 -0.7767 3.3155 -2.3364"
    " 2.7294 -0.7500 220.7614 10.4443",
    (80, 50): "5.5728 1.1891 -0.2713 1.8254 -1.2050 -0.5873 2.9702 -0.5108 -0.0867 1.3637"
    " 0.2449 1.2471 435.6404 20.1679",
    (80, 93): "-29.6483 0.7615 -1.0189 8.4816 -3.0400 0.4007 -0.9835 -1.5094 -2.0101 -0.0938"
    " -3.5611 -1.5575 227.7739 10.3953",
    (50, 80): "6.2229 1.4551 -0.0978 1.8599 -1.1964 -0.5506 2.8850 -0.4519 -0.1219 1.3225"
    " 0.2109 1.2411 435.6404 20.1679",
}


@pytest.fixture(scope="module")
def samples():
    """Noise from a congruential generator, with a sawtooth in the middle."""
    state, values = 1, []
    for n in range(8000):
        state = (1664525 * state + 1013904223) % 2**32
        values.append((state >> 22) - 512 + 100 * (n % 67 - 33) * (2400 <= n < 5600))
    assert sum(values) == -47225
    return np.array(values, np.float64)


def in_reference_order(denoised, hop):
    cepstra, log_energy = etsi_cepstra(denoised, hop)
    return np.column_stack([cepstra[:, 1:], cepstra[:, 0], log_energy])


def test_the_denoised_waveform(samples):
    denoised = denoise(samples)
    assert len(denoised) == 7680
    assert np.sqrt(np.mean(denoised**2)) == pytest.approx(1029.356, abs=0.02)
    assert denoised[:4] == pytest.approx([-5.1385, -2.5815, 0.1079, 3.9623], abs=0.02)
    assert denoised[4000:4004] == pytest.approx([1033.026, 1086.664, 1465.907, 1298.138], abs=0.02)


@pytest.mark.parametrize(("hop", "frame"), CHECK_VALUES)
def test_the_features(samples, hop, frame):
    features = in_reference_order(denoise(samples), hop)
    assert len(features) == {80: 94, 50: 150}[hop]
    expected = np.array(CHECK_VALUES[hop, frame].split(), float)
    assert features[frame] == pytest.approx(expected, abs=0.002)


def test_the_speech_level_of_the_same_signal(samples):
    assert speech_level(samples / 32768, 8000).active_db == pytest.approx(-27.623, abs=1e-3)


@pytest.mark.parametrize("name", ["clean", "white10", "babble0"])
def test_recorded_speech(real_data, name):
    signal, _ = soundfile.read(real_data / "reference" / f"{name}.wav")
    denoised = denoise(32768 * signal)
    with np.load(real_data / "reference" / f"{name}.etsi.npz") as reference:
        assert np.abs(denoised - reference["denoised"]).max() < 0.02
        for hop, key in ((80, "features"), (50, "features_hop50")):
            errors = np.abs(in_reference_order(denoised, hop) - reference[key]).max(axis=1)
            assert np.mean(errors < 0.01) >= 0.99


def test_leading_zeros_only_delay_the_output(samples):
    delayed = denoise(np.pad(samples, (240, 0)))
    np.testing.assert_allclose(delayed, np.pad(denoise(samples), (240, 0)))


def test_statics_lie_on_the_shared_frames(samples):
    energy = etsi_statics(samples / 32768, FRAMING)[:, 0]
    loud = FRAMING.times(len(energy))[energy > energy.max() - 2]
    assert (loud[0], loud[-1]) == pytest.approx((0.3, 0.7), abs=0.015)


@pytest.mark.parametrize("length", [1, 79, 250, 1001])
@pytest.mark.parametrize("scale", [0, 1])
def test_short_silent_and_full_scale_signals(length, scale):
    signal = scale * np.random.default_rng(0).choice([-1.0, 1.0], length)
    statics = etsi_statics(signal, FRAMING)
    assert statics.shape == (FRAMING.num_frames(length), 13)
    assert np.isfinite(statics).all()


def test_another_rate_is_refused():
    with pytest.raises(InputError, match="8000 Hz"):
        etsi_statics(np.ones(1000), Framing(16000, 25, 6.25))
