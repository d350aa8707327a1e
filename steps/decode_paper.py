#!/usr/bin/env python3
"""Recognise from audio, from video and with the coupled HMM: DECODE_DIR/{audio,video,av}/SET.

The coupled HMM's stream weight is tuned on the dev set of the same noise and SNR, if one is given.
Its folder also gets states.scp, the most probable twin-HMM state of each frame, for the enhancer.
Example: steps/decode_paper.py exp/model exp/decode data/dev data/dev_* data/test_*
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pytwin.io.archive import ArchiveReader
from pytwin.io.model import load
from pytwin.paper.enhancement import most_probable_states
from pytwin.paper.model import PaperModel
from pytwin.paper.options import DecodingOptions, PaperTrainingOptions
from pytwin.paper.stream import VideoScores
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.stages.inputs import LipArchives, speaker_dir
from pytwin.stages.outputs import write_words
from pytwin.stages.stream_weights import choose_weights, errors_by_weight, is_dev


def try_weights(
    out: Output,
    model_dir: Path,
    features: ArchiveReader,
    lips: LipArchives,
    text: dict[str, tuple[str, ...]],
    options: DecodingOptions,
) -> None:
    model = replace(load(PaperModel, model_dir), decoding=options)
    decoder = model.decoder()
    for utterance, words in text.items():
        scores = model.audio.scores(features[utterance])
        video = VideoScores.of(lips[utterance], model.video)
        out.row("av", utterance, errors_by_weight(decoder, scores, video, words))


def decode(
    out: Output,
    model_dir: Path,
    features: ArchiveReader,
    lips: LipArchives,
    options: DecodingOptions,
    single_streams: bool,
) -> None:
    model = replace(load(PaperModel, model_dir), decoding=options)
    decoder = model.decoder()
    for utterance, rec in features.items():
        scores, video = model.audio.scores(rec), VideoScores.of(lips[utterance], model.video)
        hypotheses = {"av": decoder.from_both(scores, video, options.audio_weight)}
        if single_streams:
            hypotheses["audio"] = decoder.from_audio_features(rec)
            hypotheses["video"] = decoder.from_video(video)
        for system, spans in hypotheses.items():
            write_words(out, system, utterance, spans, model.framing)
        states = most_probable_states(model.audio.hmm, scores, hypotheses["av"])
        out.matrix("av/states", utterance, states)


def main(step: Step, model_dir: Path, decode_dir: Path, *data_dirs: Path) -> None:
    options = step.conf.load("paper_decoding", DecodingOptions)
    shards = step.shards(data_dirs)

    trials = defaultdict(list)
    for shard in shards:
        if is_dev(shard.set) and options.candidate_weights:
            job = step.add(
                try_weights,
                shard,
                model_dir=speaker_dir(model_dir, shard),
                features=shard.archive("feats.scp"),
                lips=LipArchives.of(shard),
                text=shard.pick(shard.data.text),
                options=options,
            )
            trials[shard.set].append(job)
    step.run()

    # Only the second pass, which tunes weights of its own, needs the dev sets' states.
    if not step.conf.load("paper_training", PaperTrainingOptions).recognize_enhanced:
        shards = [shard for shard in shards if not is_dev(shard.set)]
    weights = choose_weights(step, decode_dir / "av", {s.set for s in shards}, trials, options)
    for shard in shards:
        job = step.add(
            decode,
            shard,
            model_dir=speaker_dir(model_dir, shard),
            features=shard.archive("feats.scp"),
            lips=LipArchives.of(shard),
            options=replace(options, audio_weight=weights[shard.set]),
            single_streams=not is_dev(shard.set),
        )
        for system in ("av",) if is_dev(shard.set) else ("audio", "video", "av"):
            job.into(decode_dir / system / shard.set, system)
    step.run()


if __name__ == "__main__":
    run_alone(main)
