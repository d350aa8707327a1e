"""The default system as the tiny demo trains it, on inputs that it was not trained for."""

import subprocess
import sys

import numpy as np
import pytest

from pytwin.io.audio import read_audio
from pytwin.io.datadir import DataDir
from pytwin.io.model import load_model
from pytwin.metrics.stoi import Stoi
from pytwin.stages.inputs import LipArchives
from pytwin.video.lips import Lips


@pytest.fixture(scope="module")
def model(demo):
    return load_model(demo.work / "exp/model/s01")


@pytest.fixture(scope="module")
def sentence(demo):
    """A test sentence: clean, noisy, and its lips."""
    clean, noisy = (
        DataDir(demo.work / "data" / f"test_{n}", demo.work) for n in ("clean", "white_5db")
    )
    key = clean.spk2utt["s01"][0]
    lips = LipArchives(clean.archive("lips.scp"), clean.archive("lips_presence.scp"))[key]
    return *(read_audio(data.audio(key).location, 8000) for data in (clean, noisy)), lips


@pytest.mark.parametrize("gain", [1e-4, 300])
def test_the_level_of_the_input_does_not_matter(model, sentence, gain):
    _, noisy, lips = sentence
    enhanced = model.enhance(noisy, lips)
    error = model.enhance(gain * noisy, lips) / gain - enhanced
    assert error.std() < 0.01 * enhanced.std()
    assert model.recognize(gain * noisy, lips) == model.recognize(noisy, lips)


def test_black_video_counts_as_none_and_the_audio_alone_still_helps(model, sentence):
    clean, noisy, lips = sentence
    enhanced = model.enhance(noisy, None)
    black = Lips(np.zeros_like(lips.features), np.zeros_like(lips.presence))
    assert np.array_equal(model.enhance(noisy, black), enhanced)
    assert Stoi(clean, 8000)(enhanced) > Stoi(clean, 8000)(noisy) + 0.03


@pytest.mark.parametrize("length", [1, 100, 801, 9000])
@pytest.mark.parametrize("kind", ["silence", "click", "constant"])
def test_degenerate_input_gives_finite_output_that_is_no_louder(model, length, kind):
    audio = np.full(length, kind == "constant", np.float32)
    audio[length // 2] += kind == "click"
    enhanced = model.enhance(audio, None)
    assert enhanced.shape == audio.shape
    assert np.linalg.norm(enhanced) <= 1.1 * np.linalg.norm(audio)


def test_noise_alone_holds_no_words(model):
    noise = np.random.default_rng(0).standard_normal(8000, np.float32)
    assert model.recognize(noise, None) == []


@pytest.mark.parametrize("table", ["hard-cases", "ablations"])
def test_the_probes_print_their_tables(repo, demo, table):
    command = [sys.executable, repo / "utils/probe_model.py", table, demo.work]
    _, *lines = subprocess.check_output(command, text=True).splitlines()
    rows = {name: list(map(float, rest)) for name, *rest in (line.split("\t") for line in lines)}
    if table == "hard-cases":
        assert rows["input 20 dB quieter"][:4] == pytest.approx(rows["as trained"][:4], abs=0.01)
        assert rows["pauses trimmed"][1] > rows["noise steps up 10 dB"][1]
    else:
        assert rows["whole system"][:3] == rows["without the enhanced stream"][:3]
        assert rows["without the refiner"][:3] != rows["whole system"][:3]
