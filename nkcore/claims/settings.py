"""An entry of a study file's `claims`."""

from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from nkcore.settings import SettingError, Settings, Text, automatic, mapping, normal

EXAMPLE = "{text: Learning helps., higher: {schedule: 4:20}, than: {schedule: 0:100}}"
RULES = ("each", "most", "strict")
# The key that gives a claim its form, and those that it needs.
FORMS = {
    "higher": ("than",),
    "lower": ("than",),
    "equal": ("to", "within"),
    "grows_with": (),
    "falls_with": (),
    "above": (),
    "below": (),
    "near": ("within",),
    "tests": (),
}
_MAY_HAVE = {"higher": ("by",), "lower": ("by",)}
Picked = dict[str, Any] | None


class ClaimSettings(Settings):
    """An entry of `claims`. It has `text`, and exactly one form."""

    text: Text = Field(min_length=1, max_length=1000, description="What is claimed, in words.")
    higher: Picked = Field(None, description="Conditions with these settings are higher `than` others.")
    lower: Picked = Field(None, description="Or lower `than` others.")
    than: Picked = Field(None, description="The settings of those others.")
    by: float | None = Field(None, ge=0, description="The amount that the difference must exceed; or else 0.")
    equal: Picked = Field(None, description="Conditions with these settings are equal `to` others, `within`.")
    to: Picked = Field(None, description="The settings of those others.")
    within: float | None = Field(None, gt=0, description="The margin of `equal` or `near`.")
    grows_with: str | None = Field(None, description="A setting with which the outcome grows.")
    falls_with: str | None = Field(None, description="A setting with which it falls.")
    above: float | None = Field(None, description="A number that the outcome's mean is above.")
    below: float | None = Field(None, description="A number that it is below.")
    near: float | None = Field(None, description="A number that it is `within` a margin of.")
    tests: str | None = Field(None, description="Your function that yields tests, as file.py:name.")
    outcome: str | None = automatic(
        None,
        "best_adult; best_ever with an optimiser; average_best if a world changes",
        description="A column of `runs`.",
    )
    where: dict[str, Any] = Field({}, description="Keeps the conditions whose settings have these values.")
    rule: str = Field(
        "each", description="How tests make a verdict: `each`, `most`, `strict` or your file.py:name."
    )
    optional: bool = Field(
        False, description="Whether a study may lack its conditions. It is then `not tested`."
    )
    note: Text = Field("", max_length=5000, description="Text above its evidence in the report.")

    @field_validator("higher", "lower", "than", "equal", "to", "where", mode="before")
    @classmethod
    def _settings(cls, value: Any, info: Any) -> Any:
        if value is None:
            return {} if info.field_name == "where" else None
        if isinstance(value, int | float):
            raise ValueError("takes settings, such as {k: 6}. For a number, write above, below or near")
        return mapping(info.field_name, value, "{schedule: 4:20}")

    @field_validator("outcome", "grows_with", "falls_with")
    @classmethod
    def _column(cls, name: str | None) -> str | None:
        return name if name is None else normal(name)

    @field_validator("rule")
    @classmethod
    def _rule(cls, rule: str) -> str:
        if ":" not in rule and normal(rule) not in RULES:
            raise ValueError(f"must be {', '.join(RULES)} or a function as file.py:name; got {rule!r:.80}")
        return rule if ":" in rule else normal(rule)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [key for key in FORMS if getattr(self, key) is not None]
        if not forms:
            raise SettingError("text", f"needs one of {', '.join(FORMS)} beside it, as in {EXAMPLE}")
        if len(forms) > 1:
            raise SettingError(forms[1], f"cannot go with {forms[0]}. Make a claim of each")
        needed = FORMS[self.form]
        for key in ("than", "to", "within", "by"):
            if getattr(self, key) is not None and key not in (*needed, *_MAY_HAVE.get(self.form, ())):
                takes = f", which takes {' and '.join(needed)}" if needed else ""
                raise SettingError(key, f"cannot go with {self.form}{takes}")
        for key in needed:
            if getattr(self, key) is None:
                raise SettingError(self.form, f"needs {key}. {type(self).model_fields[key].description}")
        return self

    @property
    def form(self) -> str:
        return next(key for key in FORMS if getattr(self, key) is not None)

    @property
    def sides(self) -> dict[str, dict[str, Any]]:
        """The settings of the two sides, by their keys, if it compares conditions."""
        keys = ("higher", "lower", "equal", "than", "to")
        return {key: getattr(self, key) for key in keys if getattr(self, key) is not None}
