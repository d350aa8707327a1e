"""Where the recipe's scripts are, and how its data sets are named."""

import math
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from pytwin.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
_RECIPE = "run.sh conf/* steps/* utils/* local/**/* egs/*/run.sh egs/*/RESULTS.md egs/*/conf/*"


def shipped_recipe() -> Path:
    """The folder with run.sh, conf/ and steps/: inside an installed package, or the checkout."""
    installed = _PACKAGE / "template"
    return installed if installed.is_dir() else _PACKAGE.parent


def recipe_files(root: Path) -> list[Path]:
    """The files that make up a recipe, relative to its folder; path.sh depends on the install."""
    paths = (path for pattern in _RECIPE.split() for path in root.glob(pattern))
    return sorted(p.relative_to(root) for p in paths if p.is_file() and p.suffix != ".pyc")


def recipe_commit(root: Path) -> str:
    """The checkout's commit, or the one that the installed package was built from."""
    if (root / "COMMIT").exists():
        return (root / "COMMIT").read_text(encoding="utf-8").strip()
    if (root / ".git").exists():
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        with suppress(OSError, subprocess.CalledProcessError):
            return subprocess.check_output(describe, cwd=root, text=True).strip()
    return "unknown"


def noisy_set_name(part: str, noise: str, snr: float) -> str:
    """Such as `test_white_5db`; `part` is test or dev."""
    return f"{part}_{noise}_{snr + 0.0:g}db"


def set_condition(name: str) -> tuple[str, float]:
    """The noise and SNR in a set's name; ("clean", inf) for train, dev and test_clean."""
    if name in ("train", "dev", "test_clean"):
        return "clean", math.inf
    if not (match := re.fullmatch(r"(?:test|dev)_(.+)_(-?[0-9.]+)db", name)):
        raise InputError(f"{name}: expected a set named like test_clean or test_white_5db")
    return match[1], float(match[2])
