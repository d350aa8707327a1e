"""The files of a wav.scp or video.scp, and whole data dirs. No command of a wav.scp is run."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pytwin.arrays import Floats
from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.inspection.arrays import feature_panel
from pytwin.inspection.base import Subject, as_text, describe
from pytwin.inspection.panels import Heatmap, Labelled, Mouths, Panel
from pytwin.io.audio import resample
from pytwin.io.datadir import DataDir, Source
from pytwin.io.media import read_frames, read_sound
from pytwin.io.text import read_lines, read_table
from pytwin.recipe.conf import Conf, default_conf
from pytwin.report.pictures import mouth_strip, spectrogram_db
from pytwin.video.lips import LipOptions

MEDIA_TABLES = ("wav.scp", "video.scp")

_TEXT_FILES = (*MEDIA_TABLES, "text", "segments", "utt2spk", "spk2utt", "words.ctm")
_MOUTHS_A_ROW = 16
_SPECTROGRAM = Framing(16000, 32, 4)


class Recordings(Subject):
    def __init__(self, path: Path, root: Path):
        self._table = read_table(path)
        self._root = root
        self._is_video = path.name == "video.scp"
        super().__init__(path, self._table)

    def overview(self) -> Iterator[str]:
        for key, value in self._table.items():
            if self._is_video or value.endswith("|"):  # too slow to decode, or not ours to run
                yield f"{key}  {value}"
            else:
                yield f"{key}  {_describe_sound(self._source(key))}"
        yield f"{self.path}: {len(self.keys)} entries"

    def details(self, key: str) -> Iterator[str]:
        if self._is_video:
            yield f"{key}  {_describe_video(self._source(key))}"
        else:
            yield from as_text(key, _samples(self._source(key))[0])

    def panels(self, key: str) -> list[Panel]:
        source = self._source(key)
        if not self._is_video:
            signal, rate = _samples(source)
            return [Heatmap(signal, "sample", "amplitude"), _spectrogram(signal, rate)]
        duration = max((frame.time for frame in read_frames(Path(source.location))), default=0)
        if mouths := _mouths(source, self.path, duration, rows=4):
            return mouths
        raise InputError(f"{source.location}: no mouth was found")

    def _source(self, key: str) -> Source:
        value = self._table[key]
        return Source(value if value.endswith("|") and not self._is_video else self._root / value)


class Corpus(Subject):
    def __init__(self, data: DataDir):
        super().__init__(data.path, data.utt2spk)
        self._data = data
        names = (path.name for path in sorted(data.path.glob("*.scp")))
        self._archives = {name: data.archive(name) for name in names if name not in MEDIA_TABLES}

    def overview(self) -> Iterator[str]:
        data = self._data
        text = data.text if data.has("text") else {}
        for utterance, speaker in data.utt2spk.items():
            yield f"{utterance}  {speaker}  {' '.join(text.get(utterance, ()))}"
        for path in sorted(data.path.glob("[!.]*")):
            if path.name in self._archives or path.name in _TEXT_FILES:
                archive = self._archives.get(path.name)
                first = (
                    f"; the first is {describe(archive[next(iter(archive))])}" if archive else ""
                )
                yield f"{path.name}: {len(read_lines(path))} lines{first}"
        vocabulary = {word for words in text.values() for word in words}
        yield (
            f"{self.path}: utterances {len(data.utterances)}, speakers {len(data.speakers)}, "
            f"distinct words {len(vocabulary)}"
        )

    def details(self, key: str) -> Iterator[str]:
        data = self._data
        yield f"speaker: {data.utt2spk[key]}"
        if data.has("text"):
            yield f"text: {' '.join(data.text.get(key, ()))}"
        for timed in data.word_times.get(key, []):
            yield f"word: {timed.start:.3f} to {timed.end:.3f} s  {timed.word}"
        audio = data.audio(key)
        is_file = isinstance(audio.location, Path)
        yield f"audio: {_describe_sound(audio) if is_file else f'{audio.location} |'}"
        if video := data.video(key):
            yield f"video: {_describe_video(video)}"
        for name, archive in self._archives.items():
            if key in archive:
                yield f"{name}: {describe(archive[key])}"

    def panels(self, key: str) -> list[Panel]:
        data = self._data
        signal, rate = _samples(data.audio(key))
        words = [(timed.word, timed.start, timed.end) for timed in data.word_times.get(key, [])]
        panels: list[Panel] = [Labelled(_spectrogram(signal, rate), words)]
        if video := data.video(key):
            panels += _mouths(video, data.path, len(signal) / rate, rows=1)
        for name in ("feats", "lips"):
            if (archive := self._archives.get(f"{name}.scp")) and key in archive:
                panels.append(feature_panel(name, archive[key]))
        return panels


def _samples(source: Source) -> tuple[Floats, int]:
    if isinstance(source.location, str):
        raise InputError(f"'{source.location}' is a command; inspect what stage 0 makes of it")
    sound = read_sound(source.location)
    end = None if source.end is None else round(source.end * sound.rate)
    signal = sound.samples[round(source.start * sound.rate) : end].mean(axis=1)
    if not len(signal):
        raise InputError(f"{source.location}: ends before {source.start:g} s")
    return signal, sound.rate


def _describe_sound(source: Source) -> str:
    signal, rate = _samples(source)
    return f"{len(signal) / rate:.2f} s at {rate} Hz  {describe(signal)}  {source.location}"


def _describe_video(source: Source) -> str:
    frames = read_frames(Path(source.location), source.start, source.end or np.inf)
    shapes = [frame.image.shape for frame in frames]
    size = f" of {shapes[0][1]} x {shapes[0][0]}" if shapes else ""
    return f"{len(shapes)} frames{size}  {source.location}"


def _spectrogram(signal: Floats, rate: int) -> Heatmap:
    """Up to 8 kHz."""
    levels = spectrogram_db(resample(signal, rate, _SPECTROGRAM.sample_rate), _SPECTROGRAM)
    share = min(1, rate / _SPECTROGRAM.sample_rate)
    size = len(signal) / rate, share * _SPECTROGRAM.sample_rate / 2
    return Heatmap(levels[:, : round(share * levels.shape[1])], "seconds", "Hz", "dB", size)


def _mouths(video: Source, near: Path, duration: float, rows: int) -> list[Panel]:
    """The crops as the models of the work dir above `near` see them, or else by the defaults."""
    stored = (path for up in near.absolute().parents for path in up.glob("exp/model/*/conf"))
    conf = next(map(Conf, stored), None) or default_conf()
    strip = mouth_strip(video, conf.load("lips", LipOptions), duration, rows * _MOUTHS_A_ROW)
    return [] if strip is None else [Mouths(strip, rows)]
