"""CPU time of two programs that do the same work."""

import importlib
import resource
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import NamedTuple

import numpy as np

Work = Callable[[], object]


class MissingPeerError(Exception):
    """The peer is not installed, so its case is skipped."""


@dataclass(frozen=True)
class Race:
    """`check` runs last and says in words whether both sides did the same work."""

    ours: Work
    peer: Work
    check: Callable[[], str]
    peer_startup: Work | None = None  # what `peer` costs without input; it is subtracted


class Times(NamedTuple):
    ours: float
    peer: float
    peer_startup: float


def import_peer(name: str) -> ModuleType:
    try:
        with np.errstate():  # importing logmmse changes NumPy's error handling
            return importlib.import_module(name)
    except ImportError as error:
        raise MissingPeerError(f"{error}; install pytwin's bench extra") from None


def cpu_seconds(work: Work) -> float:
    """User and system time, that of child processes included."""

    def now() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = now()
    work()
    return now() - start


def run_race(race: Race, repeats: int) -> Times:
    """Medians, after one run of ours to load its kernels. Taking turns evens out other load."""
    race.ours()
    sides = (race.ours, race.peer, race.peer_startup or (lambda: None))
    rounds = [[cpu_seconds(side) for side in sides] for _ in range(repeats)]
    ours, peer, startup = map(statistics.median, zip(*rounds, strict=True))
    return Times(ours, peer - startup, startup)
