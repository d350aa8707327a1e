#!/usr/bin/env python3
"""Estimate each speaker's audio and video LDA, with the aligned states as classes.

LDA_DIR/SPEAKER holds audio.mat and video.mat in Kaldi's affine form, and the folders audio/ and
video/, which add the mean removal and splicing that come before each matrix.
Example: steps/train_lda.py data/train exp/ali exp/lda
"""

from pathlib import Path

from pytwin.features.projection import LdaOptions, estimate_projection
from pytwin.io.archive import ArchiveReader, write_matrix
from pytwin.io.model import save
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import LipArchives, alignments


def estimate(
    out: Output,
    features: ArchiveReader,
    lips: LipArchives,
    states: ArchiveReader,
    audio_options: LdaOptions,
    video_options: LdaOptions,
) -> None:
    num_states = 1 + max(int(alignment.max()) for alignment in states.values())
    audio = ((features[key], None, states[key]) for key in states)
    video = (
        (lips.features[key], lips.presence[key], states[key]) for key in lips.visible(list(states))
    )
    for name, projection in (
        ("audio", estimate_projection(audio, num_states, audio_options)),
        ("video", estimate_projection(video, num_states, video_options)),
    ):
        write_matrix(out.dir / f"{name}.mat", projection.matrix)
        save(projection, out.dir / name)


def main(step: Step, train_dir: Path, ali_dir: Path, lda_dir: Path) -> None:
    for shard in step.speakers(train_dir):
        step.add(
            estimate,
            shard,
            features=shard.archive("feats.scp"),
            lips=LipArchives.of(shard),
            states=alignments(ali_dir, shard),
            audio_options=step.conf.load("audio_lda", LdaOptions),
            video_options=step.conf.load("video_lda", LdaOptions),
        ).at(lda_dir / shard.speaker)
    step.run()


if __name__ == "__main__":
    run_alone(main)
