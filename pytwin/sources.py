"""Which of our source files a module depends on, found without importing anything."""

import re
from functools import cache
from pathlib import Path

import xxhash

PACKAGE = Path(__file__).resolve().parent

# An import statement at any depth, or the quoted name of a module that is imported on demand.
_IMPORT = re.compile(
    r"^[ \t]*from (\S+) import (\([^)]*\)|.*)|^[ \t]*import ([\w.]+)|\"(pytwin\.[\w.]+)\"",
    re.MULTILINE,
)


@cache
def source_digests(file: Path) -> dict[str, str]:
    """A digest of `file` and of each file of pytwin, or beside `file`, that it comes to import.

    The recipe machinery is left out, as it does not change what a job computes. Each file is
    read once a process, so a later edit is never taken for the code that is running.
    """
    digests: dict[str, str] = {}
    pending = [file]
    while pending:
        path = pending.pop()
        base = PACKAGE.parent if path.is_relative_to(PACKAGE) else file.parent.parent
        name = path.relative_to(base).as_posix()
        if name not in digests and not name.startswith("pytwin/recipe/"):
            digests[name], imported = _scan(path, file.parent)
            pending += imported
    return dict(sorted(digests.items()))


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _scan(path: Path, siblings: Path) -> tuple[str, list[Path]]:
    source = _read(path)
    modules = []
    for package, names, plain, quoted in _IMPORT.findall(source):
        modules += [package or plain or quoted]
        modules += [f"{package}.{name}" for name in re.findall(r"\w+", names)]
    imported = []
    for module in modules:
        parts = module.split(".")
        stem = (PACKAGE.parent if parts[0] == "pytwin" else siblings).joinpath(*parts)
        imported += [p for p in (Path(f"{stem}.py"), stem / "__init__.py") if p.is_file()]
    return xxhash.xxh3_64_hexdigest(source.encode()), imported
