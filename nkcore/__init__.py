"""Study how learning and evolution interact. Names load on first use, so importing is quick."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "SlowPartWarning": "errors",
    "landscape": "api.landscapes",
    "simulate": "api.simulation",
    "replay": "api.replays",
    "compare": "api.simulation",
    "Results": "figures.results",
    "Figure": "figures.sections",
    "Table": "figures.sections",
    "Real": "lem.space",
    "Integer": "lem.space",
    "Nominal": "lem.space",
    "Optimizer": "optimize.optimizer",
    "minimize": "optimize.minimize",
    "maximize": "optimize.minimize",
    "progress_chart": "figures.progress",
    "variables_chart": "figures.progress",
    "Evaluation": "lem.outcome",
    "Infeasible": "evaluation.call",
    "FailureWarning": "evaluation.failures",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nkcore' has no attribute {name!r}")
    return getattr(import_module(f"nkcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
