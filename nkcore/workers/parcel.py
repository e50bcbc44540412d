"""The copy of an objective that workers load, and the random streams that it gets there."""

import gc
import pickle
import random
import sys
import tempfile
import types
from dataclasses import dataclass, field
from typing import IO, Any, cast

import cloudpickle
import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import Call, Timed

_GENERATORS = (random.Random, np.random.BitGenerator, np.random.RandomState, np.random.SeedSequence)
_CHILDREN = 2**31  # a SeedSequence counts its children in 32 bits
_STRIDE = 1_327_217_885  # the golden section of that, whose multiples stay far apart


def _is_generator(value: object) -> bool:
    return issubclass(type(value), _GENERATORS) and not isinstance(value, random.SystemRandom)


def _draw(generator: Any) -> int:
    if isinstance(generator, np.random.SeedSequence):
        return int(generator.spawn(1)[0].generate_state(1)[0])
    if isinstance(generator, np.random.BitGenerator):
        return int(generator.random_raw())
    return int(generator.random() * 2**53)


def _reseed(generator: Any, origin: list[int], number: int) -> None:
    seeds = np.random.SeedSequence([*origin, number])
    if isinstance(generator, np.random.SeedSequence):  # it stays the same seed, but has other children
        start = int(np.random.SeedSequence(origin).generate_state(1)[0])
        state = {**generator.state, "n_children_spawned": (start + number * _STRIDE) % _CHILDREN}
        cast(Any, generator).__init__(**state)  # the count has no setter
    elif isinstance(generator, random.Random):
        generator.seed(seeds.generate_state(4).tobytes())
    elif isinstance(generator, np.random.RandomState):  # it wraps a BitGenerator, and keeps a spare normal
        generator.set_state(generator.get_state(legacy=False) | {"has_gauss": 0})
    else:
        generator.state = type(generator)(seeds).state


@dataclass
class _Reseeding:
    """Gives each evaluation streams of its own, since every worker starts from the same copy.

    They follow from a generator's first state, the run's seed and the evaluation's index. So a seeded
    generator gives the same numbers with any number of workers, and after a resume.
    """

    evaluation: Call
    seed: int
    _origins: dict[Any, int] = field(default_factory=dict)  # by generator
    _modules: int = 0

    def find_generators(self) -> None:
        if self._modules == len(sys.modules):
            return
        self._modules = len(sys.modules)
        for generator in filter(_is_generator, gc.get_objects()):
            if generator not in self._origins:
                is_wrapper = isinstance(generator, np.random.RandomState)
                self._origins[generator] = 0 if is_wrapper else _draw(generator)

    def __call__(self, index: int, row: np.ndarray) -> Timed:
        self.find_generators()  # the last evaluation may have imported more
        for generator, origin in self._origins.items():
            _reseed(generator, [origin, self.seed], index + 1)
        return self.evaluation(row)


class _Packer(cloudpickle.Pickler):
    """Notes the functions and classes that it copies from the caller's script or notebook."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.names: dict[str, Any] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | types.FunctionType):
            name = value.__qualname__
            if vars(sys.modules["__main__"]).get(name) is value:
                self.names[name] = value
        elif _is_generator(value):
            _draw(value)  # moves the caller's stream on, so that the next run gets other numbers
        return super().reducer_override(value)


def pack(evaluation: Call, seed: int) -> IO[bytes]:
    """A temporary file for `worker.py` to read, which lasts until it is closed."""
    file = tempfile.NamedTemporaryFile(prefix=".nkcore-")  # noqa: SIM115
    pickle.dump((sys.path, sys.argv), file)
    packer = _Packer(file)
    try:
        packer.dump((_Reseeding(evaluation, seed), packer.names))  # `names` is full by the time it is reached
    except Exception as error:
        file.close()
        raise InputError(
            f"objective: cannot be sent to a worker process, as workers and timeout require: {error}. "
            "Open files, locks and connections inside the function"
        ) from error
    file.flush()
    return file
