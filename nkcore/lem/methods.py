"""The methods by name: their settings, which load at once, and their strategies, which load on use."""

from collections.abc import Iterable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.settings import DuolemSettings, GaSettings, OptimizerSettings, UnilemSettings
from nkcore.settings import SettingError, unknown

if TYPE_CHECKING:
    import numpy as np

    from nkcore.lem.rules import Learner
    from nkcore.lem.space import Space
    from nkcore.lem.strategy import Strategy

METHODS: dict[str, type[OptimizerSettings]] = {
    "ga": GaSettings,
    "unilem": UnilemSettings,
    "duolem": DuolemSettings,
    "lem": LemSettings,
}
_STRATEGIES = {
    "ga": "paper:Ga",
    "unilem": "paper:Unilem",
    "duolem": "paper:Duolem",
    "lem": "improved.strategy:ImprovedLem",
}


def method_settings(method: str, values: Mapping[str, Any], also: Iterable[str] = ()) -> OptimizerSettings:
    """The checked settings of the method with this name. `also` names the caller's other arguments."""
    kind = str(method).strip().lower()
    if kind not in METHODS:
        raise SettingError("method", unknown(f"method {method!r:.80}", method, METHODS))
    known = [key for key in METHODS[kind].model_fields if key != "kind"]
    for key in values:
        if key not in known:
            raise SettingError(key, unknown(f"setting of {kind}", key, [*known, *also]))
    return METHODS[kind].parse({"kind": kind, **values})


def build_strategy(
    space: "Space", settings: OptimizerSettings, rng: "np.random.Generator", learner: "Learner | None" = None
) -> "Strategy":
    strategy = resolve_name(f"nkcore.lem.{_STRATEGIES[settings.kind]}")
    if learner is None:
        return strategy(space, settings.resolved(len(space)), rng)
    if settings.kind == "ga":
        raise SettingError("learner", "has no use in ga, which learns no rules")
    if not callable(getattr(learner, "learn", None)):
        raise SettingError("learner", f"must have a method learn(space, high, low, rng); got {learner!r:.80}")
    return strategy(space, settings.resolved(len(space)), rng, learner=learner)
