"""Where the recipe's scripts are, and how its data sets are named."""

import math
import re
from pathlib import Path

from pytwin.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped_recipe() -> Path:
    """The folder with run.sh, conf/ and steps/: inside an installed package, or the checkout."""
    installed = _PACKAGE / "template"
    return installed if installed.is_dir() else _PACKAGE.parent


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
