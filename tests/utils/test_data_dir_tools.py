import runpy
import sys

import pytest

from pytwin.io.datadir import DataDir, write_data_dir
from pytwin.io.text import TimedWord, write_table

KEYS = [f"{speaker}-{n}" for speaker in "ab" for n in range(4)]


@pytest.fixture
def tool(repo, tmp_path, monkeypatch):
    """Run a script of utils/ in this process, beside a valid data dir named `data`."""
    monkeypatch.chdir(tmp_path)
    recording = {key: key[0] + "xxyy"[int(key[2])] for key in KEYS}
    tables = {
        "segments": {key: f"{recording[key]} 0 1" for key in KEYS},
        "utt2dur": {key: 9 - int(key[2]) for key in KEYS},
    }
    text, times = dict.fromkeys(KEYS, ("yes",)), {key: [TimedWord("yes", 0, 1)] for key in KEYS}
    write_data_dir(tmp_path / "data", {key: key[0] for key in KEYS}, text, tables, times)
    for name in ("wav.scp", "video.scp"):
        write_table(tmp_path / "data" / name, {r: f"{r}.mkv" for r in recording.values()})
    write_table(tmp_path / "data/spk2gender", {"a": "f", "b": "m"})

    def run(command):
        name, *arguments = command.split()
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(repo / "utils" / f"{name}_data_dir.py"), run_name="__main__")

    return run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_fix_restores_an_untidy_dir_and_keeps_the_originals(tool, tmp_path):
    data = tmp_path / "data"
    tidy = contents(data)
    for name, content in tidy.items():
        (data / name).write_bytes(
            b"\xef\xbb\xbf" + b"\r\n\r\n".join(content.splitlines()[::-1] * 2)
        )
    untidy = contents(data)
    with pytest.raises(SystemExit, match="fix_data_dir"):
        tool("validate data")
    tool("fix data")
    tool("fix data")
    tool("validate --no-feats data")
    assert contents(data) == tidy
    assert contents(data / ".backup") == untidy


def test_fix_drops_what_any_file_lacks(tool, tmp_path, capsys):
    data = tmp_path / "data"
    (data / "wav.scp").write_text("ax ax.mkv\nbx bx.mkv\nunused u.mkv\n")
    (data / "text").write_text("a-1 yes\na-2 yes\nc-0 yes\n")
    tool("fix data")
    assert "kept 1 utterances out of 8" in capsys.readouterr().out
    fixed = contents(data)
    assert (fixed["spk2utt"], fixed["spk2gender"]) == (b"a a-1\n", b"a f\n")
    assert fixed["wav.scp"] == fixed["video.scp"] == b"ax ax.mkv\n"
    tool("validate data")


def test_fix_changes_nothing_rather_than_empty_a_dir(tool, tmp_path):
    (tmp_path / "data/text").write_text("other yes\n")
    before = contents(tmp_path / "data")
    with pytest.raises(SystemExit, match="nothing was changed"):
        tool("fix data")
    assert contents(tmp_path / "data") == before


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("data 4", "a-0 a-2 b-0 b-2"),
        ("--first data 2", "a-0 a-1"),
        ("--last data 1", "b-3"),
        ("--shortest data 2", "a-3 b-3"),
        ("--per-spk data 1", "a-0 b-0"),
        ("--speakers data 2", "b-0 b-1 b-2 b-3"),
        ("--utt-list list data", "b-2"),
        ("--spk-list list data", "a-0 a-1 a-2 a-3"),
    ],
)
def test_subsets_are_valid(tool, tmp_path, arguments, expected):
    (tmp_path / "list").write_text("a\nb-2 and more fields\n")
    tool(f"subset {arguments} part")
    tool("validate part")
    assert DataDir(tmp_path / "part").utterances == expected.split()
    assert contents(tmp_path / "part").keys() == contents(tmp_path / "data").keys()


@pytest.mark.parametrize(
    ("arguments", "message"), [("data 9 part", "from 1 to 8"), ("data 2 data", "another directory")]
)
def test_impossible_subsets_are_refused(tool, arguments, message):
    with pytest.raises(SystemExit, match=message):
        tool(f"subset {arguments}")
