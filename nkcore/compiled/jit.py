"""The decorators that compile kernels, with a cache that is never stale and is safe to share."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from filelock import FileLock

from nkcore.caches import cache_folder
from nkcore.digests import digest, source_digest

# Kernels index within bounds and divide by no zero, so they need none of Python's checks.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INLINE_OPTIONS: Any = _OPTIONS | {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
_CONFIG: Any = numba.config  # its names are made at run time
_CALLS_INTO = {"hybrid": ("landscapes",)}


@cache
def _cache_folder(package: str) -> Path | None:
    """One folder per source and processor: numba misses edits to a callee in another file."""
    source = source_digest("compiled", package, *_CALLS_INTO.get(package, ()))
    processor = _CONFIG.CPU_NAME, _CONFIG.CPU_FEATURES, llvm.get_host_cpu_features().flatten()
    return cache_folder("kernels", f"{package}-{digest(source, processor, numba.__version__)}")


def _cached(function: Callable[..., Any], lean: bool) -> Any:
    options: Any = _OPTIONS | {"_nrt": not lean}
    dispatcher: Any = numba.njit(**options)(function)
    folder = _cache_folder(function.__module__.split(".")[1])
    if folder is None or _CONFIG.DISABLE_JIT:
        return dispatcher
    users_choice, _CONFIG.CACHE_DIR = _CONFIG.CACHE_DIR, str(folder)
    dispatcher.enable_caching()
    _CONFIG.CACHE_DIR = users_choice
    if lean:
        # A lean kernel needs nothing of numba's library, whose import is a quarter of a job's start.
        dispatcher._cache.load_overload = dispatcher._cache._load_overload
    load_or_compile = dispatcher.compile
    lock = FileLock(folder / f"{function.__module__}.{function.__name__}.lock")

    def compile_once(signature: Any) -> Any:
        # Of the jobs that start together, one compiles and the others wait and load its work.
        with lock:
            return load_or_compile(signature)

    dispatcher.compile = compile_once
    return dispatcher


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the machine code between runs."""
    return _cached(function, lean=False)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A `kernel` that allocates nothing, and so does without reference counts."""
    return _cached(function, lean=True)


def inline(function: Callable[..., Any]) -> Any:
    """A part of a kernel that allocates nothing and is compiled into its callers."""
    return numba.njit(**INLINE_OPTIONS)(function)


class SameTypes:
    """Calls a kernel whose arguments keep the types of the first call. numba would work them out
    anew each time, which for named tuples takes as long as a short run."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self._compiled: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return SameTypes, (self._kernel,)  # machine code cannot go to a worker process

    def __call__(self, *arguments: Any) -> Any:
        self._compiled = self._compiled or self._kernel.compile(tuple(map(numba.typeof, arguments)))
        return self._compiled(*arguments)
