"""Back from a model's sample rate to a recording's, with the band that the model never saw.

With x the recording, x_low and y_low the model's input and output, and g a slowly changing gain,
the result is y_low + g (x - x_low), all at the recording's rate. It is computed as
resample(y_low - g x_low) + g x, which needs one resampler and has no seam between the bands.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing, power, stft

_TOP_BAND = (0.6, 0.9)  # of the model's bandwidth; the resampler rolls off above that


def top_band_gain(noisy: Floats, enhanced: Floats, framing: Framing) -> Floats:
    """For each sample, the factor of at most 1 by which the top of the band was lowered."""
    band = slice(*(round(edge * framing.num_bins) for edge in _TOP_BAND))
    before, after = (power(stft(x, framing)[:, band]).sum(axis=1) for x in (noisy, enhanced))
    gain = np.sqrt(np.minimum(1, after / (before + 1e-20)))
    centres = framing.times(len(gain)) * framing.sample_rate
    return np.asarray(np.interp(np.arange(len(noisy)), centres, gain), np.float32)


def with_upper_band(
    blocks: Iterable[Floats], rate: int, lower: Floats, gain: Floats, model_rate: int
) -> Iterator[Floats]:
    """The result for each mono block of the recording, equally long.

    `lower` is y_low - g x_low and `gain` is g, both (samples,) at `model_rate`.
    """
    pieces = _resampled(lower, model_rate, rate)
    ready, position = np.zeros(0, np.float32), 0
    for block in blocks:
        while len(ready) < len(block):
            ready = np.concatenate([ready, next(pieces)])
        nearest = (position + np.arange(len(block))) * model_rate // rate
        yield ready[: len(block)] + gain.take(nearest, mode="clip") * block
        ready, position = ready[len(block) :], position + len(block)


def _resampled(signal: Floats, rate: int, new_rate: int) -> Iterator[Floats]:
    """The signal a second at a time, and then silence without end."""
    resampler = soxr.ResampleStream(rate, new_rate, 1)
    for start in range(0, len(signal), rate):
        yield resampler.resample_chunk(signal[start : start + rate])
    while True:
        yield resampler.resample_chunk(np.zeros(rate // 8, np.float32))
