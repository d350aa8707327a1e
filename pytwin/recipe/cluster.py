"""A Dask cluster for one run, on this machine or on a queue, as a joblib backend.

A Dask scheduler runs any code that it is sent. So every connection needs this run's TLS
credentials, no web page is served, and the cluster on this machine listens on loopback only.
"""

import asyncio
import logging
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask
import dask_jobqueue
from dask.utils import parse_bytes
from distributed import Client, Future, KilledWorker, LocalCluster, Security
from joblib.parallel import ParallelBackendBase

from pytwin.errors import InputError
from pytwin.recipe.job import JOBS
from pytwin.recipe.threads import ONE_THREAD
from pytwin.recipe.worker import WorkerLost

LOG_DIR = JOBS / "cluster" / "log"
QUEUES: dict[str, Any] = {
    "slurm": dask_jobqueue.SLURMCluster,
    "sge": dask_jobqueue.SGECluster,
    "pbs": dask_jobqueue.PBSCluster,
}
# Dask always opens an HTTP port. It is given no routes, and stays on loopback.
_HTTP_ADDRESS = "127.0.0.1:0"
_WORKER_ENVIRONMENT = ONE_THREAD | {
    "PYTHONUTF8": "1",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
}


@dataclass(frozen=True)
class ClusterOptions:
    workers: int
    queue: str
    memory: str
    time: str
    directives: str
    interface: str
    wait_minutes: float

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise InputError("--workers must be 1 or more")
        try:
            parse_bytes(self.memory)
        except ValueError:
            raise InputError(f"--memory: expected a size like 4GB, not '{self.memory}'") from None


class DaskBackend(ParallelBackendBase):
    """Joblib's own Dask backend runs tasks in the driver while the queue has granted only one
    worker, and waits for ever on a task that Dask has given up. This one only hands them over."""

    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__(nesting_level=0)
        self._client = client
        self._futures: list[Future] = []
        self._failure: InputError | None = None

    def effective_n_jobs(self, n_jobs: int) -> int:
        return 2  # joblib sends all tasks at once, and only needs to know that it is not 1

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future:
        if self._failure:
            raise self._failure
        future = self._client.submit(func, pure=False)
        future.add_done_callback(callback)
        self._futures.append(future)
        return future

    def retrieve_result_callback(self, future: Future) -> Any:
        if self._failure:
            raise self._failure
        try:
            return future.result()
        except KilledWorker as error:
            raise WorkerLost from error
        finally:
            future.release()  # or Dask would run it again if its worker were lost

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self._client.cancel(self._futures)

    def stop_call(self) -> None:
        self._futures = []

    async def fail(self, error: InputError) -> None:
        self._failure = error
        await self._client.cancel(self._futures, asynchronous=True)


@contextmanager
def start(
    backend: str, options: ClusterOptions, retries: int, scratch: Path
) -> Iterator[DaskBackend]:
    """Leaving the block cancels the workers. The current directory must be the work dir."""
    settings = {
        "distributed.scheduler.allowed-failures": retries,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.profile.enabled": False,
        # On this machine Dask restarts a worker itself; a queue job has to be submitted again.
        "distributed.deploy.lost-worker-timeout": "1h" if backend == "dask" else "1s",
    }
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(settings))
        stack.enter_context(_logging_to(LOG_DIR / "scheduler.log"))
        security = write_credentials(scratch / "tls")
        if backend == "dask":
            cluster = _local_cluster(options, security, scratch)
        else:
            submit = QUEUES[backend].job_cls.submit_command.split()[0]
            if not shutil.which(submit):
                raise InputError(f"--backend {backend} needs {submit}, which is not on PATH")
            cluster = queue_cluster(backend, options, security)
        stack.enter_context(cluster)
        client = stack.enter_context(Client(cluster, security=security, set_as_default=False))
        joblib_backend = DaskBackend(client)
        keeper = _keep_workers(cluster, options, joblib_backend)
        stack.callback(asyncio.run_coroutine_threadsafe(keeper, cluster.loop.asyncio_loop).cancel)
        yield joblib_backend


