"""Running one job, in whichever process. A worker writes only its log and a staging folder."""

import faulthandler
import logging
import os
import pickle
import platform
import resource
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from pytwin.console import one_line
from pytwin.errors import InputError
from pytwin.memory import reuse_freed_memory
from pytwin.recipe.digests import Stamp, files_under, stamp_file
from pytwin.recipe.output import Output


class WorkerLost(Exception):
    """A worker died, and took unreported tasks with it."""


@dataclass(frozen=True)
class Task:
    """A job on its way to a worker. Paths but the first two are relative to the work dir."""

    work_dir: Path
    script: Path
    call: bytes  # the function and arguments, pickled: `script` must be importable first
    header: str
    output: Path
    log: Path
    permit: Path  # exists for as long as the run that sent this task owns the work dir


@dataclass(frozen=True)
class Outcome:
    output: Path
    error: str = ""
    staged: Path = Path()
    stamps: dict[str, Stamp] = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)


def run_task(task: Task) -> Outcome:
    """Never raises for a failed job, so that the other jobs go on."""
    try:
        os.chdir(task.work_dir)
        if not task.permit.exists():
            raise InputError("the run that this job belongs to has ended")
        with _logged(task):
            staged = Path(tempfile.mkdtemp(dir=task.permit.parent)) / "output"
            staged.mkdir()
            if str(task.script.parent) not in sys.path:
                sys.path.append(str(task.script.parent))
            function, arguments = pickle.loads(task.call)
            reuse_freed_memory()
            with Output(staged, task.output) as output:
                function(output, **arguments)
            stamps = {name: stamp_file(staged / name) for name in files_under(staged)}
        return Outcome(task.output, "", staged, stamps, list(output.tables))
    except Exception as error:
        return Outcome(task.output, one_line(error))


@contextmanager
def _logged(task: Task) -> Iterator[None]:
    """Frame all that the job prints as Kaldi's run.pl does."""
    task.log.parent.mkdir(parents=True, exist_ok=True)
    with task.log.open("a", buffering=1, encoding="utf-8", errors="replace") as log, _captured(log):
        print(f"{task.header}\n# Started at {time.ctime()} on {platform.node()}, pid {os.getpid()}")
        started, cpu_started, code = time.monotonic(), time.process_time(), 1
        try:
            yield
            code = 0
        except Exception as error:
            print(f"error: {error}" if isinstance(error, InputError) else traceback.format_exc())
            raise
        finally:
            peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
            print(
                f"# Accounting: time={time.monotonic() - started:.3f} "
                f"cpu={time.process_time() - cpu_started:.3f} worker_peak_mb={peak_mb} threads=1\n"
                f"# Ended (code {code}) at {time.ctime()}"
            )


@contextmanager
def _captured(log: TextIO) -> Iterator[None]:
    """Send print, logging, what C libraries write and the place of a crash to `log`."""
    sys.stdout.flush()
    originals = {number: os.dup(number) for number in (1, 2)}
    handler, root = logging.StreamHandler(log), logging.getLogger()
    level = root.level
    try:
        for number in originals:
            os.dup2(log.fileno(), number)
        faulthandler.enable(2)
        root.addHandler(handler)
        root.setLevel(logging.INFO)
        with redirect_stdout(log), redirect_stderr(log):
            yield
    finally:
        root.removeHandler(handler)
        root.setLevel(level)
        for number, original in originals.items():
            os.dup2(original, number)
            os.close(original)
