#!/usr/bin/env python3
"""Enhance with the first paper's equation (4), in the states that the coupled HMM found.

OUT_DIR/SET gets wav.scp, and mean.scp and var.scp: the posterior of the clean spectral amplitudes.
Dev sets are enhanced only if the recipe goes on to recognise enhanced features.
Example: steps/enhance_paper.py exp/model exp/decode/av exp/enhance/twin data/test_*
"""

from dataclasses import replace
from pathlib import Path

from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.wiener import WienerOptions
from pytwin.io.archive import ArchiveReader
from pytwin.io.audio import read_audio
from pytwin.io.model import load
from pytwin.paper.model import PaperModel
from pytwin.paper.options import PaperTrainingOptions
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import speaker_dir
from pytwin.stages.stream_weights import is_dev


def enhance(
    out: Output,
    model_dir: Path,
    wavs: dict[str, Path],
    states: ArchiveReader,
    imcra: ImcraOptions,
    wiener: WienerOptions,
) -> None:
    model = replace(load(PaperModel, model_dir), imcra=imcra, wiener=wiener)
    rate = model.framing.sample_rate
    for utterance, path in wavs.items():
        enhanced = model.enhance_with_states(read_audio(path, rate), states[utterance])
        out.audio("wav", utterance, enhanced.audio, rate)
        out.matrix("mean", utterance, enhanced.mean)
        out.matrix("var", utterance, enhanced.variance)


def main(step: Step, model_dir: Path, decode_dir: Path, out_dir: Path, *data_dirs: Path) -> None:
    second_pass = step.conf.load("paper_training", PaperTrainingOptions).recognize_enhanced
    for shard in step.shards(data_dirs):
        if second_pass or not is_dev(shard.set):
            step.add(
                enhance,
                shard,
                model_dir=speaker_dir(model_dir, shard),
                wavs=shard.wavs(),
                states=shard.archive(decode_dir / shard.set / "states.scp"),
                imcra=step.conf.load("imcra", ImcraOptions),
                wiener=step.conf.load("wiener", WienerOptions),
            ).into(out_dir / shard.set)
    step.run()


if __name__ == "__main__":
    run_alone(main)
