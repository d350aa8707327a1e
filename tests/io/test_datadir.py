from pathlib import Path

import pytest

from pytwin.errors import InputError
from pytwin.io.datadir import DataDir, Source, write_data_dir
from pytwin.io.text import TimedWord
from pytwin.io.validation import validate_data_dir, validate_for_kaldi, validate_words

FILES = {
    "utt2spk": "a-1 a\na-2 a\nb-1 b\n",
    "spk2utt": "a a-1 a-2\nb b-1\n",
    "text": "a-1 one\na-2 two\nb-1 one two\n",
    "segments": "a-1 first 0 1.5\na-2 first 1.5 -1\nb-1 second 2 3\n",
    "wav.scp": "first my take.wav\nsecond flac -cd b.flac |\n",
    "video.scp": "b-1 odd name |\nfirst /takes/a.mp4\n",
}


def data_dir(folder, **changes):
    for name, content in (FILES | changes).items():
        if content is not None:
            (folder / name).write_text(content)
    return DataDir(folder, root=Path("root"))


def test_sources_follow_segments_and_only_wav_scp_has_commands(tmp_path):
    data = data_dir(tmp_path)
    validate_data_dir(data)
    validate_for_kaldi(data)
    assert data.audio("a-1") == Source(Path("root/my take.wav"), 0, 1.5)
    assert data.video("a-2") == Source(Path("/takes/a.mp4"), 1.5, None)
    assert data.audio("b-1") == Source("flac -cd b.flac", 2, 3)
    assert data.video("b-1") == Source(Path("root/odd name |"))


def test_a_written_dir_is_valid_and_holds_only_its_utterances(tmp_path):
    keys = ["b-1", "a-1", "c-1"]
    tables = {
        "wav.scp": {key: f"{key}.wav" for key in keys},
        "video.scp": dict.fromkeys(keys, "all.mp4"),
        "video_spans": {"a-1": "1 2"},
    }
    times = {key: [TimedWord("one", 0.25, 0.5)] for key in keys}
    write_data_dir(tmp_path, {"b-1": "b", "a-1": "a"}, dict.fromkeys(keys, ("one",)), tables, times)
    data = DataDir(tmp_path)
    validate_data_dir(data)
    validate_for_kaldi(data)
    assert data.word_times == {"a-1": times["a-1"], "b-1": times["b-1"]}
    assert data.video("a-1") == Source(Path("all.mp4"), 1, 2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("utt2spk", "", "no utterances"),
        ("utt2spk", "../a-1 a\n", "must be two ids"),
        ("text", None, "text: No such file"),
        ("text", "a-1 one\n", r"no line for 'a-2' of utt2spk \(2 missing\)"),
        ("text", FILES["text"] + "c-1 one\n", "'c-1' is not in utt2spk"),
        ("spk2utt", "a a-1\nb a-2 b-1\n", "not the inverse"),
        ("wav.scp", "first a.wav\n", "no line for 'second' of segments"),
        ("video.scp", "third c.mp4\n", "'third' is no utterance or recording"),
        ("segments", FILES["segments"].replace("2 3", "3 2"), "b-1: a segment must"),
        ("words.ctm", "a-1 1 0 1 two\n", "the words of 'a-1' differ"),
    ],
)
def test_disagreements_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        validate_data_dir(data_dir(tmp_path, **{name: content}))


@pytest.mark.parametrize(
    "text",
    [
        "b-1 one two\na-1 one\na-2 two\n",
        FILES["text"].replace("\n", "\r\n"),
        "\ufeff" + FILES["text"],
        FILES["text"].rstrip(),
    ],
)
def test_the_recipe_takes_what_only_kaldi_would_refuse(tmp_path, text):
    data = data_dir(tmp_path, text=text)
    validate_data_dir(data)
    with pytest.raises(InputError, match="fix_data_dir"):
        validate_for_kaldi(data)


def test_a_word_outside_the_lexicon_is_named(tmp_path):
    with pytest.raises(InputError, match=r"'two' \(in b-1\) is not in lexicon"):
        validate_words(data_dir(tmp_path), {"one": ("w", "ah", "n")})
