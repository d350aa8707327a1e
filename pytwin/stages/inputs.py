"""What the jobs of stages 3 to 7 read, one sentence at a time so that memory stays bounded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pytwin.errors import InputError
from pytwin.io.archive import ArchiveReader
from pytwin.recipe.shard import Shard, cached_table
from pytwin.video.lips import Lips

Item = TypeVar("Item")


class OnDemand(Sequence[Item]):
    """One item for each utterance, loaded anew whenever it is asked for."""

    def __init__(self, utterances: Sequence[str], load: Callable[[str], Item]) -> None:
        self._utterances = utterances
        self._load = load

    def __len__(self) -> int:
        return len(self._utterances)

    def __getitem__(self, index: Any) -> Any:
        return self._load(self._utterances[index])


@dataclass(frozen=True)
class LipArchives:
    features: ArchiveReader
    presence: ArchiveReader

    @staticmethod
    def of(shard: Shard) -> "LipArchives":
        return LipArchives(shard.archive("lips.scp"), shard.archive("lips_presence.scp"))

    def __getitem__(self, utterance: str) -> Lips:
        return Lips(self.features[utterance], self.presence[utterance])

    def visible(self, utterances: Sequence[str]) -> list[str]:
        """Those that show a mouth most of the time, and so can be trained on."""
        visible = [utterance for utterance in utterances if self.presence[utterance].mean() > 0.5]
        if not visible:
            raise InputError(
                f"no training sentence shows a mouth ({utterances[0]} is the first); "
                "check video.scp and the videos"
            )
        return visible


def speaker_dir(folder: Path, shard: Shard) -> Path:
    """The speaker's part of what an earlier stage trained, such as exp/model."""
    if not (folder / shard.speaker).is_dir():
        raise InputError(
            f"{folder / shard.speaker} is missing: run the earlier stages, "
            f"with training sentences of speaker {shard.speaker}"
        )
    return folder / shard.speaker


def alignments(ali_dir: Path, shard: Shard) -> ArchiveReader:
    """The states of those of the shard's sentences that could be aligned."""
    return ArchiveReader(shard.pick(cached_table(ali_dir / shard.set / "ali.scp")))
