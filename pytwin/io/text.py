"""Kaldi's line-based text files: tables of `key value`, transcripts and ctm."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytwin.errors import InputError

MAX_TEXT_BYTES = 1 << 30


@dataclass(frozen=True)
class TimedWord:
    """A word and its times, in seconds from the start of the utterance."""

    word: str
    start: float
    end: float


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number counted from 1."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise InputError(f"{path}: text files are limited to {MAX_TEXT_BYTES >> 20} MiB")
        content = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    if "\0" in content:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    stripped = (line.strip() for line in content.split("\n"))
    return [(number, line) for number, line in enumerate(stripped, 1) if line]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write UTF-8 with LF endings, creating the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def split_key(line: str) -> tuple[str, str]:
    """The first field of a line and the rest, which may be empty."""
    key, *rest = line.split(None, 1)
    return key, "".join(rest)


def read_table(path: Path, *, allow_empty: bool = False) -> dict[str, str]:
    """`key value` lines in C order, whatever their order in the file."""
    table: dict[str, str] = {}
    for number, line in read_lines(path):
        key, value = split_key(line)
        if not value and not allow_empty:
            raise InputError(f"{path}:{number}: expected 'KEY VALUE' but found only {key!r}")
        if table.setdefault(key, value) != value:
            raise InputError(f"{path}:{number}: {key!r} is listed twice with different values")
    return dict(sorted(table.items()))


def write_table(path: Path, table: Mapping[str, object]) -> None:
    """Write in C order, which for UTF-8 is the order of the code points."""
    write_lines(path, (f"{key} {table[key]}".rstrip() for key in sorted(table)))


def read_keys(path: Path) -> list[str]:
    """The distinct first fields in C order, as Kaldi reads a list of utterances."""
    return sorted({split_key(line)[0] for _, line in read_lines(path)})


def fold(words: str) -> str:
    """The form in which words are compared and stored: lower case, with composed accents."""
    return unicodedata.normalize("NFC", words.lower())


def read_transcripts(path: Path) -> dict[str, tuple[str, ...]]:
    table = read_table(path, allow_empty=True)
    return {utterance: tuple(fold(words).split()) for utterance, words in table.items()}


def write_transcripts(path: Path, transcripts: Mapping[str, Sequence[str]]) -> None:
    write_table(path, {utterance: " ".join(words) for utterance, words in transcripts.items()})


def parse_number(field: str, where: str) -> float:
    """A finite number; `where` names the file and line for the message."""
    try:
        number = float(field)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{where}: expected a number such as 1.25 but found {field!r}")
    return number


def read_ctm(path: Path) -> dict[str, list[TimedWord]]:
    """Lines of `utterance channel start duration word [confidence]`, as words in time order."""
    ctm: dict[str, set[TimedWord]] = {}
    for number, line in read_lines(path):
        if line.startswith(";;"):
            continue
        where, fields = f"{path}:{number}", line.split()
        if len(fields) not in (5, 6):
            raise InputError(f"{where}: expected 'UTTERANCE CHANNEL START DURATION WORD'")
        start, duration = (parse_number(field, where) for field in fields[2:4])
        if start < 0 or duration < 0:
            raise InputError(f"{where}: a word's start and duration can't be negative")
        ctm.setdefault(fields[0], set()).add(TimedWord(fold(fields[4]), start, start + duration))
    return {key: sorted(ctm[key], key=lambda w: (w.start, w.end, w.word)) for key in sorted(ctm)}


def ctm_lines(utterance: str, words: Iterable[TimedWord]) -> list[str]:
    return [f"{utterance} 1 {w.start:.3f} {w.end - w.start:.3f} {w.word}" for w in words]


def write_ctm(path: Path, ctm: Mapping[str, Sequence[TimedWord]]) -> None:
    write_lines(path, (line for key in sorted(ctm) for line in ctm_lines(key, ctm[key])))
