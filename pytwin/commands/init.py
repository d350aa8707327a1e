"""Lay out a recipe in a new folder, whose ./run.sh runs the demo.

pytwin init my-recipe && my-recipe/run.sh
"""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from pytwin.errors import InputError
from pytwin.recipe.layout import recipe_files, shipped_recipe

_PATH_SH = """\
# The environment of run.sh: the Python that pytwin is installed in.
export LC_ALL=C PYTHONUTF8=1
export PATH={}:"$PATH"
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="created if need be")


def run(args: argparse.Namespace) -> None:
    source, folder = shipped_recipe(), args.folder
    names = recipe_files(source)
    for name in [*names, Path("path.sh")]:
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; choose a new folder")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, folder / name)
        if (folder / name).read_bytes().startswith(b"#!"):
            (folder / name).chmod(0o755)
    programs = shlex.quote(str(Path(sys.executable).parent))
    (folder / "path.sh").write_text(_PATH_SH.format(programs), encoding="utf-8")
    print(f"Run the demo with: cd {shlex.quote(str(folder))} && ./run.sh")
