"""The drawn face is moved by known amounts; its mouth crops must stay what they were."""

from dataclasses import replace
from itertools import count, islice

import cv2
import numpy as np
import pytest

from pytwin.io.lips import read_lips
from pytwin.io.media import read_frames
from pytwin.synthetic.clip import Talker, make_clip, write_media
from pytwin.video.frames import Frame
from pytwin.video.lips import LipOptions
from pytwin.video.mouth import mouth_crops
from pytwin.video.pose import Pose
from pytwin.video.tracker import Tracker

LEXICON = {"now": ("n", "aw"), "please": ("p", "l", "iy", "z")}


@pytest.fixture(scope="module")
def frames():
    words = ["now", "please"] * 2
    return make_clip(words, LEXICON, Talker(110, 170), np.random.default_rng(0)).frames


@pytest.fixture(scope="module")
def options(conf):
    return conf.load("lips", LipOptions)


def moved(image, shift, axis=1, size=(480, 240)):
    """The pixel z goes to shift + axis * z."""
    matrix = np.array([[axis.real, -axis.imag, shift.real], [axis.imag, axis.real, shift.imag]])
    return cv2.warpAffine(image, matrix.astype(float), size, borderMode=cv2.BORDER_REPLICATE)


def crops_of(frames, options):
    return np.array([crop.image for crop in mouth_crops(frames, options)], float)


def likeness(crops, reference):
    """The correlation of the movements, which unlike the still face need exact placing."""
    return np.corrcoef(*((x - x.mean(axis=0)).ravel() for x in (crops, reference)))[0, 1]


@pytest.mark.parametrize("shift", [0.3 + 0.6j, -2.2 + 1.4j, 17.5 - 9.3j])
def test_the_tracker_finds_shift_scale_and_roll(frames, shift):
    image, axis = frames[0].image, 1.02 * np.exp(0.02j)
    start = Pose(88 + 72j, 90)
    found = Tracker(image, start).follow(moved(image, shift, axis), start)
    assert abs(found.centre - (shift + axis * start.centre)) < 0.15
    assert abs(found.axis / start.axis - axis) < 0.005


def test_crops_follow_a_face_that_moves_and_comes_closer(frames, options):
    walking = [
        Frame(f.time, moved(f.image, 90 * f.time + 10j * np.sin(3 * f.time), 1 + 0.05 * f.time))
        for f in frames
    ]
    reference = crops_of(frames, options)
    assert len(reference) == len(frames)
    assert likeness(crops_of(walking, options), reference) > 0.9


def test_a_dim_tilted_face_gives_the_same_crops(frames, options):
    tilted = [Frame(f.time, moved(f.image, 60, np.exp(0.15j)) // 5) for f in frames]
    assert likeness(crops_of(tilted, options), crops_of(frames, options)) > 0.9


def test_a_small_face_in_1080p_gives_the_same_crops(frames, options, tmp_path):
    large = [Frame(f.time, moved(f.image, 1200 + 300j, 3, (1920, 1080))) for f in frames[:25]]
    write_media(tmp_path / "a.mp4", large, None)
    crops = crops_of(read_frames(tmp_path / "a.mp4"), options)
    assert likeness(crops, crops_of(frames[:25], options)) > 0.9


def test_a_face_that_leaves_is_found_again_elsewhere(frames, options):
    wall = cv2.GaussianBlur(
        np.random.default_rng(0).integers(0, 256, (240, 480), np.uint8), None, 2
    )
    images = [moved(f.image, 0 if f.time < 1 else 250 + 60j) for f in frames]
    away = range(15, 31)
    scene = [Frame(f.time, wall if i in away else images[i]) for i, f in enumerate(frames)]
    seen = [crop.time for crop in mouth_crops(scene, options)]
    assert seen == [frame.time for i, frame in enumerate(frames) if i not in away]


@pytest.mark.parametrize("region", ["tracked", "steady", "whole"])
def test_grey_and_black_frames_are_left_out(frames, options, region):
    options = replace(options, region=region)
    grey = [replace(frame, image=np.full_like(frame.image, 128)) for frame in frames[:12]]
    assert len(crops_of(grey + frames[12:], options)) == len(frames) - 12
    assert not len(crops_of([replace(f, image=0 * f.image) for f in frames], options))


def test_the_steady_region_does_not_move(frames, options):
    drifting = [Frame(f.time, moved(frames[0].image, 3 * f.time)) for f in frames]
    steady = crops_of(drifting, replace(options, region="steady"))
    assert steady.std(axis=0).mean() > 5 * crops_of(drifting, options).std(axis=0).mean()


def test_frames_are_streamed(frames, options):
    numbers = count()
    endless = (Frame(number / 25, frames[0].image) for number in numbers)
    assert len(list(islice(mouth_crops(endless, options), 10))) == 10
    assert next(numbers) <= 25 * options.block_seconds + 2


@pytest.mark.parametrize("region", ["tracked", "steady"])
def test_real_mouths_are_centred(real_data, options, region):
    for path in [*real_data.glob("faces/*[!t].mpg"), *real_data.glob("grid-few/s26/*")]:
        crops = crops_of(read_frames(path), replace(options, region=region))
        assert len(crops) == 75, path
        motion = crops.var(axis=0) ** 2
        row, column = (np.average(axis, weights=motion) for axis in np.indices(motion.shape))
        assert 16 < row < 32 and 22 < column < 42, path


def test_mouth_only_video_needs_its_setting(real_data, options):
    path = real_data / "faces/s18_sgwb6a_mouth_only_silent.mpg"
    assert not len(read_lips(path, options).times)
    assert len(read_lips(path, replace(options, region="whole")).times) > 70
