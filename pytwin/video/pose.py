"""Where a face is in an image, and patches cut out relative to it.

Points are complex numbers x + iy with y downwards. On the face they are measured in face widths
from the centre of its Viola-Jones box; in the image, in pixels.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from pytwin.arrays import Pixels


class Pose(NamedTuple):
    """Takes the face's point z to the pixel `centre + axis * z`; `axis` holds width and roll."""

    centre: complex
    axis: complex

    def pixel(self, point: complex) -> complex:
        return self.centre + self.axis * point

    def adjusted(self, shift: complex, factor: complex = 1) -> "Pose":
        """Moved by `shift` face widths, then scaled and turned by `factor`."""
        return Pose(self.pixel(shift), self.axis * factor)

    def zoomed(self, factor: float) -> "Pose":
        """The same face in an image that was resized by `factor`."""
        return Pose((self.centre + 0.5 + 0.5j) * factor - 0.5 - 0.5j, self.axis * factor)


@dataclass(frozen=True)
class Window:
    """A grid of points on the face, `step` face widths apart."""

    centre: complex
    step: float
    columns: int
    rows: int

    def point(self, column: float, row: float) -> complex:
        offset = complex(column - (self.columns - 1) / 2, row - (self.rows - 1) / 2)
        return self.centre + self.step * offset

    def reduce(self, image: Pixels, pose: Pose) -> tuple[Pixels, Pose]:
        """Image and pose at a size at which the grid is too fine to alias."""
        while abs(pose.axis) * self.step > 2 and min(image.shape) > 1:
            image, pose = halved(image), pose.zoomed(0.5)
        return image, pose

    def cut(self, image: Pixels, pose: Pose) -> Pixels:
        """The image interpolated at the grid's points, (rows, columns)."""
        image, pose = self.reduce(image, pose)
        corner, step = pose.pixel(self.point(0, 0)), pose.axis * self.step
        matrix = np.array(
            [[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.columns, self.rows)
        patch = cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(patch)


def halved(image: Pixels) -> Pixels:
    """OpenCV's averaging is several times faster at a factor of two than at any other."""
    return np.asarray(cv2.resize(image, None, None, 0.5, 0.5, cv2.INTER_AREA))
