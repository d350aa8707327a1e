import argparse
from pathlib import Path

import matplotlib.image
import numpy as np
import pytest

from pytwin.commands import inspect as command
from pytwin.errors import InputError
from pytwin.inspection.subjects import open_subject
from pytwin.io.archive import ArchiveWriter, read_ark
from pytwin.io.audio import write_audio
from pytwin.io.datadir import write_data_dir
from pytwin.io.text import write_lines

FEATURES = np.array([[1, 2.5], [1 / 3, np.nan]], np.float32)


@pytest.fixture
def work(tmp_path):
    """A work dir by hand, which is not the current directory."""
    write_audio(tmp_path / "a.wav", 0.5 * np.sin(np.arange(4000)), 8000)
    wavs = {"a-1": "a.wav", "a-2": "touch ran |"}
    text = {"a-1": ["no", "no"], "a-2": ["yes"]}
    write_data_dir(tmp_path / "data/dev", dict.fromkeys(wavs, "a"), text, {"wav.scp": wavs})
    states = np.array([0, 1, 1, 2, 1, 2, 0])
    for name, array in {"data/dev/feats": FEATURES, "exp/ali/dev/ali": states}.items():
        ark = Path(f"{name}.ark")
        with ArchiveWriter(tmp_path / ark, tmp_path / f"{name}.scp", listed_as=ark) as writer:
            writer.write("a-1", array)
    write_lines(tmp_path / "exp/model/a/states.txt", ["<sil>_0 0", "no_0 1", "no_1 2"])
    return tmp_path


@pytest.fixture
def inspect(capsys):
    def inspect(path, key=None, plot=None):
        command.run(argparse.Namespace(path=path, key=key, plot=plot))
        return capsys.readouterr().out

    return inspect


@pytest.mark.parametrize("name", ["feats.scp", "feats.ark"])
def test_statistics_and_values_that_read_back(work, inspect, name):
    expected = "a-1  2 x 2  float32  min 0.3333  mean 1.278  max 2.5  std 0.9061  1 NOT FINITE"
    assert inspect(work / "data/dev" / name).splitlines()[0] == expected
    (work / "text.ark").write_text(inspect(work / "data/dev" / name, "A-1"))
    np.testing.assert_array_equal(read_ark(work / "text.ark")["a-1"], FEATURES)


def test_a_state_path_shows_a_repeated_word_twice(work):
    (panel,) = open_subject(work / "exp/ali/dev/ali.scp").panels("a-1")
    assert panel.words == [("no", 1, 4), ("no", 4, 6)]


def test_a_data_dir_is_described_without_running_its_commands(work, inspect, monkeypatch):
    monkeypatch.chdir(work)
    assert "utterances 2, speakers 1, distinct words 2" in inspect(work / "data/dev")
    assert "0.50 s at 8000 Hz" in inspect(work / "data/dev", "a-1")
    assert "touch ran |" in inspect(work / "data/dev", "a-2")
    with pytest.raises(InputError, match="is a command"):
        inspect(work / "data/dev/wav.scp", "a-2")
    assert not (work / "ran").exists()


@pytest.mark.parametrize("path", ["data/dev", "exp/ali/dev/ali.scp"])
def test_plots_are_pictures(work, inspect, path):
    inspect(work / path, plot=work / "plot.png")
    assert matplotlib.image.imread(work / "plot.png").std() > 0.05


@pytest.mark.parametrize(
    ("path", "key", "message"),
    [
        ("data/dev/feats.scp", "a-11", "did you mean a-1"),
        ("exp", None, "neither a data dir"),
        ("a.wav", None, "not a Kaldi"),
        ("nothing", None, "no such file"),
    ],
)
def test_mistakes_are_one_line(work, inspect, path, key, message):
    with pytest.raises(InputError, match=message):
        inspect(work / path, key)
