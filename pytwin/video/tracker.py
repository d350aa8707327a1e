"""Sub-pixel tracking of the rigid middle of a face against its look in one frame.

This is inverse compositional Lucas-Kanade alignment for shift, scale and roll, blind to
brightness and contrast. The template never changes, so the track cannot drift.
"""

import cv2
import numpy as np

from pytwin.arrays import Floats, Pixels
from pytwin.video.pose import Pose, Window

_TEMPLATE = Window(-0.03j, 1 / 60, 36, 24)  # from the brows to the nostrils
_SURROUNDINGS = Window(_TEMPLATE.centre, _TEMPLATE.step, 84, 72)
_MAX_STEPS = 8
_SETTLED = 0.15 * _TEMPLATE.step
_SURE_MATCH = 0.9
_MIN_MATCH = 0.7


class Tracker:
    def __init__(self, image: Pixels, pose: Pose) -> None:
        self._patch = _TEMPLATE.cut(image, pose)
        template = self._patch.astype(np.float64)
        template -= template.mean()
        template /= np.linalg.norm(template) + 1e-9
        down, right = (slope.ravel() / _TEMPLATE.step for slope in np.gradient(template))
        rows, columns = np.indices(template.shape).reshape(2, -1)
        points = _TEMPLATE.point(0, 0) + _TEMPLATE.step * (columns + 1j * rows)
        x, y = points.real, points.imag
        # A patch is fitted as brightness + contrast * (template + its change under a small warp).
        changes = [right, down, right * x + down * y, down * x - right * y]
        basis = np.stack([np.ones_like(x), template.ravel(), *changes], axis=1)
        self._fit: Floats = (np.linalg.pinv(basis.T @ basis) @ basis.T).astype(np.float32)

    def follow(self, image: Pixels, last: Pose) -> Pose | None:
        """The pose in `image` of the face that was at `last`, or None if it is gone."""
        small, start = _TEMPLATE.reduce(image, last)
        pose, match = self._align(small, start)
        if match < _SURE_MATCH:  # it may have jumped further than gradients reach
            leap = self._align(small, self._search(small, start))
            pose, match = max((pose, match), leap, key=lambda result: result[1])
        if match < _MIN_MATCH or not 0.8 < abs(pose.axis / start.axis) < 1.25:
            return None
        return pose.zoomed(abs(last.axis / start.axis))

    def _align(self, image: Pixels, pose: Pose) -> tuple[Pose, float]:
        """The nearest pose at which the template fits, and the correlation there."""
        for _ in range(_MAX_STEPS):
            patch = _TEMPLATE.cut(image, pose)
            _, contrast, x, y, growth, roll = (self._fit @ patch.ravel()).tolist()
            if contrast < 1 + abs(complex(growth, roll)) * 2:  # flat, or nothing like the template
                return pose, 0.0
            shift, factor = -complex(x, y) / contrast, 1 - complex(growth, roll) / contrast
            pose = pose.adjusted(shift, factor)
            if abs(shift) < _SETTLED:
                break
        return pose, contrast / (float(cv2.meanStdDev(patch)[1][0, 0]) * patch.size**0.5)

    def _search(self, image: Pixels, pose: Pose) -> Pose:
        scores = cv2.matchTemplate(
            _SURROUNDINGS.cut(image, pose), self._patch, cv2.TM_CCOEFF_NORMED
        )
        column, row = cv2.minMaxLoc(scores)[3]
        return pose.adjusted(_SURROUNDINGS.point(column, row) - _TEMPLATE.point(0, 0))
