"""Single-precision exp and log that vectorise inside kernels, which libm's calls do not."""

import numpy as np

from pytwin.jit import vector_kernel

_LN2 = np.float32(np.log(2))
_LOG2E = np.float32(1 / np.log(2))
_SQRT_HALF_BITS = 0x3F3504F3


@vector_kernel
def exp32(x: np.float32) -> np.float32:
    """e^x for x below 88, to a relative error of 1e-5; never less than e^-80."""
    f = np.float32
    x = x if x > f(-80) else f(-80)
    whole = np.floor(x * _LOG2E + f(0.5))
    r = x - whole * _LN2
    series = f(1 / 24) + r * (f(1 / 120) + r * f(1 / 720))
    series = f(1) + r * (f(1) + r * (f(1 / 2) + r * (f(1 / 6) + r * series)))
    return series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@vector_kernel
def log32(x: np.float32) -> np.float32:
    """ln x for a positive, normal x, to single precision."""
    f = np.float32
    bits = f(x).view(np.int32)
    exponent = np.int32(np.int32(bits - _SQRT_HALF_BITS) >> 23)
    mantissa = np.int32(bits - (exponent << 23)).view(np.float32)
    s = (mantissa - f(1)) / (mantissa + f(1))
    q = s * s
    return f(exponent) * _LN2 + s * (f(2) + q * (f(2 / 3) + q * (f(2 / 5) + q * f(2 / 7))))
