import numpy as np

from pytwin.fastmath import exp32, log32


def test_exp_and_log_match_libm():
    exponents = np.linspace(-79, 87, 2001, dtype=np.float32)
    values = np.exp(exponents)
    np.testing.assert_allclose([exp32(x) for x in exponents], values, rtol=1e-5)
    np.testing.assert_allclose([log32(x) for x in values], exponents, rtol=3e-7, atol=3e-7)
    assert 0 < exp32(np.float32(-np.inf)) < 1e-34
