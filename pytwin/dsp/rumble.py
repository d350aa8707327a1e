"""Removal of low-frequency rumble, which would otherwise pass for speech in level meters."""

import numpy as np
import scipy.fft

from pytwin.arrays import Floats

_ORDER = 4
_SETTLING_PERIODS = 6  # of the cutoff frequency; the impulse response has fallen by 120 dB


def remove_rumble(signal: Floats, rate: int, cutoff_hz: float) -> Floats:
    """A fourth-order Butterworth high-pass run forwards and backwards over (samples,).

    Its response |H|^2 has no phase, so it is applied to the spectrum. A cutoff of 0 turns it off.
    """
    if cutoff_hz <= 0:
        return signal
    margin = round(_SETTLING_PERIODS * rate / cutoff_hz)
    padded = np.pad(signal, margin, mode="reflect", reflect_type="odd")
    size = scipy.fft.next_fast_len(len(padded), real=True)
    warped = np.tan(np.pi * np.arange(size // 2 + 1) / size) / np.tan(np.pi * cutoff_hz / rate)
    response = (1 - 1 / (1 + warped ** (2 * _ORDER))).astype(np.float32)
    filtered = scipy.fft.irfft(scipy.fft.rfft(padded, size) * response, size)
    return np.asarray(filtered[margin : margin + len(signal)], np.float32)
