"""Features, training and decoding. Against Kaldi, both sides read and write their files."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from pytwin.benchmark.hmmlearn import HmmlearnTrainer
from pytwin.benchmark.kaldi import UNPRUNED, Kaldi, KaldiModel
from pytwin.benchmark.material import Material, Sentence
from pytwin.benchmark.timing import Race, import_peer
from pytwin.features.rec import rec_features
from pytwin.hmm.language import SILENCE, WordSpan
from pytwin.hmm.training import Example, Trained, TrainingOptions, baum_welch_pass
from pytwin.io.archive import ArchiveReader, ArchiveWriter, read_ark
from pytwin.io.audio import read_audio
from pytwin.io.model import load, save
from pytwin.io.text import read_transcripts, write_table, write_transcripts
from pytwin.metrics.accuracy import WordErrors, word_errors
from pytwin.paper.enhancement import most_probable_states
from pytwin.paper.model import PaperModel
from pytwin.paper.options import PaperTrainingOptions
from pytwin.paper.stream import VideoScores
from pytwin.recipe.conf import default_conf
from pytwin.stages.inputs import OnDemand

# In nats, each a fifth wider than the last.
_BEAMS = [round(10 * 1.2**step) for step in range(45)]

Transcripts = Mapping[str, Sequence[str]]


class RecognitionCases:
    """All on the papers' system, with 39 plain MFCCs and four Gaussians a state."""

    def __init__(self, material: Material):
        self._material = material
        self._scratch = material.scratch
        self._beams: dict[str, float] = {}

    def mfcc(self) -> Race:
        kaldi = Kaldi(self._scratch)
        framing, options, paper = self._model.framing, self._model.rec, self._material.paper
        wavs = {key: Sentence(paper.train, key).wav for key in paper.training}
        write_table(self._scratch / "wav.scp", wavs)

        def ours() -> None:
            with ArchiveWriter(self._scratch / "ours.ark") as writer:
                for key, wav in wavs.items():
                    signal = read_audio(wav, framing.sample_rate)
                    writer.write(key, rec_features(signal, framing, options))

        def peer(scp: str, ark: str) -> None:
            settings = (
                f"--dither=0 --sample-frequency={framing.sample_rate} --snip-edges=false "
                f"--frame-length={framing.frame_length_ms} --frame-shift={framing.frame_shift_ms}"
            )
            # Without input these end with an error; `check` reads what a real run wrote.
            kaldi.run(f"compute-mfcc-feats {settings} scp:{scp} ark:statics", check=False)
            kaldi.run(f"add-deltas ark:statics ark:{ark}", check=False)

        def check() -> str:
            archives = (read_ark(self._scratch / name) for name in ("ours.ark", "kaldi.ark"))
            ours, theirs = (np.concatenate(list(archive.values())).shape for archive in archives)
            return f"{len(wavs)} sentences; features: ours {ours}, Kaldi {theirs}"

        return Race(
            ours, lambda: peer("wav.scp", "kaldi.ark"), check, lambda: peer("empty", "none")
        )

    def train_kaldi(self) -> Race:
        kaldi, features = self._kaldi, self._training_features
        text = self._material.paper.train.text
        kaldi.compile_transcripts({key: text[key] for key in features})
        examples = OnDemand(list(features), lambda key: Example(features[key], text[key]))
        logs: list[str] = []

        def check() -> str:
            theirs = re.search(r"Overall avg like per frame \(Gaussian only\) = (\S+)", logs[-1])
            assert theirs, "gmm-acc-stats-ali logs its likelihood"
            return self._compare_training(examples, f"Kaldi {float(theirs[1]):.2f} (best path)")

        return Race(
            lambda: save(self._our_pass(examples).hmm, self._scratch / "next"),
            lambda: logs.append(kaldi.training_pass("train.ark")),
            check,
            kaldi.start_training_programs,
        )

    def train_hmmlearn(self) -> Race:
        import_peer("hmmlearn")
        text = self._material.paper.train.text
        examples = [Example(array, text[key]) for key, array in self._training_features.items()]
        peer = HmmlearnTrainer(self._model.audio.hmm, examples)
        likelihoods: list[float] = []
        return Race(
            lambda: self._our_pass(examples),
            lambda: likelihoods.append(peer.baum_welch_pass()),
            lambda: self._compare_training(examples, f"hmmlearn {likelihoods[-1]:.2f}"),
        )

    def decode_clean(self) -> Race:
        decoder, paper = self._model.decoder(), self._material.paper
        sentences = [Sentence(paper.clean, key) for key in paper.clean.spk2utt[paper.speaker]]
        features = self._store("clean.ark", sentences)
        return self._decoding(
            sentences, "clean.ark", lambda key: decoder.from_audio_features(features[key])
        )

    def decode_noisy(self) -> Race:
        decoder, gmm, features = (
            self._model.decoder(),
            self._model.audio.hmm.gmm,
            self._noisy_features,
        )
        return self._decoding(
            self._noisy, "noisy.ark", lambda key: decoder.from_audio(gmm.scores(features[key]))
        )

    def decode_coupled(self) -> Race:
        return self._decoding(self._noisy, "noisy.ark", self._coupled_decoder())

    def decode_sd(self) -> Race:
        """From the enhanced features and their variances, which the first pass has left."""
        model, first_pass = self._model, self._coupled_decoder()
        with ArchiveWriter(self._scratch / "enhanced.ark") as writer:
            for sentence in self._noisy:
                key = sentence.utterance
                scores = model.audio.scores(self._noisy_features[key])
                states = most_probable_states(model.audio.hmm, scores, first_pass(key))
                signal = read_audio(sentence.wav, model.framing.sample_rate)
                clean = model.enhance_with_states(signal, states)
                writer.write(key, np.hstack(model.enhanced_features(clean.mean, clean.variance)))
        enhanced, decoder = ArchiveReader(writer.index), model.decoder(enhanced=True)

        def decode(key: str) -> list[WordSpan]:
            features, variances = np.hsplit(enhanced[key], 2)
            scores = model.enhanced_scores(features, variances, "significance")
            return decoder.from_both(scores, self._video_scores(key), model.decoding.audio_weight)

        return self._decoding(self._noisy, "noisy.ark", decode)

    @cached_property
    def _model(self) -> PaperModel:
        return load(PaperModel, self._material.paper.model_dir)

    @cached_property
    def _kaldi(self) -> KaldiModel:
        return KaldiModel(Kaldi(self._scratch), self._model.audio.hmm, self._model.grammar)

    @cached_property
    def _training_features(self) -> ArchiveReader:
        paper = self._material.paper
        return self._store("train.ark", [Sentence(paper.train, key) for key in paper.training])

    @cached_property
    def _noisy(self) -> list[Sentence]:
        return self._material.paper.sentences(self._material.paper.noisy)

    @cached_property
    def _noisy_features(self) -> ArchiveReader:
        return self._store("noisy.ark", self._noisy)

    def _store(self, name: str, sentences: Sequence[Sentence]) -> ArchiveReader:
        """One archive that both sides read. The recipe has no audio LDA to apply."""
        archives = {data: data.archive("feats.scp") for data in {each.data for each in sentences}}
        with ArchiveWriter(self._scratch / name) as writer:
            for sentence in sentences:
                writer.write(sentence.utterance, archives[sentence.data][sentence.utterance])
        return ArchiveReader(writer.index)

    def _our_pass(self, examples: Sequence[Example]) -> Trained:
        return baum_welch_pass(self._model.audio.hmm, examples, self._training_options)

    @cached_property
    def _training_options(self) -> TrainingOptions:
        return default_conf().load("paper_training", PaperTrainingOptions).audio

    def _compare_training(self, examples: Sequence[Example], theirs: str) -> str:
        states, gaussians, dims = self._model.audio.hmm.gmm.means.shape
        ours = self._our_pass(examples).log_likelihoods[0]
        return (
            f"{len(examples)} sentences; {states} states x {gaussians} Gaussians x {dims} dims; "
            f"log-likelihood a frame: ours {ours:.2f}, {theirs}"
        )

    def _video_scores(self, key: str) -> VideoScores:
        return VideoScores.of(self._material.paper.lips[key], self._model.video)

    def _coupled_decoder(self) -> Callable[[str], list[WordSpan]]:
        model, decoder, features = self._model, self._model.decoder(), self._noisy_features
        weight = model.decoding.audio_weight
        return lambda key: decoder.from_both(
            model.audio.hmm.gmm.scores(features[key]), self._video_scores(key), weight
        )

    def _decoding(
        self, sentences: Sequence[Sentence], ark: str, decode: Callable[[str], list[WordSpan]]
    ) -> Race:
        said = {sentence.utterance: sentence.words for sentence in sentences}
        kaldi, text = self._kaldi, self._scratch / "text"
        if ark not in self._beams:
            self._beams[ark] = _narrowest_beam(kaldi, ark, said)
        beam = self._beams[ark]

        def ours() -> None:
            found = {key: [s.word for s in decode(key) if s.word != SILENCE] for key in said}
            write_transcripts(text, found)

        def check() -> str:
            kaldi.decode(ark, beam)
            ours, theirs = read_transcripts(text), kaldi.words()
            same = sum(ours[key] == theirs.get(key) for key in said)
            return (
                f"{len(said)} sentences, {same} with the same words; accuracy: ours "
                f"{_accuracy(said, ours):.2f}, Kaldi {_accuracy(said, theirs):.2f} at beam {beam:g}"
            )

        return Race(
            ours, lambda: kaldi.decode(ark, beam), check, lambda: kaldi.decode("empty", beam)
        )


def _narrowest_beam(kaldi: KaldiModel, ark: str, said: Transcripts) -> float:
    """The first at which every sentence is completed, none with more errors than unpruned."""

    def errors(beam: float) -> dict[str, int]:
        kaldi.decode(ark, beam)
        return {key: word_errors(said[key], words).errors for key, words in kaldi.words().items()}

    unpruned = errors(UNPRUNED)
    for beam in _BEAMS:
        pruned = errors(beam)
        if all(pruned.get(key, math.inf) <= count for key, count in unpruned.items()):
            return beam
    return UNPRUNED


def _accuracy(said: Transcripts, found: Transcripts) -> float:
    return sum((word_errors(said[key], found.get(key, ())) for key in said), WordErrors()).accuracy
