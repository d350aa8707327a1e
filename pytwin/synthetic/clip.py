"""A synthetic sentence as a real media file."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import av
import numpy as np

from pytwin.hmm.language import Lexicon
from pytwin.synthetic.articulation import Articulation, articulate
from pytwin.synthetic.face import COLUMNS, ROWS, film
from pytwin.synthetic.voice import RATE, speak

FRAME_RATE = 25


@dataclass(frozen=True)
class Talker:
    pitch_hz: float
    skin: int  # a grey level


def write_clip(
    path: Path, words: Sequence[str], lexicon: Lexicon, talker: Talker, rng: np.random.Generator
) -> Articulation:
    """Write H.264 and FLAC in Matroska, the same bytes for the same `rng`."""
    speech = articulate(words, lexicon, rng)
    samples = np.rint(speak(speech, talker.pitch_hz, rng) * 32767).astype(np.int16)
    times = np.arange(ceil(speech.seconds * FRAME_RATE)) / FRAME_RATE
    with av.open(str(path.absolute()), "w", "matroska", {"fflags": "+bitexact"}) as container:
        options = {"preset": "ultrafast", "crf": "20", "threads": "1"}
        video = container.add_stream("libx264", FRAME_RATE, options, width=COLUMNS, height=ROWS)
        audio = container.add_stream("flac", RATE, layout="mono")
        assert isinstance(video, av.VideoStream) and isinstance(audio, av.AudioStream)
        for image in film(speech, times, talker.skin, rng):
            planes = np.vstack([image, np.full((ROWS // 2, COLUMNS), 128, np.uint8)])
            container.mux(video.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        sound = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        sound.sample_rate, sound.pts = RATE, 0
        container.mux([*video.encode(None), *audio.encode(sound), *audio.encode(None)])
    return speech
