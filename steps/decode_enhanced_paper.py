#!/usr/bin/env python3
"""Recognise the enhanced features as the second paper does, with their propagated uncertainty.

Writes DECODE_DIR/{twin_audio,twin_av_ml,twin_av_sd}/SET. Each coupled system's stream weight is
tuned on the dev set of the same noise and SNR, if one is given.
Example: steps/decode_enhanced_paper.py exp/model exp/enhance/twin exp/decode data/dev* data/test_*
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from pytwin.arrays import Floats
from pytwin.io.archive import ArchiveReader
from pytwin.io.model import load
from pytwin.paper.model import PaperModel
from pytwin.paper.options import DecodingOptions, PaperTrainingOptions
from pytwin.paper.stream import VideoScores
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.shard import Shard
from pytwin.recipe.step import Step
from pytwin.stages.inputs import LipArchives, speaker_dir
from pytwin.stages.outputs import write_words
from pytwin.stages.stream_weights import choose_weights, errors_by_weight, is_dev

COUPLED_SYSTEMS = ("twin_av_ml", "twin_av_sd")


@dataclass(frozen=True)
class Evidence:
    """A shard's enhanced amplitudes and lips, and what it takes to score them."""

    model_dir: Path
    options: DecodingOptions
    mean: ArchiveReader
    variance: ArchiveReader
    lips: LipArchives

    def model(self) -> PaperModel:
        return replace(load(PaperModel, self.model_dir), decoding=self.options)

    def scores(self, model: PaperModel, utterance: str) -> tuple[dict[str, Floats], VideoScores]:
        """The audio log-likelihoods of each system, and those of the video."""
        rules = {
            "twin_audio": self.options.audio_rule,
            "twin_av_ml": "ml",
            "twin_av_sd": self.options.audio_visual_rule,
        }
        features = model.enhanced_features(self.mean[utterance], self.variance[utterance])
        tables = {rule: model.enhanced_scores(*features, rule) for rule in set(rules.values())}
        video = VideoScores.of(self.lips[utterance], model.video)
        return {system: tables[rule] for system, rule in rules.items()}, video


def try_weights(out: Output, evidence: Evidence, text: dict[str, tuple[str, ...]]) -> None:
    model = evidence.model()
    decoder = model.decoder(enhanced=True)
    for utterance, words in text.items():
        audio, video = evidence.scores(model, utterance)
        for system in COUPLED_SYSTEMS:
            out.row(system, utterance, errors_by_weight(decoder, audio[system], video, words))


def decode(out: Output, evidence: Evidence, weights: dict[str, float]) -> None:
    model = evidence.model()
    decoder = model.decoder(enhanced=True)
    for utterance in evidence.mean:
        audio, video = evidence.scores(model, utterance)
        for system, scores in audio.items():
            if system in weights:
                spans = decoder.from_both(scores, video, weights[system])
            else:
                spans = decoder.from_audio(scores)
            write_words(out, system, utterance, spans, model.framing)


def main(
    step: Step, model_dir: Path, enhanced_dir: Path, decode_dir: Path, *data_dirs: Path
) -> None:
    if not step.conf.load("paper_training", PaperTrainingOptions).recognize_enhanced:
        step.say("nothing to do: paper_training.conf has --recognize-enhanced=false")
        return
    options = step.conf.load("paper_decoding", DecodingOptions)

    def evidence(shard: Shard) -> Evidence:
        mean, variance = (
            shard.archive(enhanced_dir / shard.set / name) for name in ("mean.scp", "var.scp")
        )
        return Evidence(
            speaker_dir(model_dir, shard), options, mean, variance, LipArchives.of(shard)
        )

    trials, tests = defaultdict(list), []
    for shard in step.shards(data_dirs):
        if not is_dev(shard.set):
            tests.append(shard)
        elif options.candidate_weights:
            text = shard.pick(shard.data.text)
            trials[shard.set].append(
                step.add(try_weights, shard, evidence=evidence(shard), text=text)
            )
    step.run()

    tuned = {
        system: choose_weights(step, decode_dir / system, {s.set for s in tests}, trials, options)
        for system in COUPLED_SYSTEMS
    }
    for shard in tests:
        weights = {system: tuned[system][shard.set] for system in COUPLED_SYSTEMS}
        job = step.add(decode, shard, evidence=evidence(shard), weights=weights)
        for system in ("twin_audio", *COUPLED_SYSTEMS):
            job.into(decode_dir / system / shard.set, system)
    step.run()


if __name__ == "__main__":
    run_alone(main)
