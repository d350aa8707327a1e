"""A drawn face with moving lips, shaded enough for the Viola-Jones detector to accept it."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from pytwin.arrays import Floats, Pixels
from pytwin.synthetic.articulation import Articulation

ROWS, COLUMNS = 144, 176

_WIDTH = 90  # of the face, in pixels; shapes are measured in this unit from the picture's centre
_MOUTH_Y = 0.3
# x (mirrored), y, half-width, half-height, brightness relative to the skin, blur
_SHAPES = (
    (0, -0.15, 0.47, 0.52, 0.25, 0.02),  # hair
    (0, 0.55, 0.24, 0.4, 0.75, 0.02),  # neck
    (0, 0.05, 0.39, 0.52, 1.0, 0.02),  # skin
    (0.18, -0.12, 0.13, 0.075, 0.6, 0.04),  # eye sockets
    (0.18, -0.21, 0.11, 0.018, 0.3, 0.012),  # brows
    (0.17, -0.11, 0.07, 0.025, 0.85, 0.006),  # whites
    (0.17, -0.11, 0.032, 0.032, 0.15, 0.006),  # irises
    (0.08, 0.08, 0.025, 0.07, 0.8, 0.025),  # sides of the nose
    (0, 0.0, 0.03, 0.12, 1.15, 0.02),  # its ridge
    (0.05, 0.145, 0.035, 0.018, 0.4, 0.012),  # nostrils
    (0, 0.41, 0.1, 0.02, 0.8, 0.025),  # the shadow above the chin
)


def film(
    speech: Articulation, times: Floats, skin: int, rng: np.random.Generator
) -> Iterator[Pixels]:
    """A (ROWS, COLUMNS) picture for each time, of a swaying head whose skin has the given grey."""
    lips = np.column_stack([speech.curve(n, times, 0.08) for n in ("opening", "spread", "teeth")])
    zoom, offset, phase = rng.uniform(0.95, 1.05), rng.uniform(-4, 4, 2), rng.uniform(0, 7, 2)
    for time, shape in zip(times, lips + rng.normal(0, 0.04, lips.shape), strict=True):
        opening, spread, teeth = np.clip(shape, 0, 1)
        image = _still_face(skin).copy()
        width, gap = 0.1 + 0.06 * spread, 0.004 + 0.05 * opening
        _ellipse(image, 0, _MOUTH_Y + gap / 2, width + 0.015, gap + 0.03, 0.7 * skin)
        _ellipse(image, 0, _MOUTH_Y + gap / 2, width, gap, 0.2 * skin)
        _ellipse(image, 0, _MOUTH_Y, 0.7 * width, min(gap / 2, 0.015), (0.2 + teeth) * skin)
        matrix = cv2.getRotationMatrix2D((COLUMNS / 2, ROWS / 2), 0, zoom)
        matrix[:, 2] += offset + 1.5 * np.sin(2 * time + phase)
        moved = cv2.warpAffine(image, matrix, (COLUMNS, ROWS), borderMode=cv2.BORDER_REPLICATE)
        yield np.asarray(moved)


@cache
def _still_face(skin: int) -> Pixels:
    image = np.full((ROWS, COLUMNS), 0.6 * skin)
    for x, y, half_width, half_height, brightness, blur in _SHAPES:
        mask = np.zeros((ROWS, COLUMNS), np.uint8)
        for side in (-x, x):
            _ellipse(mask, side, y, half_width, half_height, 255)
        image += cv2.GaussianBlur(mask / 255, (0, 0), blur * _WIDTH) * (brightness * skin - image)
    return image.round().astype(np.uint8)


def _ellipse(image: Pixels, x: float, y: float, a: float, b: float, grey: float) -> None:
    """Fill an ellipse with the half-axes a and b, placed to a sixteenth of a pixel."""
    centre = (round(16 * (COLUMNS / 2 + x * _WIDTH)), round(16 * (ROWS / 2 + y * _WIDTH)))
    axes = (round(16 * a * _WIDTH), round(16 * b * _WIDTH))
    cv2.ellipse(image, centre, axes, 0, 0, 360, (float(grey),), cv2.FILLED, cv2.LINE_AA, 4)
