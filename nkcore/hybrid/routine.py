"""A routine is one thing that happens to a population. `programmes.py` says which a condition has."""

from collections.abc import Callable
from types import FunctionType

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import four_registers
from nkcore.compiled.routines import Routine
from nkcore.compiled.streams import Stream, resume, suspend
from nkcore.hybrid.state import Condition, Event, Scene


def _entry(scene: Scene, condition: Condition, event: Event) -> None:
    stream = four_registers()
    resume(stream, scene.population.stream)
    _BODY(scene, condition, event, stream)  # noqa: F821 # type: ignore[name-defined]
    suspend(stream, scene.population.stream)


def routine(body: Callable[[Scene, Condition, Event, Stream], None]) -> Routine:
    # A closure would do, but numba cannot cache one that holds a compiled function.
    entry = FunctionType(_entry.__code__, globals() | {"_BODY": inline(body)}, body.__name__)
    entry.__qualname__ = body.__name__
    return Routine(entry)
