"""Running a recipe as a user does: its run.sh, in a process of its own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest


class Recipe:
    def __init__(self, script, work):
        self.script, self.work = script, work
        self.started = []

    def start(self, *arguments, cwd=None, **environment):
        self.started.append(
            subprocess.Popen(
                [self.script, "--work-dir", self.work, "--nj", "1", *arguments],
                env=os.environ | {"PYTWIN_ENV": sys.prefix} | environment,
                cwd=cwd,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                start_new_session=True,
                # A shell leaves SIGINT ignored in what it starts in the background.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return self.started[-1]

    def finish(self, process, succeeds=True):
        self.output = process.communicate(timeout=900)[0]
        assert (process.returncode == 0) == succeeds, self.output
        assert "Traceback" not in self.output, self.output
        return self.output

    def run(self, *arguments, **settings):
        """The number of jobs that ran, for each step that ran any."""
        self.finish(self.start(*arguments, **settings))
        ran = {}
        for step, count in re.findall(r"(\w+): ([1-9]\d*) jobs? run", self.output):
            ran[step] = ran.get(step, 0) + int(count)
        return ran

    def refuse(self, *arguments, **settings):
        """The message of a run that has to fail."""
        return self.finish(self.start(*arguments, **settings), succeeds=False).splitlines()[-1]

    def stages_redone(self):
        parts = re.split(r"Stage (\d): ", self.output)[1:]
        stages = zip(parts[::2], parts[1::2], strict=True)
        return "".join(number for number, text in stages if re.search(r": [1-9]\d* jobs? ", text))

    def results(self):
        return (self.work / "exp/results.tsv").read_text()

    def stamps(self, *patterns):
        paths = (path for pattern in patterns for path in self.work.glob(pattern))
        return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}

    def wait_until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.01)
        return found

    def close(self):
        for process in self.started:
            if process.poll() is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            process.stdout.close()


class Toy(Recipe):
    RESULTS = "a-0 60\na-1 60\na-2 60\nb-0 90\nb-1 90\ndemo-0 60\n"

    def __init__(self, folder):
        self.root = shutil.copytree(Path(__file__).parent / "toy", folder / "toy recipe")
        self.signals = folder / "signals"
        self.signals.mkdir()
        super().__init__(self.root / "run.sh", folder / "work dir é")

    def fault(self, kind):
        return {"TOY_FAULT": f"{kind}:{self.signals}"}

    def start_and_hang(self, *arguments):
        """The run, and the pid and queue job of the worker that hangs in speaker b's training."""
        process = self.start(*arguments, **self.fault("hang-once"))
        _, pid, job = self.wait_until(lambda: list(self.signals.glob("pid-*")))[0].name.split("-")
        return process, int(pid), job


@pytest.fixture
def toy(tmp_path):
    recipe = Toy(tmp_path)
    yield recipe
    recipe.close()


@pytest.fixture(scope="session")
def tiny_conf(repo, tmp_path_factory):
    """Makes a conf folder for the tiny demo, with further settings by file name."""

    def make(**settings):
        folder = tmp_path_factory.mktemp("conf")
        shutil.copytree(repo / "tests/tiny_conf", folder, dirs_exist_ok=True)
        (folder / "cluster.conf").write_text("--interface=lo\n--memory=2GB\n")
        for name, setting in settings.items():
            path = folder / f"{name}.conf"
            lines = path.read_text().splitlines() if path.exists() else []
            kept = [line for line in lines if line.split("=")[0] != setting.split("=")[0]]
            path.write_text("\n".join([*kept, setting, ""]))
        return folder

    return make


@pytest.fixture
def new_recipe(repo, tmp_path):
    """Makes a recipe on a new work dir, which may begin as a copy of a finished one."""
    made = []

    def make(copy_of=None, script=repo / "run.sh"):
        made.append(Recipe(script, tmp_path / f"work {len(made)}"))
        if copy_of:
            shutil.copytree(copy_of.work, made[-1].work)
        return made[-1]

    yield make
    for recipe in made:
        recipe.close()


@pytest.fixture(scope="session")
def demo(repo, tiny_conf, tmp_path_factory):
    """The tiny demo after an undisturbed run of the default system. Tests must not change it."""
    recipe = Recipe(repo / "run.sh", tmp_path_factory.mktemp("demo"))
    recipe.run("--conf-dir", tiny_conf())
    return recipe


@pytest.fixture(scope="session")
def paper_demo(repo, tiny_conf, tmp_path_factory):
    recipe = Recipe(repo / "egs/interspeech2013/run.sh", tmp_path_factory.mktemp("paper"))
    recipe.run("--conf-dir", tiny_conf())
    return recipe


@pytest.fixture(scope="session")
def slurm():
    """Lists this Slurm's jobs. A site's real queue is never used unasked."""
    if not os.environ.get("PYTWIN_TEST_SLURM"):
        pytest.skip("needs the one-node Slurm of .ci/with-slurm")

    def jobs(work):
        rows = subprocess.check_output(["squeue", "--noheader", "--format=%i %Z"], text=True)
        return [row.split()[0] for row in rows.splitlines() if row.endswith(str(work))]

    return jobs
