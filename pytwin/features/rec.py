"""The two kinds of audio feature of a twin HMM: REC to recognise, SYN to synthesise."""

from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing, power, stft
from pytwin.errors import InputError
from pytwin.features.deltas import add_deltas
from pytwin.features.etsi import etsi_statics
from pytwin.features.mfcc import MfccOptions, mfcc


@dataclass(frozen=True)
class RecOptions(MfccOptions):
    """`front_end` is "mfcc" or "etsi". The standard fixes the statics of the second."""

    front_end: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.front_end not in ("mfcc", "etsi"):
            raise InputError(f"--front-end must be mfcc or etsi, not {self.front_end}")


def rec_features(signal: Floats, framing: Framing, options: RecOptions) -> Floats:
    """Cepstra and both derivatives of (samples,), as (frames, 3 cepstra) float32."""
    if options.front_end == "etsi":
        statics = etsi_statics(signal, framing)
    else:
        statics = mfcc(power(stft(signal, framing)), framing, options)
    return add_deltas(statics, options.delta_window)


def syn_features(signal: Floats, framing: Framing) -> Floats:
    """Short-time spectral amplitudes of (samples,), as (frames, bins) float32."""
    return np.abs(stft(signal, framing))
