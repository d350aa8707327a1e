import numpy as np
import pytest
import scipy.signal

from pytwin.dsp.rumble import remove_rumble


@pytest.mark.parametrize("rate", [8000, 16000])
def test_it_is_a_butterworth_filter_run_both_ways(rate):
    signal = np.random.default_rng(0).standard_normal(rate).astype(np.float32) + 3
    sections = scipy.signal.butter(4, 70, "highpass", fs=rate, output="sos")
    expected = scipy.signal.sosfiltfilt(sections, signal, padlen=rate // 2)
    np.testing.assert_allclose(remove_rumble(signal, rate, 70), expected, atol=1e-4)
