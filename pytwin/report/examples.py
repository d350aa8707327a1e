"""The sentences that the page shows. They are chosen by position, never by their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytwin.io.datadir import DataDir, Source
from pytwin.io.text import TimedWord, read_ctm, read_table, read_transcripts
from pytwin.recipe.layout import set_condition
from pytwin.report.options import ReportOptions
from pytwin.report.scores import Condition, in_order
from pytwin.stages.scoring import CLEAN_SET, enhanced_tables, hypothesis_tables


@dataclass(frozen=True)
class Example:
    utterance: str
    condition: Condition
    words: tuple[str, ...]
    clean: Path
    processed: dict[str, Path]
    video: Source | None
    recognised: dict[str, tuple[str, ...]]
    word_times: list[TimedWord]  # from the last of the recognisers


def choose_examples(data_dirs: Sequence[Path], options: ReportOptions) -> list[Example]:
    """Evenly spaced sentences, each from the next of the sets nearest to the example SNR."""
    nearest = sorted(
        data_dirs, key=lambda path: (abs(set_condition(path.name)[1] - options.example_snr), path)
    )
    utterances = DataDir(nearest[0]).utterances
    count = min(options.examples, len(utterances))
    return [
        _example(DataDir(nearest[n % len(nearest)]), utterances[n * len(utterances) // count])
        for n in range(count)
    ]


def _example(data: DataDir, utterance: str) -> Example:
    wavs, texts = enhanced_tables(data.path), hypothesis_tables(data.path)
    ctms = [texts[system].parent / "ctm" for system in in_order(texts)]
    return Example(
        utterance,
        Condition(*set_condition(data.path.name)),
        data.text[utterance],
        Path(DataDir(data.path.parent / CLEAN_SET).wav_scp[utterance]),
        {system: Path(read_table(wavs[system])[utterance]) for system in in_order(wavs)},
        data.video(utterance),
        {system: read_transcripts(texts[system])[utterance] for system in in_order(texts)},
        read_ctm(ctms[-1]).get(utterance, []) if ctms and ctms[-1].exists() else [],
    )
