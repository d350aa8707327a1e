"""`pytwin init`, in the checkout and after each way of installing."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from pytwin.cli import main


def test_init_lays_out_a_recipe_and_overwrites_nothing(tmp_path):
    folder = tmp_path / "my recipe"
    main(["init", str(folder)])
    assert "--stop-stage" in subprocess.getoutput(f"'{folder}/egs/grid/run.sh' --help")
    assert not (folder / ".venv").exists()
    (folder / "run.sh").write_text("mine")
    with pytest.raises(SystemExit, match="exists already"):
        main(["init", str(folder)])
    assert (folder / "run.sh").read_text() == "mine"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_demo_outside_the_checkout(repo, tmp_path, source):
    def run(*command, cwd=tmp_path):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        return subprocess.check_output(command, cwd=cwd, env=environment, text=True)

    # A repository of the files as they are now, committed or not.
    clone = tmp_path / "clone"
    outputs = ("/data", "/exp", "/build", "/.venv", "/.git", "/__pycache__", "_cache", ".egg-info")
    shutil.copytree(
        repo, clone, ignore=lambda _, names: [n for n in names if f"/{n}".endswith(outputs)]
    )
    run("git", "init", "--quiet", cwd=clone)
    run("git", "add", ".", cwd=clone)
    run("git", "-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "All", cwd=clone)
    commit = run("git", "rev-parse", "HEAD", cwd=clone).strip()
    package = f"git+{clone.as_uri()}"
    if source == "wheel":  # built from the sdist, which so is checked too
        run(sys.executable, "-m", "build", "--outdir", "dist", clone)
        [package] = tmp_path.glob("dist/*.whl")

    # The new environment borrows our dependencies, but not our editable pytwin.
    run(sys.executable, "-m", "venv", "env")
    [site] = tmp_path.glob("env/lib/python*/site-packages")
    run(tmp_path / "env/bin/pip", "install", "--quiet", "--no-deps", package)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(clone)

    run(tmp_path / "env/bin/pytwin", "init", "my recipe")
    conf = repo / "tests/tiny_conf"
    assert "SYNTHETIC" in run("./run.sh", "--conf-dir", conf, cwd=tmp_path / "my recipe")
    assert f"commit {commit}" in (tmp_path / "my recipe/exp/RESULTS.md").read_text()
    assert (tmp_path / "my recipe/exp/report.html").exists()
    assert list(site.glob("pytwin/__pycache__/kernels/*"))
