"""Tells what a path holds, and the work dir that it belongs to."""

from pathlib import Path

from pytwin.errors import InputError
from pytwin.inspection.arrays import Arrays
from pytwin.inspection.base import Subject
from pytwin.inspection.model import Model
from pytwin.inspection.recordings import MEDIA_TABLES, Corpus, Recordings
from pytwin.io.archive import ArchiveReader, parse_location, read_ark, read_scp
from pytwin.io.datadir import DataDir
from pytwin.io.text import read_table


def open_subject(path: Path) -> Subject:
    if not path.exists():
        raise InputError(f"{path}: no such file or directory")
    if (path / "model.json").exists():
        return Model(path)
    if (path / "utt2spk").exists():
        return Corpus(DataDir(path, _root(path / "wav.scp")))
    if path.is_dir():
        raise InputError(f"{path}: neither a data dir (no utt2spk) nor a model (no model.json)")
    if path.name in MEDIA_TABLES:
        return Recordings(path, _root(path))
    if path.suffix == ".scp":
        return Arrays(path, read_scp(path, _root(path)))
    if path.suffix in (".mat", ".vec"):
        return Arrays(path, ArchiveReader({path.stem: f"{path}:0"}))
    return Arrays(path, read_ark(path))


def _root(scp: Path) -> Path:
    """Where the scp's paths start: the nearest folder above it that has them, or else here."""
    values = read_table(scp).values() if scp.exists() else []
    name = next((parse_location(value)[0] for value in values if not value.endswith("|")), "")
    if Path(name).is_absolute():
        return Path()
    return next((up for up in scp.absolute().parents if (up / name).is_file()), Path())
