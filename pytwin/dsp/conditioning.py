"""What every recording goes through before a model is trained on it or applied to it."""

from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.rumble import remove_rumble
from pytwin.errors import InputError


@dataclass(frozen=True)
class Conditioning:
    """conf/import.conf"""

    rumble_cutoff_hz: float
    gain_db: float

    def __post_init__(self) -> None:
        if self.rumble_cutoff_hz != 0 and not 1 <= self.rumble_cutoff_hz <= 1000:
            raise InputError("--rumble-cutoff-hz must be 0, or from 1 to 1000")
        if abs(self.gain_db) > 60:
            raise InputError("--gain-db must be from -60 to 60")

    @property
    def gain(self) -> np.float32:
        return np.float32(10 ** (self.gain_db / 20))

    def apply(self, signal: Floats, rate: int) -> Floats:
        return remove_rumble(signal, rate, self.rumble_cutoff_hz) * self.gain
