"""Viola-Jones face detection, kept cheap by looking at small images only."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pytwin.arrays import Floats, Pixels
from pytwin.video.pose import Pose, Window, halved

_CASCADE_SIDE = 24  # pixels; the cascade sees no smaller face
_CLOSE_UP = Window(0, 1 / 40, 56, 56)
_LOWER_FACE = Window(0.31j, 0.01, 65, 41)
_MARGIN = 12  # points along its edges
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
    """Where the darkest horizontal line of the lower face crosses its axis of symmetry.

    OpenCV ships no mouth cascade. The face box alone misplaces the mouth by a few pixels,
    differently in each clip, which costs lip-reading accuracy.
    """
    patch = _mean_patch(_LOWER_FACE, views)
    detail = cv2.GaussianBlur(patch, (0, 0), 1.5) - cv2.GaussianBlur(patch, (0, 0), 4)
    mirrored = np.ascontiguousarray(detail[:, ::-1][:, _MARGIN:-_MARGIN])
    symmetry = cv2.matchTemplate(detail, mirrored, cv2.TM_CCOEFF_NORMED)[0]
    column = (_LOWER_FACE.columns - 1 + _peak(symmetry) - _MARGIN) / 2
    darkness = -detail[_MARGIN:-_MARGIN, round(column) - 14 : round(column) + 15].sum(axis=1)
    # The taper keeps the nostrils and the shadow of the chin from winning.
    taper = np.sqrt(np.hanning(len(darkness)))
    return _LOWER_FACE.point(column, _MARGIN + _peak(darkness * taper))


def _peak(values: NDArray[Any]) -> float:
    """The position of the maximum, between samples by a parabola through its neighbours."""
    index = int(values.argmax())
    if not 0 < index < len(values) - 1:
        return index
    left, top, right = values[index - 1 : index + 2].tolist()
    return float(index + (right - left) / (2 * (2 * top - left - right)))


def _mean_patch(window: Window, views: Sequence[tuple[Pixels, Pose]]) -> Floats:
    return np.asarray(np.mean([window.cut(*view) for view in views], axis=0, dtype=np.float32))
