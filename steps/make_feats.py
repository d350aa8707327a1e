#!/usr/bin/env python3
"""Extract recognition features (REC) into feats.scp and amplitude spectra (SYN) into syn.scp.

Example: steps/make_feats.py data/train data/test_clean
"""

from pathlib import Path

from pytwin.dsp.stft import Framing
from pytwin.features.rec import RecOptions, rec_features, syn_features
from pytwin.io.audio import read_audio
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step


def extract_feats(
    out: Output, wavs: dict[str, Path], framing: Framing, options: RecOptions
) -> None:
    for utterance, path in wavs.items():
        signal = read_audio(path, framing.sample_rate)
        out.matrix("feats", utterance, rec_features(signal, framing, options))
        out.matrix("syn", utterance, syn_features(signal, framing))


def main(step: Step, *data_dirs: Path) -> None:
    framing, options = step.conf.load("framing", Framing), step.conf.load("rec", RecOptions)
    for shard in step.shards(data_dirs):
        job = step.add(extract_feats, shard, wavs=shard.wavs(), framing=framing, options=options)
        job.into(shard.data.path)
    step.run()


if __name__ == "__main__":
    run_alone(main)
