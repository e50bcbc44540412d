"""The database's tables. Users query the views; `views` says how they follow from these.

Only the small tables have keys in the database: on millions of rows they would make the load eight
times slower. The large ones declare theirs to the mapper alone. The models have the columns that every
study has, and `study_tables` adds those of users' parts.
"""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import ARRAY, BigInteger, Boolean, Column, Double, Integer, MetaData, String, Table
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from nkcore.conditions.columns import POOLED_OUTCOMES, StudyColumns
from nkcore.conditions.kinds import all_setting_columns
from nkcore.outcomes import RUN_OUTCOMES, SERIES, STRETCH

_TYPES = {int: BigInteger, float: Double, bool: Boolean, str: String}


class Base(DeclarativeBase):
    type_annotation_map = _TYPES


def _said(comment: str, *kind: Any, **options: Any) -> Any:
    return mapped_column(*kind, comment=comment, autoincrement=False, **options)


def _column(name: str, kind: Any, comment: str) -> Column[Any]:
    return Column(name, kind, comment=comment, quote=True)  # a user's name may be a word of SQL


def _small(comment: str) -> dict[str, Any]:
    return {"comment": comment}


def _large(comment: str, *key: str) -> tuple[dict[str, Any], dict[str, Any]]:
    return {"comment": comment}, {"primary_key": list(key)}


_COMPUTATION = "The runs behind a condition. Conditions that are the same run share one."
_BANK = "The number of the problem's bank of landscapes."
_REPLICATE = "The run's number, from 0. On one problem, runs with the same number share a landscape."


class Condition(Base):
    __table__ = Table(
        "conditions",
        Base.metadata,
        Column(
            "condition",
            Integer,
            primary_key=True,
            autoincrement=False,
            comment="The condition's number, from 1, in the order of the study file.",
        ),
        Column("computation", Integer, nullable=False, comment=_COMPUTATION),
        Column("bank", Integer, comment=_BANK),
        *(Column(name, _TYPES[kind], comment=said) for name, (kind, said) in all_setting_columns().items()),
        Column(
            "condition_key",
            String,
            nullable=False,
            comment="A digest of the condition's settings, which stays the same when the study is edited.",
        ),
        comment="One row for each combination of settings that the study names.",
    )


class _Computed:
    computation: Mapped[int] = _said(_COMPUTATION, Integer, sort_order=-3)


class _Replicated:
    replicate: Mapped[int] = _said(_REPLICATE, Integer, sort_order=-2)


class Run(_Computed, _Replicated, Base):
    __tablename__ = "run_results"
    __table_args__, __mapper_args__ = _large("The outcomes of each computed run.", "computation", "replicate")


_UNITS = {"evaluations": BigInteger, "share": Boolean}
for _name, _outcome in RUN_OUTCOMES.items():
    setattr(Run, _name, _said(_outcome.description, _UNITS.get(_outcome.unit, Double)))
Run.best_solution = _said(
    "The first genotype or design that had `best_ever`; if none was feasible, the one that violates least.",
    String,
)


class CurvePoint(_Computed, Base):
    __tablename__ = "curve_points"
    __table_args__, __mapper_args__ = _large(
        "Means over replicates at each step. A hybrid's step 0 is its first population.",
        "computation",
        "step",
    )

    step: Mapped[int] = _said("The event, from 1; for an optimiser, the checkpoint.", Integer)
    evaluations: Mapped[int] = _said(
        "Evaluations so far, the first population's included. Where runs differ, it is their mean."
    )
    best: Mapped[float | None] = _said(
        "The population's best fitness; for an optimiser, the best feasible value so far."
    )
    mean: Mapped[float | None] = _said(
        "Its mean fitness; for an optimiser, the mean feasible value since the last checkpoint."
    )
    exploring: Mapped[float | None] = _said(
        "The share of individuals that moved to a genotype no fitter than their origin."
    )
    exploiting: Mapped[float | None] = _said(
        "The share of individuals that moved to a fitter genotype than their origin."
    )
    diversity: Mapped[float | None] = _said(
        "The mean number of sites at which two genotypes differ, as born."
    )
    innate: Mapped[float | None] = _said("The mean fitness of the genotypes as born, before learning.")
    learned_distance: Mapped[float | None] = _said(
        "The mean number of sites at which a phenotype differs from its genotype."
    )
    distinct_phenotypes: Mapped[float | None] = _said("The number of different phenotypes.")


