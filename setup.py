"""Builds the recipe's scripts into the package for `pytwin init`. See also pyproject.toml."""

import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

from pytwin.recipe.layout import recipe_commit, recipe_files  # noqa: E402


class BuildWithRecipe(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        template = Path(self.build_lib, "pytwin", "template")
        for name in recipe_files(ROOT):
            self.mkpath(str((template / name).parent))
            self.copy_file(str(ROOT / name), str(template / name))
        write_commit(template)


class SourcesWithCommit(sdist):
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, files)
        write_commit(Path(base_dir))


def write_commit(folder: Path) -> None:
    (folder / "COMMIT").write_text(f"{recipe_commit(ROOT)}\n", encoding="utf-8")


setup(cmdclass={"build_py": BuildWithRecipe, "sdist": SourcesWithCommit})
