"""The methods by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.settings import DuolemSettings, GaSettings, OptimizerSettings, UnilemSettings
from nkcore.settings import SettingError, unknown

METHODS: dict[str, type[OptimizerSettings]] = {
    "ga": GaSettings,
    "unilem": UnilemSettings,
    "duolem": DuolemSettings,
    "lem": LemSettings,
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
