"""Reading and writing containers. A flash and a chirp mark the same moment in each file."""

import av
import numpy as np
import pytest
import scipy.signal
import soundfile

from pytwin.errors import InputError
from pytwin.io import media
from pytwin.io.media import Sound, read_frames, read_mono, read_sound, sound_blocks
from pytwin.io.media_output import write_sound
from pytwin.synthetic.clip import write_media
from pytwin.video.frames import Frame

FLASH = 1.0
GRADIENT = (np.add.outer(np.arange(48), 2 * np.arange(64)) + 20).astype(np.uint8)


def chirp(rate):
    times = np.arange(rate // 10) / rate
    return 0.5 * scipy.signal.chirp(times, 200, 0.1, 3000) * np.hanning(len(times))


def marked(path, rate=48000, channels=2, audio_start=0.0, video_start=0.0, **settings):
    times = np.arange(round(video_start * 25), 75) / 25
    frames = [Frame(t, GRADIENT + np.uint8(50 * (abs(t - FLASH) < 0.01))) for t in times]
    samples = np.zeros((2 * rate, channels), np.float32)
    samples[round((FLASH - audio_start) * rate) :][: rate // 10] = chirp(rate)[:, None]
    write_media(path, frames, Sound(samples, rate), audio_start=audio_start, **settings)
    return path


def chirp_time(path):
    return np.correlate(read_mono(path, 8000), chirp(8000)).argmax() / 8000


def flash_time(path, *span):
    return max(read_frames(path, *span), key=lambda frame: frame.image.mean()).time


def video_packets(path):
    with av.open(path) as container:
        return [bytes(packet) for packet in container.demux(video=0)]


@pytest.mark.parametrize("starts", [(0, 0), (0.3, 0), (0, 0.4)])
@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "aac"),
        ("a.mov", "pcm_s24le"),
        ("a.mkv", "libopus"),
        ("a.mkv", "aac"),
        ("a.ts", "mp2"),
    ],
)
def test_sound_and_picture_stay_in_step_when_read_and_rewritten(tmp_path, name, codec, starts):
    path = marked(tmp_path / name, 48000, 2, *starts, audio_codec=codec)
    assert flash_time(path) == pytest.approx(chirp_time(path), abs=0.012)
    for copy in (tmp_path / "b.mp4", tmp_path / "b.mkv"):
        write_sound(copy, sound_blocks(path), path)
        assert flash_time(copy) == pytest.approx(chirp_time(copy), abs=0.012)


@pytest.mark.parametrize("turns", range(4))
def test_rotation_is_undone_and_survives_a_copy(tmp_path, turns):
    path = marked(tmp_path / "a.mp4", quarter_turns=turns, audio_codec="aac")
    write_sound(tmp_path / "b.mp4", sound_blocks(path), path)
    assert video_packets(tmp_path / "b.mp4") == video_packets(path)
    for file in (path, tmp_path / "b.mp4"):
        np.testing.assert_allclose(next(read_frames(file)).image.astype(int), GRADIENT, atol=4)


def test_ten_bit_video_is_read(tmp_path):
    path = marked(tmp_path / "a.mkv", pixel_format="yuv420p10le")
    np.testing.assert_allclose(next(read_frames(path)).image.astype(int), GRADIENT, atol=4)


def test_a_span_is_timed_from_its_start(tmp_path):
    path = marked(tmp_path / "a.mkv")
    assert flash_time(path, 0.6, 1.5) == pytest.approx(0.4)
    times = [frame.time for frame in read_frames(path, 2.01, 2.5)]
    np.testing.assert_allclose(times, np.arange(14) / 25 - 0.01, atol=1e-6)


@pytest.mark.parametrize(
    ("subtype", "rate", "channels"),
    [("PCM_U8", 11025, 1), ("PCM_16", 44100, 2), ("PCM_24", 96000, 6), ("DOUBLE", 8000, 8)],
)
def test_sample_formats_agree_with_libsndfile(tmp_path, subtype, rate, channels):
    samples = np.random.default_rng(0).uniform(-1, 1, (rate // 3, channels))
    soundfile.write(tmp_path / "a.wav", samples, rate, subtype)
    expected = soundfile.read(tmp_path / "a.wav", always_2d=True)[0]
    np.testing.assert_allclose(read_sound(tmp_path / "a.wav").samples, expected, atol=1e-6)
    for name in ("b.wav", "b.flac"):
        write_sound(tmp_path / name, sound_blocks(tmp_path / "a.wav"), tmp_path / "a.wav")
        written, written_rate = soundfile.read(tmp_path / name, always_2d=True)
        assert written_rate == rate
        np.testing.assert_allclose(written, expected, atol=1e-6)


@pytest.mark.parametrize("content", [b"", b"not media\n" * 50])
def test_other_files_get_one_line(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.mp4: cannot be read"):
        read_sound(tmp_path / "a.mp4")


def test_a_name_is_only_a_file_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = marked(tmp_path / "a.mkv").rename("take:1 $(x) |.mkv")
    assert chirp_time(path) == pytest.approx(FLASH, abs=0.001)


def test_limits_are_enforced(tmp_path, monkeypatch):
    path = marked(tmp_path / "a.mkv")
    monkeypatch.setattr(media, "MAX_SECONDS", 1)
    monkeypatch.setattr(media, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="longer than the limit"):
        next(sound_blocks(path))
    with pytest.raises(InputError, match="64x48 pixels are past the limit"):
        next(read_frames(path))


def test_a_failed_write_leaves_nothing(tmp_path):
    def blocks():
        yield Sound(np.zeros((8000, 1), np.float32), 8000)
        raise InputError("midway")

    with pytest.raises(InputError, match="midway"):
        write_sound(tmp_path / "a.wav", blocks(), tmp_path / "unused")
    assert not list(tmp_path.iterdir())


def test_a_damaged_clip_gives_what_is_left(real_data):
    path = real_data / "damaged/s4_bbaf2a.mpg"
    assert 2.8 < len(read_mono(path, 8000)) / 8000 < 2.98
    assert len(list(read_frames(path))) > 65


@pytest.mark.parametrize("name", ["b.mp4", "b.mkv"])
def test_an_original_grid_clip_keeps_its_picture(real_data, tmp_path, name):
    path = real_data / "faces/s2_swwp2s.mpg"
    write_sound(tmp_path / name, sound_blocks(path), path)
    for old, new in zip(read_frames(path), read_frames(tmp_path / name), strict=True):
        assert new.time == pytest.approx(old.time, abs=0.002)
        np.testing.assert_array_equal(new.image, old.image)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16le"])
def test_a_gap_in_the_sound_becomes_silence(tmp_path, codec):
    with av.open(tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream(codec, 8000, layout="mono")
        for start in (0, 20000):
            frame = av.AudioFrame.from_ndarray(np.full((1, 800), 0.5, np.float32), "flt", "mono")
            frame.sample_rate, frame.pts = 8000, start
            container.mux(stream.encode(frame))
    expected = np.repeat([0.5, 0, 0.5], [800, 19200, 800])
    np.testing.assert_array_equal(read_sound(tmp_path / "a.mkv").samples[:, 0], expected)
