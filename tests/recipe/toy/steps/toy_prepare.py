"""Write data/train from a file of numbers for each speaker."""

from pathlib import Path

from pytwin.errors import InputError
from pytwin.io.datadir import write_data_dir


def main(step, *, corpus: Path | None = None, speakers: str | None = None):
    numbers = {"a": "1 2 3", "b": "4 5", "demo": "6"}
    if corpus:
        numbers = {path.name: path.read_text() for path in corpus.iterdir()}
    text = {}
    for speaker in speakers.split() if speakers else numbers:
        if speaker not in numbers:
            raise InputError(f"no speaker {speaker}")
        text |= {f"{speaker}-{i}": [n] for i, n in enumerate(numbers[speaker].split())}
    with step.writing(Path("data/train")) as drafts:
        write_data_dir(drafts, {key: key.split("-")[0] for key in text}, text, {})