class Trace(_Computed, _Replicated, Base):
    """A list for each series loads three times as fast as a row for each event."""

    __tablename__ = "trace_points"
    __table_args__, __mapper_args__ = _large(
        "The series of runs with `traces`, in stretches.", "computation", "replicate", "stretch"
    )

    stretch: Mapped[int] = _said(f"The number, from 0, of a stretch of {STRETCH} steps.", Integer)


def _series_columns(name: str) -> tuple[Column[Any], Column[Any]]:
    """What goes with a series: its standard error in a curve, and its values in a trace."""
    said = f"The run's `{name}` at each step of the stretch."
    return _column(f"{name}_se", Double, f"The standard error of `{name}`."), _column(
        name, ARRAY(Double), said
    )


for _name in SERIES:
    for _model, _own in zip((CurvePoint, Trace), _series_columns(_name), strict=True):
        setattr(_model, _own.name, _own)


class Summary(Base):
    __tablename__ = "summaries"
    __table_args__ = _small("Means over replicates, stored so that `summary` is quick at any size.")

    computation: Mapped[int] = _said(_COMPUTATION, Integer, primary_key=True)
    replicates: Mapped[int] = _said("The number of runs.")
    peak_best: Mapped[float | None] = _said(
        "The best point of the mean curve of `best`: what Todd et al. plot."
    )
    peak_best_se: Mapped[float | None] = _said(
        "The standard error of the curve there. It makes no valid interval."
    )
    peak_step: Mapped[int | None] = _said("The first step at which it is reached.", Integer)
    median_evaluations_to_target: Mapped[float | None] = _said(
        "The median over all runs, counting a failure as the slowest; null if half or more failed."
    )


_ESTIMATES = {
    "evaluations_to_target": "The expected running time: all evaluations spent before the target, failed "
    "runs' included, over the runs that reached it. Null if none did."
}


def _interval_columns(name: str) -> list[Column[Any]]:
    return [
        _column(f"{name}_{end}", Double, f"The {end} end of the 95% interval of `{name}`.")
        for end in ("low", "high")
    ]


def _mean_columns(name: str) -> list[Column[Any]]:
    return [
        _column(name, Double, _ESTIMATES.get(name, f"The mean of `{name}`.")),
        _column(f"{name}_se", Double, f"The standard error of `{name}`."),
    ]


for _group in (*map(_mean_columns, RUN_OUTCOMES), *map(_interval_columns, (*POOLED_OUTCOMES, *RUN_OUTCOMES))):
    for _own in _group:
        setattr(Summary, _own.name, _own)


class Landscape(_Replicated, Base):
    __tablename__ = "landscape_facts"
    __table_args__, __mapper_args__ = _large("What is known of each landscape.", "bank", "replicate")

    bank: Mapped[int] = _said(_BANK, Integer, sort_order=-3)
    variants: Mapped[int | None] = _said("The number of genotypes that have a fitness; null from 2^63.")
    optimum: Mapped[str | None] = _said("The fittest genotype, or one of them; null where it is unknown.")
    optimum_fitness: Mapped[float | None] = _said("Its fitness.")
    local_optima: Mapped[int | None] = _said("Genotypes strictly fitter than all their neighbours.")
    climb_share: Mapped[float | None] = _said(
        "The share of genotypes from which steepest ascent ends at an optimum."
    )
    autocorrelation: Mapped[float | None] = _said("The correlation of raw fitness between neighbours.")
    fitness_distance_correlation: Mapped[float | None] = _said(
        "That of raw fitness and distance to the nearest optimum."
    )
    sampled: Mapped[bool] = _said("Whether the correlations come from a sample of genotypes.")
    landscape_seed: Mapped[int] = _said("The seed from which an NK landscape is built.")


