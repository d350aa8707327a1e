"""The lip front end on a file, as the recipe and the commands both run it."""

from pathlib import Path

import numpy as np

from pytwin.io.media import read_frames
from pytwin.video.lips import LipOptions, LipTrack
from pytwin.video.mouth import mouth_crops


def read_lips(path: Path, options: LipOptions, start: float = 0.0, end: float = np.inf) -> LipTrack:
    """The lips from `start` to `end` seconds of a video, timed from `start`."""
    return LipTrack.from_crops(mouth_crops(read_frames(path, start, end), options), options)
