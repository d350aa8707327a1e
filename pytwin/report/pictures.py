"""Signals and videos as arrays to look at, and the style that all plots share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from pytwin.arrays import Floats, Pixels
from pytwin.dsp.stft import Framing, power, stft
from pytwin.io.datadir import Source
from pytwin.io.media import read_frames
from pytwin.video.lips import LipOptions
from pytwin.video.mouth import mouth_crops

COLOUR_MAP = "magma"
RANGE_DB = 65

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#8a919b",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "pytwin",  # so that equal plots are equal files
    "text.parse_math": False,  # a name from a corpus is not a formula
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """A figure, sized in inches. Draw and save it inside the block."""
    with matplotlib.rc_context(_STYLE):
        yield Figure((width, height))


def decibels(powers: Floats) -> Floats:
    return np.asarray(10 * np.log10(powers + 1e-12))


def spectrogram_db(signal: Floats, framing: Framing) -> Floats:
    """(frames, bins)."""
    return decibels(power(stft(signal, framing)))


def mouth_strip(video: Source, options: LipOptions, duration: float, count: int) -> Pixels | None:
    """`count` mouth crops side by side, evenly spaced in time; black where there is no mouth."""
    frames = read_frames(Path(video.location), video.start, video.start + duration)
    moments = (np.arange(count) + 0.5) * duration / count
    distances = np.full(count, max(duration / count, options.bridge_seconds))
    strip = None
    for crop in mouth_crops(frames, options):
        if strip is None:
            strip = np.zeros((count, *crop.image.shape), np.uint8)
        nearer = abs(moments - crop.time) < distances
        strip[nearer], distances[nearer] = crop.image, abs(moments - crop.time)[nearer]
    return None if strip is None else np.hstack(list(strip))
