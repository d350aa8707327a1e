"""The jobs that train the parts of the default system and put them together."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytwin.adaptive.fusion import FusionOptions
from pytwin.adaptive.level import relative_cepstra
from pytwin.adaptive.lip_reader import LipNetwork, LipNetworkOptions, LipReader, train_lip_network
from pytwin.adaptive.listener import train_listener
from pytwin.adaptive.model import AdaptiveModel
from pytwin.adaptive.refiner import RefinerOptions
from pytwin.adaptive.rehearsal import Rehearsal, RehearsalOptions, Sentence
from pytwin.adaptive.separation import SeparationOptions
from pytwin.adaptive.spectra import SpectrumMixtures
from pytwin.adaptive.training import train_refiner_for, train_spectra
from pytwin.dsp.stft import Framing
from pytwin.features.projection import Projection
from pytwin.features.rec import RecOptions
from pytwin.hmm.language import Grammar
from pytwin.hmm.training import TrainingOptions
from pytwin.io.archive import ArchiveReader
from pytwin.io.audio import read_audio
from pytwin.io.model import load, save
from pytwin.learning.classifier import Classifier
from pytwin.learning.fitting import NetworkOptions, Turn
from pytwin.learning.network import Network
from pytwin.recipe.output import Output
from pytwin.stages.inputs import LipArchives, OnDemand
from pytwin.stages.outputs import write_likelihoods, write_model
from pytwin.stages.supervision import Part, Supervision


@dataclass(frozen=True)
class Material:
    """A speaker's aligned training sentences, and how to vary them."""

    supervision: Supervision
    wavs: dict[str, Path]
    lips: LipArchives
    framing: Framing
    variation: RehearsalOptions

    def sentences(self, utterances: Sequence[str] | None = None) -> Sequence[Sentence]:
        def sentence(key: str) -> Sentence:
            audio = read_audio(self.wavs[key], self.framing.sample_rate)
            return Sentence(audio, self.lips[key], self.supervision.states[key])

        return OnDemand(utterances or list(self.supervision.states), sentence)

    def rehearsal(self, rng: np.random.Generator) -> Rehearsal:
        topology = self.supervision.topology()
        return Rehearsal(self.sentences(), topology, self.framing, self.variation, rng)


def cepstrum_mixtures(
    out: Output,
    supervision: Supervision,
    syn: ArchiveReader,
    lda_dir: Path,
    framing: Framing,
    rec: RecOptions,
    options: TrainingOptions,
) -> None:
    projection = load(Projection, lda_dir)
    trained = supervision.train(
        supervision.topology(),
        list(supervision.states),
        lambda key: projection.apply(relative_cepstra(syn[key] ** 2, framing, rec)),
        options,
    )
    save(Part(projection, trained), out.dir)


def lip_mixtures(
    out: Output,
    supervision: Supervision,
    lips: LipArchives,
    lda_dir: Path,
    options: TrainingOptions,
) -> None:
    save(supervision.train_lips(supervision.topology(), lips, lda_dir, options), out.dir)


def spectra(
    out: Output, material: Material, options: SeparationOptions, left_out: tuple[int, int] | None
) -> None:
    """`left_out` is (fold, folds)."""
    utterances, rng = list(material.supervision.states), np.random.default_rng(0)
    if left_out:
        del utterances[left_out[0] :: left_out[1]]
    sentences, topology = material.sentences(utterances), material.supervision.topology()
    rehearsal = material.rehearsal(rng)
    save(train_spectra(sentences, rehearsal, topology, material.framing, options, rng), out.dir)


def listener_turn(
    out: Output,
    copies: list[Path],
    seed: tuple[int, int],
    material: Material,
    options: NetworkOptions,
) -> None:
    """`copies` are the outputs of the previous round, and `seed` is (round, copy)."""
    turn, topology = _turn(seed), material.supervision.topology()
    start = _mean_listener(copies) if copies else None
    rehearsal = material.rehearsal(turn.rng)
    save(train_listener(start, rehearsal, topology, material.framing, options, turn), out.dir)


def lip_network_turn(
    out: Output,
    copies: list[Path],
    seed: tuple[int, int],
    supervision: Supervision,
    lips: LipArchives,
    options: LipNetworkOptions,
) -> None:
    states, start = supervision.states, _mean_lip_network(copies) if copies else None
    sentences = OnDemand(lips.visible(list(states)), lambda key: (lips[key], states[key]))
    save(train_lip_network(start, sentences, supervision.topology(), options, _turn(seed)), out.dir)


@dataclass(frozen=True)
class Parts:
    """Where the jobs above left their results, and the settings that complete a model."""

    cepstra: Path
    lips: Path
    spectra: Path
    listeners: list[Path]
    lip_networks: list[Path]
    grammar: Grammar
    framing: Framing
    rec: RecOptions
    fusion: FusionOptions
    separation: SeparationOptions

    def model(self, refiners: list[Path]) -> AdaptiveModel:
        cepstra, lips = load(Part, self.cepstra), load(Part, self.lips)
        return AdaptiveModel(
            *(self.framing, self.grammar, self.rec, self.fusion, self.separation),
            cepstra.projection,
            cepstra.trained.hmm,
            _mean_listener(self.listeners),
            LipReader(lips.projection, lips.trained.hmm.gmm, _mean_lip_network(self.lip_networks)),
            load(SpectrumMixtures, self.spectra),
            Network.mean([load(Network, copy) for copy in refiners]) if refiners else None,
        )


def refiner_turn(
    out: Output,
    copies: list[Path],
    seed: tuple[int, int],
    material: Material,
    parts: Parts,
    folds: list[Path],
    options: RefinerOptions,
) -> None:
    turn, fold_spectra = _turn(seed), [load(SpectrumMixtures, fold) for fold in folds]
    rehearsal = material.rehearsal(turn.rng)
    save(train_refiner_for(parts.model(copies), fold_spectra, rehearsal, options, turn), out.dir)


def assemble(out: Output, parts: Parts, refiners: list[Path], conf: dict[str, str]) -> None:
    model = parts.model(refiners)
    write_model(out.dir, model, model.topology, conf)
    passes = {"audio": parts.cepstra, "video": parts.lips}
    write_likelihoods(
        out.dir, {k: load(Part, v).trained.log_likelihoods for k, v in passes.items()}
    )


def _turn(seed: tuple[int, int]) -> Turn:
    return Turn(seed[0], np.random.default_rng(seed))


def _mean_listener(copies: list[Path]) -> Classifier:
    return Classifier.mean([load(Classifier, copy) for copy in copies])


def _mean_lip_network(copies: list[Path]) -> LipNetwork:
    return LipNetwork.mean([load(LipNetwork, copy) for copy in copies])
