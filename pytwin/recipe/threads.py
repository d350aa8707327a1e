"""One thread a process: jobs are the only parallelism, and sums keep one order."""

import os

import threadpoolctl

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)


def limit_threads() -> None:
    """Limit the libraries loaded so far, those loaded later, and child processes."""
    os.environ.update(ONE_THREAD)
    threadpoolctl.threadpool_limits(1)
