"""The picture as the lip front end takes it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytwin.arrays import Pixels


@dataclass(frozen=True)
class Frame:
    """An upright grey image, (rows, columns), and its time in seconds from the first sample."""

    time: float
    image: Pixels


def blocks(frames: Iterable[Frame], seconds: float) -> Iterator[list[Frame]]:
    """Consecutive frames of one size in lists that span at most `seconds`."""
    block: list[Frame] = []
    for frame in frames:
        if block and (
            frame.time - block[0].time > seconds or frame.image.shape != block[0].image.shape
        ):
            yield block
            block = []
        block.append(frame)
    if block:
        yield block
