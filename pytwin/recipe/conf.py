"""Layered Kaldi-style option files. Each `NAME.conf` fills one frozen dataclass."""

import dataclasses
import difflib
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from pytwin.errors import InputError
from pytwin.io.text import read_lines
from pytwin.recipe.layout import shipped_recipe

Options = TypeVar("Options")


class Setting(NamedTuple):
    value: str
    origin: str  # "file:line"


class Conf:
    """The settings of several conf folders, where later folders win.

    The first folder lists every file and option that exists, so a misspelling in a later one
    is caught at once.
    """

    def __init__(self, *folders: Path) -> None:
        self.folders = folders
        self._files = {name: _read_settings(path) for name, path in _conf_files(folders[0])}
        for folder in folders[1:]:
            for name, path in _conf_files(folder):
                if name not in self._files:
                    raise InputError(f"{path}: no such conf file{_suggest(name, self._files)}")
                settings = _read_settings(path)
                _refuse_unknown(settings, self._files[name])
                self._files[name].update(settings)

    def load(self, name: str, kind: type[Options]) -> Options:
        """Fill the dataclass `kind` from `NAME.conf`; see `parse_value` for its field types."""
        settings = self._files.get(name, {})
        hints = get_type_hints(kind)
        fields = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
        _refuse_unknown(settings, fields)
        values = {}
        for field in fields:
            if field not in settings:
                raise InputError(f"{self.folders[0] / name}.conf: {flag(field)} is missing")
            try:
                values[field] = parse_value(settings[field].value, hints[field])
            except ValueError as error:
                raise InputError(f"{settings[field].origin}: {flag(field)}: {error}") from None
        try:
            return kind(**values)
        except InputError as error:
            raise InputError(f"{name}.conf: {error}") from None

    def text(self, name: str) -> str:
        """The resolved `NAME.conf`, as the contents of one file."""
        return "".join(f"{flag(key)}={item.value}\n" for key, item in self._files[name].items())

    def resolved(self) -> dict[str, dict[str, str]]:
        """Every setting in force, by file and option."""
        return {
            name: {flag(key): setting.value for key, setting in settings.items()}
            for name, settings in self._files.items()
        }


def default_conf(*overrides: Path) -> Conf:
    """The shipped defaults, under any further conf folders."""
    return Conf(shipped_recipe() / "conf", *overrides)


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def parse_value(text: str, kind: Any) -> Any:
    """Read a bool, int, float, str, Literal or tuple of these (split at spaces or commas)."""
    if get_origin(kind) is tuple:
        items, kinds = text.replace(",", " ").split(), get_args(kind)
        if kinds[-1] is Ellipsis:
            kinds = kinds[:1] * len(items)
        if len(items) != len(kinds):
            raise ValueError(f"expected {len(kinds)} values, not '{text}'")
        return tuple(map(parse_value, items, kinds))
    if kind is bool or get_origin(kind) is Literal:
        choices = {str(choice).lower(): choice for choice in get_args(kind) or (True, False)}
        if text.lower() not in choices:
            raise ValueError(f"expected {' or '.join(choices)}, not '{text}'")
        return choices[text.lower()]
    try:
        value = kind(text)
        if kind is float and math.isnan(value):
            raise ValueError
    except ValueError:
        expected = "a whole number" if kind is int else "a number"
        raise ValueError(f"expected {expected}, not '{text}'") from None
    return value


def _conf_files(folder: Path) -> list[tuple[str, Path]]:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such conf folder")
    paths = sorted(folder.glob("[!.]*.[cC][oO][nN][fF]"))
    return [(path.stem.lower(), path) for path in paths]


def _read_settings(path: Path) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for number, line in read_lines(path):
        if not (line := line.partition("#")[0].strip()):
            continue
        name, equals, value = (part.strip() for part in line.partition("="))
        if not (name.startswith("--") and equals):
            raise InputError(f"{path}:{number}: expected --name=value, not '{line}'")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = value[1:-1]
        key = name[2:].lower().replace("-", "_")
        if key in settings and settings[key].value != value:
            raise InputError(f"{path}:{number}: {flag(key)} is set twice, to different values")
        settings[key] = Setting(value, f"{path}:{number}")
    return settings


def _refuse_unknown(settings: dict[str, Setting], known: Iterable[str]) -> None:
    for key, setting in settings.items():
        if key not in known:
            hint = _suggest(flag(key), map(flag, known))
            raise InputError(f"{setting.origin}: unknown option {flag(key)}{hint}")


def _suggest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
