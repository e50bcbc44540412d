"""The settings of social learning."""

import os
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, field_validator

from nkcore.kind import MethodSettings
from nkcore.networks.families import DRAWN, FAMILIES, SPARSE, Degrees, family_degrees
from nkcore.settings import SettingError, automatic, normal, unknown

MAX_SAMPLE = 1000
TABLE_READER = tuple(f"landscapes/files/{name}.py" for name in ("cells", "formats", "header", "names"))
_FILE = "a file of edges"
_IMITATING = ("imitation", "best or conformity")
_ACTS_WITH: dict[str, tuple[str, str | None]] = {
    "sample": _IMITATING,
    "network": _IMITATING,
    "contacts": ("network", " or ".join(SPARSE)),
    "rewiring": ("network", "small_world"),
    "both_ways": ("network", _FILE),
}
_DEFAULTS = {"network": "complete", "contacts": 4, "rewiring": 0.1, "both_ways": False}
NO_IMITATION = {"imitation": "none"} | dict.fromkeys(_ACTS_WITH)


class SocialSettings(MethodSettings):
    """The base of a method that has a `population_size`, and whose learners can imitate."""

    acts_with: ClassVar = _ACTS_WITH

    imitation: Literal["none", "best", "conformity"] = Field(
        "none",
        description="Whose phenotype a learner takes, if it is fitter: the fittest's or the commonest.",
    )
    sample: int | None = automatic(
        None,
        "all",
        ge=1,
        le=MAX_SAMPLE,
        description="The number of its contacts that an imitator looks at in an event. Null is all.",
    )
    network: str | None = automatic(
        None,
        "complete, with imitation",
        min_length=1,
        description=f"Who looks at whom: {', '.join(FAMILIES)}, or a file of edges.",
    )
    contacts: int | None = automatic(
        None,
        "4 in a family other than complete",
        ge=1,
        description="The number, or mean number, of others that an individual can look at.",
    )
    rewiring: float | None = automatic(
        None,
        "0.1 in a small world",
        ge=0,
        le=1,
        description="The probability that an edge of a small world's ring is moved.",
    )
    both_ways: bool | None = automatic(
        None,
        "false with a file",
        description="Whether the second column of a file of edges also looks at the first.",
    )

    @field_validator("sample", mode="before")
    @classmethod
    def _sample(cls, value: Any) -> Any:
        return None if normal(value) == "all" else value

    @field_validator("network", mode="before")
    @classmethod
    def _network(cls, value: Any) -> Any:
        if not isinstance(value, str | Path | None):
            raise ValueError(f"must be {', '.join(FAMILIES)}, or the path of {_FILE}; got {value!r:.80}")
        return value and (normal(value) if normal(value) in FAMILIES else str(value))

    @classmethod
    def choice(cls, key: str, value: Any) -> str:
        if key == "network" and value is not None:
            return normal(value) if normal(value) in FAMILIES else _FILE
        return super().choice(key, value)

    @property
    def network_file(self) -> str | None:
        return None if self.network in FAMILIES else self.network

    @property
    def network_varies(self) -> bool:
        """Whether each replicate draws its own."""
        return self.network in DRAWN

    @property
    def network_key(self) -> tuple[Any, ...]:
        """Equal for fitted methods that share a network."""
        return self.network or "complete", self._size, self.contacts, self.rewiring, self.both_ways

    @property
    def network_seconds(self) -> float:
        """To draw one replicate's."""
        return 7e-7 * self._size * (2 + (self.contacts or 0)) * self.network_varies

    @property
    def libraries(self) -> tuple[str, ...]:  # type: ignore[override]
        return ("networkx",) * self.network_varies

    @property
    def optional_source(self) -> tuple[str, ...]:
        return TABLE_READER if self.network_file else ()

    @property
    def _size(self) -> int:
        return self.__dict__["population_size"]

    def network_settings(self, size: int) -> dict[str, Any]:
        """The automatic ones, checked for a population of this size."""
        values = dict(self.__dict__)
        for key, (other, needed) in _ACTS_WITH.items():
            if self.acts(key, values[other]):
                values[key] = _DEFAULTS.get(key) if values[key] is None else values[key]
            elif values[key] is not None:
                if values[other] is None:
                    other, needed = _IMITATING
                raise SettingError(key, f"has no effect with {other}: {values[other]}; it needs {needed}")
        if values["network"] in FAMILIES:
            if size == 1:
                raise SettingError("imitation", "needs a population_size of at least 2")
            contacts = values["contacts"] or size - 1
            self._check_sample(family_degrees(values["network"], size, contacts, values["rewiring"]))
        return {key: values[key] for key in _ACTS_WITH}

    def files(self, folder: Path) -> list[Path]:
        if not self.network_file:
            return []
        if not os.path.isfile(path := folder / self.network_file):
            cause = unknown("family", self.network_file, FAMILIES)
            raise SettingError("network", f"there is no file {path}, and it is an {cause}")
        return [path]

    def check_files(self, folder: Path) -> None:
        for path in self.files(folder):
            from nkcore.networks.edge_files import read_edges  # slow to import

            edges = read_edges(path, bool(self.both_ways))
            if len(edges.names) != self._size:
                raise SettingError(
                    "population_size",
                    f"is {self._size}, but {path} has {len(edges.names):,} nodes, from "
                    f"{edges.names[0]!r:.60} to {edges.names[-1]!r:.60}. Each individual needs one node",
                )
            self._check_sample(edges.degrees)

    def _check_sample(self, degrees: Degrees) -> None:
        if self.sample and self.sample > degrees.fewest:
            raise SettingError(
                "sample",
                f"is {self.sample}, but {degrees.with_fewest} only {degrees.fewest} "
                f"contact{'s' * (degrees.fewest != 1)}. Lower it, or write sample: all",
            )
        if self.imitation == "conformity" and not self.sample and degrees.most > MAX_SAMPLE:
            raise SettingError(
                "sample",
                f"is needed, as conformity looks at no more than {MAX_SAMPLE:,} contacts, and "
                f"{degrees.with_most} {degrees.most:,}",
            )
