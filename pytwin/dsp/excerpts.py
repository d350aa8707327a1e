"""Overlapping excerpts of a long signal, and the cross-fades that join their results."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from pytwin.arrays import Floats


@dataclass(frozen=True)
class Excerpt:
    """Samples `start` to `end`, of which it shares `head` and `tail` with its neighbours."""

    start: int
    end: int
    head: int
    tail: int

    def weights(self) -> Floats:
        """(end - start,). Those of all excerpts add up to 1.

        The outer quarter of an overlap gets none, since a model sees too little context there.
        """
        weights = np.ones(self.end - self.start, np.float32)
        weights[: self.head] *= _fade_in(self.head)
        weights[len(weights) - self.tail :] *= 1 - _fade_in(self.tail)
        return weights


def cut_excerpts(num_samples: int, longest: int, overlap: int) -> list[Excerpt]:
    """As few excerpts as will cover the signal, all about equally long."""
    count = max(1, ceil((num_samples - overlap) / (longest - overlap)))
    starts = [index * (num_samples - overlap) // count for index in range(count + 1)]
    return [
        Excerpt(
            start, starts[index + 1] + overlap, overlap * (index > 0), overlap * (index < count - 1)
        )
        for index, start in enumerate(starts[:-1])
    ]


def _fade_in(length: int) -> Floats:
    return np.clip(np.linspace(-0.5, 1.5, length, dtype=np.float32), 0, 1)
