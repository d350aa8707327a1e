"""Linear discriminant analysis with HMM states as the classes, on spliced frames."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from pytwin.arrays import Floats, Ints
from pytwin.errors import InputError


@dataclass(frozen=True)
class Splicing:
    """What precedes the LDA: a frame is joined with `context` others each side, `stride` apart."""

    remove_mean: bool
    context: int
    stride: int

    def apply(self, features: Floats, weights: Floats | None = None, step: int = 1) -> Floats:
        """(frames, dims) to every `step`-th row of (frames, (2 context + 1) dims), as float32.

        The end frames repeat. `weights`, (frames,), say how much each frame counts in the mean.
        """
        if self.remove_mean:
            weights = None if weights is None or not weights.any() else weights
            features = features - np.average(features, axis=0, weights=weights)
        offsets = self.stride * np.arange(-self.context, self.context + 1)
        rows = np.clip(np.arange(0, len(features), step)[:, None] + offsets, 0, len(features) - 1)
        return features.astype(np.float32, copy=False)[rows].reshape(len(rows), -1)


def estimate_lda(
    aligned: Iterable[tuple[Floats, Ints]], num_classes: int, dims: int, ridge: float
) -> Floats:
    """Kaldi's affine form of the LDA, (dims, input dims + 1), from pairs of features and classes.

    The output has zero mean and unit covariance within a class, best direction first. `ridge`
    adds that fraction of its diagonal to the within-class covariance, which spliced frames and
    small corpora leave close to singular.
    """
    counts = np.zeros(num_classes)
    origin = sums = scatter = None
    for features, classes in aligned:
        if not len(classes):
            continue
        if origin is None:
            origin, size = features.mean(axis=0), features.shape[1]
            sums, scatter = np.zeros((num_classes, size)), np.zeros((size, size))
        shifted = features - origin
        seen, rows, frames = np.unique(classes, return_inverse=True, return_counts=True)
        counts[seen] += frames
        sums[seen] += np.eye(len(seen), dtype=shifted.dtype)[:, rows] @ shifted  # type: ignore[index]
        scatter += shifted.T @ shifted
    if origin is None or sums is None or scatter is None:
        raise InputError("there are no frames to estimate an LDA from")

    mean = sums.sum(axis=0) / counts.sum()
    class_scatter = sums.T / np.maximum(counts, 1) @ sums
    between = class_scatter / counts.sum() - np.outer(mean, mean)
    within = (scatter - class_scatter) / counts.sum()
    spread = np.diag(within)
    within += np.diag(max(ridge, 1e-5) * spread + 1e-9 * spread.mean() + 1e-20)
    directions = scipy.linalg.eigh(between, within)[1][:, ::-1][:, :dims].T
    return np.column_stack([directions, -directions @ (mean + origin)]).astype(np.float32)


def apply_lda(matrix: Floats, features: Floats) -> Floats:
    """(frames, input dims) to (frames, dims)."""
    return np.asarray(features @ matrix[:, :-1].T + matrix[:, -1], np.float32)
