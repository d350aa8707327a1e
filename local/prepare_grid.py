#!/usr/bin/env python3
"""Import a GRID tree: videos such as s1/bbaf2n.mpg, and optional .align files anywhere below.

Writes train, dev, test_clean and lang under DATA_ROOT, and lists unusable clips in
DATA_ROOT/skipped. The audio is each video's own track, since audio_25k is on another timeline.
CORPUS/lang, if it exists, takes the place of GRID's lexicon and grammar.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from grid_names import LANG_DIR, TICKS_PER_SECOND, code_to_words, speaker_id

from pytwin.errors import InputError
from pytwin.io.datadir import Source
from pytwin.io.lang import read_language
from pytwin.io.text import TimedWord, parse_number, read_lines
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.corpus import Utterance, chosen_speakers, import_corpus

VIDEO_SUFFIXES = ".mpg .mpeg .mkv .mp4 .m4v .mov .avi .webm .ogv .ts .mts .flv .wmv .nut .3gp"
PAUSES = ("sil", "sp")


def sentence_files(folder: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """The files named by a sentence code, through links, without the debris of macOS's zips."""
    real = folder.resolve()
    if real in ancestors:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = folder / entry.name
        if not entry.is_dir():
            if code_to_words(path.stem.lower()):
                yield path
        elif not entry.name.startswith((".", "__MACOSX")):
            yield from sentence_files(path, (*ancestors, real))


def speaker_of(path: Path) -> str | None:
    return next(filter(None, (speaker_id(folder.name) for folder in path.absolute().parents)), None)


def find_clips(files: list[Path]) -> dict[str, dict[str, Path]]:
    """Each speaker's videos by sentence code."""
    clips: dict[str, dict[str, Path]] = {}
    for path in files:
        if path.suffix.lower() in VIDEO_SUFFIXES.split():
            if not (speaker := speaker_of(path)):
                raise InputError(f"{path}: is in no speaker's folder, such as s1")
            first = clips.setdefault(speaker, {}).setdefault(path.stem.lower(), path)
            if first != path:
                raise InputError(f"{first} and {path} are the same sentence; keep only one")
    return clips


def read_alignment(path: Path) -> list[TimedWord]:
    """The spoken words of a file of `start end word` lines."""
    words = set()
    for number, line in read_lines(path):
        where, fields = f"{path}:{number}", line.lower().split()
        if len(fields) != 3:
            raise InputError(f"{where}: expected 'START END WORD'")
        start, end = (parse_number(field, where) / TICKS_PER_SECOND for field in fields[:2])
        if not 0 <= start <= end:
            raise InputError(f"{where}: a word must start at 0 or later and end after that")
        if fields[2] not in PAUSES:
            words.add(TimedWord(fields[2], start, end))
    return sorted(words, key=lambda word: (word.start, word.end))


def word_times(candidates: list[Path], speaker: str, words: tuple[str, ...]) -> list[TimedWord]:
    """Empty unless an alignment has these words.

    Zenodo files most alignments under the wrong speaker, so the folder only breaks a tie.
    """
    for path in sorted(candidates, key=lambda path: speaker_of(path) != speaker):
        timed = read_alignment(path)
        if tuple(word.word for word in timed) == words:
            return timed
    return []


def main(
    step: Step,
    corpus: Path,
    data_root: Path,
    *,
    speakers: str | None = None,
    test_list: Path | None = None,
) -> None:
    files = list(sentence_files(corpus))
    if not (clips := find_clips(files)):
        raise InputError(f"{corpus}: holds no GRID videos, such as s1/bbaf2n.mpg")
    alignments: dict[str, list[Path]] = {}
    for path in files:
        if path.suffix.lower() == ".align":
            alignments.setdefault(path.stem.lower(), []).append(path)
    typed = " ".join(
        speaker_id(name) or name for name in (speakers or "").replace(",", " ").split()
    )
    utterances = {}
    for speaker in sorted(chosen_speakers(typed, clips, corpus)):
        for code, path in clips[speaker].items():
            words, source = code_to_words(code), Source(path)
            times = word_times(alignments.get(code, []), speaker, words)
            utterances[f"{speaker}-{code}"] = Utterance(speaker, words, source, source, times)
    if untimed := sum(not utterance.word_times for utterance in utterances.values()):
        step.say(f"{untimed} clip(s) have no matching .align file; their transcripts will do")
    language = read_language(corpus / "lang" if (corpus / "lang").is_dir() else LANG_DIR)
    import_corpus(step, utterances, language, test_list, data_root)


if __name__ == "__main__":
    run_alone(main)
