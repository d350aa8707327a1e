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
_EYES_TO_MOUTH = Window(0.07j, 1 / 50, 38, 34)
_ROLLS = np.linspace(-0.32, 0.32, 9)  # radians
_LOWER_FACE = Window(0.31j, 0.01, 65, 41)
_MARGIN = 12  # points along its edges
_MIN_VOTES = 6  # a face gets about 35 at the close-up's positions and sizes


@cache
def _cascade() -> cv2.CascadeClassifier:
    folder = cv2.data.haarcascades  # type: ignore[attr-defined]
    return cv2.CascadeClassifier(folder + "haarcascade_frontalface_default.xml")


def find_face(image: Pixels, min_width: float, thorough: bool) -> Pose | None:
    """Roughly, the largest frontal face that is at least `min_width` of the shorter side wide.

    Large faces are cheap to find, so the search goes from large to small an octave at a time.
    Unless it is `thorough`, it ends after those of a third of the side.
    """
    side = min(image.shape)
    width = side / 3
    while True:
        zoom = min(1.0, _CASCADE_SIDE / max(width, min_width * side))
        small, rest = image, zoom
        while rest <= 0.5:
            small, rest = halved(small), rest * 2
        small = np.asarray(cv2.resize(small, None, None, rest, rest, cv2.INTER_LINEAR))
        boxes = _cascade().detectMultiScale(_full_contrast(small), scaleFactor=1.2, minNeighbors=2)
        if len(boxes):
            x, y, size, _ = map(float, max(boxes, key=lambda box: box[2]))
            return Pose(complex(x + (size - 1) / 2, y + (size - 1) / 2), size).zoomed(1 / zoom)
        if width <= min_width * side or zoom == 1 or not thorough:
            return None
        width /= 2


def refine_face(views: Sequence[tuple[Pixels, Pose]]) -> tuple[complex, complex] | None:
    """The shift and factor that right rough poses of one face, or None if it is not a face.

    Centre and size are the mean of all boxes that the cascade accepts on the mean close-up.
    """
    close_up = _mean_patch(_CLOSE_UP, views)
    boxes = _cascade().detectMultiScale(
        _full_contrast(close_up), 1.06, minNeighbors=0, minSize=(30, 30)
    )
    if len(boxes) < _MIN_VOTES:
        return None
    x, y, size, _ = map(float, np.mean(np.asarray(boxes), axis=0))
    column, row = x + (size - 1) / 2, y + (size - 1) / 2
    turn = _upright_turn(close_up, Pose(complex(column, row), size))
    return _CLOSE_UP.point(column, row), size * _CLOSE_UP.step * turn


def _upright_turn(image: Floats, pose: Pose) -> complex:
    """The rotation of `pose` under which the face is most symmetric."""
    detail = _full_contrast(_detail(image, 0.8, 3))
    turned = (_EYES_TO_MOUTH.cut(detail, pose.adjusted(0, np.exp(1j * roll))) for roll in _ROLLS)
    best = _peak(np.array([_symmetry(patch, 3).max() for patch in turned]))
    return complex(np.exp(1j * np.interp(best, range(len(_ROLLS)), _ROLLS)))


def find_lip_line(views: Sequence[tuple[Pixels, Pose]]) -> complex:
    """Where the darkest horizontal line of the lower face crosses its axis of symmetry.

    OpenCV ships no mouth cascade. The face box alone misplaces the mouth by a few pixels,
    differently in each clip, which costs lip-reading accuracy.
    """
    detail = _detail(_mean_patch(_LOWER_FACE, views), 1.5, 4)
    column = (_LOWER_FACE.columns - 1 + _peak(_symmetry(detail, _MARGIN)) - _MARGIN) / 2
    darkness = -detail[_MARGIN:-_MARGIN, round(column) - 14 : round(column) + 15].sum(axis=1)
    # The taper keeps the nostrils and the shadow of the chin from winning.
    taper = np.sqrt(np.hanning(len(darkness)))
    return _LOWER_FACE.point(column, _MARGIN + _peak(darkness * taper))


def _detail(image: Floats, fine: float, coarse: float) -> Floats:
    """A difference of Gaussians, which is blind to uneven lighting."""
    sharp, blurred = (cv2.GaussianBlur(image, (0, 0), sigma) for sigma in (fine, coarse))
    return np.asarray(sharp - blurred)


def _symmetry(patch: NDArray[Any], margin: int) -> Floats:
    """The correlation with the mirror image, shifted by -margin to margin columns."""
    mirrored = np.ascontiguousarray(patch[:, ::-1][:, margin:-margin])
    return np.asarray(cv2.matchTemplate(patch, mirrored, cv2.TM_CCOEFF_NORMED)[0])


def _full_contrast(image: NDArray[Any]) -> Pixels:
    """The cascade passes over dim faces."""
    stretched = np.empty(image.shape, np.uint8)
    cv2.normalize(image, stretched, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return stretched


def _peak(values: NDArray[Any]) -> float:
    """The position of the maximum, between samples by a parabola through its neighbours."""
    index = int(values.argmax())
    if not 0 < index < len(values) - 1:
        return index
    left, top, right = values[index - 1 : index + 2].tolist()
    return float(index + (right - left) / (2 * (2 * top - left - right)))


def _mean_patch(window: Window, views: Sequence[tuple[Pixels, Pose]]) -> Floats:
    return np.asarray(np.mean([window.cut(*view) for view in views], axis=0, dtype=np.float32))
