"""The methods by name: their settings, which load at once, and their strategies, which load on use."""

from collections.abc import Iterable, Iterator, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from nkcore.lem.settings import OptimizerSettings
from nkcore.settings import SettingError, unknown

if TYPE_CHECKING:
    import numpy as np

    from nkcore.lem.rules import Learner
    from nkcore.lem.space import Space
    from nkcore.lem.strategy import Strategy

_HOMES = {
    "ga": ("settings:GaSettings", "paper:Ga"),
    "unilem": ("settings:UnilemSettings", "paper:Unilem"),
    "duolem": ("settings:DuolemSettings", "paper:Duolem"),
    "lem": ("improved.settings:LemSettings", "improved.strategy:ImprovedLem"),
}


class _Methods(Mapping[str, type[OptimizerSettings]]):
    def __getitem__(self, kind: str) -> type[OptimizerSettings]:
        return resolve_name(f"nkcore.lem.{_HOMES[kind][0]}")

    def __iter__(self) -> Iterator[str]:
        return iter(_HOMES)

    def __len__(self) -> int:
        return len(_HOMES)


METHODS = _Methods()


def method_settings(method: str, values: Mapping[str, Any], also: Iterable[str] = ()) -> OptimizerSettings:
    """The checked settings of the method with this name. `also` names the caller's other arguments."""
    kind = str(method).strip().lower()
    if kind not in _HOMES:
        raise SettingError("method", unknown(f"method {method!r:.80}", method, METHODS))
    known = [key for key in METHODS[kind].model_fields if key != "kind"]
    for key in values:
        if key not in known:
            raise SettingError(key, unknown(f"setting of {kind}", key, [*known, *also]))
    return METHODS[kind].parse({"kind": kind, **values})


def build_strategy(
    space: "Space", settings: OptimizerSettings, rng: "np.random.Generator", learner: "Learner | None" = None
) -> "Strategy":
    strategy = resolve_name(f"nkcore.lem.{_HOMES[settings.kind][1]}")
    if learner is None:
        return strategy(space, settings.resolved(len(space)), rng)
    if settings.kind == "ga":
        raise SettingError("learner", "has no use in ga, which learns no rules")
    if not callable(getattr(learner, "learn", None)):
        raise SettingError("learner", f"must have a method learn(space, high, low, rng); got {learner!r:.80}")
    return strategy(space, settings.resolved(len(space)), rng, learner=learner)
