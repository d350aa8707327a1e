"""Enhance and recognise ordinary recordings with a trained model.

>>> speaker = Speaker("exp/model/s01")
>>> speaker.enhance_file("noisy.mp4", "clean.wav")
>>> [timed.word for timed in speaker.recognize_file("noisy.mp4")]
"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pytwin.arrays import Floats
from pytwin.dsp.conditioning import Conditioning
from pytwin.dsp.excerpts import Excerpt, cut_excerpts
from pytwin.dsp.upper_band import top_band_gain, with_upper_band
from pytwin.errors import InputError
from pytwin.hmm.language import SILENCE
from pytwin.io import media
from pytwin.io.audio import check_samples
from pytwin.io.lips import read_lips
from pytwin.io.media_output import check_target, write_sound
from pytwin.io.model import load_model
from pytwin.io.text import TimedWord
from pytwin.recipe.conf import default_conf
from pytwin.video.frames import Frame
from pytwin.video.lips import LipOptions, Lips, LipTrack
from pytwin.video.mouth import mouth_crops

__all__ = ["Frame", "InputError", "Speaker", "TimedWord"]

MIN_SECONDS = 0.1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RecordingOptions:
    """conf/recordings.conf"""

    sentence_seconds: float
    excerpt_seconds: float
    overlap_seconds: float

    def __post_init__(self) -> None:
        if not 0 < 3 * self.overlap_seconds <= self.excerpt_seconds:
            raise InputError("--overlap-seconds must be above 0 and at most a third of an excerpt")


@dataclass(frozen=True)
class _Recording:
    name: str
    audio: Floats  # mono, at the model's rate
    lips: LipTrack


class Speaker:
    """One speaker's model, such as `exp/model/s01`, behind the front end it was trained with.

    Arrays are (samples,) or (samples, channels) floats with full scale at 1. Channels are averaged,
    and each gets the same result. Bad input raises `InputError`.
    """

    def __init__(self, model_dir: Path | str) -> None:
        self._model = load_model(Path(model_dir))
        self._framing, self._rate = self._model.framing, self._model.framing.sample_rate
        conf = default_conf(Path(model_dir) / "conf")
        self._conditioning = conf.load("import", Conditioning)
        self._lip_options = conf.load("lips", LipOptions)
        self._options = conf.load("recordings", RecordingOptions)

    def enhance(self, samples: ArrayLike, rate: int, frames: Iterable[Frame] = ()) -> Floats:
        """The speech in `samples`, as float32 of the same shape, rate, timing and scale."""
        sound = _as_sound(samples, rate)
        blocks = self._enhanced_blocks(self._from_arrays(sound, frames), iter([sound]))
        return np.array(next(blocks).samples).reshape(np.shape(samples))

    def recognize(
        self, samples: ArrayLike, rate: int, frames: Iterable[Frame] = ()
    ) -> list[TimedWord]:
        """The words, timed in seconds from the first sample."""
        return self._words(self._from_arrays(_as_sound(samples, rate), frames))

    def enhance_file(
        self,
        source: Path | str,
        target: Path | str,
        *,
        audio: Path | str | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write `target` in the format that its name asks for; a video keeps the picture as is.

        `audio` takes the place of the sound track of `source`.
        """
        picture, sound = Path(source), Path(audio or source)
        check_target(Path(target), [picture, sound], overwrite)
        blocks = media.sound_blocks(sound)
        head = list(islice(blocks, 2))
        recording = self._from_files(picture, sound, chain(head, blocks))
        # A long sound track is decoded again instead of being held.
        again = iter(head) if len(head) == 1 else media.sound_blocks(sound)
        write_sound(Path(target), self._enhanced_blocks(recording, again), picture)

    def recognize_file(
        self, source: Path | str, *, audio: Path | str | None = None
    ) -> list[TimedWord]:
        """The words of `source`, or of its picture with the sound track `audio`."""
        sound = Path(audio or source)
        return self._words(self._from_files(Path(source), sound, media.sound_blocks(sound)))

    def _from_arrays(self, sound: media.Sound, frames: Iterable[Frame]) -> _Recording:
        audio = media.to_mono([sound], self._rate)
        crops = mouth_crops(_checked(frames), self._lip_options)
        return _Recording("samples", audio, LipTrack.from_crops(crops, self._lip_options))

    def _from_files(self, picture: Path, sound: Path, blocks: Iterable[media.Sound]) -> _Recording:
        audio = media.to_mono(blocks, self._rate)
        lips = read_lips(picture, self._lip_options, end=len(audio) / self._rate)
        if not len(lips.times):
            lack = "no frontal face was found" if media.has_picture(picture) else "has no video"
            log.warning("%s: %s; going on with the audio alone", picture, lack)
        return _Recording(str(sound), audio, lips)

    def _excerpts(
        self, recording: _Recording
    ) -> Iterator[tuple[Excerpt, tuple[Floats, Lips | None, bool]]]:
        """Each excerpt that is not digital silence, and the arguments for the model."""
        options, rate, length = self._options, self._rate, len(recording.audio)
        if length < MIN_SECONDS * rate:
            raise InputError(f"{recording.name}: is shorter than {MIN_SECONDS} s")
        longest, overlap = (
            round(s * rate) for s in (options.excerpt_seconds, options.overlap_seconds)
        )
        is_part = length > min(options.sentence_seconds * rate, longest)
        for excerpt in cut_excerpts(length, longest, overlap):
            audio = self._conditioning.apply(recording.audio[excerpt.start : excerpt.end], rate)
            times = self._framing.times(self._framing.num_frames(len(audio)))
            lips = recording.lips.at(excerpt.start / rate + times)
            if audio.any():
                yield excerpt, (audio, lips if lips.presence.any() else None, is_part)

    def _enhanced_blocks(
        self, recording: _Recording, blocks: Iterator[media.Sound]
    ) -> Iterator[media.Sound]:
        """Run the model, and return a stream of the result in the form of the original `blocks`."""
        first = next(blocks)
        rate, channels = first.rate, first.samples.shape[1]
        lower, gain = np.zeros_like(recording.audio), np.zeros_like(recording.audio)
        for excerpt, arguments in self._excerpts(recording):
            span, weights = slice(excerpt.start, excerpt.end), excerpt.weights()
            enhanced = self._model.enhance(*arguments) / self._conditioning.gain
            lower[span] += weights * enhanced
            if rate > self._rate:
                top_gain = weights * top_band_gain(recording.audio[span], enhanced, self._framing)
                lower[span] -= top_gain * recording.audio[span]
                gain[span] += top_gain
        mono = (block.mono() for block in chain([first], blocks))
        return (
            media.Sound(np.repeat(block[:, None], channels, axis=1), rate)
            for block in with_upper_band(mono, rate, lower, gain, self._rate)
        )

    def _words(self, recording: _Recording) -> list[TimedWord]:
        """In an overlap, the later excerpt takes over after the last word of the earlier one."""
        words: list[TimedWord] = []
        for excerpt, arguments in self._excerpts(recording):
            offset, end = excerpt.start / self._rate, excerpt.end / self._rate
            since = max(words[-1].end if words else 0, offset + excerpt.head / 4 / self._rate)
            until = end - excerpt.tail / 2 / self._rate
            for span in self._model.recognize(*arguments):
                start, stop = (offset + self._framing.onset(f) for f in (span.start, span.end))
                if span.word != SILENCE and since <= (start + min(stop, end)) / 2 < until:
                    words.append(TimedWord(span.word, max(start, since), min(stop, end)))
        return words


def _as_sound(samples: ArrayLike, rate: int) -> media.Sound:
    array = np.asarray(samples)
    if array.dtype.kind != "f" or array.ndim not in (1, 2):
        raise InputError("samples: expected floats, shaped (samples,) or (samples, channels)")
    check_samples(array, "samples")
    sound = media.Sound(array.reshape(len(array), -1).astype(np.float32, copy=False), rate)
    media.check_form("samples", rate, sound.samples.shape[1])
    media.check_duration("samples", len(array) / rate)
    return sound


def _checked(frames: Iterable[Frame]) -> Iterator[Frame]:
    last = -np.inf
    for frame in frames:
        if frame.image.dtype != np.uint8 or frame.image.ndim != 2 or not frame.time > last:
            raise InputError("frames: expected (rows, columns) uint8 images at rising times")
        last = frame.time
        yield Frame(frame.time, frame.image.copy())  # a camera may reuse its buffer
