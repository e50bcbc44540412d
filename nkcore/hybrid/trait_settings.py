"""The settings of heritable learning: which loci an individual can learn at, and for how long."""

from typing import Any, ClassVar

from pydantic import Field

from nkcore.hybrid.counts import MAX_EVENTS, inherits_learning
from nkcore.kind import MethodSettings
from nkcore.parts.part import Part
from nkcore.settings import Rate, SettingError, automatic, resolve_rate

TRAIT_SERIES = {
    "lessons": "The mean number of learning events that individuals inherit.",
    "plasticity": "The share of loci that are plastic.",
    "correct": "The share of loci that are fixed at the target's allele.",
    "incorrect": "The share of loci that are fixed at another allele.",
    "undecided": "The share of loci that are neither, as they are plastic.",
}
SHARES = tuple(TRAIT_SERIES)[1:]
_LESSON_MUTATION_RATE = 0.1


def trait_series(method: "TraitSettings", problem: Any) -> dict[str, str]:
    shares = () if method.plastic_share is None else SHARES[: 4 if not problem or problem.has_target else 1]
    names = ("lessons",) * (method.initial_lessons is not None) + shares
    return {name: TRAIT_SERIES[name] for name in names}


class TraitSettings(MethodSettings):
    acts_with: ClassVar = {
        **dict.fromkeys(
            ("plasticity_mutation_rate", "plasticity_cost", "undecided_at_birth"), ("plastic_share", None)
        ),
        **dict.fromkeys(("lesson_mutation_rate", "lesson_cost"), ("initial_lessons", None)),
    }

    follows: ClassVar = {
        "undecided_at_birth": ("learning", "inheritance", "lamarckian_probability"),
        "plasticity_mutation_rate": ("mutation_rate",),
    }

    plastic_share: float | None = Field(
        None,
        ge=0,
        le=1,
        description="If set, each locus is fixed or plastic by inheritance, and only plastic ones can be "
        "learned. This is the chance that a locus of the first population is plastic.",
    )
    plasticity_mutation_rate: Rate | None = automatic(
        None,
        "`mutation_rate`",
        description="The probability that mutation makes a fixed locus plastic, or a plastic one fixed.",
    )
    plasticity_cost: float | None = automatic(
        None, "0", ge=0, le=1e12, description="Selection sees fitness less this much for each plastic locus."
    )
    undecided_at_birth: bool | None = automatic(
        None,
        "true with `guess` and Darwinian inheritance",
        description="Whether a plastic locus starts life with a random allele, and not an inherited one.",
    )
    initial_lessons: int | None = Field(
        None,
        ge=0,
        le=MAX_EVENTS,
        description="If set, each individual inherits the number of its lifetime's events in which it "
        "learns. This is the first population's number.",
    )
    lesson_mutation_rate: float | None = automatic(
        None,
        str(_LESSON_MUTATION_RATE),
        ge=0,
        le=1,
        description="The probability that a child has one lesson more or fewer than its first parent.",
    )
    lesson_cost: float | None = automatic(
        None,
        "0",
        ge=0,
        le=1e12,
        description="Selection sees fitness less this much for each lesson inherited.",
    )

    @property
    def has_traits(self) -> bool:
        return inherits_learning(vars(self))

    def trait_settings(self: Any, n: int) -> dict[str, Any]:
        """The automatic ones, for a hybrid whose other settings are filled in."""
        for idle, (key, _) in TraitSettings.acts_with.items():
            if getattr(self, key) is None and getattr(self, idle):
                raise SettingError(idle, f"has no effect without {key}")
        return dict.fromkeys(TraitSettings.acts_with) | _of_loci(self, n) | _of_lessons(self)


def _of_loci(method: Any, n: int) -> dict[str, Any]:
    if method.plastic_share is None:
        return {}
    if isinstance(method.learning, Part):
        raise SettingError(
            "plastic_share", "needs a built-in learning rule: yours cannot see which loci are fixed"
        )
    undecided, rate = method.undecided_at_birth, method.plasticity_mutation_rate
    if undecided and method.lamarckian_probability:
        raise SettingError("undecided_at_birth", "would discard all that Lamarckian inheritance passes on")
    if undecided is None:
        undecided = method.learning == "guess" and not method.lamarckian_probability
    if rate is None:
        rate = "1/n" if method.mutation_rate is None else method.mutation_rate
    return {
        "undecided_at_birth": undecided,
        "plasticity_mutation_rate": resolve_rate("plasticity_mutation_rate", rate, n),
        "plasticity_cost": method.plasticity_cost or 0.0,
    }


def _of_lessons(method: Any) -> dict[str, Any]:
    if method.initial_lessons is None:
        return {}
    if method.initial_lessons > method.lifetime > 0:
        raise SettingError(
            "initial_lessons",
            f"must be at most {method.lifetime}, the learning events of a lifetime in {method.schedule}",
        )
    rate = _LESSON_MUTATION_RATE if method.lesson_mutation_rate is None else method.lesson_mutation_rate
    lessons = min(method.initial_lessons, method.lifetime)  # a grid's control has no learning events
    return {
        "initial_lessons": lessons,
        "lesson_mutation_rate": rate,
        "lesson_cost": method.lesson_cost or 0.0,
    }
