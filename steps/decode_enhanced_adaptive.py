#!/usr/bin/env python3
"""Recognise the default system's enhanced features: DECODE_DIR/{twin_audio,twin_av}/SET.

twin_audio uses their cepstra alone. twin_av, the final transcript, adds the first pass's streams.
Example: steps/decode_enhanced_adaptive.py exp/model exp/enhance/twin exp/decode data/test_*
"""

from pathlib import Path

from pytwin.io.archive import ArchiveReader
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.adaptive_inputs import Recordings
from pytwin.stages.outputs import write_words


def decode(out: Output, recordings: Recordings, amplitudes: ArchiveReader) -> None:
    for utterance, model, observation in recordings.observations():
        scores = model.enhanced_scores(observation, amplitudes[utterance])
        write_words(out, "twin_audio", utterance, model.fusion.words(scores), model.framing)
        final = model.final_words(observation, scores)
        write_words(out, "twin_av", utterance, final, model.framing)


def main(
    step: Step, model_dir: Path, enhanced_dir: Path, decode_dir: Path, *data_dirs: Path
) -> None:
    for shard in step.shards(data_dirs):
        job = step.add(
            decode,
            shard,
            recordings=Recordings.of(shard, model_dir),
            amplitudes=shard.archive(enhanced_dir / shard.set / "mean.scp"),
        )
        for system in "twin_audio", "twin_av":
            job.into(decode_dir / system / shard.set, system)
    step.run()


if __name__ == "__main__":
    run_alone(main)
