"""Failed jobs, killed processes and rival runs, on the toy recipe."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from pytwin.recipe.worker import Task, run_task


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(
    ("fault", "nj", "cause"),
    [
        ("raise", "1", "ZeroDivisionError: nothing to divide by"),
        ("full", "1", "No space left on device"),
        ("die", "2", "a worker died"),
    ],
)
def test_a_failure_names_speaker_cause_and_log_and_loses_one_job(toy, fault, nj, cause):
    message = toy.refuse("--nj", nj, **toy.fault(fault))
    assert f"speaker b, set train): {cause}" in message
    assert "threads 1 1" in Path(message.split("log: ")[1][:-1]).read_text()
    assert not (toy.work / "exp/model/b").exists()
    assert toy.run()["toy_train"] == 1
    assert toy.results() == toy.RESULTS


def test_a_killed_workers_job_is_retried(toy):
    toy.run("--nj", "4", **toy.fault("die-once"))
    assert len(list(toy.signals.iterdir())) == 2
    assert toy.results() == toy.RESULTS


@pytest.mark.parametrize("nj", ["1", "2"])
def test_ctrl_c_cancels_the_jobs(toy, nj):
    process, worker, _ = toy.start_and_hang("--nj", nj)
    os.killpg(process.pid, signal.SIGINT)
    assert toy.finish(process, succeeds=False).endswith("run.sh: interrupted\n")
    assert is_gone(worker)
    assert not (toy.work / "exp/model/b").exists()


def test_a_second_run_is_refused_until_the_first_is_dead(toy):
    process, worker, _ = toy.start_and_hang("--nj", "2")
    assert f"in use by another run (pid {process.pid}" in toy.refuse()

    # A stopped worker outlives its driver, and wakes up after the next run has ended.
    os.kill(worker, signal.SIGSTOP)
    process.kill()
    process.wait()
    try:
        (toy.root / "conf/train.conf").write_text("--scale=1")
        toy.run()
        stamps = toy.stamps("**/*")
        (toy.signals / "go").touch()
    finally:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGCONT)
    toy.wait_until(lambda: is_gone(worker))
    assert toy.stamps("**/*") == stamps
    assert (toy.work / "exp/model/b/model").read_text() == "9"


def test_a_task_of_an_ended_run_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    task = Task(tmp_path, Path("step.py"), b"", "", Path("out"), Path("log"), Path("permit"))
    assert "has ended" in run_task(task).error
    assert not list(tmp_path.iterdir())
