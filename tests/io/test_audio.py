import wave

import numpy as np
import pytest
import soundfile

from pytwin.errors import InputError
from pytwin.io.audio import read_audio, write_audio


def tone(rate):
    return np.sin(2 * np.pi * 440 * np.arange(rate) / rate).astype(np.float32)


def test_a_signal_that_fits_is_written_as_16_bit_pcm(tmp_path):
    write_audio(tmp_path / "a.wav", tone(8000) / 2, 8000)
    with wave.open(str(tmp_path / "a.wav")) as file:
        assert file.getsampwidth() == 2
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav", 8000), tone(8000) / 2, atol=2**-16)


def test_a_loud_signal_is_not_clipped(tmp_path):
    write_audio(tmp_path / "a.wav", 1.6 * tone(8000), 8000)
    np.testing.assert_array_equal(read_audio(tmp_path / "a.wav", 8000), 1.6 * tone(8000))


def test_channels_are_averaged_and_resampled_without_delay(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.outer(tone(44100), [0.2, 0.6]), 44100)
    error = read_audio(tmp_path / "a.flac", 8000) - 0.4 * tone(8000)
    assert abs(error[200:-200]).max() < 1e-3


@pytest.mark.parametrize(("samples", "message"), [([], "no audio"), ([0, np.nan], "NaN")])
def test_unusable_samples_are_refused(tmp_path, samples, message):
    soundfile.write(tmp_path / "a.wav", np.array(samples), 8000, "FLOAT")
    with pytest.raises(InputError, match=f"a.wav: .*{message}"):
        read_audio(tmp_path / "a.wav", 8000)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.wav: .*no such file"):
        read_audio(tmp_path / "a.wav", 8000)
