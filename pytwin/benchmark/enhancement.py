"""Enhancers and lip features, on the default system's model and mixtures."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

import av
import numpy as np
import scipy.signal

from pytwin.api import Speaker
from pytwin.arrays import Floats
from pytwin.benchmark import enhancers
from pytwin.benchmark.material import Material, Sentence
from pytwin.benchmark.timing import MissingPeerError, Race
from pytwin.dsp.gains import PriorSnrOptions
from pytwin.dsp.imcra import ImcraOptions
from pytwin.dsp.logmmse import logmmse
from pytwin.io.audio import read_audio, write_audio
from pytwin.io.lips import read_lips
from pytwin.io.model import Model, load_model
from pytwin.metrics.quality import QualityScorer
from pytwin.recipe.conf import default_conf
from pytwin.video.lips import LipOptions, Lips

QUALITY_COLUMNS = ("system", "segsnr", "pesq", "stoi", "delay_samples", "mixtures")
# The share of its input that RNNoise does best with.
_DRY_SHARE = 0.05


class EnhancementCases:
    def __init__(self, material: Material):
        self._material = material

    def logmmse(self) -> Race:
        peer, ours = enhancers.peer_logmmse(self._rate), self._our_logmmse()
        signals = self._signals.values()
        return Race(lambda: [*map(ours, signals)], lambda: [*map(peer, signals)], self._amount)

    def enhance(self) -> Race:
        peer, signals = enhancers.rnnoise(self._rate), self._signals
        return Race(
            lambda: [
                self._model.enhance(signal, self._lips[key]) for key, signal in signals.items()
            ],
            lambda: [*map(peer, signals.values())],
            self._amount,
        )

    def enhance_file(self) -> Race:
        """Both read the mixture's file and write one; ours also decodes the video."""
        network = enhancers.deepfilternet(self._rate, warm_up=False)
        speaker, target = (
            Speaker(self._material.default.model_dir),
            self._material.scratch / "out.wav",
        )

        def ours() -> None:
            for sentence in self._sentences:
                speaker.enhance_file(sentence.video, target, audio=sentence.wav, overwrite=True)

        def peer() -> None:
            for sentence in self._sentences:
                write_audio(target, network(read_audio(sentence.wav, self._rate)), self._rate)

        return Race(ours, peer, self._amount)

    def lips(self) -> Race:
        options = default_conf(self._material.default.model_dir / "conf").load("lips", LipOptions)
        videos = {sentence.utterance: sentence.video for sentence in self._sentences}

        def ours() -> int:
            frames = 0
            for key, video in videos.items():
                track = read_lips(video, options)
                track.at(self._model.framing.times(len(self._lips[key].presence)))
                frames += len(track.times)
            return frames

        def peer() -> int:
            frames = 0
            for video in videos.values():
                with av.open(video.absolute()) as container:
                    container.streams.video[0].thread_count = 1
                    frames += sum(1 for _ in container.decode(video=0))
            return frames

        return Race(
            ours, peer, lambda: f"{len(videos)} videos; {peer()} frames, {ours()} with a mouth"
        )

    def quality(self) -> list[tuple[object, ...]]:
        """QUALITY_COLUMNS over all noisy conditions. A delay but 0 would make the scores unfair."""
        experiment, rate = self._material.default, self._rate
        enhance = self._enhancers()
        rows: dict[str, list[list[float]]] = {}
        for key in experiment.utterances:
            clean = read_audio(Sentence(experiment.clean, key).wav, rate)
            scorer = QualityScorer(clean, rate)
            for data in experiment.noisy:
                for system, signal in enhance(read_audio(Sentence(data, key).wav, rate), key):
                    scores = scorer(signal)
                    row = [scores[metric] for metric in QUALITY_COLUMNS[1:4]]
                    rows.setdefault(system, []).append([*row, _delay(clean, signal)])
        # A mixture counts only if all systems have all their scores on it.
        scored = np.isfinite(list(rows.values())).all(axis=(0, 2))
        tables = {system: np.array(own)[scored] for system, own in rows.items()}
        return [
            (
                system,
                *np.round(table.mean(axis=0)[:3], 3),
                round(np.median(table[:, 3])),
                len(table),
            )
            for system, table in tables.items()
        ]

    def _enhancers(self) -> Callable[[Floats, str], Iterator[tuple[str, Floats]]]:
        blind = {"noisy": lambda signal: signal, "logmmse": self._our_logmmse()}
        for name, make in {
            "logmmse package": enhancers.peer_logmmse,
            "RNNoise": enhancers.rnnoise,
            "DeepFilterNet3": lambda rate: enhancers.deepfilternet(rate, warm_up=True),
        }.items():
            with suppress(MissingPeerError):
                blind[name] = make(self._rate)

        def enhance(noisy: Floats, key: str) -> Iterator[tuple[str, Floats]]:
            for name, enhancer in blind.items():
                yield name, (signal := enhancer(noisy))
                if name == "RNNoise":
                    mixed = (1 - _DRY_SHARE) * signal + _DRY_SHARE * noisy
                    yield f"RNNoise with {_DRY_SHARE:.0%} of its input", mixed
            yield "twin", self._model.enhance(noisy, self._lips[key])

        return enhance

    @cached_property
    def _model(self) -> Model:
        return load_model(self._material.default.model_dir)

    @property
    def _rate(self) -> int:
        return self._model.framing.sample_rate

    @cached_property
    def _sentences(self) -> list[Sentence]:
        return self._material.default.sentences(self._material.default.noisy)

    @cached_property
    def _signals(self) -> dict[str, Floats]:
        return {each.utterance: read_audio(each.wav, self._rate) for each in self._sentences}

    @cached_property
    def _lips(self) -> dict[str, Lips]:
        archives = self._material.default.lips
        return {key: archives[key] for key in self._material.default.utterances}

    def _our_logmmse(self) -> enhancers.Enhancer:
        conf, framing = default_conf(), self._model.framing
        imcra, prior = conf.load("imcra", ImcraOptions), conf.load("logmmse", PriorSnrOptions)
        return lambda signal: logmmse(signal, framing, imcra, prior)

    def _amount(self) -> str:
        seconds = sum(map(len, self._signals.values())) / self._rate
        return f"{len(self._signals)} mixtures, {seconds:.1f} s of audio; see the quality table"


def _delay(clean: Floats, processed: Floats) -> int:
    """The lag of the largest cross-correlation."""
    return int(np.argmax(scipy.signal.correlate(processed, clean))) - (len(clean) - 1)
