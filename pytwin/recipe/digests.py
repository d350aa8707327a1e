"""Digests of files by content, and of all that a job is given."""

import dataclasses
import hashlib
import os
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xxhash

from pytwin.io.archive import ArchiveReader, parse_location
from pytwin.io.datadir import Source
from pytwin.recipe.conf import flag

# Paths are plain strings here: over a whole corpus, pathlib costs more than the system calls.
# ruff: noqa: PTH113, PTH116, PTH118, PTH123

MISSING = "missing"

# A file's size and times, and the digest that it had then.
Stamp = tuple[str, str]


def stamp_file(path: Path | str) -> Stamp:
    with open(path, "rb") as file:
        state = _state(os.fstat(file.fileno()))
        return state, hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def files_under(folder: Path) -> list[str]:
    """The relative paths of all files, hidden ones included, in C order."""
    return sorted(
        os.path.join(parent, name)[len(str(folder)) + 1 :]
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
    )


class Digests:
    """Reads a file again only if its size or times have changed.

    Names play no part in a digest, so the work dir and the corpus may move.
    """

    def __init__(self, stamps: dict[str, Stamp]) -> None:
        self.stamps = stamps

    def of_path(self, path: str) -> str:
        """The digest of a file, of a folder's visible files, or `MISSING`."""
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                names = [name for name in files_under(Path(path)) if not name.startswith(".")]
                return _digest([(name, self.of_path(f"{path}/{name}")) for name in names])
            if not stat.S_ISREG(status.st_mode):
                return MISSING
            if path not in self.stamps or self.stamps[path][0] != _state(status):
                self.stamps[path] = stamp_file(path)
        except OSError:  # the job that opens it says why it can't be read
            return MISSING
        return self.stamps[path][1]

    def of_arguments(
        self, arguments: Mapping[str, Any], seen: dict[str, str]
    ) -> tuple[dict[str, str], dict[str, str]]:
        """A job's options as text, and a digest of each of its other arguments.

        `seen` holds the digests of paths that are known not to have changed since.
        """
        options, inputs = {}, {}
        for name, value in arguments.items():
            if _is_scalar(value):
                options[name] = str(value)
            elif _is_options(value):
                options |= {f"{flag(k)} ({name})": str(item) for k, item in _fields(value).items()}
            else:
                inputs[name] = _digest(self._plain(value, seen))
        return options, inputs

    def _plain(self, value: Any, seen: dict[str, str]) -> Any:
        """Lists and scalars that stand for `value`, with digests in the place of paths."""

        def content(path: str) -> str:
            if path not in seen:
                seen[path] = self.of_path(path)
            return seen[path]

        if _is_scalar(value):
            return value
        if isinstance(value, Path):
            return content(str(value))
        if isinstance(value, ArchiveReader):
            rows = ((key, *parse_location(location)) for key, location in value.index.items())
            return [(key, content(str(value.root / ark)), *part) for key, ark, *part in rows]
        if isinstance(value, Source) and isinstance(value.location, str):
            words = (Path(word.strip("'\"")) for word in value.location.split())
            return [repr(value), *(content(str(word)) for word in words if os.path.isfile(word))]
        if isinstance(value, list | tuple):
            return [self._plain(item, seen) for item in value]
        if dataclasses.is_dataclass(value):
            return self._plain(_fields(value), seen)
        if isinstance(value, dict):
            return [(key, self._plain(item, seen)) for key, item in value.items()]
        raise TypeError(f"a job takes options, tables and paths, not a {type(value).__name__}")


def _is_scalar(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_scalar, value))
    return value is None or isinstance(value, str | int | float)


def _is_options(value: Any) -> bool:
    fields = {} if isinstance(value, Source) else _fields(value)
    return bool(fields) and all(map(_is_scalar, fields.values()))


def _fields(value: Any) -> dict[str, Any]:
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {field.name: getattr(value, field.name) for field in fields}


def _state(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _digest(plain: Any) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(plain).encode())
