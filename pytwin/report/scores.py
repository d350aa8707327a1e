"""Every sentence's scores, by metric, system and condition."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pytwin.arrays import Bools, Floats, Ints
from pytwin.io.text import read_table
from pytwin.metrics.accuracy import WordErrors
from pytwin.metrics.statistics import bootstrap_interval
from pytwin.recipe.layout import set_condition
from pytwin.report.options import ReportOptions

ACCURACY = "accuracy"
# Baselines first. Any other system follows in alphabetical order.
SYSTEMS = {
    "noisy": "the unprocessed input",
    "logmmse": "the log-MMSE estimator",
    "twin": "the twin-HMM enhancer",
    "audio": "recognition from the sound",
    "video": "from the lips",
    "av": "from both",
    "twin_audio": "from the enhanced sound",
    "twin_av_ml": "from the enhanced sound and the lips",
    "twin_av_sd": "the same, using the enhancer's uncertainty",
    "twin_av": "the final transcript, from all streams",
}


class Metric(NamedTuple):
    title: str
    decimals: int


METRICS = {
    "segsnr": Metric("Segmental SNR (dB)", 2),
    "pesq": Metric("PESQ", 2),
    "pesq_lqo": Metric("PESQ (MOS-LQO)", 2),
    "stoi": Metric("STOI", 3),
    ACCURACY: Metric("Word accuracy (%)", 2),
}
# MOS-LQO only rescales PESQ, so it is left to the tsv files.
SHOWN_METRICS = ("segsnr", "pesq", "stoi", ACCURACY)


def in_order(systems: Collection[str]) -> list[str]:
    return [s for s in SYSTEMS if s in systems] + sorted(set(systems) - set(SYSTEMS))


class Condition(NamedTuple):
    noise: str
    snr: float

    @property
    def is_noisy(self) -> bool:
        return math.isfinite(self.snr)

    def __str__(self) -> str:
        return f"{self.noise}, {self.snr:g} dB" if self.is_noisy else self.noise


@dataclass(frozen=True)
class Score:
    """A mean, kept by sentence so that it can be pooled and resampled. Arrays are (sentences,)."""

    sums: Floats
    weights: Floats  # words for an accuracy, otherwise 1; 0 where the score is missing
    missing: Ints

    @staticmethod
    def from_values(values: Iterable[float]) -> "Score":
        array = np.fromiter(values, float)
        known = np.isfinite(array)
        return Score(np.where(known, array, 0), known.astype(float), (~known).astype(int))

    @staticmethod
    def from_errors(sentences: Sequence[WordErrors]) -> "Score":
        words, errors = np.array([(each.words, each.errors) for each in sentences], float).T
        return Score(100 * (words - errors), words, np.zeros(len(words), int))

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.sums + other.sums, self.weights + other.weights, self.missing + other.missing
        )

    def __getitem__(self, sentences: Bools) -> "Score":
        return Score(self.sums[sentences], self.weights[sentences], self.missing[sentences])

    @property
    def value(self) -> float:
        return float(self.sums.sum() / self.weights.sum()) if self.weights.any() else math.nan

    @property
    def count(self) -> int:
        """The sentences that have their score."""
        return int(np.count_nonzero(self.missing == 0))

    def interval(self, options: ReportOptions) -> tuple[float, float]:
        return bootstrap_interval(
            self.sums,
            self.weights,
            confidence=options.confidence,
            replicates=options.bootstrap_replicates,
        )


class ScoreFile(NamedTuple):
    """A table by utterance: of one number, or of the counts of WordErrors for ACCURACY."""

    metric: str
    system: str
    set_name: str
    path: Path


class Scoreboard:
    """The scores of one test set's sentences under all conditions."""

    def __init__(self, utt2spk: Mapping[str, str], files: Iterable[ScoreFile]):
        self.utterances = list(utt2spk)
        self.speakers = sorted(set(utt2spk.values()))
        self._speaker_of = np.array(list(utt2spk.values()))
        self.scores = {
            (file.metric, file.system, Condition(*set_condition(file.set_name))): self._read(file)
            for file in files
        }
        found = {condition for _, _, condition in self.scores}
        self.conditions = sorted(found, key=lambda c: (not c.is_noisy, c.noise, -c.snr))
        self.noisy = [condition for condition in self.conditions if condition.is_noisy]

    def systems(self, metric: str) -> list[str]:
        return in_order({system for name, system, _ in self.scores if name == metric})

    def pooled(
        self, metric: str, system: str, conditions: Sequence[Condition], speaker: str | None = None
    ) -> Score | None:
        """The score over these conditions, or None unless the system has them all."""
        keys = [(metric, system, condition) for condition in conditions]
        if not keys or any(key not in self.scores for key in keys):
            return None
        score = sum((self.scores[key] for key in keys[1:]), self.scores[keys[0]])
        return score if speaker is None else score[self._speaker_of == speaker]

    def _read(self, file: ScoreFile) -> Score:
        table = read_table(file.path)
        rows = [table[utterance] for utterance in self.utterances]
        if file.metric == ACCURACY:
            return Score.from_errors([WordErrors(*map(int, row.split())) for row in rows])
        return Score.from_values(map(float, rows))
