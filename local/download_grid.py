#!/usr/bin/env python3
"""Fetch GRID's alignments and the videos of some speakers (default: all) into CORPUS.

An interrupted download continues where it ended, and what CORPUS already holds is left alone.
"""

import shutil
import tempfile
import time
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import requests
from filelock import FileLock, Timeout
from grid_names import code_to_words, speaker_id
from tqdm import tqdm

from pytwin.errors import InputError
from pytwin.recipe.script import run_alone
from pytwin.recipe.step import Step

SPEAKERS = {f"s{number:02d}": f"s{number}" for number in range(1, 35) if number != 21}
MAX_UNPACKED_BYTES = 4 << 30  # ten times a speaker's videos
UNENCODED = {"Accept-Encoding": "identity"}  # sizes and ranges must count the file's own bytes


@dataclass(frozen=True)
class DownloadOptions:
    """conf/download.conf"""

    url: str
    timeout_seconds: float
    attempts: int

    def __post_init__(self) -> None:
        if self.timeout_seconds <= 0 or self.attempts < 1:
            raise InputError("--timeout-seconds and --attempts must be above 0")

    def address(self, folder: str) -> str:
        return f"{self.url.rstrip('/')}/{folder}.zip?download=1"


def wanted_folders(speakers: str | None) -> list[str]:
    """The folders of the corpus, each of which is one zip file."""
    folders = ["alignments"]
    for name in (speakers or "").replace(",", " ").split() or SPEAKERS:
        if (speaker := speaker_id(name) or name) not in SPEAKERS:
            raise InputError(f"--speakers: GRID has videos of s01 to s34 except s21, not of {name}")
        folders.append(SPEAKERS[speaker])
    return list(dict.fromkeys(folders))


def remote_size(url: str, timeout: float) -> int:
    try:
        with requests.get(url, headers=UNENCODED, stream=True, timeout=timeout) as response:
            response.raise_for_status()
            return int(response.headers["Content-Length"])
    except requests.RequestException as error:
        raise InputError(f"{url}: cannot be fetched: {error}") from None
    except (KeyError, ValueError):
        raise InputError(f"{url}: the server does not state the file's size") from None


def fetch(url: str, part: Path, size: int, options: DownloadOptions) -> None:
    """Bring `part` to `size` bytes."""
    part.touch()
    problem = "the connection ended early"
    for attempt in range(options.attempts):
        if part.stat().st_size >= size:
            return
        time.sleep(attempt)
        try:
            append_rest(url, part, size, options.timeout_seconds)
        except requests.RequestException as error:
            problem = str(error)
    if part.stat().st_size < size:
        raise InputError(f"{url}: {problem}; run the command again to continue the download")


def append_rest(url: str, part: Path, size: int, timeout: float) -> None:
    headers = UNENCODED | {"Range": f"bytes={part.stat().st_size}-"}
    with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
        response.raise_for_status()
        resumed = response.status_code == requests.codes.partial_content
        with (
            part.open("ab" if resumed else "wb") as file,
            tqdm(desc=f"  {part.stem}", total=size, unit="B", unit_scale=True, disable=None) as bar,
        ):
            bar.update(file.tell())
            for chunk in response.iter_content(1 << 14):
                bar.update(file.write(chunk))
                if file.tell() > size:
                    return


def unpack(part: Path, target: Path) -> None:
    """Check each member's CRC and create `target` whole, from videos and alignments only.

    Members are written under names built here, so no archive can reach outside `target`.
    """
    with tempfile.TemporaryDirectory(dir=part.parent) as scratch, zipfile.ZipFile(part) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise zipfile.BadZipFile("it unpacks to far more than any part of GRID")
        draft = Path(scratch, target.name)
        for member in archive.infolist():
            name = PurePosixPath(member.filename)
            folder = name.parent.name
            if (
                name.suffix in (".mpg", ".align")
                and code_to_words(name.stem)
                and speaker_id(folder)
            ):
                path = draft / (folder if name.suffix == ".align" else "") / name.name
                path.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, path.open("wb") as file:
                    shutil.copyfileobj(source, file)
        if not draft.exists():
            raise zipfile.BadZipFile("it holds no GRID files")
        draft.rename(target)


def download(step: Step, corpus: Path, folders: list[str], options: DownloadOptions) -> None:
    sizes = {name: remote_size(options.address(name), options.timeout_seconds) for name in folders}
    total = sum(sizes.values())
    step.say(f"Downloading {total / 1e6:,.1f} MB in {len(sizes)} file(s) from {options.url}")
    if total > shutil.disk_usage(corpus).free:
        raise InputError(f"{corpus}: its disk has no room for {total / 1e6:,.0f} MB")
    for name, size in sizes.items():
        part = corpus / ".download" / f"{name}.zip.part"
        fetch(options.address(name), part, size, options)
        try:
            unpack(part, corpus / name)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            part.unlink()
            raise InputError(f"{name}.zip is damaged ({error}); rerun to fetch it anew") from None
        part.unlink()


def main(step: Step, corpus: Path, *, speakers: str | None = None) -> None:
    options = step.conf.load("download", DownloadOptions)
    folders = [name for name in wanted_folders(speakers) if not any((corpus / name).glob("*"))]
    if not folders:
        step.say(f"{corpus} already holds these speakers")
        return
    (corpus / ".download").mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(corpus / ".download/lock", blocking=False):
            download(step, corpus, folders, options)
    except Timeout:
        raise InputError(f"{corpus}: another run is downloading into it") from None


if __name__ == "__main__":
    run_alone(main)
