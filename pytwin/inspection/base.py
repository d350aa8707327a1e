"""What can be asked of anything that is inspected."""

import difflib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from pytwin.errors import InputError
from pytwin.inspection.panels import Panel
from pytwin.io.archive import Array


class Subject(ABC):
    def __init__(self, path: Path, keys: Collection[str]):
        self.path = path
        self.keys = keys

    def find(self, key: str) -> str:
        """The key itself, or the only one that differs from it in letter case."""
        matches = [key] if key in self.keys else [k for k in self.keys if k.lower() == key.lower()]
        if len(matches) != 1:
            close = difflib.get_close_matches(key, self.keys, n=1)
            hint = f" (did you mean {close[0]}?)" if close else ""
            raise InputError(f"{self.path}: no key {key!r}{hint}")
        return matches[0]

    def first_key(self) -> str:
        if not self.keys:
            raise InputError(f"{self.path}: no entries")
        return next(iter(self.keys))

    @abstractmethod
    def overview(self) -> Iterator[str]: ...

    @abstractmethod
    def details(self, key: str) -> Iterator[str]: ...

    @abstractmethod
    def panels(self, key: str) -> list[Panel]: ...


def describe(array: Array) -> str:
    """Shape, type and the statistics of the finite values."""
    parts = [" x ".join(map(str, array.shape)) or "scalar", str(array.dtype)]
    finite = array[np.isfinite(array)].astype(np.float64)
    if finite.size:
        parts += [f"{name} {getattr(finite, name)():.4g}" for name in ("min", "mean", "max", "std")]
    if finite.size < array.size:
        parts.append(f"{array.size - finite.size} NOT FINITE")
    return "  ".join(parts)


def as_text(key: str, array: Array) -> Iterator[str]:
    """An entry of a Kaldi text archive. Axes before the last are joined."""

    def row(values: Array) -> str:
        return " ".join(map(str, values))

    if array.ndim < 2:
        values = row(array.reshape(-1))
        yield f"{key} {values}" if array.dtype.kind in "iu" else f"{key}  [ {values} ]"
    else:
        rows = "".join(f"\n  {row(values)}" for values in as_rows(array))
        yield f"{key}  [{rows} ]"


def as_rows(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1]) if array.ndim > 2 else array
