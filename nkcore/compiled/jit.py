"""The decorators that compile kernels, with a cache that is never stale and is safe to share."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, wraps
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from filelock import FileLock
from numba import extending, types
from numba.extending import overload, register_jitable

from nkcore.caches import cache_folder
from nkcore.compiled.linking import AsWritten, Unoptimised, pipeline
from nkcore.digests import digest, source_digest

# Kernels index within bounds and divide by no zero, so they need none of Python's checks.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
INLINE_OPTIONS: Any = _OPTIONS | {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
INLINE_OPTIONS["pipeline_class"] = pipeline(Unoptimised)
ALLOCATING_OPTIONS: Any = INLINE_OPTIONS | {"_nrt": True}
_CONFIG: Any = numba.config  # its names are made at run time
_CALLS_INTO = {"hybrid": ("landscapes", "parts")}
# NUMBA_DISABLE_JIT applies to users' code. Lanes exist only in machine code, so kernels are compiled anyway.
NO_JIT = bool(_CONFIG.DISABLE_JIT)


@contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """With some of numba's settings changed, and the user's back afterwards."""
    before = {name: getattr(_CONFIG, name) for name in settings}
    vars(_CONFIG).update(settings)
    try:
        yield
    finally:
        vars(_CONFIG).update(before)


def checking_bounds() -> AbstractContextManager[None]:
    """Within numba's library too, which the option `boundscheck` does not reach."""
    return _configured(BOUNDSCHECK=1)


@cache
def compiler_digest() -> str:
    processor = _CONFIG.CPU_NAME, _CONFIG.CPU_FEATURES, llvm.get_host_cpu_features().flatten()
    return digest(source_digest("compiled"), processor, numba.__version__)


@cache
def _cache_folder(name: str) -> Path | None:
    return cache_folder("kernels", f"{name}-{compiler_digest()}")


def _package(function: Callable[..., Any]) -> str:
    """One folder for each state of a package's source: numba misses edits to a callee in another file."""
    package = function.__module__.split(".")[1]
    return f"{package}-{source_digest(package, *_CALLS_INTO.get(package, ()))}"


def _jit(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    with _configured(DISABLE_JIT=0):
        return numba.njit(**options)(function)


def cached(function: Callable[..., Any], name: str, **options: Any) -> Any:
    """Compile a function that Python calls, and keep the machine code in a folder of this name."""
    dispatcher, folder = _jit(function, _OPTIONS | options), _cache_folder(name)
    load_or_compile = dispatcher.compile
    lock: Any = nullcontext()
    if folder:
        with _configured(CACHE_DIR=str(folder)):
            dispatcher.enable_caching()
        lock = FileLock(folder / f"{function.__module__}.{function.__name__}.lock")
    if folder and options.get("_nrt") is False:
        # A lean kernel needs nothing of numba's library, whose import is a quarter of a job's start.
        dispatcher._cache.load_overload = dispatcher._cache._load_overload

    def compile_once(signature: Any) -> Any:
        # Of the jobs that start together, one compiles and the others wait and load its work.
        with lock, _configured(DISABLE_JIT=0):
            return load_or_compile(signature)

    dispatcher.compile = compile_once
    return dispatcher


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep the machine code between runs."""
    return cached(function, _package(function))


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A `kernel` that allocates nothing, and so does without reference counts."""
    return cached(function, _package(function), _nrt=False)


def large_kernel(function: Callable[..., Any]) -> Any:
    """A `lean_kernel` of so many parts that the time to compile it matters."""
    return cached(function, _package(function), _nrt=False, pipeline_class=pipeline(AsWritten))


def unaliased_kernel(function: Callable[..., Any]) -> Any:
    """A `large_kernel` that only kernels call, and whose pointer arguments lead to separate memory."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "pipeline_class": pipeline(AsWritten, noalias=True)}
    return cached(function, _package(function), **options)


def shared(function: Callable[..., Any]) -> Any:
    """A `lean_kernel` for Python, and `inline` for other kernels."""
    for_python = lean_kernel(function)

    @wraps(function)
    def either(*arguments: Any) -> Any:
        return for_python(*arguments)

    overload(either, jit_options=INLINE_OPTIONS | {"boundscheck": False}, strict=False)(lambda *_: function)
    return either


def inline(function: Callable[..., Any]) -> Any:
    """A part of a kernel that allocates nothing and is compiled into its callers."""
    dispatcher = _jit(function, INLINE_OPTIONS)
    for_types = dispatcher.get_call_template
    # numba would compile it anew for each constant that it is given, which inlining folds anyway.
    dispatcher.get_call_template = lambda kinds, named: for_types(tuple(map(types.unliteral, kinds)), named)
    return dispatcher


def outline(function: Callable[..., Any]) -> Any:
    """A part that is used in many places, and is slow enough to be worth a call."""
    return _jit(function, INLINE_OPTIONS | {"forceinline": False})


def inline_allocating(function: Callable[..., Any]) -> Any:
    return _jit(function, ALLOCATING_OPTIONS)


def intrinsic(define: Callable[..., Any]) -> Any:
    """A function of kernels whose instructions are written out."""
    return extending.intrinsic(define)


def method(kind: type, name: str) -> Any:
    """Decorates the function that chooses how a method of this numba type is compiled."""
    options: Any = {"jit_options": ALLOCATING_OPTIONS, "strict": False}
    return extending.overload_method(kind, name, **options)


def jitable(function: Callable[..., Any]) -> Any:
    """A plain Python function that compiled code can call too."""
    return register_jitable(**ALLOCATING_OPTIONS)(function)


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
