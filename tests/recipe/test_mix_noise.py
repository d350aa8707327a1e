import subprocess
import sys

import numpy as np
import pytest
import soundfile

from pytwin.dsp.level import speech_level
from pytwin.io.datadir import write_data_dir
from pytwin.io.text import read_table

RATE = 8000


@pytest.fixture
def mix(repo, tmp_path):
    """Runs the step alone on a two-second tone, with the noises in tmp_path/noises."""
    soundfile.write(tmp_path / "tone.wav", 0.1 * np.sin(np.arange(2 * RATE)), RATE)
    for name in ("dev", "test_clean"):
        tables = {"wav.scp": {"a-1": "tone.wav"}}
        write_data_dir(tmp_path / "data" / name, {"a-1": "a"}, {"a-1": ["la"]}, tables)
    (tmp_path / "noises").mkdir()
    (tmp_path / "noises/README.txt").write_text("not a noise")
    (tmp_path / "mixing.conf").write_text("--noisy-dev=true")
    options = ["--nj", "1", "--conf-dir", ".", "--noise-dir", "noises", "--snrs", "10 -30"]
    command = [sys.executable, repo / "steps/mix_noise.py", *options, "data"]
    return lambda: subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)


def test_a_short_noise_is_mixed_unclipped_from_a_different_half_for_dev_and_test(mix, tmp_path):
    noise = np.random.default_rng(0).uniform(0.1, 0.5, RATE) * np.repeat([1, -1], RATE // 2)
    soundfile.write(tmp_path / "noises/my hum.FLAC", np.stack([noise, noise], 1), RATE)
    assert mix().returncode == 0
    clean = soundfile.read(tmp_path / "tone.wav", dtype="float32")[0]
    for part, sign in (("dev", 1), ("test", -1)):
        for snr in (10, -30):
            path = read_table(tmp_path / f"data/{part}_my_hum_{snr}db/wav.scp")["a-1"]
            added = soundfile.read(tmp_path / path)[0] - clean
            assert (np.sign(added) == sign).all()
            measured = speech_level(clean, RATE).active_db - 10 * np.log10(np.mean(added**2))
            assert measured == pytest.approx(snr, abs=0.01)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no audio file"),
        ({"a.wav": 0.0}, "a.wav: half of the noise or more is silent"),
        ({"a.wav": np.nan}, "NaN"),
        ({"a.wav": 0.1, "a.au": 0.1}, "have the same name"),
    ],
)
def test_a_bad_noise_gets_one_line(mix, tmp_path, files, message):
    for name, value in files.items():
        soundfile.write(tmp_path / "noises" / name, np.full(RATE, value), RATE, "FLOAT")
    result = mix()
    assert result.returncode == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
