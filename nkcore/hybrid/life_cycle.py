"""The settings of a life cycle: learning alone, selection and reproduction."""

import re
from typing import Any, ClassVar, Literal

from pydantic import Field, InstanceOf, field_validator

from nkcore.hybrid.starts import start_texts
from nkcore.kind import MethodSettings
from nkcore.parts.part import Part
from nkcore.settings import Rate, automatic

MAX_POPULATION = 100_000


class LifeCycleSettings(MethodSettings):
    acts_with: ClassVar = {
        "tournament_size": ("selection", "tournament"),
        "truncation_share": ("selection", "truncation"),
        "lamarckian_probability": ("inheritance", "lamarckian"),
        "genes_examined": ("learning", "climb"),
        "accept_worse": ("learning", "climb"),
        "temperature": ("learning", "climb"),
        "guesses": ("learning", "guess"),
        "cut_at_ends": ("crossover", "one_point or two_point"),
        "mutation_rate": ("mutation", "per_site"),
    }

    kind: Literal["hybrid"] = Field("hybrid", description="The method.")
    schedule: str = Field(
        "4:20",
        description="L:R is L learning events, then a reproduction, R times over. L:0 is L learning events.",
    )
    inheritance: Literal["darwinian", "lamarckian"] = automatic(
        "darwinian",
        "darwinian, unless `lamarckian_probability` is set",
        description="Whether parents pass on the genotype that they were born with, or what they learned.",
    )
    lamarckian_probability: float = automatic(
        0.0,
        "0 if darwinian, else 1",
        ge=0,
        le=1,
        description="The probability that an individual passes on what it learned.",
    )
    learning: (
        Literal["climb", "guess", "greedy_walk", "random_walk", "weighted_walk", "none"] | InstanceOf[Part]
    ) = Field(
        "climb",
        description="What a learner does alone in an event: try one-site changes, guess its plastic loci, "
        "walk to a peak, nothing, or your own rule.",
    )
    genes_examined: int | Literal["stochastic", "steepest"] | None = Field(
        "steepest",
        description="The number of one-site changes that a learner tries: 1 is stochastic, all is steepest.",
    )
    accept_worse: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The probability that a learner takes its best try although it is no better.",
    )
    temperature: float = Field(
        0.0,
        ge=0,
        description="If above 0, a learner takes a loss d in fitness with probability exp(-d / temperature).",
    )
    guesses: int | None = automatic(
        None, "1 with `guess`", ge=1, le=10**9, description="The number of guesses in an event."
    )
    learning_cost: float = Field(
        0.0,
        ge=0,
        le=1e12,
        description="Selection sees fitness less this much for each step taken in a lifetime.",
    )
    population_size: int = Field(50, ge=1, le=MAX_POPULATION, description="The number of individuals.")
    elite_share: float = Field(
        0.1, ge=0, lt=1, description="The best share, rounded down, that passes on unchanged."
    )
    selection: Literal["rank", "tournament", "truncation", "proportional"] | InstanceOf[Part] = Field(
        "rank", description="How parents are chosen."
    )
    selection_on: Literal["adult", "lifetime"] = Field(
        "adult", description="Whether selection sees fitness at the end of a lifetime, or its mean over it."
    )
    tournament_size: int | None = automatic(
        None,
        "3 in a tournament",
        ge=1,
        le=1000,
        description="The number of individuals that compete in a tournament.",
    )
    truncation_share: float | None = automatic(
        None,
        "0.5 with truncation",
        gt=0,
        le=1,
        description="The best share, rounded up, from which parents come.",
    )
    parents: int = automatic(
        2, "2, or 1 with no crossover", ge=1, le=100, description="The number of parents of a child."
    )
    selfing: bool = Field(True, description="Whether one individual can be both parents of a child.")
    crossover: Literal["uniform", "one_point", "two_point", "none"] | InstanceOf[Part] = automatic(
        "uniform", "uniform, or none with 1 parent", description="How the parents' genotypes are mixed."
    )
    cut_at_ends: bool = Field(False, description="Whether a cut can also fall at either end of the genotype.")
    mutation: Literal["per_site"] | InstanceOf[Part] = Field(
        "per_site", description="How a child mutates: each site by `mutation_rate`, or by your own rule."
    )
    mutation_rate: Rate | None = Field(
        "1/n", description="The probability that mutation changes a locus or variable."
    )
    start: str | list[str] | None = Field(
        None,
        description="A genotype such as 0110, or a list, that fills the first population in turn. "
        "Otherwise it is random.",
    )
    distinct_start: bool = Field(False, description="Whether no two of a random first population are alike.")
    budget: int | None = Field(
        None,
        ge=1,
        le=10**12,
        description="The number of evaluations to spend. The schedule repeats until then.",
    )
    measures: bool = Field(
        False, description="Whether `curves` also has exploration, diversity and innate fitness."
    )
    record: list[InstanceOf[Part]] | None = Field(
        None, description="Your measure of the population as file.py:name, or a list of them."
    )
    traces: bool = Field(False, description="Whether `traces` keeps every event of every run.")

    @field_validator("schedule", mode="before")
    @classmethod
    def _schedule(cls, value: Any) -> str:
        text = (
            "{}:{}".format(*next(iter(value.items())))
            if isinstance(value, dict) and len(value) == 1
            else value
        )
        match = isinstance(text, str) and re.fullmatch(r" *([0-9]{1,12}) *: *([0-9]{1,12}) *", text)
        if not match or not int(match[1]) + int(match[2]):
            raise ValueError(
                f"must be learning events:reproductions, such as 4:20, 0:100 or 100:0; got {value!r:.80}"
            )
        return f"{int(match[1])}:{int(match[2])}"

    @field_validator("genes_examined", mode="plain")
    @classmethod
    def _genes_examined(cls, value: Any) -> int | str | None:
        if value is None:
            return None
        word = str(value).strip().lower()
        if word in ("stochastic", "steepest"):
            return word
        if not re.fullmatch(r"[1-9][0-9]{0,9}(\.0)?", word):
            raise ValueError(f"must be a whole number from 1, stochastic or steepest; got {value!r:.80}")
        return int(float(word))

    @field_validator("start", mode="before")
    @classmethod
    def _start(cls, value: Any) -> Any:
        return value if value is None else start_texts(value)

    @field_validator("record", mode="before")
    @classmethod
    def _record(cls, value: Any) -> Any:
        parts = value if isinstance(value, list | None) else [value]
        if not all(isinstance(part, Part) for part in parts or ()):
            raise ValueError(f"must name a function as file.py:name, or a list of them; got {value!r:.80}")
        return parts or None
