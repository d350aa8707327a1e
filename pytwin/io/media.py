"""Sound and picture from any container, through PyAV, on the timeline of the sound track."""

import io
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import soxr
from av.container import InputContainer

from pytwin.arrays import Floats, Pixels
from pytwin.errors import InputError
from pytwin.io.audio import check_samples
from pytwin.memory import reuse_freed_memory
from pytwin.video.frames import Frame

MAX_SECONDS = 3600
MAX_PIXELS = 4096 * 2304
MIN_RATE, MAX_RATE = 4000, 384000
MAX_CHANNELS = 8

_WORKING_SIDE = 720  # larger pictures are reduced until their shorter side is at most this
_MIN_FRAME_STEP = 0.012  # seconds; slow-motion footage is thinned to about 60 frames/s
_MAX_JITTER = 0.1  # seconds by which sound may lag its timestamps before that counts as a gap
_MAX_JITTER_AFTER_DAMAGE = 0.002
_BLOCK_SAMPLES = 1 << 18
_LUMA_FIRST = {"gray", "nv12", "yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}

# A sound track may be decoded twice in a row; its damage is reported once.
_warn = lru_cache(maxsize=4)(logging.getLogger(__name__).warning)


@dataclass(frozen=True)
class Sound:
    """(samples, channels) float32 with full scale at 1."""

    samples: Floats
    rate: int

    def mono(self) -> Floats:
        channels = self.samples.shape[1]
        return self.samples @ np.full(channels, 1 / channels, np.float32)


@contextmanager
def open_media(path: Path, content: bytes | None = None) -> Iterator[InputContainer]:
    """Open a local file, or `content` under the name `path`. FFmpeg's errors become one line."""
    # An absolute path is never taken for a URL, and the whitelist keeps playlists off the network.
    source = str(path.absolute()) if content is None else io.BytesIO(content)
    options = {"protocol_whitelist": "file"}
    if path.suffix.lower() == ".wav":  # searching it for a disguised codec outlasts decoding it
        options["max_probe_packets"] = "1"
    try:
        with av.open(
            source, "r", container_options=options, metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as audio or video: {error.strerror}") from error


def picture_stream(container: InputContainer) -> av.VideoStream | None:
    """The first video stream that is not cover art."""
    cover_art = av.stream.Disposition.attached_pic
    return next((s for s in container.streams.video if not s.disposition & cover_art), None)


def origin(container: InputContainer) -> float:
    """The timestamp, in seconds, of the first sample; of the first frame if there is no sound."""
    for stream in (*container.streams.audio, *container.streams.video):
        if stream.start_time is not None and stream.time_base is not None:
            return float(stream.start_time * stream.time_base)
    return 0.0


def _decode(container: InputContainer, stream: Any, path: Path) -> Iterator[Any]:
    """The frames of a stream, with None for each damaged packet."""
    if stream.codec_context is None:
        raise InputError(f"{path}: there is no decoder for its {stream.type} stream")
    stream.thread_count = 1  # jobs already use all cores
    damaged = 0
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.FFmpegError:
            damaged += 1
            yield None
    if damaged:
        _warn(f"{path}: skipped {damaged} damaged {stream.type} packet(s)")


def sound_blocks(path: Path, content: bytes | None = None) -> Iterator[Sound]:
    """The first sound track of a file, or of `content` under the name `path`, seconds at a time."""
    queue, to_float = av.AudioFifo(), av.AudioResampler(format="flt")

    def drain() -> Iterator[Sound]:
        for frame in to_float.resample(queue.read()):
            samples = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
            check_samples(samples, path)
            yield Sound(samples, frame.sample_rate)

    with open_media(path, content) as container:
        if not container.streams.audio:
            raise InputError(f"{path}: has no sound track")
        check_duration(path, (container.duration or 0) / av.time_base)
        for frame in _gapless_sound(container, path):
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:
                raise InputError(f"{path}: its sample rate or channels change midway") from None
            if queue.samples >= _BLOCK_SAMPLES:
                yield from drain()
        if not queue.samples_written:
            raise InputError(f"{path}: holds no audio samples")
        if queue.samples:
            yield from drain()


def _gapless_sound(container: InputContainer, path: Path) -> Iterator[av.AudioFrame]:
    """The decoded frames, with silence wherever some are missing, so that timing holds."""
    start, position, tolerance = origin(container), 0, _MAX_JITTER
    for frame in _decode(container, container.streams.audio[0], path):
        if frame is None:
            tolerance = _MAX_JITTER_AFTER_DAMAGE
            continue
        rate = frame.sample_rate
        check_form(path, rate, frame.layout.nb_channels)
        late = 0 if frame.time is None else round((frame.time - start) * rate) - position
        gap = late if late > tolerance * rate else 0
        position, tolerance = position + gap + frame.samples, _MAX_JITTER
        check_duration(path, position / rate)
        for done in range(0, gap, rate):
            yield _silence(frame, min(rate, gap - done))
        yield frame


def _silence(like: av.AudioFrame, num_samples: int) -> av.AudioFrame:
    frame = av.AudioFrame(like.format.name, like.layout, num_samples)
    frame.sample_rate, frame.time_base = like.sample_rate, like.time_base
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
    return frame


def read_sound(path: Path) -> Sound:
    """The whole first sound track."""
    blocks = list(sound_blocks(path))
    return Sound(np.concatenate([block.samples for block in blocks]), blocks[0].rate)


def to_mono(blocks: Iterable[Sound], rate: int) -> Floats:
    """One or more consecutive blocks as the mean of their channels at `rate` Hz, (samples,)."""
    resampler, parts = None, []
    for block in blocks:
        resampler = resampler or soxr.ResampleStream(block.rate, rate, 1)
        parts.append(resampler.resample_chunk(block.mono()))
    assert resampler is not None
    return np.concatenate([*parts, resampler.resample_chunk(np.zeros(0, np.float32), last=True)])


def read_mono(path: Path, rate: int, content: bytes | None = None) -> Floats:
    """`to_mono` of a sound track, which is never held whole at its own rate."""
    return to_mono(sound_blocks(path, content), rate)


def check_form(name: object, rate: int, channels: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE or channels > MAX_CHANNELS:
        raise InputError(
            f"{name}: {channels} channel(s) at {rate} Hz; the limits are {MAX_CHANNELS} channels "
            f"and {MIN_RATE} to {MAX_RATE} Hz"
        )


def check_duration(name: object, seconds: float) -> None:
    if seconds > MAX_SECONDS + 1:
        raise InputError(f"{name}: is longer than the limit of {MAX_SECONDS // 60} minutes")


def has_picture(path: Path) -> bool:
    with open_media(path) as container:
        return picture_stream(container) is not None


def read_frames(path: Path, start: float = 0.0, end: float = np.inf) -> Iterator[Frame]:
    """Stream the frames from `start` to `end` seconds, timed from `start`; none without video."""
    reuse_freed_memory()
    with open_media(path) as container:
        stream = picture_stream(container)
        if stream is None:
            return
        if stream.codec_context and stream.width * stream.height > MAX_PIXELS:
            raise InputError(
                f"{path}: {stream.width}x{stream.height} pixels are past the limit of 4096x2304"
            )
        zero = origin(container) + start
        if start > 1:  # a second early, because some containers seek only roughly
            container.seek(round((zero - 1) * av.time_base))
        aspect = float(stream.sample_aspect_ratio or 1)
        period, tick = 1 / float(stream.guessed_rate or 25), float(stream.time_base or 0)
        time, last_kept = -period, -np.inf
        for frame in _decode(container, stream, path):
            if frame is None:
                continue
            stamp = frame.best_effort_timestamp  # AVI's own are in decoding order
            time = time + period if stamp is None else stamp * tick - zero
            if time > end - start + period:
                return
            if time >= max(-period, last_kept + _MIN_FRAME_STEP):
                last_kept = time
                yield Frame(time, _upright_luma(frame, aspect))


def _upright_luma(frame: av.VideoFrame, aspect: float) -> Pixels:
    """The brightness with square pixels, turned as the metadata asks, at a bounded size."""
    turns = round(frame.rotation / 90) % 4
    if frame.format.name not in _LUMA_FIRST:
        frame = frame.reformat(format="yuv420p")
    plane = frame.planes[0]
    image: Any = np.ndarray(
        (plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1)
    )
    factor = -(-min(image.shape) // _WORKING_SIDE)
    # GRID's pixels are 7% off square, which is not worth a resampling of each frame.
    stretch = aspect if abs(aspect - 1) > 0.1 else 1.0
    if factor > 1 or stretch != 1:
        image = cv2.resize(image, None, None, stretch / factor, 1 / factor, cv2.INTER_AREA)
    # The copy lets the decoder reuse its frame.
    return np.asarray(cv2.rotate(image, _QUARTER_TURNS[turns]) if turns else image.copy())
