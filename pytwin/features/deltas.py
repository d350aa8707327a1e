"""Time derivatives of feature vectors."""

from functools import cache

import numpy as np

from pytwin.arrays import Floats
from pytwin.jit import vector_kernel


@cache
def delta_filters(window: int) -> Floats:
    """Static, velocity and acceleration weights of frames -window..window, (3, 2 window + 1).

    They are the first orthogonal polynomials; a window of 4 gives those of ETSI ES 202 050.
    """
    offsets = np.arange(-window, window + 1)
    parabola = 3 * offsets**2 - window * (window + 1)
    return np.array([offsets == 0, offsets / window, parabola / parabola[0]], np.float32)


def add_deltas(statics: Floats, window: int) -> Floats:
    """Append both derivatives, repeating the end frames: (frames, n) to (frames, 3 n)."""
    rows = np.arange(-window, len(statics) + window)
    padded = statics.astype(np.float32, copy=False).take(rows, axis=0, mode="clip")
    filtered = _filter_rows(padded.ravel(), statics.shape[1], delta_filters(window))
    return np.hstack(list(filtered.reshape(3, *statics.shape)))


@vector_kernel
def _filter_rows(flat: Floats, row_length: int, filters: Floats) -> Floats:
    """Filter a flattened matrix along its rows; one long inner loop suits SIMD."""
    size = len(flat) - (filters.shape[1] - 1) * row_length
    filtered = np.zeros((len(filters), size), np.float32)
    for order in range(len(filters)):
        for tap in range(filters.shape[1]):
            weight, shifted = filters[order, tap], flat[tap * row_length :]
            for i in range(size):
                filtered[order, i] += weight * shifted[i]
    return filtered
