"""`pytwin enhance` and `pytwin recognize` with the demo's trained models."""

import numpy as np
import pytest

from pytwin.api import Speaker
from pytwin.cli import main
from pytwin.io.audio import read_audio
from pytwin.io.datadir import DataDir
from pytwin.io.media import Sound, read_frames, read_mono
from pytwin.io.text import read_table, read_transcripts
from pytwin.synthetic.clip import write_media


def test_a_phone_recording_comes_out_as_in_the_recipe(demo, tmp_path, capsys):
    noisy = DataDir(next(demo.work.glob("data/test_*db")), demo.work)
    key, name = noisy.spk2utt["s01"][0], noisy.path.name
    stereo = np.repeat(read_audio(noisy.audio(key).location, 48000)[:, None], 2, axis=1)
    frames, phone = read_frames(noisy.video(key).location), tmp_path / "phone.mp4"
    write_media(phone, frames, Sound(stereo, 48000), audio_codec="aac", quarter_turns=1)
    arguments = ["--model", str(demo.work / "exp/model/s01"), str(phone)]

    main(["enhance", *arguments, "-o", str(tmp_path / "clean.mp4")])
    twin = read_table(demo.work / "exp/enhance/twin" / name / "wav.scp")[key]
    expected = read_audio(demo.work / twin, 8000)
    error = read_mono(tmp_path / "clean.mp4", 8000)[: len(expected)] - expected
    assert np.sum(error**2) < 0.03 * np.sum(expected**2)

    main(["recognize", *arguments])
    words = read_transcripts(demo.work / "exp/decode/twin_av" / name / "text")[key]
    assert tuple(capsys.readouterr().out.split()) == words


@pytest.mark.parametrize("recipe", ["demo", "paper_demo"])
def test_many_sentences_without_video_are_recognised(recipe, request):
    work = request.getfixturevalue(recipe).work
    train = DataDir(work / "data/train", work)
    keys = train.spk2utt["s01"][:8]
    samples = 4 * np.concatenate([read_audio(train.audio(key).location, 8000) for key in keys])
    words = [timed.word for timed in Speaker(work / "exp/model/s01").recognize(samples, 8000)]
    assert words == [word for key in keys for word in train.text[key]]
