"""A synthetic sentence, and real media files that hold such things."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from pathlib import Path
from typing import Any

import av
import numpy as np

from pytwin.hmm.language import Lexicon
from pytwin.io.media import Sound
from pytwin.synthetic.articulation import articulate
from pytwin.synthetic.face import film
from pytwin.synthetic.voice import RATE, speak
from pytwin.video.frames import Frame

_TICK = Fraction(1, 3000)  # divides the frame periods of 24, 25, 30, 50 and 60 frames/s


@dataclass(frozen=True)
class Talker:
    pitch_hz: float
    skin: int  # a grey level


@dataclass(frozen=True)
class Clip:
    frames: list[Frame]
    sound: Sound
    words: list[tuple[str, float, float]]  # with start and end in seconds


def make_clip(
    words: Sequence[str],
    lexicon: Lexicon,
    talker: Talker,
    rng: np.random.Generator,
    frame_rate: float = 25,
) -> Clip:
    speech = articulate(words, lexicon, rng)
    sound = Sound(speak(speech, talker.pitch_hz, rng)[:, None], RATE)
    times = np.arange(ceil(speech.seconds * frame_rate)) / frame_rate
    frames = list(map(Frame, times.tolist(), film(speech, times, talker.skin, rng)))
    return Clip(frames, sound, speech.words)


def write_media(
    path: Path,
    frames: Iterable[Frame] | None,
    sound: Sound | None,
    *,
    audio_codec: str = "flac",
    audio_start: float = 0.0,
    quarter_turns: int = 0,
    pixel_format: str = "yuv420p",
) -> None:
    """Write H.264 and sound, the same bytes each time, in the container that `path` names.

    With `quarter_turns` the picture is stored on its side and flagged so, as a phone does it.
    """
    with av.open(str(path.absolute()), "w", options={"fflags": "+bitexact"}) as container:
        packets: list[av.Packet] = []
        if frames is not None:
            options = {"preset": "ultrafast", "crf": "20", "threads": "1"}
            video: Any = container.add_stream("libx264", 25, options, time_base=_TICK)
            video.pix_fmt = pixel_format
            if quarter_turns:
                video.set_display_rotation(90 * quarter_turns)
        if sound is not None:
            layout = f"{sound.samples.shape[1]}c"
            audio: Any = container.add_stream(audio_codec, sound.rate, layout=layout)
        for index, frame in enumerate(frames or ()):
            luma = np.rot90(frame.image, -quarter_turns)
            if not index:
                video.height, video.width = luma.shape
            planes = np.vstack([luma, np.full_like(luma[::2], 128)])
            picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
            picture.time_base, picture.pts = _TICK, round(frame.time / _TICK)
            packets += video.encode(picture)
        if frames is not None:
            packets += video.encode(None)
        if sound is not None:
            samples = np.ascontiguousarray(sound.samples.T, np.float32)
            block = av.AudioFrame.from_ndarray(samples, "fltp", audio.layout.name)
            block.sample_rate, block.time_base = sound.rate, Fraction(1, sound.rate)
            block.pts = round(audio_start * sound.rate)
            packets += [*audio.encode(block), *audio.encode(None)]
        packets = [packet for packet in packets if packet.size]
        container.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
