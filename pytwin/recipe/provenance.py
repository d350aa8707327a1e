"""What a run records about itself."""

import json
import platform
import re
import shlex
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from pytwin.recipe.conf import Conf
from pytwin.recipe.layout import recipe_commit, shipped_recipe


def describe_run(command: list[str], options: dict[str, Any], conf: Conf) -> dict[str, Any]:
    return {
        "command": shlex.join(command),
        "started": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "options": options,
        "conf": conf.resolved(),
        "versions": _versions(),
        "commit": recipe_commit(shipped_recipe()),
    }


def record_run(provenance: dict[str, Any]) -> None:
    path = Path("exp/runs") / f"{provenance['started'][:23].replace(':', '')}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(provenance, indent=1, default=str) + "\n", encoding="utf-8")


def _versions() -> dict[str, str]:
    """Of Python, pytwin and those of its requirements that take part in a run."""
    required = [r for r in metadata.requires("pytwin") or [] if "extra" not in r or "cluster" in r]
    versions = {"python": platform.python_version()}
    for requirement in ["pytwin", *required]:
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
