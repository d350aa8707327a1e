"""The table of stages and steps that run.sh holds."""

import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pytwin.errors import InputError


@dataclass(frozen=True)
class Line:
    """A step's command line. It runs if it has no tags, or if one of them is in force."""

    tags: frozenset[str]
    script: str
    words: tuple[str, ...]

    def arguments(self, options: Mapping[str, object], folders: Iterable[Path]) -> list[str]:
        """Fill in each `{option}`, and match each pattern against `folders`."""
        names = list(dict.fromkeys(map(str, folders)))
        arguments: list[str] = []
        for word in self.words:
            if word.startswith("{"):
                value = options.get(word.strip("{}"))
                if arguments and arguments[-1].startswith("--") and "=" not in arguments[-1]:
                    option = arguments.pop()
                    arguments += [] if value is None else [f"{option}={value}"]
                elif value is not None:
                    arguments.append(str(value))
            elif "*" in word:
                depth = word.count("/")
                arguments += [n for n in names if n.count("/") == depth and fnmatchcase(n, word)]
            else:
                arguments.append(word)
        return arguments


@dataclass(frozen=True)
class Stage:
    number: int
    title: str
    lines: list[Line] = field(default_factory=list)


def parse_table(text: str, tags_in_force: set[str]) -> list[Stage]:
    """Headings `stage N: TITLE`, each above lines `[TAG,TAG:] SCRIPT ARGUMENTS`."""
    stages: list[Stage] = []
    for row in text.replace("\\\n", " ").splitlines():
        if heading := re.fullmatch(r"stage (\d+): (.+)", row.strip()):
            stages.append(Stage(int(heading[1]), heading[2]))
        elif words := shlex.split(row, comments=True):
            tags = frozenset(words.pop(0)[:-1].split(",") if words[0].endswith(":") else ())
            if not (stages and words):
                raise InputError(f"expected a stage or a step in the table, not '{row.strip()}'")
            if not tags or tags & tags_in_force:
                stages[-1].lines.append(Line(tags, words[0], tuple(words[1:])))
    return stages
