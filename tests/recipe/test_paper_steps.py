"""What stages 3 to 7 leave behind when the second paper's recipe runs on the tiny demo."""

from dataclasses import replace

import numpy as np
import pytest

from pytwin.io.archive import read_matrix, read_scp
from pytwin.io.audio import read_audio
from pytwin.io.datadir import DataDir
from pytwin.io.model import load_model
from pytwin.io.text import read_ctm, read_table, read_transcripts
from pytwin.video.lips import Lips


@pytest.fixture
def work(paper_demo):
    return paper_demo.work


@pytest.fixture
def noisy(work):
    return DataDir(min(work.glob("data/test_*db")), work)


@pytest.fixture
def speaker(noisy):
    return noisy.speakers[0]


def test_the_model_has_the_papers_sizes(work, speaker):
    model = load_model(work / "exp/model" / speaker)
    assert model.audio.hmm.gmm.means.shape[1:] == (3, 31)
    assert model.video.hmm.gmm.means.shape[1:] == (4, 31)
    assert model.synthesis.means.shape[1:] == (1, 129)
    assert model.topology.num_states == 3 * model.video.hmm.topology.num_states
    lda = read_matrix(work / "exp/lda" / speaker / "audio.mat")
    np.testing.assert_array_equal(lda, model.audio.projection.matrix)


def test_alignments_spell_the_transcripts(work, speaker):
    train = DataDir(work / "data/train", work)
    names = read_table(work / "exp/model" / speaker / "states.txt")
    name_of = {int(state): name for name, state in names.items()}
    alignments = read_scp(work / "exp/ali/train/ali.scp", work)
    for utterance in train.spk2utt[speaker]:
        states = alignments[utterance]
        visited = [name_of[state] for state in states[np.diff(states, prepend=-1) != 0]]
        words = [name[:-2] for name in visited if name.endswith("_0") and name != "<sil>_0"]
        assert tuple(words) == train.text[utterance]


@pytest.mark.parametrize("system", ["av", "twin_av_ml", "twin_av_sd"])
def test_the_stream_weight_is_the_best_on_the_matching_dev_set(work, noisy, system):
    line = (work / "exp/decode" / system / noisy.path.name / "audio_weight").read_text()
    assert f"tuned on {noisy.path.name.replace('test', 'dev')};" in line
    errors = dict(pair.split(":") for pair in line.partition("by weight:")[2].split())
    assert int(errors[line.split()[0]]) == min(map(int, errors.values()))


@pytest.mark.parametrize("system", ["audio", "video", "av", "twin_audio", "twin_av_sd"])
def test_text_and_ctm_agree(work, noisy, system):
    folder = work / "exp/decode" / system / noisy.path.name
    timed = {key: tuple(w.word for w in words) for key, words in read_ctm(folder / "ctm").items()}
    assert list(timed) == noisy.utterances
    assert timed == read_transcripts(folder / "text")


def test_the_stored_model_enhances_as_the_steps_do(work, noisy, speaker):
    utterance, name = noisy.spk2utt[speaker][0], noisy.path.name
    model = load_model(work / "exp/model" / speaker)
    weight = float((work / "exp/decode/av" / name / "audio_weight").read_text().split()[0])
    model = replace(model, decoding=replace(model.decoding, audio_weight=weight))
    lips = Lips(*(noisy.archive(scp)[utterance] for scp in ("lips.scp", "lips_presence.scp")))
    expected = model.enhance(read_audio(noisy.audio(utterance).location, 8000), lips)

    folder = work / "exp/enhance/twin" / name
    written = read_audio(work / read_table(folder / "wav.scp")[utterance], 8000)
    np.testing.assert_allclose(written, expected, atol=1e-4)
    mean, variance = (read_scp(folder / scp, work)[utterance] for scp in ("mean.scp", "var.scp"))
    assert mean.shape == variance.shape == noisy.archive("syn.scp")[utterance].shape
    assert variance.min() > 0
