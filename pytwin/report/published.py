"""A paper's figures, from a recipe's conf/published.tsv, to stand beside ours."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pytwin.errors import InputError
from pytwin.io.text import parse_number, read_lines
from pytwin.report.scores import METRICS, Condition

PUBLISHED = "published.tsv"


class Published:
    """A table with the columns `noise snr METRIC:SYSTEM...`, or no figures without a path."""

    def __init__(self, path: Path | None):
        self._figures: dict[tuple[str, Condition], tuple[str, float]] = {}
        lines = read_lines(path) if path else []
        rows = [(n, line.lower().split()) for n, line in lines if not line.startswith("#")]
        for number, fields in rows[1:]:
            where, header = f"{path}:{number}", rows[0][1]
            if header[:2] != ["noise", "snr"] or len(fields) != len(header):
                raise InputError(f"{where}: expected one field under each of 'noise snr ...'")
            snr = float("inf") if fields[1] == "inf" else parse_number(fields[1], where)
            for column, text in zip(header[2:], fields[2:], strict=True):
                value = parse_number(text.removesuffix("*"), where)
                for noise in fields[0].split(","):
                    self._figures[column, Condition(noise, snr)] = text, value

    def figure(self, metric: str, system: str, conditions: Sequence[Condition]) -> str | None:
        """The figure as printed, or the mean of several; None unless the paper has them all."""
        keys = [(f"{metric}:{system}", Condition(c.noise.lower(), c.snr)) for c in conditions]
        if any(key not in self._figures for key in keys):
            return None
        texts, values = zip(*(self._figures[key] for key in keys), strict=True)
        return texts[0] if len(keys) == 1 else f"{fmean(values):.{METRICS[metric].decimals}f}"
