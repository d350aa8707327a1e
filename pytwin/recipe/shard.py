"""The part of the data that one job covers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar

from pytwin.errors import InputError
from pytwin.io.archive import ArchiveReader
from pytwin.io.datadir import DataDir
from pytwin.io.text import read_table

Value = TypeVar("Value")


@dataclass(frozen=True)
class Shard:
    """Some utterances of one speaker in one set. `index` counts from 1; 0 means all of them."""

    speaker: str = ""
    set: str = ""
    index: int = 0
    utterances: tuple[str, ...] = ()
    source: DataDir | None = field(default=None, compare=False)

    @property
    def data(self) -> DataDir:
        assert self.source, "this shard was not cut from a data dir"
        return self.source

    def pick(self, table: Mapping[str, Value]) -> dict[str, Value]:
        """The rows that `table` has for these utterances."""
        return {key: table[key] for key in self.utterances if key in table}

    def wavs(self, scp: Path | str = "wav.scp") -> dict[str, Path]:
        """Each utterance's file. A str names a table of the data dir; a Path, any table."""
        return {key: Path(value) for key, value in self._rows(scp).items()}

    def archive(self, scp: Path | str) -> ArchiveReader:
        """Each utterance's matrix, from a table named as for `wavs`."""
        return ArchiveReader(self._rows(scp))

    def _rows(self, scp: Path | str) -> dict[str, str]:
        path = self.data.path / scp if isinstance(scp, str) else scp
        table = cached_table(path)
        if missing := [key for key in self.utterances if key not in table]:
            raise InputError(f"{path}: no entry for {missing[0]}")
        return self.pick(table)


@cache
def cached_table(path: Path) -> dict[str, str]:
    """Read once for all shards. A step clears this whenever it may have written tables."""
    return read_table(path)
