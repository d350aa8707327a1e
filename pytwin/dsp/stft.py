"""The framing that all features share, and the short-time Fourier transform on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from pytwin.arrays import Complexes, Floats
from pytwin.errors import InputError
from pytwin.jit import kernel


@dataclass(frozen=True)
class Framing:
    """Frames that cover every sample equally often, the first and last ones included.

    Frame i starts at sample `i * hop - lead` of the signal, which is mirrored at both ends.
    """

    sample_rate: int
    frame_length_ms: float
    frame_shift_ms: float

    def __post_init__(self) -> None:
        if self.hop < 1 or self.length % self.hop or self.length < 3 * self.hop:
            raise InputError(
                f"a frame ({self.length} samples) must be three or more whole shifts "
                f"({self.hop} samples) long, or overlap-add is not exact"
            )

    @property
    def length(self) -> int:
        return round(self.frame_length_ms * self.sample_rate / 1000)

    @property
    def hop(self) -> int:
        return round(self.frame_shift_ms * self.sample_rate / 1000)

    @property
    def lead(self) -> int:
        return self.length - self.hop

    @property
    def fft_size(self) -> int:
        return 1 << (self.length - 1).bit_length()

    @property
    def num_bins(self) -> int:
        return self.fft_size // 2 + 1

    @property
    def frame_rate(self) -> float:
        return self.sample_rate / self.hop

    @cached_property
    def window(self) -> Floats:
        """The periodic Hann window, (length,)."""
        return np.hanning(self.length + 1)[:-1].astype(np.float32)

    def num_frames(self, num_samples: int) -> int:
        return -(-(num_samples + self.lead) // self.hop)

    def times(self, num_frames: int) -> Floats:
        """The centre of each frame in seconds, (num_frames,)."""
        return (np.arange(num_frames) * self.hop - self.lead + self.length / 2) / self.sample_rate

    def onset(self, frame: int) -> float:
        """The second at which a segment begins if `frame` is its first; never negative."""
        return max(0.0, ((frame - 0.5) * self.hop - self.lead + self.length / 2) / self.sample_rate)

    def pad(self, signal: Floats) -> Floats:
        """The mirrored signal, in which frame i starts at sample `i * hop`."""
        tail = self.num_frames(len(signal)) * self.hop - len(signal)
        return np.pad(signal, (self.lead, tail), mode="reflect")

    def frames(self, signal: Floats) -> Floats:
        """A read-only view of the unwindowed frames, (frames, length)."""
        return sliding_window_view(self.pad(signal), self.length)[:: self.hop]


def stft(signal: Floats, framing: Framing) -> Complexes:
    """The unnormalised, Hann-windowed spectrum of (samples,) as (frames, bins) complex64."""
    mirrored = framing.pad(signal.astype(np.float32, copy=False))
    frames = np.zeros((framing.num_frames(len(signal)), framing.fft_size), np.float32)
    _cut_frames(mirrored, framing.window, framing.hop, frames)
    return np.asarray(scipy.fft.rfft(frames))


@kernel
def _cut_frames(signal: Floats, window: Floats, hop: int, frames: Floats) -> None:
    for t in range(len(frames)):
        samples = signal[t * hop :]
        for n in range(len(window)):
            frames[t, n] = samples[n] * window[n]


def istft(spectrum: Complexes, framing: Framing, num_samples: int) -> Floats:
    """Weighted overlap-add, the exact inverse of `stft`: (frames, bins) to (num_samples,)."""
    hop, overlap = framing.hop, framing.length // framing.hop
    synthesis_window = framing.window * np.float32(hop / np.sum(framing.window**2))
    frames = scipy.fft.irfft(spectrum, framing.fft_size)[:, : framing.length] * synthesis_window
    blocks = np.zeros((len(frames) + overlap - 1, hop), np.float32)
    for part in range(overlap):
        blocks[part : part + len(frames)] += frames[:, part * hop : (part + 1) * hop]
    return blocks.reshape(-1)[framing.lead : framing.lead + num_samples]


def power(spectrum: Complexes) -> Floats:
    """The squared magnitude."""
    return np.asarray(np.square(spectrum.real) + np.square(spectrum.imag))
