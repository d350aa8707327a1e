"""What a job writes through."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from pytwin.arrays import Floats
from pytwin.io.archive import ArchiveWriter, Array
from pytwin.io.text import write_lines


class Output(ExitStack):
    """A private folder, `dir`, which becomes the folder `final` if the job succeeds.

    Tables are lines that start with a key; the runner merges them across shards. Their names
    may have a prefix, as in `av/text`.
    """

    def __init__(self, folder: Path, final: Path) -> None:
        super().__init__()
        self.dir = folder
        self.final = final
        self.tables: dict[str, list[str]] = {}
        self._archives: dict[str, ArchiveWriter] = {}
        self.callback(self._write_tables)

    def lines(self, table: str, lines: Iterable[str]) -> None:
        self.tables.setdefault(table, []).extend(lines)

    def row(self, table: str, key: str, value: object) -> None:
        self.lines(table, [f"{key} {value}".rstrip()])

    def matrix(self, name: str, key: str, array: Array) -> None:
        """Add an entry to NAME.ark and the table NAME.scp."""
        if name not in self._archives:
            ark = f"{name}.ark"
            writer = ArchiveWriter(self.dir / ark, listed_as=self.final / ark)
            self._archives[name] = self.enter_context(writer)
        self._archives[name].write(key, array)
        self.row(f"{name}.scp", key, self._archives[name].index[key])

    def audio(self, name: str, key: str, signal: Floats, rate: int) -> None:
        """Write NAME/KEY.wav and add it to the table NAME.scp."""
        from pytwin.io.audio import write_audio

        (self.dir / name).mkdir(parents=True, exist_ok=True)
        write_audio(self.dir / name / f"{key}.wav", signal, rate)
        self.row(f"{name}.scp", key, self.final / name / f"{key}.wav")

    def _write_tables(self) -> None:
        for name, lines in self.tables.items():
            write_lines(self.dir / name, lines)
