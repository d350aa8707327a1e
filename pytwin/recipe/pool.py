"""The workers of one run: joblib on this machine's processes, or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pytwin.errors import InputError
from pytwin.recipe.conf import Conf
from pytwin.recipe.worker import Outcome, Task, WorkerLost, run_task

BACKENDS = ("local", "dask", "slurm", "sge", "pbs")


@dataclass(frozen=True)
class JobOptions:
    shard_size: int
    retries: int

    def __post_init__(self) -> None:
        if self.shard_size < 1 or self.retries < 0:
            raise InputError("--shard-size must be 1 or more, and --retries 0 or more")


class Pool(ExitStack):
    """Starts its workers when the first task comes, and stops them on exit."""

    def __init__(self, backend: str, nj: int | None, conf: Conf, scratch: Path) -> None:
        super().__init__()
        self.options = conf.load("jobs", JobOptions)
        self._backend, self._nj, self._conf, self._scratch = backend, nj, conf, scratch
        # How often to send tasks after `WorkerLost`. Dask raises it only after retries of its own.
        self.attempts = 1 + self.options.retries if backend == "local" else 1

    def run(self, tasks: Sequence[Task]) -> Generator[Outcome, None, None]:
        """The outcomes as they come. Closing the iterator cancels the tasks that are left."""
        import joblib

        with warnings.catch_warnings(), joblib.parallel_config(**self._joblib_settings):
            warnings.filterwarnings("ignore", module="joblib")  # of cancelled tasks, among others
            parallel = joblib.Parallel(
                return_as="generator_unordered", batch_size=1, pre_dispatch="all", max_nbytes=None
            )
            try:
                with _deaf_to_ctrl_c():
                    outcomes = parallel(map(joblib.delayed(run_task), tasks))
                with closing(outcomes):
                    yield from outcomes
            except BrokenExecutor as error:
                raise WorkerLost from error

    @cached_property
    def _joblib_settings(self) -> dict[str, Any]:
        if self._backend == "local":
            return {
                "backend": "loky",
                "n_jobs": self._nj or -1,
                "initializer": _follow_driver,
                "initargs": (os.getpid(),),
            }
        on_interrupt = signal.getsignal(signal.SIGINT)
        try:
            from pytwin.recipe import cluster
        except ModuleNotFoundError as error:
            raise InputError(
                f"--backend {self._backend} needs {error.name}: install pytwin's `cluster` extra"
            ) from None
        # Importing dask-jobqueue makes Ctrl-C exit with the status of success.
        signal.signal(signal.SIGINT, on_interrupt)
        options = self._conf.load("cluster", cluster.ClusterOptions)
        options = replace(options, workers=self._nj or options.workers)
        started = cluster.start(self._backend, options, self.options.retries, self._scratch)
        with _deaf_to_ctrl_c():
            return {"backend": self.enter_context(started), "n_jobs": options.workers}


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """For the instant in which workers start: they then ignore it while they import, too."""
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _follow_driver(driver: int) -> None:
    """Leave Ctrl-C to the driver, and end this worker if the driver is killed."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
