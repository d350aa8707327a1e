import shutil

import numpy as np
import pytest

from pytwin.dsp.stft import Framing
from pytwin.io.audio import read_audio
from pytwin.io.datadir import DataDir
from pytwin.io.media import Sound, read_frames, read_sound
from pytwin.io.text import read_table
from pytwin.io.validation import validate_data_dir, validate_for_kaldi
from pytwin.synthetic.clip import write_media

SETS = ("train", "dev", "test_clean")
PREPARE = "local/prepare_grid.py"


def tables(work, names=("text", "utt2spk", "words.ctm")):
    return [(work / "data" / part / name).read_text() for part in SETS for name in names]


@pytest.fixture(scope="module")
def prepared(run_step, small_corpus, tmp_path_factory):
    work = tmp_path_factory.mktemp("work")
    run_step(PREPARE, work, small_corpus, "data")
    return work


@pytest.fixture
def corpus(small_corpus, tmp_path):
    return shutil.copytree(small_corpus, tmp_path / "a corpus")


def test_the_sets_are_valid_and_disjoint(prepared):
    sets = [DataDir(prepared / "data" / name, prepared) for name in SETS]
    for data in sets:
        validate_data_dir(data)
        validate_for_kaldi(data)
        assert data.speakers == ["s01", "s02"]
        assert list(data.word_times) == data.utterances
    assert [len(data.utterances) for data in sets] == [12, 2, 2]
    assert len({key for data in sets for key in data.utterances}) == 16


def test_word_times_enclose_the_speech(prepared):
    data = DataDir(prepared / "data/train", prepared)
    for key, words in data.word_times.items():
        energy = read_audio(data.audio(key).location, 8000) ** 2
        assert (
            energy[int(8000 * words[0].start) : int(8000 * words[-1].end)].sum()
            > 0.99 * energy.sum()
        )


def test_the_defects_of_the_zenodo_release_change_nothing(run_step, prepared, corpus, tmp_path):
    for speaker, label in (("s1", "s2"), ("s2", "s7")):
        (corpus / "alignments" / label).mkdir(parents=True)
        for path in (corpus / speaker).glob("*.align"):
            text = f"\ufeff0 10 sil\n\n{path.read_text().upper()}".replace(" ", "\t")
            (corpus / "alignments" / label / path.name).write_text(text, "utf-8", newline="\r\n")
            path.unlink()
    for name in ("__MACOSX/s1/bbaa1a.mpg", "s1/._bbaa1a.mpg", "audio_25k/s1/bbaa1a.wav"):
        (corpus / name).parent.mkdir(parents=True, exist_ok=True)
        (corpus / name).write_text("debris")
    (corpus / "s1/loop").symlink_to(corpus)
    run_step(PREPARE, tmp_path, corpus, "data")
    assert tables(tmp_path, ["text"]) == tables(prepared, ["text"])
    assert (tmp_path / "data/skipped").read_text() == ""
    assert tables(tmp_path) == tables(prepared)


def test_bad_clips_are_listed_and_faceless_ones_kept(run_step, corpus, tmp_path, conf):
    empty, cut, silent, nan, faceless = sorted((corpus / "s1").glob("*.mkv"))[:5]
    frames, sound = list(read_frames(faceless)), read_sound(faceless)
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    write_media(silent, frames, Sound(0 * sound.samples, sound.rate))
    write_media(nan, frames, Sound(np.nan * sound.samples, sound.rate), audio_codec="pcm_f32le")
    write_media(faceless, None, sound)
    (tmp_path / "test.list").write_text(f"S01-{faceless.stem}\r\ns02-bbaa1a\r\n")
    options = ["--speakers", "S1", "--test-list", tmp_path / "test.list"]
    assert "4 unusable" in run_step(PREPARE, tmp_path, *options, corpus, "data")
    reasons = read_table(tmp_path / "data/skipped").values()
    for reason, part in zip(
        reasons, ["cannot be read", "ends early", "silent", "NaN"], strict=True
    ):
        assert part in reason

    said = run_step("steps/make_lips.py", tmp_path, "data/train", "data/test_clean")
    assert "1 utterance(s) go on without lips" in said
    framing = conf.load("framing", Framing)
    for name, presence in (("train", 1), ("test_clean", 0)):
        data = DataDir(tmp_path / "data" / name, tmp_path)
        for key, lips in data.archive("lips.scp").items():
            audio = read_audio(data.audio(key).location, framing.sample_rate)
            assert len(lips) == framing.num_frames(len(audio))
            assert (data.archive("lips_presence.scp")[key] == presence).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--speakers", "s09"], "no speaker s09"), (["--test-list", "list"], "names no utterance")],
)
def test_bad_options_get_one_line(run_step, small_corpus, tmp_path, options, message):
    (tmp_path / "list").write_text("bbaf2n\n")
    assert message in run_step(PREPARE, tmp_path, *options, small_corpus, "data", fails=True)


def test_real_alignments_are_found_under_the_wrong_speaker(run_step, real_data, tmp_path):
    run_step(PREPARE, tmp_path, real_data / "grid-few", "data")
    train = DataDir(tmp_path / "data/train", tmp_path)
    assert train.speakers == ["s26"]
    assert len(train.word_times) == 8
