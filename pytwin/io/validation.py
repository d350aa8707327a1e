"""Checks that the files of a data dir agree with each other, and with a lexicon."""

from collections.abc import Collection
from pathlib import Path

from pytwin.errors import InputError
from pytwin.hmm.language import Lexicon
from pytwin.io.datadir import WORD_TIMES, DataDir
from pytwin.io.text import read_lines, read_table, split_key

RECORDING_FILES = ("wav.scp", "video.scp", "reco2dur", "reco2file_and_channel")
SPEAKER_FILES = ("spk2gender", "cmvn.scp")

_FIX = "utils/fix_data_dir.py mends this"


def utterance_files(data: DataDir) -> list[str]:
    """The names of the files that must have one line for each utterance."""
    names = {path.name for pattern in ("*.scp", "utt2*") for path in data.path.glob(pattern)}
    names |= {name for name in ("text", "segments") if data.has(name)}
    names -= {"video.scp", *SPEAKER_FILES}
    return sorted(names - set(RECORDING_FILES) if data.has("segments") else names)


def validate_data_dir(data: DataDir, *, need_text: bool = True, need_wav: bool = True) -> None:
    """Raise an InputError unless the recipe can use the dir. The order of lines is free."""
    if not data.utt2spk:
        raise InputError(f"{data.path / 'utt2spk'}: no utterances")
    needed = ["text"] * need_text + ["wav.scp"] * (need_wav and not data.has("segments"))
    for name in sorted({*utterance_files(data), *needed}):
        keys = read_table(data.path / name, allow_empty=name == "text")
        _require_same(data.path / name, keys, data.utt2spk, "utt2spk")
    for name in filter(data.has, SPEAKER_FILES):
        _require_same(data.path / name, read_table(data.path / name), data.spk2utt, "spk2utt")
    if data.has("spk2utt"):
        listed = read_table(data.path / "spk2utt")
        if {speaker: sorted(ids.split()) for speaker, ids in listed.items()} != data.spk2utt:
            raise InputError(f"{data.path / 'spk2utt'}: not the inverse of utt2spk; {_FIX}")
    recordings = {segment.recording for segment in data.segments.values()}
    if need_wav and recordings:
        _require_same(data.path / "wav.scp", data.wav_scp, recordings, "segments")
    for key in data.video_scp:
        if key not in data.utt2spk and key not in recordings:
            raise InputError(f"{data.path / 'video.scp'}: {key!r} is no utterance or recording")
    _validate_word_times(data)


def validate_for_kaldi(data: DataDir) -> None:
    """Raise an InputError for what only Kaldi's conventions forbid, such as unsorted lines."""
    if data.has("video.scp"):
        with_video = [utterance for utterance in data.utterances if data.video(utterance)]
        _require_same(data.path / "video.scp", with_video, data.utt2spk, "utt2spk")
    for name in sorted({*utterance_files(data), "spk2utt", *filter(data.has, RECORDING_FILES)}):
        path = data.path / name
        lines = read_lines(path)
        keys = [split_key(line)[0] for _, line in lines]
        if keys != sorted(set(keys)):
            raise InputError(f"{path}: not in C order, or has duplicates; {_FIX}")
        content = path.read_bytes()
        if content.startswith(b"\xef\xbb\xbf") or b"\r" in content:
            raise InputError(f"{path}: has a byte-order mark or CR line endings; {_FIX}")
        if content.count(b"\n") != len(lines):
            raise InputError(f"{path}: has blank lines or no final newline; {_FIX}")
    speakers = list(data.utt2spk.values())
    if speakers != sorted(speakers):
        raise InputError(
            f"{data.path / 'utt2spk'}: not in order by speaker; "
            "begin each utterance id with its speaker and a '-'"
        )


def validate_words(data: DataDir, lexicon: Lexicon) -> None:
    """Raise an InputError if a transcript has a word that the lexicon lacks."""
    unknown = {word: key for key, words in data.text.items() for word in words}
    unknown = {word: key for word, key in unknown.items() if word not in lexicon}
    if unknown:
        word = min(unknown)
        raise InputError(
            f"{data.path / 'text'}: {word!r} (in {unknown[word]}) is not in lexicon.txt"
            + (f", nor are {len(unknown) - 1} other words" if len(unknown) > 1 else "")
        )


def absent_files(data: DataDir) -> list[Path]:
    """The audio and video files that the dir names but that don't exist."""
    sources = [data.video(utterance) for utterance in data.utterances]
    sources += map(data.audio, data.utterances) if data.has("wav.scp") else []
    paths = {source.location for source in sources if source}
    return sorted(path for path in paths if isinstance(path, Path) and not path.exists())


def _require_same(path: Path, keys: Collection[str], wanted: Collection[str], other: str) -> None:
    if missing := sorted(set(wanted) - set(keys)):
        raise InputError(
            f"{path}: no line for {missing[0]!r} of {other} ({len(missing)} missing); "
            "add them, or drop them with utils/fix_data_dir.py"
        )
    if extra := sorted(set(keys) - set(wanted)):
        raise InputError(f"{path}: {extra[0]!r} is not in {other} ({len(extra)} such); {_FIX}")


def _validate_word_times(data: DataDir) -> None:
    path = data.path / WORD_TIMES
    for utterance, words in data.word_times.items():
        if utterance not in data.utt2spk:
            raise InputError(f"{path}: {utterance!r} is not in utt2spk; {_FIX}")
        if data.has("text") and tuple(timed.word for timed in words) != data.text[utterance]:
            raise InputError(f"{path}: the words of {utterance!r} differ from those in text")
