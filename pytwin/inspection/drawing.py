"""Panels as a picture file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from pytwin.inspection.panels import Heatmap, Labelled, Mouths, Panel
from pytwin.report.pictures import COLOUR_MAP, RANGE_DB, figure


def save_plot(path: Path, title: str, panels: Sequence[Panel]) -> None:
    heights = [0.5 * panel.rows if isinstance(panel, Mouths) else 2.6 for panel in panels]
    with figure(10, sum(heights) + 0.6) as canvas:
        canvas.set_layout_engine("constrained")
        canvas.suptitle(title)
        grid = canvas.add_gridspec(len(panels), height_ratios=heights)
        for index, panel in enumerate(panels):
            _draw(canvas.add_subplot(grid[index]), panel)
        canvas.savefig(path, dpi=110)


def _draw(axes: Axes, panel: Panel) -> None:
    match panel:
        case Mouths(strip, rows):
            axes.imshow(np.vstack(np.hsplit(strip, rows)), cmap="gray")
            axes.set_axis_off()
        case Labelled(inner, words):
            _draw(axes, inner)
            for word, start, end in words:
                axes.axvspan(start, end, fill=False, edgecolor="#56b4e9", linewidth=0.8)
                place = (start + end) / 2, 1.02
                axes.text(*place, word, ha="center", transform=axes.get_xaxis_transform())
        case Heatmap(values, across, up, unit, size):
            axes.set(xlabel=across, ylabel=up)
            if values.ndim == 1:
                axes.plot(values, drawstyle="steps-post")
                axes.margins(x=0)
                return
            width, height = size or values.shape
            image = axes.imshow(
                values.T,
                COLOUR_MAP,
                vmin=float(np.nanmax(values)) - RANGE_DB if unit == "dB" else None,
                origin="lower",
                aspect="auto",
                interpolation="nearest",
                extent=(0, width, 0, height),
            )
            axes.figure.colorbar(image, ax=axes, label=unit, pad=0.01)
