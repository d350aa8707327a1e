"""The whole way from stored features to those that a GMM scores: splicing, then LDA."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pytwin.arrays import Floats, Ints
from pytwin.errors import InputError
from pytwin.features.lda import Splicing, apply_lda, estimate_lda


@dataclass(frozen=True)
class LdaOptions:
    """`dims` of 0 switches the LDA off. It is estimated from every `frame_step`-th frame."""

    remove_mean: bool
    context: int
    stride: int
    dims: int
    ridge: float
    frame_step: int

    def __post_init__(self) -> None:
        if min(self.context, self.dims, self.ridge) < 0 or min(self.stride, self.frame_step) < 1:
            raise InputError("--stride and --frame-step must be positive, the rest not negative")


@dataclass(frozen=True)
class Projection:
    splicing: Splicing
    matrix: Floats  # (dims, spliced dims + 1), affine

    def apply(self, features: Floats, presence: Floats | None = None) -> Floats:
        """(frames, stored dims) to (frames, dims). `presence` (frames,) weights the mean."""
        spliced = self.splicing.apply(features, presence)
        if spliced.shape[1] + 1 != self.matrix.shape[1]:
            raise InputError(
                f"features with {features.shape[1]} dimensions don't fit the LDA; "
                "train again from stage 3"
            )
        return apply_lda(self.matrix, spliced)


def estimate_projection(
    aligned: Iterable[tuple[Floats, Floats | None, Ints]], num_states: int, options: LdaOptions
) -> Projection:
    """From each sentence's features, presence (or None) and states. Absent frames don't count."""
    splicing = Splicing(options.remove_mean, options.context, options.stride)
    step = options.frame_step

    def usable(features: Floats, presence: Floats | None, states: Ints) -> tuple[Floats, Ints]:
        present = slice(None) if presence is None else presence[::step] > 0.5
        return splicing.apply(features, presence, step)[present], states[::step][present]

    pairs = (usable(*sentence) for sentence in aligned)
    if options.dims:
        return Projection(splicing, estimate_lda(pairs, num_states, options.dims, options.ridge))
    size = next(pairs)[0].shape[1]
    return Projection(splicing, np.eye(size, size + 1, dtype=np.float32))
