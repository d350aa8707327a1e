#!/usr/bin/env python3
"""Enhance hard cases beside log-MMSE, or switch off the default system's parts one at a time.

Uses a speaker's model, sentences and noises from a work dir that has been through stage 4, and
prints a tab-separated table. The sentences need word times (words.ctm).
Example: utils/probe_model.py hard-cases egs/grid --strangers other_speakers/*.mpg
"""

import argparse
from pathlib import Path

from pytwin.console import Parser, one_line_errors
from pytwin.errors import InputError
from pytwin.recipe.threads import limit_threads


def parse_arguments() -> argparse.Namespace:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add("table", choices=("hard-cases", "ablations"))
    add("work_dir", type=Path)
    add("--speaker", default="s01", help="(default: %(default)s)")
    add("--set", choices=("dev", "test_clean"), default="dev", help="(default: %(default)s)")
    add("--strangers", type=Path, nargs="+", default=[], metavar="FILE", help="others' videos")
    arguments: argparse.Namespace = parser.parse_args()
    return arguments


def probe(table: str, work_dir: Path, speaker: str, set_name: str, strangers: list[Path]) -> None:
    from pytwin.adaptive.model import AdaptiveModel
    from pytwin.benchmark.probes import MEASURES, Clip, Prober
    from pytwin.dsp.conditioning import Conditioning
    from pytwin.dsp.gains import PriorSnrOptions
    from pytwin.dsp.imcra import ImcraOptions
    from pytwin.dsp.logmmse import logmmse
    from pytwin.io.archive import read_matrix
    from pytwin.io.audio import read_audio
    from pytwin.io.datadir import DataDir
    from pytwin.io.lips import read_lips
    from pytwin.io.media import read_mono
    from pytwin.io.model import load, load_model
    from pytwin.recipe.conf import default_conf
    from pytwin.stages.inputs import LipArchives
    from pytwin.video.lips import LipOptions

    limit_threads()
    model_dir, data = (
        work_dir / "exp/model" / speaker,
        DataDir(work_dir / "data" / set_name, work_dir),
    )
    model, conf = load_model(model_dir), default_conf(model_dir / "conf")
    framing, rate = model.framing, model.framing.sample_rate
    lips = LipArchives(data.archive("lips.scp"), data.archive("lips_presence.scp"))
    clips = [
        Clip(read_audio(Path(data.audio(key).location), rate), lips[key], data.word_times[key])
        for key in data.spk2utt.get(speaker, ())
        if data.word_times.get(key)
    ]
    if not clips:
        raise InputError(f"{data.path}: no sentence of {speaker} has word times")
    half = "dev.vec" if set_name == "dev" else "test.vec"
    noises = [
        *work_dir.glob(f"exp/noise/*/*/{half}"),
        *work_dir.glob(f"exp/noise/*/*/{speaker}/{half}"),
    ]
    prober = Prober(clips, [read_matrix(path) for path in sorted(noises)], framing)

    if table == "ablations":
        print("variant", *MEASURES, "accuracy", sep="\t")
        for name, quality, accuracy in prober.ablations(load(AdaptiveModel, model_dir)):
            print(name, *(f"{value:.3f}" for value in quality), f"{accuracy:.2f}", sep="\t")
        return

    def stranger(path: Path) -> Clip:
        audio = conf.load("import", Conditioning).apply(read_mono(path, rate), rate)
        times = framing.times(framing.num_frames(len(audio)))
        return Clip(audio, read_lips(path, conf.load("lips", LipOptions)).at(times))

    settings = framing, conf.load("imcra", ImcraOptions), conf.load("logmmse", PriorSnrOptions)
    print("case", "count", *(f"{s}_{m}" for s in ("twin", "logmmse") for m in MEASURES), sep="\t")
    for name, count, ours, theirs in prober.hard_cases(
        model, lambda noisy: logmmse(noisy, *settings), [stranger(path) for path in strangers]
    ):
        print(name, count, *(f"{value:.3f}" for value in (*ours, *theirs)), sep="\t")


if __name__ == "__main__":
    with one_line_errors("probe_model.py"):
        given = parse_arguments()
        probe(given.table, given.work_dir, given.speaker, given.set, given.strangers)
