"""What the default system's jobs of stages 5 to 7 start from."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytwin.adaptive.model import AdaptiveModel, Observation
from pytwin.io.audio import read_audio
from pytwin.io.model import load
from pytwin.recipe.shard import Shard
from pytwin.stages.inputs import LipArchives, speaker_dir


@dataclass(frozen=True)
class Recordings:
    """A shard's audio and lips, with their speaker's model."""

    model_dir: Path
    wavs: dict[str, Path]
    lips: LipArchives

    @staticmethod
    def of(shard: Shard, model_dir: Path) -> "Recordings":
        return Recordings(speaker_dir(model_dir, shard), shard.wavs(), LipArchives.of(shard))

    def observations(self) -> Iterator[tuple[str, AdaptiveModel, Observation]]:
        """Each utterance's first pass, which takes a few milliseconds but a megabyte to store."""
        model = load(AdaptiveModel, self.model_dir)
        for utterance, path in self.wavs.items():
            audio = read_audio(path, model.framing.sample_rate)
            yield utterance, model, model.observe(audio, self.lips[utterance])
