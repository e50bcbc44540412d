"""Try a condition's parts before any job starts, to find their mistakes early and their time for a call."""

import warnings
from typing import Any

from nkcore.conditions.condition import Subject
from nkcore.errors import SlowPartWarning
from nkcore.hybrid.simulation import Batch
from nkcore.parts.part import at_home


def seconds_a_call(subject: Subject, method: Any) -> dict[str, float]:
    """By role. It compiles the parts, but not the event loop."""
    landscape = subject.settings.cheapest().landscape(subject.folder)
    quietly = warnings.catch_warnings(action="ignore", category=SlowPartWarning)  # the jobs will say so
    with at_home([*subject.settings.parts, *method.parts]), quietly:
        landscape.draw(0)
        parts = Batch(landscape, [method]).rehearse() if method.parts else landscape.parts
    seconds: dict[str, float] = {}
    for bound in parts:
        seconds[bound.part.role] = seconds.get(bound.part.role, 0) + bound.seconds
    return seconds
