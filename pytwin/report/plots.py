"""The page's charts, as SVG."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator
from numpy.typing import ArrayLike

from pytwin.arrays import Floats
from pytwin.report.options import ReportOptions
from pytwin.report.pictures import figure
from pytwin.report.scores import ACCURACY, METRICS, Scoreboard

_COLUMNS = 3
# Told apart by readers with any common form of colour blindness (Okabe and Ito).
_COLOURS = {
    "noisy": "#777777",
    "logmmse": "#0072b2",
    "twin": "#d55e00",
    "audio": "#777777",
    "video": "#009e73",
    "av": "#0072b2",
    "twin_audio": "#e69f00",
    "twin_av_ml": "#cc79a7",
    "twin_av_sd": "#d55e00",
    "twin_av": "#d55e00",
}


def against_snr(board: Scoreboard, metric: str, options: ReportOptions) -> bytes:
    """A panel for each noise and a line for each system, with its confidence band."""
    noises = sorted({condition.noise for condition in board.noisy})
    with figure(10.5, 2.6 * _rows(len(noises))) as canvas:
        panels = _panels(canvas, len(noises), METRICS[metric].title, share_y=True)
        for noise, axes in zip(noises, panels, strict=True):
            if metric == ACCURACY:
                _stretch_towards_100(axes)
            conditions = [condition for condition in board.noisy if condition.noise == noise]
            for system in board.systems(metric):
                scores = {c.snr: s for c in conditions if (s := board.pooled(metric, system, [c]))}
                snrs, values = list(scores), [score.value for score in scores.values()]
                bounds = np.reshape([s.interval(options) for s in scores.values()], (-1, 2))
                (line,) = axes.plot(snrs, values, "o-", ms=4, c=_COLOURS.get(system), label=system)
                axes.fill_between(snrs, *bounds.T, color=line.get_color(), alpha=0.15, lw=0)
                axes.vlines(snrs, *bounds.T, color=line.get_color(), lw=1)
            axes.set(title=noise, xlabel="SNR (dB)", xticks=[c.snr for c in conditions])
        canvas.legend(*panels[0].get_legend_handles_labels(), loc="center right")
        return _svg(canvas)


def against_pass(curves: Mapping[str, Mapping[str, Sequence[float]]]) -> bytes:
    """A panel for each HMM set and a line for each speaker."""
    with figure(10.5, 2.6 * _rows(len(curves))) as canvas:
        panels = _panels(canvas, len(curves), "Log-likelihood a frame", share_y=False)
        for (name, speakers), axes in zip(curves.items(), panels, strict=True):
            for speaker, values in speakers.items():
                axes.plot(range(1, len(values) + 1), values, "o-", ms=3, label=speaker)
            axes.set(title=name, xlabel="Pass")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        if len(panels[0].lines) <= 10:  # beyond that the colours repeat
            canvas.legend(*panels[0].get_legend_handles_labels(), loc="center right")
        return _svg(canvas)


def _stretch_towards_100(axes: Axes) -> None:
    """A logarithmic axis for the error rate plus 2, which parts the good recognisers' lines."""
    axes.set_yscale("function", functions=(_stretch, lambda y: 102 - np.exp(-np.asarray(y))))
    axes.yaxis.set_major_locator(FixedLocator([0, 50, 70, 80, 90, 95, 98, 100]))


def _stretch(accuracy: ArrayLike) -> Floats:
    return np.asarray(-np.log(np.maximum(102 - np.asarray(accuracy), 0.1)))


def _rows(panels: int) -> int:
    return -(-panels // _COLUMNS)


def _panels(canvas: Figure, count: int, y_label: str, share_y: bool) -> list[Axes]:
    rows, columns = _rows(count), min(count, _COLUMNS)
    # Fixed margins, since an automatic layout would draw everything twice.
    margins = {"left": 0.07, "right": 0.87, "bottom": 0.18 / rows, "top": 1 - 0.11 / rows}
    grid = canvas.add_gridspec(rows, columns, wspace=0.22, hspace=0.45, **margins)
    panels: list[Axes] = []
    for index in range(count):
        shared = panels[0] if panels and share_y else None
        panels.append(canvas.add_subplot(grid[index], sharey=shared))
        panels[-1].grid(color="#e7e9ed")
        panels[-1].set(axisbelow=True, ylabel=y_label if index % columns == 0 else "")
    return panels


def _svg(canvas: Figure) -> bytes:
    buffer = io.BytesIO()
    canvas.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return buffer.getvalue()
