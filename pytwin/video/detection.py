"""Viola-Jones face detection, kept cheap by looking at small images only."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from pytwin.arrays import Floats, Pixels
from pytwin.video.pose import Pose, Window, halved

_CASCADE_SIDE = 24  # pixels; the cascade sees no smaller face
_CLOSE_UP = Window(0, 1 / 40, 56, 56)
_LOWER_FACE = Window(0.31j, 0.01, 57, 37)
_MARGIN = 10  # points of it that only serve the blur; twice as many at the sides
_MIN_VOTES = 8  # a face gets about 45 at the close-up's positions and sizes


@cache
def _cascade() -> cv2.CascadeClassifier:
    folder = cv2.data.haarcascades  # type: ignore[attr-defined]
    return cv2.CascadeClassifier(folder + "haarcascade_frontalface_default.xml")


def find_face(image: Pixels, min_width: float) -> Pose | None:
    """Roughly, the largest frontal face that is at least `min_width` of the shorter side wide.

    Large faces are cheap to find, so the search goes from large to small an octave at a time.
    """
    side = min(image.shape)
    width = side / 3
    while True:
        zoom = min(1.0, _CASCADE_SIDE / max(width, min_width * side))
        small, rest = image, zoom
        while rest <= 0.5:
            small, rest = halved(small), rest * 2
        small = np.asarray(cv2.resize(small, None, None, rest, rest, cv2.INTER_LINEAR))
        boxes = _cascade().detectMultiScale(small, scaleFactor=1.15, minNeighbors=2)
        if len(boxes):
            x, y, size, _ = map(float, max(boxes, key=lambda box: box[2]))
            return Pose(complex(x + (size - 1) / 2, y + (size - 1) / 2), size).zoomed(1 / zoom)
        if width <= min_width * side or zoom == 1:
            return None
        width /= 2


def refine_face(views: Sequence[tuple[Pixels, Pose]]) -> tuple[complex, float] | None:
    """The shift and factor that centre rough poses of one face, or None if it is not a face.

    They are the mean of all boxes that the cascade accepts on the mean close-up.
    """
    close_up = _mean_patch(_CLOSE_UP, views).round().astype(np.uint8)
    boxes = _cascade().detectMultiScale(close_up, 1.05, minNeighbors=0, minSize=(28, 28))
    if len(boxes) < _MIN_VOTES:
        return None
    x, y, size, _ = map(float, np.mean(np.asarray(boxes), axis=0))
    return _CLOSE_UP.point(x + (size - 1) / 2, y + (size - 1) / 2), size * _CLOSE_UP.step


def find_lip_line(views: Sequence[tuple[Pixels, Pose]]) -> complex:
    """The middle of the darkest horizontal line near where faces have their mouth.

    OpenCV ships no mouth cascade. The face box alone misplaces the mouth by a few pixels,
    differently in each clip, which costs lip-reading accuracy.
    """
    patch = _mean_patch(_LOWER_FACE, views)
    around, along = (cv2.GaussianBlur(patch, (0, 0), sigmaX=7, sigmaY=y) for y in (4, 1.5))
    darkness = (around - along)[_MARGIN:-_MARGIN, 2 * _MARGIN : -2 * _MARGIN]
    rows, columns = np.indices(darkness.shape)
    peak_row = rows.flat[darkness.argmax()]
    weights = np.maximum(darkness - darkness.max() + 0.4 * np.ptp(darkness), 0) + 1e-9
    weights *= abs(rows - peak_row) <= 4  # not the shadow under the lower lip as well
    column, row = (float(np.average(axis, weights=weights)) for axis in (columns, rows))
    return _LOWER_FACE.point(column + 2 * _MARGIN, row + _MARGIN)


def _mean_patch(window: Window, views: Sequence[tuple[Pixels, Pose]]) -> Floats:
    return np.asarray(np.mean([window.cut(*view) for view in views], axis=0, dtype=np.float32))
