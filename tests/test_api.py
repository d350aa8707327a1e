"""What surrounds a model: rates, timing, excerpts and files.

The model here is one whose right answers are known: it scales its input, and takes each burst
of sound for a word.
"""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

from pytwin import api
from pytwin.api import Frame, InputError, Speaker
from pytwin.cli import main
from pytwin.dsp.stft import Framing
from pytwin.hmm.language import WordSpan
from pytwin.io.media import Sound, read_sound
from pytwin.synthetic.clip import Talker, make_clip, write_media

WORDS, LEXICON = ["now", "please"] * 2, {"now": ("n", "aw"), "please": ("p", "l", "iy", "z")}


class KnownModel:
    framing = Framing(8000, 25, 6.25)

    def __init__(self):
        self.calls = []

    def enhance(self, audio, lips, excerpt=False):
        self.calls.append((len(audio) / 8000, lips, excerpt))
        return audio / 2

    def recognize(self, audio, lips, excerpt=False):
        loud = self.framing.frames(audio).std(axis=1) > 0.02
        edges = np.flatnonzero(np.diff(loud, prepend=False, append=False))
        return [WordSpan("beep", start, end) for start, end in edges.reshape(-1, 2)]


@pytest.fixture
def model(monkeypatch):
    model = KnownModel()
    monkeypatch.setattr(api, "load_model", lambda _: model)
    return model


@pytest.fixture
def speaker(model, tmp_path, monkeypatch):
    (tmp_path / "model/conf").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return Speaker("model")


def tones(seconds, rate, *hertz):
    times = np.arange(round(seconds * rate)) / rate
    fade = np.minimum(1, 20 * np.minimum(times, times[::-1]))
    return (sum(0.1 * np.sin(2 * np.pi * f * times) for f in hertz) * fade).astype(np.float32)


def clip_at(frame_rate):
    return make_clip(WORDS, LEXICON, Talker(110, 170), np.random.default_rng(0), frame_rate)


def pytwin(*words):
    main([words[0], "--model", "model", *words[1:]])


@pytest.mark.parametrize("rate", [6000, 8000, 22050, 44100, 96000])
def test_length_timing_scale_and_upper_band_are_kept(speaker, rate):
    hertz = [f for f in (500, 2600, 3850, 7000) if f < 0.45 * rate]
    samples = np.outer(tones(1.2345, rate, *hertz), [1.5, 0.5])
    enhanced = speaker.enhance(samples, rate)
    assert enhanced.shape == samples.shape
    np.testing.assert_allclose(enhanced.T, [samples.mean(axis=1) / 2] * 2, atol=2e-3)


def test_ten_minutes_are_joined_without_seams_in_bounded_memory(speaker, model):
    second = tones(1, 16000, 500, 2600, 7000)
    soundfile.write("long.wav", np.tile(second, 600), 16000)
    tracemalloc.start()
    speaker.enhance_file("long.wav", "out.wav")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert all(seconds <= 12 and excerpt for seconds, _, excerpt in model.calls)
    enhanced = soundfile.read("out.wav", dtype="float32")[0]
    assert abs(enhanced.reshape(600, -1) - second / 2).max() < 2e-3


def test_each_word_of_a_long_recording_is_found_once(speaker):
    starts = np.cumsum(np.random.default_rng(0).uniform(0.5, 0.7, 200))
    samples = np.zeros(130 * 8000, np.float32)
    for start in starts:
        samples[round(start * 8000) :][:3200] = 3 * tones(0.4, 8000, 500)
    words = speaker.recognize(samples, 8000)
    np.testing.assert_allclose([word.start for word in words], starts, atol=0.03)


@pytest.mark.parametrize("frame_rate", [24, 30, 60, "variable"])
def test_a_phone_recording_gives_the_lips_of_the_original(speaker, model, frame_rate):
    original = clip_at(25)
    speaker.enhance(original.sound.samples, original.sound.rate, original.frames)
    frames = clip_at(60 if frame_rate == "variable" else frame_rate).frames
    if frame_rate == "variable":
        frames = [frame for index, frame in enumerate(frames) if index % 7 in (0, 1, 4)]
    late = Sound(original.sound.samples[3200:], 16000)
    write_media(
        Path("a.mov"), frames, late, audio_codec="pcm_s16le", audio_start=0.2, quarter_turns=3
    )
    speaker.enhance_file("a.mov", "b.wav")
    (_, expected, _), (_, lips, excerpt) = model.calls
    assert not excerpt and lips.presence.all()
    pair = (lips.features, expected.features[-len(lips.features) :])
    assert np.corrcoef(*((x - x.mean(axis=0)).ravel() for x in pair))[0, 1] > 0.85


