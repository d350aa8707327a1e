"""Decorators for compiled kernels, so that all of them are cached alike."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile with strict IEEE arithmetic."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Function) -> Function:
    """Compile with leave to reorder arithmetic, for loops that should use SIMD."""
    compile_ = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_VECTOR_MATH)
    return cast(Function, compile_(function))
