import numpy as np
import pytest
import scipy.fft
import scipy.ndimage

from pytwin.dsp.stft import Framing, power, stft
from pytwin.features.deltas import add_deltas
from pytwin.features.mel import mel_filter_bank
from pytwin.features.mfcc import MfccOptions, mfcc
from pytwin.features.rec import RecOptions, rec_features, syn_features

SETTINGS = 23, 13, 64, 0.9, -90, 4
NOISE = 0.1 * np.random.default_rng(0).normal(size=8000)


def test_agrees_with_the_textbook_chain():
    framing = Framing(8000, 25, 6.25)
    emphasised = NOISE - 0.9 * np.roll(NOISE, 1)
    bands = np.log(power(stft(emphasised, framing)) @ mel_filter_bank(64, 8000, 256, 23))
    expected = scipy.fft.dct(bands)[:, :13] / 2
    log_energy = np.log(np.sum((framing.frames(NOISE) * framing.window) ** 2, axis=1) / 0.375)
    expected[:, 0] = 0.6 * expected[:, 0] / 23 + 0.4 * log_energy

    statics = mfcc(power(stft(NOISE, framing)), framing, MfccOptions(*SETTINGS))
    # Pre-emphasis after the window is not quite the same as before it.
    assert np.abs(statics - expected)[4:-4].mean() < 0.05 * expected[:, 1:].std(axis=0).mean()
    assert statics[4:-4, 0] == pytest.approx(expected[4:-4, 0], abs=0.02)


@pytest.mark.parametrize("frames", [1, 3, 30])
def test_derivatives_are_the_etsi_filters(frames):
    statics = np.random.default_rng(0).normal(size=(frames, 5))
    velocity = np.arange(-4, 5) / 4
    acceleration = np.array([28, 7, -8, -17, -20, -17, -8, 7, 28]) / 28
    expected = [statics] + [
        scipy.ndimage.correlate1d(statics, weights, axis=0, mode="nearest")
        for weights in (velocity, acceleration)
    ]
    np.testing.assert_allclose(add_deltas(statics, 4), np.hstack(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("rate", "front_end", "bins"), [(8000, "etsi", 129), (8000, "mfcc", 129), (16000, "mfcc", 257)]
)
@pytest.mark.parametrize("signal", [NOISE, np.zeros(30)])
def test_rec_and_syn_features_share_their_frames(rate, front_end, bins, signal):
    framing = Framing(rate, 25, 6.25)
    rec = rec_features(signal, framing, RecOptions(*SETTINGS, front_end))
    assert rec.shape == (framing.num_frames(len(signal)), 39)
    assert rec.dtype == np.float32
    assert np.isfinite(rec).all()
    assert syn_features(signal, framing).shape == (len(rec), bins)
