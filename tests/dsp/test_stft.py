import numpy as np
import pytest

from pytwin.dsp.stft import Framing, istft, stft
from pytwin.errors import InputError


@pytest.mark.parametrize("framing", [Framing(8000, 25, 6.25), Framing(16000, 30, 10)])
@pytest.mark.parametrize("length", [1, 49, 200, 4001])
def test_overlap_add_restores_every_sample(framing, length):
    signal = np.random.default_rng(length).uniform(-1, 1, length).astype(np.float32)
    spectrum = stft(signal, framing)
    assert spectrum.shape == (framing.num_frames(length), framing.num_bins)
    np.testing.assert_allclose(istft(spectrum, framing, length), signal, atol=1e-6)


def test_a_click_is_loudest_in_the_frame_centred_on_it():
    framing, signal = Framing(8000, 25, 6.25), np.zeros(2000, np.float32)
    signal[1000] = 1
    amplitudes = np.abs(stft(signal, framing))
    assert framing.times(len(amplitudes))[amplitudes[:, 0].argmax()] == 1000 / 8000


def test_a_framing_that_cannot_be_inverted_is_refused():
    with pytest.raises(InputError, match="overlap-add"):
        Framing(8000, 25, 10)
