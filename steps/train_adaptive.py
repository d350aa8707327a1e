#!/usr/bin/env python3
"""Train each speaker's model for the default system, from clean sentences and generated noise.

First come the Gaussian mixtures, the spectra and the two networks that score states. The refiner
then learns from what those make of noisy sentences. Networks train in rounds of parallel jobs.
Example: steps/train_adaptive.py data/train data/lang exp/bootstrap exp/ali exp/lda exp/model
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from pytwin.adaptive.fusion import FusionOptions
from pytwin.adaptive.lip_reader import LipNetworkOptions
from pytwin.adaptive.refiner import RefinerOptions
from pytwin.adaptive.rehearsal import RehearsalOptions
from pytwin.adaptive.separation import SeparationOptions
from pytwin.dsp.stft import Framing
from pytwin.features.rec import RecOptions
from pytwin.hmm.language import Grammar
from pytwin.hmm.training import TrainingOptions
from pytwin.io.lang import read_language
from pytwin.learning.fitting import NetworkOptions
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step
from pytwin.stages import adaptive_training as jobs
from pytwin.stages.inputs import LipArchives, alignments, speaker_dir
from pytwin.stages.outputs import front_end_conf
from pytwin.stages.supervision import Supervision


def waves(
    step: Step,
    shard: Shard,
    supervision: Supervision,
    grammar: Grammar,
    lda_dir: Path,
    model_dir: Path,
) -> Iterator[None]:
    """Declare one speaker's jobs, pausing wherever those declared so far must have run."""
    conf, lips = step.conf, LipArchives.of(shard)
    framing, rec = conf.load("framing", Framing), conf.load("rec", RecOptions)
    gaussians = conf.load("gaussians", TrainingOptions)
    separation = conf.load("separation", SeparationOptions)
    listener = conf.load("listener", NetworkOptions)
    lip_network = conf.load("lip_network", LipNetworkOptions)
    refiner = conf.load("refiner", RefinerOptions)
    fusion = conf.load("fusion", FusionOptions)
    variation = conf.load("rehearsal", RehearsalOptions)
    material = jobs.Material(supervision, shard.wavs(), lips, framing, variation)

    def add(job: Callable[..., None], index: int = 0, /, **arguments: object) -> Path:
        return step.add(job, replace(shard, index=index), **arguments).output

    def rounds(
        job: Callable[..., None], options: NetworkOptions, copies: list[Path], **arguments: object
    ) -> Iterator[None]:
        """Keeps in `copies` the outputs of the latest round."""
        arguments["options"] = options
        for number in range(options.rounds):
            first, before = 1 + number * options.copies, list(copies)
            copies[:] = [
                add(job, first + copy, copies=before, seed=(number, copy), **arguments)
                for copy in range(options.copies)
            ]
            yield

    listeners: list[Path] = []
    lip_networks: list[Path] = []
    refiners: list[Path] = []
    cepstra = add(
        jobs.cepstrum_mixtures,
        supervision=supervision,
        syn=shard.archive("syn.scp"),
        lda_dir=lda_dir / "audio",
        framing=framing,
        rec=rec,
        options=gaussians,
    )
    mouths = add(
        jobs.lip_mixtures,
        supervision=supervision,
        lips=lips,
        lda_dir=lda_dir / "video",
        options=gaussians,
    )
    left_out = [None, *((fold, refiner.folds) for fold in range(refiner.folds))]
    spectra, *folds = (
        add(jobs.spectra, index, material=material, options=separation, left_out=fold)
        for index, fold in enumerate(left_out)
    )
    for _ in zip_longest(
        rounds(jobs.listener_turn, listener, listeners, material=material),
        rounds(
            jobs.lip_network_turn, lip_network, lip_networks, supervision=supervision, lips=lips
        ),
    ):
        yield

    parts = jobs.Parts(
        cepstra, mouths, spectra, listeners, lip_networks, grammar, framing, rec, fusion, separation
    )
    yield from rounds(
        jobs.refiner_turn, refiner, refiners, material=material, parts=parts, folds=folds
    )
    step.add(jobs.assemble, shard, parts=parts, refiners=refiners, conf=front_end_conf(conf)).at(
        model_dir
    )
    yield


def main(
    step: Step,
    train_dir: Path,
    lang_dir: Path,
    bootstrap_dir: Path,
    ali_dir: Path,
    lda_dir: Path,
    model_dir: Path,
) -> None:
    grammar, speakers = read_language(lang_dir).grammar, []
    for shard in step.speakers(train_dir):
        text, states = shard.pick(shard.data.text), alignments(ali_dir, shard)
        supervision = Supervision(text, states, speaker_dir(bootstrap_dir, shard))
        folders = speaker_dir(lda_dir, shard), model_dir / shard.speaker
        speakers.append(waves(step, shard, supervision, grammar, *folders))
    for _ in zip_longest(*speakers):
        step.run()


if __name__ == "__main__":
    run_alone(main)
