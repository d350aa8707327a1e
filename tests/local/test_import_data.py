"""An own corpus: one long recording with segments, whose sound comes through a pipe."""

import numpy as np
import pytest

from pytwin.dsp.stft import Framing
from pytwin.io.audio import read_audio, write_audio
from pytwin.io.datadir import DataDir
from pytwin.io.lips import read_lips
from pytwin.io.media import Sound, read_frames, read_mono
from pytwin.io.text import write_table
from pytwin.synthetic.clip import write_media
from pytwin.video.frames import Frame
from pytwin.video.lips import LipOptions

IMPORT = "steps/import_data.py"
KEYS = [f"ann-{number}" for number in range(4)]


@pytest.fixture
def own(small_corpus, tmp_path):
    """The clips that the recording holds, one every four seconds."""
    clips = sorted((small_corpus / "s1").glob("*.mkv"))[:4]
    audio, frames, segments, text = np.zeros(16 * 16000, np.float32), [], {}, {}
    for number, (key, clip) in enumerate(zip(KEYS, clips, strict=True)):
        signal = read_mono(clip, 16000)
        audio[4 * number * 16000 :][: len(signal)] = signal
        frames += [Frame(4 * number + frame.time, frame.image) for frame in read_frames(clip)]
        segments[key] = f"take {4 * number} {4 * number + len(signal) / 16000}"
        text[key] = " ".join(clip.with_suffix(".align").read_text().split()[2::3])
    write_audio(tmp_path / "my take.wav", audio, 16000)
    write_media(tmp_path / "take; touch ran |.mkv", frames, Sound(audio[:, None], 16000))
    for name, table in {
        "wav.scp": {"take": "cat 'my take.wav' |"},
        "video.scp": {"take": "take; touch ran |.mkv"},
        "segments": segments,
        "text": text,
        "utt2spk": dict.fromkeys(KEYS, "ann"),
    }.items():
        write_table(tmp_path / "own" / name, table)
    return dict(zip(KEYS, clips, strict=True))


def test_segments_cut_sound_and_picture_alike(run_step, small_corpus, own, tmp_path, conf):
    run_step(IMPORT, tmp_path, "own", small_corpus / "lang", "data")
    run_step("steps/make_lips.py", tmp_path, "data/train")
    train = DataDir(tmp_path / "data/train", tmp_path)
    assert len(train.utterances) == 2
    for key, lips in train.archive("lips.scp").items():
        audio, original = read_audio(train.audio(key).location, 8000), read_mono(own[key], 8000)
        assert np.corrcoef(audio[:12000], original[:12000])[0, 1] > 0.99
        times = conf.load("framing", Framing).times(len(lips))
        expected = read_lips(own[key], conf.load("lips", LipOptions)).at(times).features
        assert np.corrcoef(*((x - x.mean(axis=0)).ravel() for x in (lips, expected)))[0, 1] > 0.95
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("wav.scp", {"take": "cat absent.wav |"}, "failed with code 1"),
        ("wav.scp", {"take": "touch ran"}, "no such file"),
        ("video.scp", {"take": "touch ran |"}, "no such file"),
        ("segments", dict.fromkeys(KEYS, "take 15 18"), "none of the 4 utterances is usable"),
    ],
)
def test_faults_get_one_line(run_step, small_corpus, own, tmp_path, name, table, message):
    write_table(tmp_path / "own" / name, table)
    assert message in run_step(IMPORT, tmp_path, "own", small_corpus / "lang", "data", fails=True)
    assert not (tmp_path / "ran").exists()
