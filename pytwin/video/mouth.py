"""From whole frames to mouth crops, a few seconds at a time so that memory stays bounded."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from pytwin.arrays import Pixels
from pytwin.video.detection import find_face, find_lip_line, refine_face
from pytwin.video.frames import Frame, blocks
from pytwin.video.lips import CROP_COLUMNS, CROP_ROWS, LipOptions
from pytwin.video.pose import Pose, Window
from pytwin.video.tracker import Tracker

_BELOW_LIP_LINE = 0.03j  # the jaw opens downwards
_PIVOT = 0.1j  # the tip of the nose, where tracking is surest
_NUM_AVERAGED = 10  # frames that stand for a track when the face and the lips are located
_FLAT = 2.0  # a standard deviation in grey levels below which a picture shows nothing
_GREY = 128

Track = list[tuple[Frame, Pose]]


def mouth_crops(frames: Iterable[Frame], options: LipOptions) -> Iterator[Frame]:
    """The mouth, (CROP_ROWS, CROP_COLUMNS), in each frame that shows one."""
    cv2.setNumThreads(0)  # its thread pool costs more than it saves on images this small
    crop = {"tracked": _tracked, "steady": _steady, "whole": _whole}[options.region]
    for block in blocks(frames, options.block_seconds):
        yield from crop([frame for frame in block if not _is_flat(frame.image)], options)


def _whole(frames: list[Frame], _: LipOptions) -> Iterator[Frame]:
    for frame in frames:
        image = cv2.resize(frame.image, (CROP_COLUMNS, CROP_ROWS), interpolation=cv2.INTER_AREA)
        yield Frame(frame.time, np.asarray(image))


def _steady(frames: list[Frame], options: LipOptions) -> Iterator[Frame]:
    for _, pose in _detections(frames, options):
        if crops := _cut_mouths([(frame, pose) for frame in frames], options):
            yield from crops
            return


def _tracked(frames: list[Frame], options: LipOptions) -> Iterator[Frame]:
    while frames:
        for index, pose in _detections(frames, options):
            tracker = Tracker(frames[index].image, pose)
            earlier = _follow(tracker, pose, frames[:index][::-1], options)
            track = earlier[::-1] + _follow(tracker, pose, frames[index:], options)
            if track and (crops := _cut_mouths(_smoothed(track), options)):
                yield from _at_one_brightness(crops)
                frames = [frame for frame in frames[index + 1 :] if frame.time > track[-1][0].time]
                break
        else:
            return


def _detections(frames: list[Frame], options: LipOptions) -> Iterator[tuple[int, Pose]]:
    """Small faces cost ten times as much to look for, so only every second search does."""
    searched, thorough = -np.inf, True
    for index, frame in enumerate(frames):
        if frame.time >= searched + options.search_seconds:
            searched = frame.time
            thorough = not thorough or searched + options.search_seconds > frames[-1].time
            if pose := find_face(frame.image, options.min_face_width, thorough):
                yield index, pose


def _follow(tracker: Tracker, pose: Pose, frames: list[Frame], options: LipOptions) -> Track:
    """Track through `frames` until the face has been lost for longer than can be bridged."""
    track: Track = []
    for frame in frames:
        last_seen = track[-1][0] if track else frames[0]
        if found := tracker.follow(frame.image, pose):
            track.append((frame, pose := found))
        elif abs(frame.time - last_seen.time) > options.bridge_seconds:
            break
    return track


def _smoothed(track: Track) -> Track:
    """Smooth width and roll over a few frames: they change slowly but are measured noisily."""
    times = np.array([frame.time for frame, _ in track])
    weights = np.exp(-50 * (times[:, None] - times) ** 2)
    axes = (weights @ np.array([pose.axis for _, pose in track]) / weights.sum(axis=1)).tolist()
    return [
        (frame, Pose(pose.pixel(_PIVOT) - axis * _PIVOT, axis))
        for (frame, pose), axis in zip(track, axes, strict=True)
    ]


def _cut_mouths(track: Track, options: LipOptions) -> list[Frame]:
    """Locate face and lips once for the whole track. Empty if it proves not to be a face."""
    sample = track[:: -(-len(track) // _NUM_AVERAGED)]
    correction = refine_face([(frame.image, pose) for frame, pose in sample])
    if correction is None:
        return []
    lip_line = find_lip_line([(frame.image, pose.adjusted(*correction)) for frame, pose in sample])
    step = options.mouth_width / CROP_COLUMNS
    window = Window(lip_line + _BELOW_LIP_LINE, step, CROP_COLUMNS, CROP_ROWS)
    crops = []
    for frame, rough in track:
        pose = rough.adjusted(*correction)
        centre, (rows, columns) = pose.pixel(window.centre), frame.image.shape
        if 0 < centre.real < columns and 0 < centre.imag < rows:
            crops.append(Frame(frame.time, window.cut(frame.image, pose)))
    return crops


def _at_one_brightness(crops: Sequence[Frame]) -> Iterator[Frame]:
    gain = _GREY / max(1.0, float(np.mean([cv2.mean(crop.image)[0] for crop in crops])))
    for crop in crops:
        yield Frame(crop.time, np.asarray(cv2.convertScaleAbs(crop.image, alpha=gain)))


def _is_flat(image: Pixels) -> bool:
    step = max(1, min(image.shape) // 24)
    return bool(cv2.meanStdDev(image[::step, ::step])[1][0, 0] < _FLAT)
