"""Plain audio files. Sound tracks of other containers are read by `pytwin.io.media`."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

from pytwin.arrays import Floats
from pytwin.errors import InputError

_FULL_SCALE = 32768
_MAX_SAMPLE = 1e6  # powers of larger ones would overflow float32 further on


def resample(signal: Floats, rate: int, new_rate: int) -> Floats:
    """(samples,) or (samples, channels) at another rate, without delay."""
    return signal if rate == new_rate else np.asarray(soxr.resample(signal, rate, new_rate))


def check_samples(samples: Floats, name: object) -> None:
    """Refuse a signal that is empty, not finite or absurdly large, calling it `name`."""
    if not samples.size:
        raise InputError(f"{name}: holds no audio samples")
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: holds samples that are NaN or infinite")
    if max(samples.max(), -samples.min()) > _MAX_SAMPLE:
        raise InputError(f"{name}: holds samples far beyond full scale, which is 1")


def read_audio(path: Path | str, rate: int) -> Floats:
    """The mean of the channels at `rate` Hz, (samples,) float32 with full scale at 1."""
    try:
        with soundfile.SoundFile(path) as file:
            file_rate = file.samplerate
            if file.subtype == "PCM_16":  # NumPy converts it several times as fast as libsndfile
                samples = file.read(dtype="int16") * np.float32(1 / _FULL_SCALE)
            else:
                samples = file.read(dtype="float32")
    except soundfile.LibsndfileError as error:
        reason = error.error_string if Path(path).exists() else "no such file"
        raise InputError(f"{path}: cannot be read as audio: {reason}") from error
    check_samples(samples, path)
    return resample(samples if samples.ndim == 1 else samples.mean(axis=1), file_rate, rate)


def write_audio(path: Path | str, signal: Floats, rate: int) -> None:
    """Write a WAV file: 16-bit, which Kaldi's programs read, or float where that would clip."""
    steps = np.rint(signal * _FULL_SCALE)
    fits = np.abs(steps).max(initial=0) < _FULL_SCALE
    samples, subtype = (steps.astype(np.int16), "PCM_16") if fits else (signal, "FLOAT")
    try:
        soundfile.write(path, samples, rate, subtype, format="WAV")
    except soundfile.LibsndfileError as error:
        raise OSError(f"{path}: cannot be written: {error.error_string}") from error
