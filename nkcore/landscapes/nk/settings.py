"""The settings of NK landscapes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from nkcore.kind import Cost, Shape
from nkcore.landscapes.change_settings import ChangeEvery, ChangeUnit, ChangingSettings, Environments
from nkcore.landscapes.nk.matrix import read_matrix
from nkcore.landscapes.settings import COMMON_SOURCE, EXPONENT, MAX_N, NORMALISE, NormaliseBy
from nkcore.settings import SettingError, automatic

MAX_TERMS = 2**21  # n times (k + 1)
ALWAYS_TABULATED = 20
MAX_ENUMERATED = 24
MAX_RING_WORK = 2**30  # n times 4**k
MAX_BLOCK_WORK = 2**24  # n times 2**(k + 1)


class NKSettings(ChangingSettings):
    """A random NK landscape for each replicate."""

    maker = "nkcore.landscapes.nk.landscape:make"
    source = (*COMMON_SOURCE, "landscapes/nk")
    raw_range = (0, 1)
    whole_lists = ("interactions",)

    kind: Literal["nk"] = Field("nk", description="The problem.")
    n: int = automatic(0, "required", ge=1, le=MAX_N, description="The number of loci, sites or variables.")
    k: int = automatic(
        0, "required", ge=0, description="The number of other loci that each locus depends on."
    )
    neighbourhood: Literal["adjacent", "random", "block", "matrix"] = Field(
        "adjacent",
        description="Which those are: the next k round a ring, any k, the rest of a block of k + 1, "
        "or as in `interactions`.",
    )
    interactions: str | None = Field(
        None,
        description="A matrix whose row i has a 1 for each locus that locus i depends on: a text file, "
        "a list of rows, or rows such as 110/011/101. It sets n and k.",
    )
    p: float = Field(0.0, ge=0, le=1, description="NKp: the share of contributions that are 0.")
    q: int | None = Field(None, ge=2, le=65536, description="NKq: the number of levels of a contribution.")
    normalise: bool = automatic(
        True, "true if the extremes of all landscapes in the sweep can be found", description=NORMALISE
    )
    normalise_by: NormaliseBy = "range"
    exponent: float = automatic(8.0, "8 if normalised, else 1", gt=0, le=1000, description=EXPONENT)
    change_every: ChangeEvery = None
    change_unit: ChangeUnit = "events"
    environments: Environments = None
    change_amount: float | None = automatic(
        None, "1 with `change_every`", gt=0, le=1, description="The share of loci that a change alters."
    )

    @field_validator("interactions", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        if value is None or isinstance(value, str | Path | int | float):
            return value if value is None else str(value)
        try:
            return "/".join("".join(f"{cell:g}" for cell in row) for row in value) + "/"
        except (TypeError, ValueError):
            raise ValueError("must be a file's name, or a list of rows of 0 and 1") from None

    @classmethod
    def is_one_value(cls, key: str, value: list[Any]) -> bool:
        """A matrix is a list of rows, and so a grid of them has lists within lists within a list."""
        rows = key in cls.whole_lists and bool(value) and isinstance(value[0], list)
        return rows and not any(isinstance(cell, list) for cell in value[0])

    @property
    def matrix(self) -> list[str]:
        return self.interactions.split("/") if self.interactions else []

    @property
    def structure(self) -> tuple[object, ...]:
        return self.n, self.k, self.neighbourhood, self.interactions, self.p, self.q

    @property
    def varies(self) -> bool:
        return True

    @property
    def alphabet(self) -> Sequence[str]:
        return "01"

    @property
    def neutral(self) -> bool:
        return bool(self.p or self.q)

    @property
    def solvable(self) -> bool:
        """Whether the extremes can be had without enumeration."""
        if self.neighbourhood == "block":
            return self.n << (self.k + 1) <= MAX_BLOCK_WORK
        return self.neighbourhood == "adjacent" and self.n << (2 * self.k) <= MAX_RING_WORK

    @property
    def tabulated(self) -> bool:
        return self.n <= ALWAYS_TABULATED or (self.normalise and not self.solvable)

    def resolved(self, folder: Path) -> Self:
        given = self.model_fields_set
        shaped = self._with_matrix(folder) if self.interactions else self
        shaped._check_shape()
        possible = shaped.n <= MAX_ENUMERATED or shaped.solvable
        if ("normalise" in given or self.keeps_zero) and self.normalise and not possible:
            raise SettingError(
                "normalise" if "normalise" in given else "normalise_by",
                f"needs the exact optimum, which cannot be found for n = {shaped.n}, k = {shaped.k} and a "
                f"{shaped.neighbourhood} neighbourhood. Set normalise: false for raw fitness, or n at most "
                f"{MAX_ENUMERATED}, or an adjacent or block neighbourhood with k at most 9",
            )
        self.check_change()
        self.check_scaling(powers_need_normalising=False)
        normalise = self.normalise and possible
        filled = {
            "normalise": normalise,
            "exponent": self.exponent if "exponent" in given or normalise else 1.0,
            "change_amount": self.change_amount or (1.0 if self.change_every else None),
        }
        return shaped.model_copy(update=filled)

    def _check_shape(self) -> None:
        if self.neighbourhood == "matrix" and not self.interactions:
            raise SettingError("neighbourhood", "matrix needs the setting interactions")
        for key in ("n", "k"):
            if key not in self.model_fields_set:
                raise SettingError(key, f"is required. {type(self).model_fields[key].description}")
        if self.k >= self.n:
            raise SettingError(
                "k", f"must be less than n: from 0 to {self.n - 1} at n = {self.n}; got {self.k}"
            )
        if self.n * (self.k + 1) > MAX_TERMS:
            raise SettingError(
                "k", f"must be at most {MAX_TERMS // self.n - 1} at n = {self.n}; got {self.k}"
            )
        if self.neighbourhood == "block" and self.n % (self.k + 1):
            raise SettingError("k", f"blocks of k + 1 = {self.k + 1} loci must divide n = {self.n} evenly")
        if self.p and self.q:
            raise SettingError("q", "makes an NKq landscape and p an NKp landscape; set only one of them")

    def _with_matrix(self, folder: Path) -> Self:
        rows = read_matrix(str(self.interactions), folder)
        rows = [row[:i] + "1" + row[i + 1 :] for i, row in enumerate(rows)]
        implied = {"n": len(rows), "k": max(row.count("1") for row in rows) - 1, "neighbourhood": "matrix"}
        for key, value in implied.items():
            if key in self.model_fields_set and getattr(self, key) != value:
                raise SettingError(
                    key, f"is {getattr(self, key)}, but interactions makes it {value}; leave it out"
                )
        return self.model_copy(update=implied | {"interactions": "/".join(rows)})

    def sweep_defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A sweep has one scale: if one of its landscapes cannot be normalised, none is by default."""
        return {} if self.normalise or "normalise" in given else {"normalise": False}

    @property
    def is_surveyed_in_passing(self) -> bool:
        return self.tabulated and self.n > 12

    @property
    def reads_extremes(self) -> bool:
        return not self.tabulated

    @property
    def instance_seconds(self) -> float:
        if self.tabulated:
            return 2e-5 + 3e-10 * 2**self.n + 1.6e-10 * self.n * 2 ** min(self.n, self.k + 4)
        return 5e-5 + 2e-8 * self.n * (self.k + 1)

    @property
    def change_seconds(self) -> float:
        return 1e-5 if self.keeps_environments else (self.instance_seconds + self._extremes_seconds) / 4

    @property
    def environment_bytes(self) -> float:
        if self.tabulated:
            return 2**self.n * (8 + 4 * self.n * (self.n <= 20))
        return 8 * self.n * (self.n if self.matrix else 4 * self.k + 16)

    @property
    def _extremes_seconds(self) -> float:
        if self.tabulated or not self.normalise:
            return 0.0
        return 2e-4 + self.n * (3e-10 * 4**self.k * (self.neighbourhood == "adjacent") + 2e-8 * 2**self.k)

    def survey_cost(self, shape: Shape) -> Cost:
        n = self.n
        survey = 2e-5 + 1.2e-10 * n * 2**n if self.tabulated else 3e-4 + 2e-7 * n * (self.k + 10)
        return Cost(survey + self._extremes_seconds, 1500 + 2 * n, 45 + n / 4)

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        if not self.tabulated:
            return 2e-9 + 4e-10 * (self.k + 1), 1e-8 + 6e-11 * self.n * (self.k + 12)
        if drifts and self.neutral:
            return 3e-9, 6e-9
        look_ups = 1 if examined in (1, self.n) else 2
        return 1.6e-9 * look_ups / examined * 1.3 ** max(0, self.n - 15), 6e-9

    def working_bytes(self, shape: Shape) -> float:
        return self.kept_bytes + (12 * 2**self.n + self.environment_bytes if self.tabulated else 2e8)
