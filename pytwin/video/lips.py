"""Lip features: DCT coefficients of the mouth region at the audio frame times."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.errors import InputError
from pytwin.video.frames import Frame

CROP_ROWS, CROP_COLUMNS = 48, 64


@dataclass(frozen=True)
class LipOptions:
    """conf/lips.conf"""

    region: Literal["tracked", "steady", "whole"]
    mouth_width: float
    dct_size: int
    min_face_width: float
    block_seconds: float
    search_seconds: float
    bridge_seconds: float

    def __post_init__(self) -> None:
        if not 1 <= self.dct_size <= CROP_ROWS:
            raise InputError(f"--dct-size must be from 1 to {CROP_ROWS}")
        if not (0 < self.mouth_width <= 1 and 0 < self.min_face_width <= 1):
            raise InputError("--mouth-width and --min-face-width must be above 0 and at most 1")
        if min(self.block_seconds, self.search_seconds, self.bridge_seconds) <= 0:
            raise InputError("all durations must be above 0")


@dataclass(frozen=True)
class Lips:
    """(frames, coefficients) `features`, and (frames,) `presence`: 0 where no face was usable."""

    features: Floats
    presence: Floats

    def take(self, frames: Ints) -> "Lips":
        """These frames; any beyond the ends stand for the first or the last."""
        return Lips(*(a.take(frames, axis=0, mode="clip") for a in (self.features, self.presence)))


@dataclass(frozen=True)
class LipTrack:
    """The usable video frames: rising `times` in seconds, and (frames, coefficients) `features`."""

    times: Floats
    features: Floats
    bridge_seconds: float

    @staticmethod
    def from_crops(crops: Iterable[Frame], options: LipOptions) -> "LipTrack":
        """Transform the mouth crops as they arrive, so that none needs to be kept."""
        down = _dct_basis(options.dct_size, CROP_ROWS)
        across = _dct_basis(options.dct_size, CROP_COLUMNS).T
        times, rows = [], []
        for crop in crops:
            times.append(crop.time)
            rows.append(down @ crop.image @ across)
        features = np.array(rows, np.float32).reshape(len(rows), options.dct_size**2)
        return LipTrack(np.array(times), features, options.bridge_seconds)

    def at(self, times: Floats) -> Lips:
        """Interpolate linearly, across gaps too; presence fades with the distance from a frame."""
        if not len(self.times):
            features = np.zeros((len(times), self.features.shape[1]), np.float32)
            return Lips(features, np.zeros(len(times), np.float32))
        position = np.interp(times, self.times, np.arange(len(self.times)))
        before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
        share = (position - before).astype(np.float32)[:, None]
        features = self.features[before] * (1 - share) + self.features[after] * share
        distance = np.minimum(abs(times - self.times[before]), abs(times - self.times[after]))
        return Lips(features, np.clip(2 - distance / self.bridge_seconds, 0, 1).astype(np.float32))


@cache
def _dct_basis(count: int, length: int) -> Floats:
    """The first rows of the orthonormal DCT-II, (count, length)."""
    basis = np.cos(np.pi * np.outer(np.arange(count), np.arange(length) + 0.5) / length)
    return np.asarray(basis / np.linalg.norm(basis, axis=1, keepdims=True), np.float32)
