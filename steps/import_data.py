#!/usr/bin/env python3
"""Import your own corpus: a Kaldi data dir with video.scp, and a lang dir.

Writes train, dev, test_clean and lang under DATA_ROOT, with plain WAV files at the conf's rate,
and lists unusable utterances in DATA_ROOT/skipped. The corpus itself is only read.
"""

from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.datadir import DataDir
from pytwin.io.lang import read_language
from pytwin.io.validation import validate_data_dir, validate_words
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.corpus import Utterance, chosen_speakers, import_corpus


def main(
    step: Step,
    data_dir: Path,
    lang_dir: Path,
    data_root: Path,
    *,
    speakers: str | None = None,
    test_list: Path | None = None,
) -> None:
    data, language = DataDir(data_dir, step.origin), read_language(lang_dir)
    validate_data_dir(data)
    validate_words(data, language.lexicon)
    if not data.video_scp:
        raise InputError(f"{data_dir / 'video.scp'}: is missing or empty; training needs video")
    chosen = chosen_speakers(speakers, data.speakers, data_dir)
    utterances = {
        key: Utterance(
            speaker, data.text[key], data.audio(key), data.video(key), data.word_times.get(key, ())
        )
        for key, speaker in data.utt2spk.items()
        if speaker in chosen
    }
    for key, utterance in utterances.items():
        if not utterance.words:
            raise InputError(f"{data_dir / 'text'}: {key} has no words")
        for source in filter(None, (utterance.audio, utterance.video)):
            if isinstance(source.location, Path) and not source.location.is_file():
                raise InputError(f"{data_dir}: {key}: no such file: {source.location}")
    import_corpus(step, utterances, language, test_list, data_root)


if __name__ == "__main__":
    run_alone(main)
