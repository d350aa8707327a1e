"""Kaldi's ark and scp files, and single matrices. The only module that imports kaldiio.

Entries are told apart here, so kaldiio never gets to unpickle one or to run a command.
"""

import math
import os
import re
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

import numpy as np
from kaldiio import matio
from numpy.typing import NDArray

from pytwin.errors import InputError
from pytwin.io.text import read_table, write_table

Array = NDArray[Any]

_BINARY = b"\0B"
_PLAIN_TYPES = {b"FM ": ("<f4", 2), b"FV ": ("<f4", 1), b"DM ": ("<f8", 2), b"DV ": ("<f8", 1)}
# Bytes for each value and for each column's header.
_COMPRESSED_TYPES = {b"CM ": (1, 8), b"CM2": (2, 0), b"CM3": (1, 0)}
# Kaldi puts an integer's size in bytes before each integer.
_SIZED_INT = np.dtype([("size", "u1"), ("value", "<i4")])
_RANGE = r"(?:\d+:\d+|:)?"
_LOCATION = re.compile(rf"(.+?)(?::(\d+))?(?:\[({_RANGE}(?:,{_RANGE})?)\])?")
_MAX_KEY_BYTES = 1024


class ArchiveWriter:
    """Writes a binary ark and, on leaving the `with` block, its scp if one is named.

    `index` maps each key to `LISTED_AS:OFFSET`. `listed_as` is the ark's path as an scp should
    give it, which is relative to the work dir and may differ from where it is first written.
    """

    def __init__(self, ark: Path, scp: Path | None = None, *, listed_as: Path | None = None):
        ark.parent.mkdir(parents=True, exist_ok=True)
        self.index: dict[str, str] = {}
        self._scp = scp
        self._listed_as = listed_as or ark
        self._file = ark.open("wb")

    def write(self, key: str, array: Array) -> None:
        """Store an integer vector as int32, and any other vector or matrix as float32."""
        self._file.write(f"{key} ".encode())
        self.index[key] = f"{self._listed_as}:{self._file.tell()}"
        _write_object(self._file, array)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._file.close()
        if self._scp and kind is None:
            write_table(self._scp, self.index)


class ArchiveReader(Mapping[str, Array]):
    """Looks up `key -> FILE[:OFFSET][ROWS,COLUMNS]` lazily. Each array is a fresh, writable copy.

    It holds no open file, so it can be sent to a worker. Relative paths start at `root`.
    """

    def __init__(self, index: Mapping[str, str], root: Path = Path()):
        self.index = index
        self.root = root

    def __getitem__(self, key: str) -> Array:
        name, offset, ranges = parse_location(self.index[key])
        path = self.root / name
        with _open(path) as file:
            file.seek(offset)
            array = _read_object(file, f"{path}: entry {key!r}")
        return _select(array, ranges, key) if ranges else array

    def __contains__(self, key: object) -> bool:
        return key in self.index

    def __iter__(self) -> Iterator[str]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.index)


def read_scp(path: Path, root: Path = Path()) -> ArchiveReader:
    """The entries that an scp lists, in C order."""
    return ArchiveReader(read_table(path), root)


def read_ark(path: Path) -> ArchiveReader:
    """The entries of a binary, compressed or text ark, found in one pass over it."""
    index = {}
    with _open(path) as file:
        while key := _read_key(file, path):
            index[key] = f"{path}:{file.tell()}"
            _read_object(file, f"{path}: entry {key!r}")
    return ArchiveReader(index)


def read_matrix(path: Path) -> Array:
    """A file that holds one matrix or vector and no key, such as an LDA transform."""
    with _open(path) as file:
        return _read_object(file, str(path))


