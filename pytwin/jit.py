"""Decorators for compiled kernels. Numba loads at a kernel's first call, not at import."""

import os
from collections.abc import Callable
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import xxhash

from pytwin.sources import PACKAGE, source_digests

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while infinities and NaN keep their meaning.
_VECTOR_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile with strict IEEE arithmetic."""
    return cast(Function, _Kernel(function))


def vector_kernel(function: Function) -> Function:
    """Compile with leave to reorder arithmetic, for loops that should use SIMD."""
    return cast(Function, _Kernel(function, fastmath=_VECTOR_MATH))


def cache_folder() -> Path:
    """Where compiled kernels are kept: with the package, or the user's if that is read-only."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen).absolute()
    if os.access(PACKAGE, os.W_OK):
        return PACKAGE / "__pycache__" / "kernels"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pytwin"


class _Kernel:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self._options = options
        # Numba watches only the kernel's own file, and would miss an edit to one that it calls.
        sources = source_digests(Path(function.__code__.co_filename).resolve())
        self._version = xxhash.xxh3_64_hexdigest(repr(sources).encode())

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.dispatcher(*args, **kwargs)

    @property
    def _numba_type_(self) -> Any:
        """Numba's hook for foreign objects, which lets other kernels call this one."""
        return self.dispatcher._numba_type_

    @cached_property
    def dispatcher(self) -> Any:
        import numba
        from filelock import FileLock

        folder = cache_folder() / self._version
        config: Any = numba.config
        usual_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        try:
            jit = numba.njit(cache=True, nogil=True, error_model="numpy", **self._options)
            dispatcher: Any = jit(self.py_func)
        finally:
            config.CACHE_DIR = usual_folder
        # One process compiles; the others wait for it and then find the result in the cache.
        lock = FileLock(Path(dispatcher.stats.cache_path) / f"{self.py_func.__name__}.lock")
        dispatcher.compile = lock(dispatcher.compile)
        return dispatcher
