"""A Kaldi data dir, with `video.scp` beside `wav.scp` and optional word times in `words.ctm`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.archive import ArchiveReader, read_scp
from pytwin.io.text import (
    TimedWord,
    parse_number,
    read_ctm,
    read_table,
    read_transcripts,
    write_ctm,
    write_table,
    write_transcripts,
)

WORD_TIMES = "words.ctm"
# `utterance start end`: the part of its video, once the audio has been cut out of the recording.
VIDEO_SPANS = "video_spans"


@dataclass(frozen=True)
class Segment:
    """Part of a recording, in seconds. An `end` of None is the end of the recording."""

    recording: str
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True)
class Source:
    """Where an utterance's audio or video is: a file, or a wav.scp command that writes a WAV."""

    location: Path | str  # only a command is a str
    start: float = 0.0
    end: float | None = None


class DataDir:
    """Reads each file when it is first needed. Relative paths in an scp start at `root`."""

    def __init__(self, path: Path, root: Path = Path()):
        if not path.is_dir():
            raise InputError(f"{path}: no such data directory")
        self.path = path
        self.root = root

    @cached_property
    def utt2spk(self) -> dict[str, str]:
        table = read_table(self.path / "utt2spk")
        for utterance, speaker in table.items():
            # Both name files and folders in the work dir.
            if not (_is_file_name(utterance) and _is_file_name(speaker)):
                raise InputError(
                    f"{self.path / 'utt2spk'}: '{utterance} {speaker}' must be two ids "
                    "with no space or slash inside and no dot in front"
                )
        return table

    @cached_property
    def spk2utt(self) -> dict[str, list[str]]:
        return group_by_speaker(self.utt2spk)

    @property
    def utterances(self) -> list[str]:
        return list(self.utt2spk)

    @property
    def speakers(self) -> list[str]:
        return list(self.spk2utt)

    @cached_property
    def text(self) -> dict[str, tuple[str, ...]]:
        return read_transcripts(self.path / "text")

    @cached_property
    def wav_scp(self) -> dict[str, str]:
        return read_table(self.path / "wav.scp")

    @cached_property
    def video_scp(self) -> dict[str, str]:
        return read_table(self.path / "video.scp") if self.has("video.scp") else {}

    @cached_property
    def segments(self) -> dict[str, Segment]:
        """Empty if there is no such file, and each recording is an utterance."""
        path = self.path / "segments"
        table = read_table(path) if path.exists() else {}
        return {key: _parse_segment(value, f"{path}: {key}") for key, value in table.items()}

    @cached_property
    def video_spans(self) -> dict[str, Segment]:
        path = self.path / VIDEO_SPANS
        table = read_table(path) if path.exists() else {}
        return {
            key: _parse_segment(f"{key} {span}", f"{path}: {key}") for key, span in table.items()
        }

    @cached_property
    def word_times(self) -> dict[str, list[TimedWord]]:
        """The spoken words, without silences, of those utterances whose times are known."""
        return read_ctm(self.path / WORD_TIMES) if self.has(WORD_TIMES) else {}

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def archive(self, name: str) -> ArchiveReader:
        """The matrices that an scp of this dir lists, such as `feats.scp`."""
        return read_scp(self.path / name, self.root)

    def audio(self, utterance: str) -> Source:
        segment = self.segments.get(utterance, Segment(utterance))
        if segment.recording not in self.wav_scp:
            raise InputError(f"{self.path / 'wav.scp'}: no entry for {segment.recording!r}")
        entry = self.wav_scp[segment.recording]
        location = entry[:-1].strip() if entry.endswith("|") else self.root / entry
        return Source(location, segment.start, segment.end)

    def video(self, utterance: str) -> Source | None:
        """`segments` cuts a video that is listed by recording, not one listed by utterance."""
        segment = self.segments.get(utterance)
        if segment is None or (utterance in self.video_scp and segment.recording != utterance):
            segment = self.video_spans.get(utterance, Segment(utterance))
        if segment.recording not in self.video_scp:
            return None
        return Source(self.root / self.video_scp[segment.recording], segment.start, segment.end)


def group_by_speaker(utt2spk: Mapping[str, str]) -> dict[str, list[str]]:
    spk2utt: dict[str, list[str]] = {}
    for utterance in sorted(utt2spk):
        spk2utt.setdefault(utt2spk[utterance], []).append(utterance)
    return dict(sorted(spk2utt.items()))


def write_speakers(path: Path, utt2spk: Mapping[str, str]) -> None:
    """Write utt2spk and its inverse, spk2utt."""
    write_table(path / "utt2spk", utt2spk)
    spk2utt = group_by_speaker(utt2spk)
    write_table(path / "spk2utt", {speaker: " ".join(ids) for speaker, ids in spk2utt.items()})


def write_data_dir(
    path: Path,
    utt2spk: Mapping[str, str],
    text: Mapping[str, Sequence[str]],
    tables: Mapping[str, Mapping[str, object]],
    word_times: Mapping[str, Sequence[TimedWord]] | None = None,
) -> None:
    """Write the utterances of `utt2spk`; other keys are left out of every file.

    `tables` maps the name of a file such as `wav.scp` to its values by utterance.
    """

    def listed(keys: Iterable[str]) -> list[str]:
        return [key for key in keys if key in utt2spk]

    write_speakers(path, utt2spk)
    write_transcripts(path / "text", {key: text[key] for key in listed(text)})
    for name, table in tables.items():
        write_table(path / name, {key: table[key] for key in listed(table)})
    if word_times:
        write_ctm(path / WORD_TIMES, {key: word_times[key] for key in listed(word_times)})


def _is_file_name(name: str) -> bool:
    return name.isprintable() and not name.startswith(".") and not set(name) & set(" /\\")


def _parse_segment(value: str, where: str) -> Segment:
    fields = value.split()
    if len(fields) != 3:
        raise InputError(f"{where}: expected 'UTTERANCE RECORDING START END'")
    start, end = (parse_number(field, where) for field in fields[1:])
    if start < 0 or (end <= start and end != -1):
        raise InputError(f"{where}: a segment must start at 0 or later and end after its start")
    return Segment(fields[0], start, None if end == -1 else end)
