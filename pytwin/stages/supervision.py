"""Training one HMM set of a speaker from the alignments of stage 3."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pytwin.arrays import Floats
from pytwin.features.projection import Projection
from pytwin.hmm.topology import Topology
from pytwin.hmm.training import Example, Hmm, Trained, TrainingOptions, initial_hmm, train
from pytwin.io.archive import ArchiveReader
from pytwin.io.model import load
from pytwin.stages.inputs import LipArchives, OnDemand


@dataclass(frozen=True)
class Supervision:
    """A speaker's transcripts and alignments, and the model whose states those name."""

    text: dict[str, tuple[str, ...]]
    states: ArchiveReader
    bootstrap_dir: Path

    def topology(self) -> Topology:
        return load(Hmm, self.bootstrap_dir).topology

    def train(
        self,
        topology: Topology,
        utterances: list[str],
        features: Callable[[str], Floats],
        options: TrainingOptions,
        twin_features: Mapping[str, Floats] | None = None,
    ) -> Trained:
        source = self.topology()
        aligned = (
            (features(key), source.convert(self.states[key], topology)) for key in utterances
        )
        examples = OnDemand(utterances, lambda key: Example(features(key), self.text[key]))
        twin = OnDemand(utterances, twin_features.__getitem__) if twin_features else None
        return train(initial_hmm(topology, aligned, options), examples, options, twin)

    def train_lips(
        self, topology: Topology, lips: LipArchives, lda_dir: Path, options: TrainingOptions
    ) -> "Part":
        projection = load(Projection, lda_dir)
        trained = self.train(
            topology,
            lips.visible(list(self.states)),
            lambda key: projection.apply(lips.features[key], lips.presence[key]),
            options,
        )
        return Part(projection, trained)


@dataclass(frozen=True)
class Part:
    """What one training job hands to `assemble`."""

    projection: Projection
    trained: Trained
