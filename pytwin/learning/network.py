"""A residual network of dilated convolutions over time and frequency, with its gradients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats
from pytwin.jit import vector_kernel

_TAPS = 3


@dataclass(frozen=True)
class Network:
    """A linear layer, one block h += conv(relu(h)) for each step, and a linear layer.

    It works on a grid of frames and places, which are frequency bands. A block's three taps lie
    one step, (frames, places), apart. A network made for one place treats that axis as a batch.
    """

    steps: tuple[tuple[int, int], ...]
    weights: tuple[Floats, ...]  # (inputs, outputs) each
    biases: tuple[Floats, ...]  # (places * outputs,) each, so that every place has its own

    @staticmethod
    def random(
        sizes: tuple[int, int, int],
        places: int,
        steps: Sequence[tuple[int, int]],
        rng: np.random.Generator,
    ) -> "Network":
        """`sizes` are the numbers of input, hidden and output channels."""
        inputs, width, outputs = sizes
        shapes = [(inputs, width), *[(_TAPS * width, width)] * len(steps), (width, outputs)]
        scales = [1.0, *[0.7] * len(steps), 0.1]
        weights = (
            (scale / np.sqrt(shape[0]) * rng.standard_normal(shape)).astype(np.float32)
            for shape, scale in zip(shapes, scales, strict=True)
        )
        biases = (np.zeros(places * size, np.float32) for _, size in shapes)
        return Network(tuple(steps), tuple(weights), tuple(biases))

    @staticmethod
    def mean(networks: Sequence["Network"]) -> "Network":
        """The average of networks that were trained from one start."""
        groups = zip(*(network.parameters for network in networks), strict=True)
        means, layers = tuple(np.mean(group, axis=0) for group in groups), len(networks[0].weights)
        return Network(networks[0].steps, means[:layers], means[layers:])

    @property
    def parameters(self) -> tuple[Floats, ...]:
        return self.weights + self.biases

    def __call__(self, grid: Floats, tape: list[Floats] | None = None) -> Floats:
        """(frames, places, inputs) to (frames, places, outputs), both float32.

        `tape` collects what `gradients` needs.
        """
        hidden = self._layer(0, grid, tape)
        for layer, step in enumerate(self.steps, 1):
            hidden += self._layer(layer, _rectified_taps(hidden, *step), tape)
        return self._layer(-1, np.maximum(hidden, 0), tape)

    def gradients(self, tape: list[Floats], slope: Floats) -> list[Floats]:
        """The loss's gradients for `parameters`, given its `slope` at the outputs."""
        slopes = [slope, _matmul(slope, self.weights[-1].T) * (tape[-1] > 0)]
        for layer, step in reversed(list(enumerate(self.steps, 1))):
            tap_slopes = _matmul(slopes[-1], self.weights[layer].T)
            slopes.append(_gather_taps(slopes[-1], tap_slopes, tape[layer], *step))
        slopes.reverse()
        weights = [_rows(x).T @ _rows(s) for x, s in zip(tape, slopes, strict=True)]
        pairs = zip(slopes, self.biases, strict=True)
        return weights + [s.reshape(-1, len(bias)).sum(axis=0) for s, bias in pairs]

    def _layer(self, layer: int, grid: Floats, tape: list[Floats] | None) -> Floats:
        if tape is not None:
            tape.append(grid)
        outputs = _matmul(grid, self.weights[layer])
        outputs += self.biases[layer].reshape(-1, outputs.shape[2])
        return outputs


@vector_kernel
def _rectified_taps(hidden: Floats, frame_step: int, place_step: int) -> Floats:
    frames, places, width = hidden.shape
    taps = np.empty((frames, places, _TAPS, width), np.float32)
    for t in range(frames):
        for p in range(places):
            for tap in range(_TAPS):
                u, q = t + (tap - 1) * frame_step, p + (tap - 1) * place_step
                if 0 <= u < frames and 0 <= q < places:
                    for c in range(width):
                        value = hidden[u, q, c]
                        taps[t, p, tap, c] = value if value > 0 else 0
                else:
                    for c in range(width):
                        taps[t, p, tap, c] = 0
    return taps.reshape(frames, places, _TAPS * width)


@vector_kernel
def _gather_taps(
    bypass: Floats, tap_slopes: Floats, taps: Floats, frame_step: int, place_step: int
) -> Floats:
    """The slope before a block: that of its bypass, plus the adjoint of `_rectified_taps`."""
    frames, places, width = bypass.shape
    slope = np.empty_like(bypass)
    for t in range(frames):
        for p in range(places):
            total, rectified = slope[t, p], taps[t, p, width:]
            for c in range(width):
                total[c] = 0
            for tap in range(_TAPS):
                u, q = t - (tap - 1) * frame_step, p - (tap - 1) * place_step
                if 0 <= u < frames and 0 <= q < places:
                    part = tap_slopes[u, q, tap * width :]
                    for c in range(width):
                        total[c] += part[c]
            for c in range(width):
                total[c] = bypass[t, p, c] + (total[c] if rectified[c] > 0 else np.float32(0))
    return slope


def _rows(grid: Floats) -> Floats:
    return grid.reshape(-1, grid.shape[-1])


def _matmul(grid: Floats, matrix: Floats) -> Floats:
    """One large product; numpy would make one for each frame."""
    return np.asarray(_rows(grid) @ matrix).reshape(*grid.shape[:2], -1)
