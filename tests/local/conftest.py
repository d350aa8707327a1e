import subprocess
import sys

import pytest


@pytest.fixture(scope="session")
def run_step(repo):
    """Run a script alone in `work`, with conf files given as keywords, and return its output."""

    def run(script, work, *arguments, fails=False, **conf):
        (work / "conf").mkdir(parents=True, exist_ok=True)
        for name, settings in conf.items():
            (work / "conf" / f"{name}.conf").write_text("\n".join(settings.split()))
        options = ["--nj", "1", "--work-dir", work, "--conf-dir", work / "conf"]
        command = [sys.executable, repo / script, *options, *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        assert bool(result.returncode) == fails, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture(scope="session")
def small_corpus(run_step, tmp_path_factory):
    """Eight synthetic sentences of each of two talkers, in GRID's layout. Not to be changed."""
    work = tmp_path_factory.mktemp("demo")
    run_step("local/make_demo.py", work, "corpus", demo="--sentences=8 --words-per-slot=2")
    return work / "corpus"
