"""What either system's enhancer returns."""

from dataclasses import dataclass

from pytwin.arrays import Floats


@dataclass(frozen=True)
class Enhanced:
    """The waveform, and the estimate of the clean amplitudes that it was made from."""

    audio: Floats  # (samples,)
    mean: Floats  # (frames, bins)
    variance: Floats  # (frames, bins)