class Rule(_Computed, _Replicated, Base):
    __tablename__ = "learned_rules"
    __table_args__, __mapper_args__ = _large(
        "The rules at the end of each run.", "computation", "replicate", "position"
    )

    position: Mapped[int] = _said("The rule's place in its hypothesis, from 1.", Integer)
    rule: Mapped[str] = _said("An attributional rule that tells good designs from poor ones.")
    support: Mapped[int] = _said("The number of good designs that it covers.")


class Timing(Base):
    __tablename__ = "timings"
    __table_args__ = _small("What the optimisers cost. Unlike all other results, this varies by machine.")

    computation: Mapped[int] = _said(_COMPUTATION, Integer, primary_key=True)
    seconds_per_evaluation: Mapped[float] = _said(
        "CPU time of the optimiser and a built-in problem, in the median run."
    )


_CLAIM = "The claim's number, from 1, in the order of the study file."


class Claim(Base):
    __tablename__ = "claim_verdicts"
    __table_args__ = _small("What the study claims, and whether its results bear that out.")

    claim: Mapped[int] = _said(_CLAIM, Integer, primary_key=True)
    text: Mapped[str] = _said("What is claimed.")
    verdict: Mapped[str] = _said("`holds`, `holds in part`, `undecided`, `does not hold` or `not tested`.")
    reason: Mapped[str] = _said("How the verdict follows from the tests.")
    note: Mapped[str] = _said("The study file's note on it.")


class ClaimTest(Base):
    __tablename__ = "claim_evidence"
    __table_args__, __mapper_args__ = _large("The tests of each claim.", "claim", "position")

    claim: Mapped[int] = _said(_CLAIM, Integer)
    position: Mapped[int] = _said("The test's place in its claim, from 1.", Integer)
    test: Mapped[str] = _said("What is estimated: a paired difference, a slope or a mean.")
    outcome: Mapped[str | None] = _said("The column of `runs` that it is of.")
    estimate: Mapped[float | None] = _said("Its value; null if some run lacks the outcome.")
    low: Mapped[float | None] = _said("The low end of its interval. A claim's hold together at 95%.")
    high: Mapped[float | None] = _said("The high end.")
    p_value: Mapped[float | None] = _said("Corrected for the claim's number of comparisons; at least 1e-10.")
    claimed: Mapped[str] = _said("Where the claim puts it, such as `above 0`.")
    result: Mapped[str] = _said("`supports`, `contradicts` or `undecided`.")
    details: Mapped[str | None] = _said("What a claim's own function adds, as JSON.")


class Provenance(Base):
    __tablename__ = "provenance"
    __table_args__ = _small("What made this database. `conditions` has the resolved settings.")

    key: Mapped[str] = _said("What is recorded.", primary_key=True)
    value: Mapped[str] = _said("Its value.")


class UsersColumn(Base):
    __tablename__ = "own_columns"
    __table_args__ = _small("The settings and records that users' parts bring to this study.")

    position: Mapped[int] = _said("Its place among them, from 1.", Integer, primary_key=True)
    name: Mapped[str] = _said("The name of its column.")
    role: Mapped[str] = _said("`problem` or `method` for a setting of either, or `record`.")
    description: Mapped[str] = _said("What it means.")


def study_tables(columns: StudyColumns, types: Mapping[str, type]) -> MetaData:
    """The models' tables, with a study's own columns. `types` are those of its own settings."""
    if not columns.own:
        return Base.metadata
    metadata = MetaData()
    for table in Base.metadata.tables.values():
        table.to_metadata(metadata)

    def add(model: type[Base], *own: Column[Any]) -> None:
        for column in own:
            table_of(metadata, model).append_column(column)

    for name, kind in types.items():
        add(Condition, _column(name, _TYPES[kind], columns.own[name].description))
    for name in columns.records:
        error, values = _series_columns(name)
        add(CurvePoint, _column(name, Double, columns.own[name].description), error)
        add(Trace, values)
    for name, description in columns.record_outcomes.items():
        add(Run, _column(name, Double, description))
        add(Summary, *_mean_columns(name), *_interval_columns(name))
    return metadata


def table_of(metadata: MetaData, model: Any) -> Table:
    return metadata.tables[model.__table__.name]
