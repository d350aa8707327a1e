"""A job as a step declares it, and the record that stands for its output."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pytwin.io.text import read_table
from pytwin.recipe.shard import Shard

RECORD = ".job.json"
JOBS = Path("exp/jobs")


@dataclass
class Job:
    """A call `function(output, **arguments)` that depends on nothing but its arguments."""

    step: str
    function: Callable[..., None]
    shard: Shard
    arguments: dict[str, Any]
    folder: Path | None = None
    targets: list[tuple[Path, str]] = field(default_factory=list)

    def at(self, folder: Path) -> Self:
        """Make `folder` this job's output."""
        self.folder = folder
        return self

    def into(self, folder: Path, prefix: str = "") -> Self:
        """Merge this job's tables, or those named `PREFIX/...`, into the tables of `folder`."""
        self.targets.append((folder, prefix))
        return self

    def table(self, name: str) -> dict[str, str]:
        """The rows that the finished job wrote to a table, if any."""
        path = self.output / name
        return read_table(path, allow_empty=True) if path.exists() else {}

    @property
    def script(self) -> Path:
        return Path(self.function.__code__.co_filename)

    @property
    def output(self) -> Path:
        if self.folder:
            return self.folder
        if self.targets:
            return self.targets[0][0] / "shards" / self._name
        return JOBS / self.step / "shards" / self._name

    @property
    def log(self) -> Path:
        """Beside the shards under exp/; data dirs and models are kept free of logs."""
        if not self.folder and self.output.parts[0] == "exp":
            return self.output.parents[1] / "log" / f"{self._name}.log"
        parts = (part for part in self.output.parts if part not in ("/", "shards"))
        return JOBS / self.step / "log" / f"{'.'.join(parts)}.log"

    @property
    def subject(self) -> str:
        """For messages, such as `make_feats (speaker s01, set train)`."""
        about = {"speaker": self.shard.speaker, "set": self.shard.set}
        known = ", ".join(f"{name} {value}" for name, value in about.items() if value)
        return f"{self.step} ({known})" if known else self.step

    @property
    def _name(self) -> str:
        parts = (self.function.__name__, self.shard.set, self.shard.speaker, self.shard.index)
        return ".".join(str(part) for part in parts if part)


@dataclass
class Record:
    """The options, inputs and source that an output stands for, and the digests of its files."""

    options: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    source: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)
    log: str = ""

    @staticmethod
    def read(output: Path) -> "Record | None":
        try:
            return Record(**json.loads((output / RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def write(self, output: Path) -> None:
        (output / RECORD).write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")

    def change_since(self, old: "Record") -> str | None:
        """The first difference from what `old` stands for, in words."""
        if name := _first_difference(old.source, self.source):
            return f"the code in {name} changed"
        if name := _first_difference(old.options, self.options):
            before, now = (record.options.get(name, "unset") for record in (old, self))
            return f"{name} changed from {before} to {now}"
        if name := _first_difference(old.inputs, self.inputs):
            return f"its input '{name}' changed"
        return None


def _first_difference(old: dict[str, str], new: dict[str, str]) -> str | None:
    return next((key for key in new | old if old.get(key) != new.get(key)), None)
