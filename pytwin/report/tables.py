"""The result tables in each layout, as text that Markdown and HTML both show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytwin.metrics.statistics import fisher_exact
from pytwin.report.options import ReportOptions
from pytwin.report.published import Published
from pytwin.report.scores import (
    ACCURACY,
    METRICS,
    SHOWN_METRICS,
    SYSTEMS,
    Condition,
    Score,
    Scoreboard,
)

NO_SCORE = "-"
_ENHANCERS = ("noisy", "logmmse", "twin")


class Cell(NamedTuple):
    text: str
    aside: str = ""  # an interval or the paper's figure


@dataclass(frozen=True)
class Table:
    """Each row is a label and its cells. `header` names the labels' column too."""

    title: str
    note: str
    header: list[str]
    rows: list[tuple[str, list[Cell]]]


class Column(NamedTuple):
    metric: str
    system: str
    baseline: str | None = None  # the system that Fisher's test compares it with


class Tables:
    def __init__(self, board: Scoreboard, options: ReportOptions, published: Published):
        self._board = board
        self._options = options
        self._published = published

    def by_condition(self) -> list[Table]:
        """The tables of the configured layout."""
        layouts = {
            "default": self._default,
            "icassp2013": self._icassp2013,
            "interspeech2013": self._interspeech2013,
        }
        return [table for table in layouts[self._options.layout]() if len(table.header) > 1]

    def summary(self) -> list[Table]:
        """Each system's means over the noisy conditions, with intervals."""
        board = self._board
        conditions = board.noisy or board.conditions
        note = (
            f"Means over {self._described(conditions)}, with {self._options.confidence:.0%} "
            "bootstrap intervals over the sentences."
        )
        quality = [metric for metric in SHOWN_METRICS if metric != ACCURACY]
        enhancers = [
            (system, [self._with_interval(Column(m, system), conditions) for m in quality])
            for system in board.systems("pesq")
        ]
        groups = {"In noise": board.noisy, "Clean": [c for c in board.conditions if not c.is_noisy]}
        recognisers = []
        for column in self._columns(ACCURACY):
            cells = [self._with_interval(column, group) for group in groups.values()]
            recognisers.append((column.system, [*cells, self._worst(column)]))
        header = ["System", *groups, "Worst condition"]
        tables = [
            Table("Enhancement", note, ["System", *(METRICS[m].title for m in quality)], enhancers),
            Table(
                "Recognition",
                "Word accuracy in percent, with the same intervals.",
                header,
                recognisers,
            ),
        ]
        return [table for table in tables if table.rows]

    def by_speaker(self) -> list[Table]:
        board = self._board
        conditions = board.noisy or board.conditions
        tables = []
        for metric in filter(board.systems, SHOWN_METRICS):
            systems = board.systems(metric)
            rows = [
                (
                    speaker,
                    [_cell(metric, board.pooled(metric, s, conditions, speaker)) for s in systems],
                )
                for speaker in board.speakers
            ]
            note = f"Means over {self._described(conditions)}."
            tables.append(Table(METRICS[metric].title, note, ["Speaker", *systems], rows))
        return tables

    def glossary(self) -> dict[str, str]:
        present = {system for _, system, _ in self._board.scores}
        return {system: meaning for system, meaning in SYSTEMS.items() if system in present}

    def missing(self) -> str:
        """A sentence that counts the scores which could not be computed."""
        counts = []
        for metric in SHOWN_METRICS:
            for system in self._board.systems(metric):
                scores = [s for key, s in self._board.scores.items() if key[:2] == (metric, system)]
                if count := sum(int(score.missing.sum()) for score in scores):
                    total = len(scores) * len(self._board.utterances)
                    counts.append(f"{metric} of {system}, {count} of {total}")
        if not counts:
            return "No score is missing."
        return f"Scores that could not be computed are left out of the means: {'; '.join(counts)}."

    def _default(self) -> list[Table]:
        return [
            self._table(METRICS[metric].title, "", self._columns(metric), self._with_interval)
            for metric in SHOWN_METRICS
        ]

    def _icassp2013(self) -> list[Table]:
        columns = [Column(m, s) for m in SHOWN_METRICS if m != ACCURACY for s in _ENHANCERS]
        columns += [Column(ACCURACY, "audio"), Column(ACCURACY, "av")]
        title = "Table 1: segmental SNR (dB), PESQ, STOI and word accuracy (%)"
        note = "The paper's figures are in brackets."
        return [self._table(title, note, columns, self._with_paper), self._others(columns)]

    def _interspeech2013(self) -> list[Table]:
        audio = [Column(ACCURACY, "audio"), Column(ACCURACY, "twin_audio", "audio")]
        audio_visual = [Column(ACCURACY, "av")]
        audio_visual += [Column(ACCURACY, system, "av") for system in ("twin_av_ml", "twin_av_sd")]
        note = (
            "The paper's figures are in brackets. A star marks a result that is better than the "
            "first column's, the ETSI front end, by Fisher's exact test (two-sided) at "
            f"p = {self._options.significance_level:g}."
        )
        rules = [Column(ACCURACY, "twin_av_ml"), Column(ACCURACY, "twin_av_sd", "twin_av_ml")]
        return [
            self._table("Table 1: audio-only word accuracy (%)", note, audio, self._with_paper),
            self._table(
                "Table 2: audio-visual word accuracy (%)",
                note,
                audio_visual,
                self._with_paper,
                overall=True,
            ),
            self._table(
                "Significance decoding against maximum likelihood",
                "Word accuracy in percent, with the p-value of the same test between the two.",
                rules,
                self._with_p_value,
            ),
            self._others(audio + audio_visual),
        ]

    def _others(self, shown: Sequence[Column]) -> Table:
        # The lips are the same in all conditions, so the summary says all about them.
        taken = {"video", *(column.system for column in shown)}
        columns = [column for column in self._columns(ACCURACY) if column.system not in taken]
        return self._table("Other recognisers: word accuracy (%)", "", columns, self._plain)

    def _columns(self, metric: str) -> list[Column]:
        return [Column(metric, system) for system in self._board.systems(metric)]

    def _table(
        self,
        title: str,
        note: str,
        columns: Sequence[Column],
        cell: Callable[[Column, Sequence[Condition]], Cell],
        overall: bool = False,
    ) -> Table:
        board = self._board
        groups = [(str(condition), [condition]) for condition in board.conditions]
        if board.noisy:
            groups.append(("Mean in noise", board.noisy))
        if overall:
            groups.append(("Mean of all", board.conditions))
        mixed = len({column.metric for column in columns}) > 1
        header = [f"{c.metric} {c.system}" if mixed else c.system for c in columns]
        rows = [(label, [cell(column, group) for column in columns]) for label, group in groups]
        return Table(title, note, ["Condition", *header], rows)

    def _score(self, column: Column, conditions: Sequence[Condition]) -> Score | None:
        return self._board.pooled(column.metric, column.system, conditions)

    def _plain(self, column: Column, conditions: Sequence[Condition]) -> Cell:
        return _cell(column.metric, self._score(column, conditions))

    def _with_interval(self, column: Column, conditions: Sequence[Condition]) -> Cell:
        score = self._score(column, conditions)
        low, high = score.interval(self._options) if score else (math.nan, math.nan)
        bounds = f"[{_number(column.metric, low)}, {_number(column.metric, high)}]"
        return _cell(column.metric, score, "" if math.isnan(low) else bounds)

    def _with_paper(self, column: Column, conditions: Sequence[Condition]) -> Cell:
        text = self._plain(column, conditions).text
        gain, p_value = self._against_baseline(column, conditions)
        star = "*" if gain > 0 and p_value < self._options.significance_level else ""
        figure = self._published.figure(column.metric, column.system, conditions)
        return Cell(text + star, f"({figure})" if figure else "")

    def _with_p_value(self, column: Column, conditions: Sequence[Condition]) -> Cell:
        _, p_value = self._against_baseline(column, conditions)
        aside = "" if math.isnan(p_value) else f"(p = {p_value:.2g})"
        return Cell(self._plain(column, conditions).text, aside)

    def _against_baseline(
        self, column: Column, conditions: Sequence[Condition]
    ) -> tuple[float, float]:
        """The gain in accuracy and its p-value; NaN without a baseline."""
        ours = self._score(column, conditions)
        theirs = self._board.pooled(column.metric, column.baseline or "", conditions)
        if not (ours and theirs):
            return math.nan, math.nan
        return ours.value - theirs.value, fisher_exact(*_wrong_of(ours), *_wrong_of(theirs))

    def _worst(self, column: Column) -> Cell:
        scores = {c: score for c in self._board.conditions if (score := self._score(column, [c]))}
        worst = min(scores, key=lambda condition: scores[condition].value)
        differ = any(score.value != scores[worst].value for score in scores.values())
        return _cell(column.metric, scores[worst], f"({worst})" if differ else "")

    @staticmethod
    def _described(conditions: Sequence[Condition]) -> str:
        if len(conditions) == 1:
            return f"the condition {conditions[0]}"
        return f"the {len(conditions)} noisy conditions"


def _wrong_of(accuracy: Score) -> tuple[int, int]:
    """Wrong words and all words. Insertions can't make more than all of them wrong."""
    words = round(accuracy.weights.sum())
    return min(words, words - round(accuracy.sums.sum() / 100)), words


def _number(metric: str, value: float) -> str:
    return f"{value:z.{METRICS[metric].decimals}f}" if math.isfinite(value) else NO_SCORE


def _cell(metric: str, score: Score | None, aside: str = "") -> Cell:
    return Cell(_number(metric, score.value) if score else NO_SCORE, aside)
