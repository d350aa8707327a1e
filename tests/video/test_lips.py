from dataclasses import replace

import numpy as np
import scipy.fft

from pytwin.video.frames import Frame
from pytwin.video.lips import LipOptions, LipTrack


def test_features_are_the_lowest_dct_coefficients(conf):
    image = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
    track = LipTrack.from_crops(
        [Frame(0, image)], replace(conf.load("lips", LipOptions), dct_size=8)
    )
    expected = scipy.fft.dctn(image.astype(float), norm="ortho")[:8, :8]
    np.testing.assert_allclose(track.features[0], expected.ravel(), atol=0.01)


def test_short_gaps_are_bridged_and_long_ones_lose_their_presence():
    times = np.array([0, 0.04, 0.2, 0.23, 1.5])
    lips = LipTrack(times, times[:, None].astype(np.float32), 0.1).at(np.array([0.12, 0.8, 1.5, 2]))
    np.testing.assert_allclose(lips.features[:, 0], [0.12, 0.8, 1.5, 1.5], atol=1e-6)
    np.testing.assert_array_equal(lips.presence, [1, 0, 1, 0])


def test_no_video_gives_finite_features_without_presence(conf):
    options = conf.load("lips", LipOptions)
    lips = LipTrack.from_crops([], options).at(np.arange(5.0))
    np.testing.assert_array_equal(lips.features, np.zeros((5, options.dct_size**2)))
    assert not lips.presence.any()
