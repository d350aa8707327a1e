"""The kinds of picture that an entry can have. A plot stacks one or more of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytwin.arrays import Floats, Pixels


@dataclass(frozen=True)
class Heatmap:
    """(columns, rows) values, drawn with the first axis across, or as a line if there is one."""

    values: Floats
    across: str
    up: str
    unit: str = ""
    size: tuple[float, float] | None = None  # of the axes in their units; default: the shape


@dataclass(frozen=True)
class Labelled:
    """A panel with words above it: (word, start, end) along its horizontal axis."""

    panel: Heatmap
    words: Sequence[tuple[str, float, float]]


@dataclass(frozen=True)
class Mouths:
    """Crops side by side, in `rows` rows."""

    strip: Pixels
    rows: int


Panel = Heatmap | Labelled | Mouths
