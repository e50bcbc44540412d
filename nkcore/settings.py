"""The base of every group of settings.

A setting is declared once, as a described field of a subclass. The study file's key, the Python
argument, the database column and the line in the reference all follow from that field.
"""

import contextlib
import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    field_validator,
)
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from nkcore.errors import InputError


class SettingError(InputError):
    """A mistake in one setting. A study file's reader adds the file and the line."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"


def parse_rate(value: Any) -> float | str:
    if isinstance(value, str) and (match := re.fullmatch(r"(\d+\.?\d*|\.\d+) */ *[nN]", value.strip())):
        return f"{match[1]}/n"
    with contextlib.suppress(TypeError, ValueError):
        if 0 <= float(value) <= 1:
            return float(value)
    raise ValueError(f"must be a probability from 0 to 1, or a rate such as 0.5/n; got {value!r}")


Rate = Annotated[float | str, PlainValidator(parse_rate)]
# YAML makes a number or a date of a title that looks like one.
Text = Annotated[
    str, BeforeValidator(lambda value: value if isinstance(value, list | dict) else str(value or ""))
]


def resolve_rate(key: str, rate: float | str, n: int) -> float:
    """A `Rate` as a number, for `n` loci or variables."""
    number = float(rate.removesuffix("/n")) / n if isinstance(rate, str) else rate
    if number > 1:
        raise SettingError(key, f"must be a probability from 0 to 1, but {rate} is {number:g} at n = {n}")
    return number


def normal(key: object) -> str:
    """A key as it is declared, however it was typed."""
    text = str(key).strip().lower().replace("-", "_").replace(" ", "_")
    return {"color": "colour", "neighborhood": "neighbourhood", "normalize": "normalise"}.get(text, text)


def mapping(key: str, value: Any, example: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SettingError(key, f"must be keys with values, such as {example}; got {value!r:.60}")
    return {normal(name): item for name, item in value.items()}


def unknown(what: str, name: object, allowed: Iterable[str]) -> str:
    """The message for a misspelt name."""
    names = list(allowed)
    close = difflib.get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    return f"unknown {what}.{hint} Allowed: {', '.join(names)}"


def takes_part(field: FieldInfo) -> bool:
    """Whether a setting can hold a user's function. It goes by name, as `Part` is in a higher package."""
    return "Part" in str(field.annotation)


class OwnColumn(NamedTuple):
    """A column that a user's part brings to a study: one of its settings, or what it records."""

    role: Literal["problem", "method", "record"]
    description: str


class Settings(BaseModel):
    """Build instances with `parse`. Checks across fields raise `SettingError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    # For a key that acts only with another: that other, and its values (None stands for any).
    acts_with: ClassVar[dict[str, tuple[str, str | None]]] = {}  # values are written as "one or another"
    follows: ClassVar[dict[str, tuple[str, ...]]] = {}  # for a key, the others that decide its default

    @classmethod
    def acts(cls, key: str, value: Any) -> bool:
        """Whether a key of `acts_with` has an effect where its other has this value."""
        other, needed = cls.acts_with[key]
        return value is not None if needed is None else cls.choice(other, value) in needed.split(" or ")

    @classmethod
    def choice(cls, key: str, value: Any) -> str:
        """The words by which `acts_with` knows a value, however it was typed."""
        return normal(value) if isinstance(value, str | bool) else ""

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate({normal(key): value for key, value in values.items()})
        except ValidationError as error:
            # A misspelt key explains the missing one, so it goes first.
            first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
            raise cls._explain(first) from None

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: Any) -> Any:
        """Let choices ignore letter case and hyphens, and keep `true` from passing for the number 1."""
        annotation = str(cls.model_fields[info.field_name].annotation)
        if isinstance(value, bool) and "bool" not in annotation and "Any" not in annotation:
            raise ValueError(f"cannot be {str(value).lower()}")
        if not (isinstance(value, str) and "Literal" in annotation):
            return value
        return normal(value) if repr(normal(value)) in annotation else value.strip().lower()

    @classmethod
    def _explain(cls, details: ErrorDetails) -> SettingError:
        cause = details.get("ctx", {}).get("error")
        if isinstance(cause, SettingError):
            return cause
        key = str(details["loc"][0]) if details["loc"] else "settings"
        if details["type"] in ("extra_forbidden", "invalid_key"):
            return SettingError(key, unknown("key", key, cls.model_fields))
        if details["type"] == "missing":
            return SettingError(key, f"is required. {cls.model_fields[key].description}")
        wanted = details["msg"].replace("Input should", "must")
        return SettingError(
            key,
            str(cause)
            if cause
            else f"{wanted}; got {details['input']!r:.80}{cls._hint(key, details['input'])}",
        )

    @classmethod
    def _hint(cls, key: str, value: object) -> str:
        if re.fullmatch(r"\d+ *(-|to) *\d+", str(value)):
            return ". A study file writes a range as 0..7"
        if key in cls.model_fields and takes_part(cls.model_fields[key]):
            return ". Name a function of your own as file.py:name"
        can_be_off = key in cls.model_fields and cls.model_fields[key].default is None
        return (
            ". To switch it off, write null"
            if can_be_off and str(value).lower() in ("0", "none", "off")
            else ""
        )


def automatic(placeholder: Any, default: str, **field: Any) -> Any:
    """A field whose default follows from other settings: `resolved` replaces the placeholder."""
    return Field(placeholder, json_schema_extra={"automatic": default}, **field)
