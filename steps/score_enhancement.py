#!/usr/bin/env python3
"""Score each set, as it is and from every enhancer, into exp/score/SYSTEM/SET/METRIC.

The reference is the test_clean beside the set. A score that can't be computed is written as nan.
Example: steps/score_enhancement.py data/test_*
"""

from pathlib import Path

from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.io.audio import read_audio
from pytwin.metrics.quality import QualityScorer
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.scoring import CLEAN_SET, SCORE_DIR, enhanced_tables


def score(out: Output, clean: dict[str, Path], processed: dict[str, Path], rate: int) -> None:
    for utterance, path in processed.items():
        reference, signal = read_audio(clean[utterance], rate), read_audio(path, rate)
        if len(signal) != len(reference):
            raise InputError(f"{path}: {len(signal)} samples, but {len(reference)} when clean")
        for metric, value in QualityScorer(reference, rate)(signal).items():
            out.row(metric, utterance, f"{value:.5f}")


def main(step: Step, *data_dirs: Path) -> None:
    rate = step.conf.load("framing", Framing).sample_rate
    # One system a job: PESQ is nearly all the cost, and a changed enhancer then pays only its own.
    for data_dir in data_dirs:
        tables = enhanced_tables(data_dir)
        for shard in step.shards([data_dir]):
            clean = shard.wavs(data_dir.parent / CLEAN_SET / "wav.scp")
            for system, table in tables.items():
                job = step.add(score, shard, clean=clean, processed=shard.wavs(table), rate=rate)
                job.into(SCORE_DIR / system / shard.set)
    step.run()


if __name__ == "__main__":
    run_alone(main)
