"""The product of two Gaussians, on which both enhancement and significance decoding rest."""

from typing import TypeVar

import numpy as np

from pytwin.arrays import Floats
from pytwin.jit import vector_kernel

Value = TypeVar("Value", Floats, np.float32)


@vector_kernel
def gaussian_product(
    prior_mean: Value, prior_variance: Value, estimate: Value, uncertainty: Value
) -> tuple[Value, Value]:
    """Mean and variance of x given a Gaussian prior and an estimate with Gaussian error.

    First paper, equation (4); second paper, equations (2), (3), (8) and (9). It works element by
    element, on arrays or on scalars inside a kernel. One of the two variances must be positive.
    """
    doubt = uncertainty / (prior_variance + uncertainty)
    return estimate + doubt * (prior_mean - estimate), doubt * prior_variance
