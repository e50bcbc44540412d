"""What a role gives a part to act on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.layout import Constants

Call = Callable[[float], Any]  # a part on its stage: it takes the one number that varies from call to call


class Stage(NamedTuple):
    # Wraps the user's function in one of (number, *arguments, settings) that checks what it does.
    glue: Callable[[Any], Callable[..., Any]]
    arguments: tuple[Any, ...]
    make_up: Callable[[int], float]  # fills the arguments for a trial, and returns its number
    results: tuple[np.ndarray, ...] = ()  # what the glue writes
    rewind: Callable[[], float] = lambda: 0.0  # restores the last call's arguments, and returns its number
    circumstance: Callable[[], str] = lambda: ""  # of the last call, for a message
    constants: Constants = Constants.WHOLE_NUMBERS

    def in_python(self, function: Callable[..., Any]) -> Call:
        """For a function that has its settings already."""
        glued = self.glue(function)
        return lambda number: glued(number, *self.arguments, ())
