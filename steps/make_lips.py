#!/usr/bin/env python3
"""Extract lip features at the audio frame times: lips.scp and lips_presence.scp.

Each video is decoded once; a noisy set points at the features of its clean set beside it.
An utterance without a usable face gets presence 0, and is listed in the file `faceless`.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from pytwin.dsp.stft import Framing
from pytwin.errors import InputError
from pytwin.io.datadir import DataDir, Source
from pytwin.io.text import read_table
from pytwin.recipe.layout import set_condition
from pytwin.recipe.output import Output
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step
from pytwin.video.lips import LipOptions, LipTrack


def extract_lips(
    out: Output,
    videos: dict[str, Source | None],
    wavs: dict[str, Path],
    framing: Framing,
    options: LipOptions,
) -> None:
    from pytwin.io.audio import read_audio
    from pytwin.io.lips import read_lips

    out.lines("faceless", [])
    for key, video in videos.items():
        track, reason = LipTrack.from_crops([], options), "video.scp has no entry"
        if video:
            try:
                track = read_lips(Path(video.location), options, video.start, video.end or np.inf)
                reason = "no frontal face was found"
            except InputError as error:
                reason = str(error).removeprefix(f"{video.location}: ")
        num_frames = framing.num_frames(len(read_audio(wavs[key], framing.sample_rate)))
        lips = track.at(framing.times(num_frames))
        out.matrix("lips", key, lips.features)
        out.matrix("lips_presence", key, lips.presence)
        if not lips.presence.any():
            out.row("faceless", key, reason)


def clean_set(data_dir: Path) -> Path:
    """The set that a noisy one was mixed from; any other set is its own."""
    try:
        if set_condition(data_dir.name)[0] == "clean":
            return data_dir
    except InputError:
        return data_dir
    return data_dir.with_name("dev" if data_dir.name.startswith("dev") else "test_clean")


def report_faceless(step: Step, data_dir: Path) -> None:
    faceless = read_table(data_dir / "faceless")
    for speaker, keys in DataDir(data_dir).spk2utt.items():
        if data_dir.name == "train" and all(key in faceless for key in keys):
            raise InputError(
                f"speaker {speaker} has no usable training video ({keys[0]}: {faceless[keys[0]]}); "
                "if they show only the mouth, set --region=whole in lips.conf"
            )
    if faceless:
        step.say(f"{len(faceless)} utterance(s) go on without lips; see {data_dir / 'faceless'}")


def main(step: Step, *data_dirs: Path) -> None:
    framing, options = step.conf.load("framing", Framing), step.conf.load("lips", LipOptions)
    users = defaultdict(list)
    for data_dir in data_dirs:
        users[clean_set(data_dir)].append(data_dir)
    for shard in step.shards(users):
        videos = {key: shard.data.video(key) for key in shard.utterances}
        job = step.add(
            extract_lips, shard, videos=videos, wavs=shard.wavs(), framing=framing, options=options
        )
        for data_dir in dict.fromkeys([shard.data.path, *users[shard.data.path]]):
            job.into(data_dir)
    step.run()
    for data_dir in users:
        report_faceless(step, data_dir)


if __name__ == "__main__":
    run_alone(main)