def write_credentials(folder: Path) -> Security:
    """A new certificate and key, which only this user can read."""
    fresh = Security.temporary()
    folder.mkdir(mode=0o700)
    cert, key = folder / "cert.pem", folder / "key.pem"
    for path, content in ((cert, fresh.tls_ca_file), (key, fresh.tls_worker_key)):
        path.touch(mode=0o600)
        path.write_text(content, encoding="ascii")
    files = {"tls_ca_file": str(cert)}
    for role in ("scheduler", "worker", "client"):
        files |= {f"tls_{role}_cert": str(cert), f"tls_{role}_key": str(key)}
    return Security(require_encryption=True, **files)


def queue_cluster(backend: str, options: ClusterOptions, security: Security) -> Any:
    """A scheduler that has submitted no worker yet."""
    directives = [line.strip() for line in options.directives.split(";") if line.strip()]
    # dask-jobqueue derives the request from `memory` for Slurm and PBS, but not for SGE.
    request = {"resource_spec": f"mem_free={parse_bytes(options.memory)}"}
    try:
        return QUEUES[backend](
            job_name="pytwin",
            cores=1,
            processes=1,
            nanny=False,
            queue=options.queue or None,
            memory=options.memory,
            walltime=options.time,
            job_extra_directives=directives,
            interface=options.interface or None,
            security=security,
            scheduler_options={"dashboard": False, "dashboard_address": _HTTP_ADDRESS},
            # It quotes no path, so all but the work dir and Python are relative and plain.
            log_directory=str(LOG_DIR),
            python=f"exec {shlex.quote(sys.executable)} -P",
            job_script_prologue=[
                f"cd {shlex.quote(str(Path.cwd()))} || exit",
                *(f"export {name}='{value}'" for name, value in _WORKER_ENVIRONMENT.items()),
            ],
            worker_extra_args=[
                *("--no-dashboard", "--dashboard-address", _HTTP_ADDRESS),
                *("--memory-limit", "0"),  # the queue enforces it; Dask would pause the worker
            ],
            silence_logs=False,
            **(request if backend == "sge" else {}),
        )
    except (RuntimeError, ValueError) as error:
        raise InputError(f"cluster.conf: {error}") from None


def _local_cluster(options: ClusterOptions, security: Security, scratch: Path) -> Any:
    return LocalCluster(
        n_workers=options.workers,
        threads_per_worker=1,
        memory_limit=0,
        host="127.0.0.1",
        protocol="tls://",
        security=security,
        scheduler_kwargs={"dashboard": False},
        dashboard_address=_HTTP_ADDRESS,
        local_directory=str(scratch.absolute()),
        silence_logs=logging.CRITICAL,
    )


async def _keep_workers(cluster: Any, options: ClusterOptions, backend: DaskBackend) -> None:
    """Ask for the workers, and again for any that are cancelled or reach their time limit."""
    last_seen = time.monotonic()
    while time.monotonic() - last_seen < 60 * options.wait_minutes:
        try:
            await cluster.scale(options.workers)
            await asyncio.shield(cluster)
        except (RuntimeError, ValueError) as error:
            reason = str(error).rpartition("stderr:")[2].strip()
            return await backend.fail(InputError(f"the queue refused a worker: {reason}"))
        await asyncio.sleep(1)
        if cluster.scheduler.workers:
            last_seen = time.monotonic()
    message = f"no worker came in {options.wait_minutes:g} minutes; see {LOG_DIR.absolute()}"
    await backend.fail(InputError(message))


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Keep Dask's messages off the terminal."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(path, "w", encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
    for name in ("distributed", "dask_jobqueue", "tornado.application", "asyncio"):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).propagate = False
    yield
