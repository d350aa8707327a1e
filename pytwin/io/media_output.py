"""Writing a sound track, alone or beside the untouched picture of another file."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer, OutputContainer

from pytwin.errors import InputError
from pytwin.io.media import Sound, open_media, origin, picture_stream

# WAV is written as float, which can neither clip nor lose a quiet recording's detail.
_SOUND_CODECS = {".wav": "pcm_f32le", ".flac": "flac", ".m4a": "aac"}
_VIDEO_CODECS = {".mp4": "aac", ".mov": "aac", ".mkv": "flac"}
_CODECS = _SOUND_CODECS | _VIDEO_CODECS


def check_target(path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse what `write_sound` can't or shouldn't write, before any work is spent on it."""
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"{path}: the output's name must end in one of {' '.join(_CODECS)}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path}: is also an input; choose another output")
    if path.exists() and not overwrite:
        raise InputError(f"{path}: exists; pass --overwrite to replace it")


def write_sound(path: Path, blocks: Iterator[Sound], picture: Path) -> None:
    """Write `path` whole or not at all. A video format gets the packets of `picture`, if any.

    The new sound starts where the sound of `picture` did.
    """
    suffix = path.suffix.lower()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".pytwin-", dir=path.parent) as scratch:
        draft = Path(scratch, f"draft{suffix}").absolute()
        with ExitStack() as stack:
            source = stack.enter_context(open_media(picture)) if suffix in _VIDEO_CODECS else None
            try:
                with av.open(str(draft), "w") as output:
                    _write_streams(output, _CODECS[suffix], blocks, source)
            except (av.FFmpegError, ValueError) as error:
                reason = error.strerror if isinstance(error, av.FFmpegError) else error
                advice = "" if isinstance(error, OSError) else "; try another extension"
                raise InputError(f"{path}: cannot be written: {reason}{advice}") from error
        draft.replace(path)


def _write_streams(
    output: OutputContainer, codec: str, blocks: Iterator[Sound], source: InputContainer | None
) -> None:
    first = next(blocks)
    rate, channels = first.rate, first.samples.shape[1]
    packets: Iterator[av.Packet] = iter(())
    position = 0
    if source and (picture := picture_stream(source)):
        zero = (source.start_time or 0) / av.time_base
        position = round((origin(source) - zero) * rate)
        copy = output.add_stream_from_template(picture, opaque=True)
        packets = _copied_packets(source, picture, copy, zero)
    audio = output.add_stream(codec, rate, layout=f"{channels}c")
    assert isinstance(audio, av.AudioStream)
    if codec == "aac":
        audio.bit_rate = channels * min(96000, 5 * rate)  # AAC allows at most 6 bits a sample
    if codec == "flac":
        audio.format = "s32"  # stored as 24 bits
    waiting = next(packets, None)
    for block in chain([first], blocks):
        interleaved = block.samples.astype(np.float32).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(interleaved, "flt", audio.layout.name)
        frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), position
        position += frame.samples
        output.mux(audio.encode(frame))
        while waiting and (waiting.dts or 0) * waiting.time_base <= position / rate:
            output.mux(waiting)
            waiting = next(packets, None)
    output.mux(audio.encode(None))
    for packet in chain([waiting] if waiting else [], packets):
        output.mux(packet)


def _copied_packets(
    source: InputContainer, picture: av.VideoStream, copy: av.VideoStream, zero: float
) -> Iterator[av.Packet]:
    """The packets of `picture` for the stream `copy`, timed from `zero` seconds."""
    for packet in source.demux(picture):
        if packet.size:
            shift = round(zero / packet.time_base)
            packet.pts = None if packet.pts is None else packet.pts - shift
            packet.dts = None if packet.dts is None else packet.dts - shift
            packet.stream = copy
            yield packet
