#!/usr/bin/env python3
"""Enhance with the default system.

OUT_DIR/SET gets wav.scp, and mean.scp and var.scp: the clean spectral amplitudes' estimate and
its variance.
Example: steps/enhance_adaptive.py exp/model exp/enhance/twin data/test_*
"""

from pathlib import Path

from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.adaptive_inputs import Recordings


def enhance(out: Output, recordings: Recordings) -> None:
    for utterance, model, observation in recordings.observations():
        enhanced = model.clean_up(observation)
        out.audio("wav", utterance, enhanced.audio, model.framing.sample_rate)
        out.matrix("mean", utterance, enhanced.mean)
        out.matrix("var", utterance, enhanced.variance)


def main(step: Step, model_dir: Path, out_dir: Path, *data_dirs: Path) -> None:
    for shard in step.shards(data_dirs):
        job = step.add(enhance, shard, recordings=Recordings.of(shard, model_dir))
        job.into(out_dir / shard.set)
    step.run()


if __name__ == "__main__":
    run_alone(main)
