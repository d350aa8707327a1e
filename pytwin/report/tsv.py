"""results.tsv and results_by_speaker.tsv."""

import csv
from collections.abc import Iterator
from pathlib import Path

from pytwin.report.scores import METRICS, Scoreboard

COLUMNS = ("system", "noise", "snr", "metric", "value", "count")


def write_results(path: Path, board: Scoreboard) -> None:
    _write(path, [COLUMNS, *_rows(board, None)])


def write_results_by_speaker(path: Path, board: Scoreboard) -> None:
    rows = [
        (_as_text(speaker), *row) for speaker in board.speakers for row in _rows(board, speaker)
    ]
    _write(path, [("speaker", *COLUMNS), *rows])


def _rows(board: Scoreboard, speaker: str | None) -> Iterator[tuple[str, ...]]:
    for metric in METRICS:
        for system in board.systems(metric):
            for condition in board.conditions:
                if score := board.pooled(metric, system, [condition], speaker):
                    names = (_as_text(system), _as_text(condition.noise), f"{condition.snr:g}")
                    yield (*names, metric, f"{score.value:.4f}", str(score.count))


def _as_text(name: str) -> str:
    """Keep a spreadsheet from taking a name for a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def _write(path: Path, rows: list[tuple[str, ...]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