def test_a_separate_sound_track_goes_with_the_picture(speaker, model):
    write_media(Path("a.mp4"), clip_at(25).frames, None)
    soundfile.write("a.flac", tones(4, 44100, 500, 2600), 44100)
    with pytest.raises(InputError, match="has no sound track"):
        speaker.enhance_file("a.mp4", "b.mkv")
    pytwin("enhance", "a.mp4", "--audio", "a.flac", "-o", "b.mkv")
    assert model.calls[0][1].presence[[0, -1]].tolist() == [1, 0]
    assert read_sound(Path("b.mkv")).samples.shape == (4 * 44100, 1)


def test_without_video_it_says_so_and_goes_on(speaker, model, caplog):
    soundfile.write("a.wav", tones(1, 8000, 500), 8000)
    speaker.enhance_file("a.wav", "b.mp4")
    assert "a.wav: has no video" in caplog.text
    assert model.calls == [(1, None, False)]


def test_silence_stays_silence(speaker):
    assert not speaker.enhance(np.zeros(8000), 8000).any()
    assert speaker.recognize(np.zeros(8000), 8000) == []


def test_a_truncated_file_gives_what_it_holds(speaker):
    clip, path = clip_at(25), Path("a.mkv")
    write_media(path, clip.frames, clip.sound)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    speaker.enhance_file(path, "b.wav")
    assert 0.3 < soundfile.info("b.wav").frames / len(clip.sound.samples) < 0.7


@pytest.mark.parametrize(
    ("samples", "message"),
    [([], "no audio"), ([0.1] * 9, "shorter"), ([np.nan] * 9000, "NaN"), ([1e20] * 9000, "beyond")],
)
def test_bad_samples_are_refused_in_arrays_and_files(speaker, samples, message):
    soundfile.write("a.wav", np.array(samples), 8000, "FLOAT")
    with pytest.raises(InputError, match=message):
        speaker.enhance(samples, 8000)
    with pytest.raises(SystemExit, match=f"a.wav: .*{message}"):
        pytwin("enhance", "a.wav", "-o", "b.wav")
    assert not Path("b.wav").exists()


@pytest.mark.parametrize(
    ("samples", "frames", "message"),
    [
        (np.ones(8000, np.int16), [], "expected floats"),
        (np.ones((2, 8000)), [], "8000 channel"),
        (np.ones(8000), [Frame(0, np.zeros((9, 9, 3), np.uint8))], "uint8 images"),
    ],
)
def test_arrays_of_the_wrong_form_are_refused(speaker, samples, frames, message):
    with pytest.raises(InputError, match=message):
        speaker.enhance(samples, 8000, frames)


def test_nothing_is_overwritten_unasked_and_never_an_input(speaker, tmp_path):
    soundfile.write("a.wav", tones(1, 8000, 500), 8000)
    (tmp_path / "b.wav").write_text("precious")
    with pytest.raises(SystemExit, match="--overwrite"):
        pytwin("enhance", "a.wav", "-o", "b.wav")
    assert (tmp_path / "b.wav").read_text() == "precious"
    with pytest.raises(SystemExit, match="also an input"):
        pytwin("enhance", "a.wav", "-o", ".", "--overwrite")
    pytwin("enhance", "a.wav", "-o", "b.wav", "--overwrite")
    assert soundfile.info("b.wav").frames == 8000


def test_several_inputs_go_to_a_folder_despite_a_bad_one(speaker, tmp_path, capsys):
    (tmp_path / "bad.mp4").touch()
    for name in ("a.wav", "b c.flac"):
        soundfile.write(name, 3 * tones(1, 8000, 500), 8000)
    with pytest.raises(SystemExit, match="1 of 3 inputs failed"):
        pytwin("enhance", "bad.mp4", "a.wav", "b c.flac", "-o", "out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.wav", "b c.wav"]
    pytwin("recognize", "a.wav", "b c.flac")
    pytwin("recognize", "a.wav")
    pytwin("recognize", "--ctm", "a.wav")
    *lines, ctm = capsys.readouterr().out.splitlines()
    assert lines == ["a beep", "b_c beep", "beep"]
    assert ctm.startswith("a 1 0.0") and ctm.endswith(" beep")
