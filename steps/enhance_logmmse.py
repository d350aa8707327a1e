#!/usr/bin/env python3
"""Enhance with the audio-only log-MMSE baseline, and write OUT_DIR/SET/wav.scp.

Example: steps/enhance_logmmse.py exp/enhance/logmmse data/test_*
"""

from pathlib import Path

from pytwin.dsp.gains import PriorSnrOptions
from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.logmmse import logmmse
from pytwin.dsp.stft import Framing
from pytwin.io.audio import read_audio
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step


def enhance(
    out: Output,
    wavs: dict[str, Path],
    framing: Framing,
    noise_options: ImcraOptions,
    options: PriorSnrOptions,
) -> None:
    for utterance, path in wavs.items():
        enhanced = logmmse(read_audio(path, framing.sample_rate), framing, noise_options, options)
        out.audio("wav", utterance, enhanced, framing.sample_rate)


def main(step: Step, out_dir: Path, *data_dirs: Path) -> None:
    for shard in step.shards(data_dirs):
        step.add(
            enhance,
            shard,
            wavs=shard.wavs(),
            framing=step.conf.load("framing", Framing),
            noise_options=step.conf.load("imcra", ImcraOptions),
            options=step.conf.load("logmmse", PriorSnrOptions),
        ).into(out_dir / shard.set)
    step.run()


if __name__ == "__main__":
    run_alone(main)
