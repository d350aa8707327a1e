#!/usr/bin/env python3
"""Find the state of each frame, given the transcripts, and write ALI_DIR/SET/ali.scp.

A sentence with fewer frames than states has no alignment; it is counted, and not trained on.
Example: steps/align.py exp/bootstrap exp/ali data/train data/dev
"""

from pathlib import Path

from pytwin.hmm.training import Example, Hmm, align
from pytwin.io.archive import ArchiveReader
from pytwin.io.model import load
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import speaker_dir


def align_shard(
    out: Output, model_dir: Path, features: ArchiveReader, text: dict[str, tuple[str, ...]]
) -> None:
    hmm = load(Hmm, model_dir)
    too_short = []
    for utterance, words in text.items():
        states = align(hmm, Example(features[utterance], words))
        if states is None:
            too_short.append(f"{utterance} has too few frames for its words")
        else:
            out.matrix("ali", utterance, states)
    out.lines("unaligned", too_short)


def main(step: Step, bootstrap_dir: Path, ali_dir: Path, *data_dirs: Path) -> None:
    jobs = [
        step.add(
            align_shard,
            shard,
            model_dir=speaker_dir(bootstrap_dir, shard),
            features=shard.archive("feats.scp"),
            text=shard.pick(shard.data.text),
        ).into(ali_dir / shard.set)
        for shard in step.shards(data_dirs)
    ]
    step.run()
    if count := sum(len(job.table("unaligned")) for job in jobs):
        step.say(f"{count} sentences are too short for their words; see {ali_dir}/*/unaligned")


if __name__ == "__main__":
    run_alone(main)
