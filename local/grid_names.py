"""How GRID names its speakers and spells a sentence in a file name."""

import re
from collections.abc import Sequence
from pathlib import Path

LANG_DIR = Path(__file__).resolve().parent / "grid" / "lang"
TICKS_PER_SECOND = 25000  # the unit of .align files

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SLOTS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", _DIGITS, strict=True)),
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)


def code_to_words(code: str) -> tuple[str, ...]:
    """`bbaf2n` is "bin blue at f two now". Empty if the name is no sentence code."""
    words = tuple(slot.get(letter, "") for slot, letter in zip(_SLOTS, code, strict=False))
    return words if len(code) == len(_SLOTS) and all(words) else ()


def words_to_code(words: Sequence[str]) -> str:
    pairs = zip(_SLOTS, words, strict=True)
    return "".join(next(key for key in slot if slot[key] == word) for slot, word in pairs)


def speaker_id(name: str) -> str | None:
    """`s01` for s1, S01 or a folder such as s1.mpg_vcd. Two digits keep the ids in order."""
    match = re.match(r"s(\d+)(?![a-z0-9])", name.lower())
    return f"s{int(match[1]):02d}" if match else None
