#!/usr/bin/env python3
"""Recognise with the default system's first pass: DECODE_DIR/{audio,video,av}/SET.

The stream weights come from the signal; nothing is tuned for a noise or an SNR.
Example: steps/decode_adaptive.py exp/model exp/decode data/test_*
"""

from pathlib import Path

from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.adaptive_inputs import Recordings
from pytwin.stages.outputs import write_words

SYSTEMS = "audio", "video", "av"


def decode(out: Output, recordings: Recordings) -> None:
    for utterance, model, observation in recordings.observations():
        evidence = observation.evidence
        streams = evidence.audio, evidence.lips, evidence.scores
        for system, scores in zip(SYSTEMS, streams, strict=True):
            spans = [] if scores is None else model.fusion.words(scores)
            write_words(out, system, utterance, spans, model.framing)


def main(step: Step, model_dir: Path, decode_dir: Path, *data_dirs: Path) -> None:
    for shard in step.shards(data_dirs):
        job = step.add(decode, shard, recordings=Recordings.of(shard, model_dir))
        for system in SYSTEMS:
            job.into(decode_dir / system / shard.set, system)
    step.run()


if __name__ == "__main__":
    run_alone(main)
