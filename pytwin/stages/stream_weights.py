"""Tuning the papers' stream weight for each noise condition, on its dev set."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from pytwin.arrays import Floats
from pytwin.hmm.language import SILENCE
from pytwin.io.text import write_lines
from pytwin.metrics.accuracy import word_errors
from pytwin.paper.decoder import Decoder, best_weight
from pytwin.paper.options import DecodingOptions
from pytwin.paper.stream import VideoScores
from pytwin.recipe.job import Job
from pytwin.recipe.layout import set_condition
from pytwin.recipe.step import Step


def is_dev(set_name: str) -> bool:
    return set_name.partition("_")[0] == "dev"


def errors_by_weight(
    decoder: Decoder, scores: Floats, video: VideoScores, reference: Sequence[str]
) -> str:
    """One sentence's word errors under each candidate weight, as a row of a table."""
    counts = []
    for weight in decoder.options.candidate_weights:
        spans = decoder.from_both(scores, video, weight)
        counts.append(word_errors(reference, [s.word for s in spans if s.word != SILENCE]).errors)
    return " ".join(map(str, counts))


def choose_weights(
    step: Step,
    folder: Path,
    set_names: Iterable[str],
    trials: Mapping[str, Sequence[Job]],
    options: DecodingOptions,
) -> dict[str, float]:
    """The audio weight of each set, which is also recorded in FOLDER/SET/audio_weight.

    `trials` holds each dev set's finished jobs, whose table named like `folder` has the rows of
    `errors_by_weight`. All speakers share a weight; a set without a dev set gets the default.
    """
    dev_sets = {set_condition(name): name for name in trials}
    weights = {}
    for name in set_names:
        weight, origin = options.audio_weight, "the default"
        if dev := dev_sets.get(set_condition(name)):
            rows = [row.split() for job in trials[dev] for row in job.table(folder.name).values()]
            errors = np.array(rows, int).sum(axis=0).tolist()
            weight = best_weight(options.candidate_weights, errors)
            origin = f"tuned on {dev}; errors by weight: "
            origin += " ".join(map("{:g}:{}".format, options.candidate_weights, errors))
        with step.writing(folder / name) as scratch:
            write_lines(scratch / "audio_weight", [f"{weight:g}  # {origin}"])
        weights[name] = weight
    step.say(f"{folder.name}: stream weights are tuned per condition on {len(trials)} dev sets")
    return weights
