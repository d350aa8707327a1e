"""Cutting a data dir down to some of its utterances: a subset, or those that all files know."""

import logging
import shutil
from collections.abc import Collection
from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.datadir import VIDEO_SPANS, WORD_TIMES, DataDir, group_by_speaker
from pytwin.io.text import read_lines, split_key, write_lines
from pytwin.io.validation import RECORDING_FILES, SPEAKER_FILES, utterance_files

logger = logging.getLogger(__name__)

# By file name and key: the values of that key's lines. Only a ctm has several.
_Files = dict[str, dict[str, list[str]]]


def subset_data_dir(data: DataDir, utterances: Collection[str], target: Path) -> None:
    """Write the files of `data` to `target`, sorted and with only these utterances."""
    if target.resolve() == data.path.resolve():
        raise InputError(f"{target}: the subset must go to another directory")
    if not utterances:
        raise InputError(f"{data.path}: the subset would be empty")
    files = _filter(_read_files(data), set(utterances))
    if stale := target.is_dir() and set(_names(DataDir(target))) - set(files):
        raise InputError(f"{target / min(stale)} is from another data dir; remove it first")
    for name, lines in files.items():
        write_lines(target / name, lines)


def fix_data_dir(data: DataDir) -> tuple[int, int]:
    """Sort the files, drop utterances that any of them lacks, and rebuild spk2utt.

    A file that changes is first copied to `.backup`. Returns the utterances kept and found.
    """
    files = _read_files(data)
    kept = {key for key in files["utt2spk"] if _is_complete(key, files)}
    if not kept:
        raise InputError(f"{data.path}: no utterance is in all files; nothing was changed")
    for name, lines in _filter(files, kept).items():
        path = data.path / name
        if path.exists():
            if path.read_bytes() == "".join(f"{line}\n" for line in lines).encode():
                continue
            (data.path / ".backup").mkdir(exist_ok=True)
            shutil.copyfile(path, data.path / ".backup" / name)
        # Replacing the name leaves alone a file that it only links to.
        write_lines(path.with_name(f".{name}.new"), lines)
        path.with_name(f".{name}.new").replace(path)
    return len(kept), len(files["utt2spk"])


def _names(data: DataDir) -> list[str]:
    others = filter(data.has, (*RECORDING_FILES, *SPEAKER_FILES, VIDEO_SPANS, WORD_TIMES))
    return sorted({*utterance_files(data), *others})


def _read_files(data: DataDir) -> _Files:
    files: _Files = {}
    for name in sorted({"utt2spk", *_names(data)}):
        files[name] = {}
        for number, line in read_lines(data.path / name):
            key, value = split_key(line)
            if not value and name != "text":
                logger.warning("%s:%d: dropped, as it has no value", data.path / name, number)
                continue
            values = files[name].setdefault(key, [])
            if value in values:
                continue
            if not values or name == WORD_TIMES:
                values.append(value)
            else:
                logger.warning("%s:%d: kept only the first %r", data.path / name, number, key)
    return files


def _keys(name: str, utterance: str, files: _Files) -> list[str]:
    """The keys under which a file may list what belongs to the utterance."""
    if name in SPEAKER_FILES:
        return files["utt2spk"][utterance]
    if name in RECORDING_FILES and utterance in files.get("segments", {}):
        recording = files["segments"][utterance][0].split()[0]
        return [recording, utterance] if name == "video.scp" else [recording]
    return [utterance]


def _is_complete(utterance: str, files: _Files) -> bool:
    return all(
        any(key in table for key in _keys(name, utterance, files))
        for name, table in files.items()
        if name not in (VIDEO_SPANS, WORD_TIMES)
    )


def _filter(files: _Files, utterances: set[str]) -> dict[str, list[str]]:
    """The lines of each file, spk2utt included."""
    lines = {}
    for name, table in files.items():
        keys = {key for utterance in utterances for key in _keys(name, utterance, files)}
        lines[name] = [f"{k} {v}".rstrip() for k in sorted(keys) for v in table.get(k, [])]
    spk2utt = group_by_speaker({key: files["utt2spk"][key][0] for key in utterances})
    return lines | {"spk2utt": [" ".join([speaker, *ids]) for speaker, ids in spk2utt.items()]}