def write_matrix(path: Path, matrix: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        _write_object(file, matrix)


def parse_location(location: str) -> tuple[str, int, str]:
    """An scp value as file name, byte offset and ranges."""
    match = _LOCATION.fullmatch(location)
    if not match or location.endswith("|"):
        raise InputError(f"{location!r}: features must be in a file; store them with copy-feats")
    return match[1], int(match[2] or 0), match[3] or ""


def _open(path: Path) -> BinaryIO:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _select(array: Array, ranges: str, key: str) -> Array:
    """Apply Kaldi's `first:last` ranges, which include both ends."""
    slices = []
    for part in ranges.split(","):
        first, _, last = part.partition(":")
        slices.append(slice(int(first), int(last) + 1) if first else slice(None))
    if len(slices) > array.ndim or not array[tuple(slices)].size:
        raise InputError(f"{key}: the range [{ranges}] is outside the shape {array.shape}")
    return array[tuple(slices)].copy()


def _write_object(file: BinaryIO, array: Array) -> None:
    if array.ndim == 1 and array.dtype.kind in "iu":
        record = np.empty(len(array) + 1, _SIZED_INT)
        record["size"] = 4
        record["value"] = np.concatenate(([len(array)], array))
        file.write(_BINARY + record.tobytes())
    else:
        header = struct.pack(
            "<" + "bi" * array.ndim, *(n for size in array.shape for n in (4, size))
        )
        file.write(_BINARY + {1: b"FV ", 2: b"FM "}[array.ndim] + header)
        file.write(np.ascontiguousarray(array, "<f4").data)


def _read_key(file: BinaryIO, path: Path) -> str:
    """The next key, or nothing at the end of the file."""
    start = file.tell()
    ahead = file.read(_MAX_KEY_BYTES)
    if not ahead.strip():
        return ""
    match = re.match(rb"\s*([^\x00-\x20]+)[ \t]", ahead)
    if not match:
        raise InputError(f"{path}: no key at byte {start}; it is truncated or not a Kaldi archive")
    file.seek(start + match.end())
    return match[1].decode("utf-8-sig", errors="replace")


def _read_object(file: BinaryIO, where: str) -> Array:
    start = file.tell()
    try:
        if file.read(2) == _BINARY:
            return _read_binary(file)
        file.seek(start)
        return _read_text(file)
    except (EOFError, struct.error):
        raise InputError(f"{where} is truncated") from None
    except (ValueError, OverflowError):
        raise InputError(f"{where} is not a Kaldi matrix or vector") from None


def _require(file: BinaryIO, shape: tuple[int, ...], num_bytes: int) -> None:
    """Check a header against the file's size before memory is set aside for it."""
    if min(shape) < 0:
        raise ValueError
    if file.tell() + num_bytes > os.fstat(file.fileno()).st_size:
        raise EOFError


def _read_values(file: BinaryIO, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    _require(file, shape, math.prod(shape) * dtype.itemsize)
    array = np.empty(shape, dtype)
    file.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
    return array


def _read_binary(file: BinaryIO) -> Array:
    start = file.tell()
    kind = file.read(3)
    if kind in _PLAIN_TYPES:
        dtype, ndim = _PLAIN_TYPES[kind]
        shape = struct.unpack("<" + "xi" * ndim, file.read(5 * ndim))
        return _read_values(file, shape, np.dtype(dtype))
    if kind in _COMPRESSED_TYPES:
        value_bytes, column_bytes = _COMPRESSED_TYPES[kind]
        file.seek(start + len(kind.strip()) + 1)
        rows, columns = struct.unpack("<8xii", file.read(16))
        _require(file, (rows, columns), (rows * value_bytes + column_bytes) * columns)
        file.seek(start - len(_BINARY))
        return np.array(matio.read_matrix_or_vector(file), np.float32, order="C")
    if kind.startswith(b"\4"):
        file.seek(start)
        record = _read_values(file, struct.unpack("<xi", file.read(5)), _SIZED_INT)
        if np.any(record["size"] != 4):
            raise ValueError
        return np.ascontiguousarray(record["value"])
    raise EOFError if len(kind) < 3 else ValueError


def _read_text(file: BinaryIO) -> Array:
    """`1 2 3` is an integer vector, `[ 1 2 3 ]` a vector, and rows below a `[` are a matrix."""
    line = file.readline()
    first = line.strip()
    if not first and not line.endswith(b"\n"):
        raise EOFError
    if not first.startswith(b"["):
        return np.array([int(field) for field in first.split()], np.int32)
    rows = [first[1:]]
    while not rows[-1].endswith(b"]"):
        if not (line := file.readline()):
            raise EOFError
        rows.append(line.strip())
    rows[-1] = rows[-1][:-1]
    values = np.array([row.split() for row in rows if row], np.float32)
    return values.reshape(-1) if len(rows) == 1 else values
