"""The views and macros that users query. Results come with every setting, so no question needs a join."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Connection,
    MetaData,
    Select,
    case,
    cast,
    func,
    literal_column,
    quoted_name,
    select,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by

from nkcore.conditions.columns import StudyColumns
from nkcore.jobs.builds import literal, quoted
from nkcore.outcomes import STRETCH
from nkcore.store import models
from nkcore.store.macros import MACROS

_KINDS = ("problem", "method")
_PLACES = ("step", "evaluations")


class Views:
    """The queries behind one study's views. `tables` are from `models.study_tables`."""

    def __init__(self, tables: MetaData, columns: StudyColumns) -> None:
        self.tables, self.columns = tables, columns
        self.conditions, self.points = self.table(models.Condition), self.table(models.CurvePoint)

    def table(self, model: Any) -> Any:
        return models.table_of(self.tables, model)

    def _beside_settings(self, *own: Any) -> Select[Any]:
        c = self.conditions.c
        settings = (c[name] for name in self.columns.settings if name not in _KINDS)
        return select(c.condition, c.problem, c.method, *own, *settings, c.bank, c.condition_key)

    def with_settings(self, table: Any) -> Select[Any]:
        own = (column for column in table.c if column.name != "computation")
        return self._beside_settings(*own).join_from(
            table, self.conditions, table.c.computation == self.conditions.c.computation
        )

    def curves(self) -> Select[Any]:
        return self.with_settings(self.points).where(self.points.c.step > 0)

    def traces(self) -> Select[Any]:
        runs, curve = self.table(models.Trace).c, self.points.c
        places = (func.list(aggregate_order_by(curve[name], curve.step)).label(name) for name in _PLACES)
        stretch: Any = literal_column(f"(step - 1) // {STRETCH}").label("stretch")
        steps = (
            select(curve.computation, stretch, *places)
            .where(curve.step > 0)
            .group_by(curve.computation, stretch)
            .subquery()
        )
        lists = [*(steps.c[name] for name in _PLACES), *(runs[name] for name in self.columns.series)]
        points = (
            select(runs.computation, runs.replicate, *(func.unnest(own).label(own.name) for own in lists))
            .join(steps, (steps.c.computation == runs.computation) & (steps.c.stretch == runs.stretch))
            .subquery()
        )
        return self.with_settings(points).where(points.c.step.is_not(None))  # a run may outlast its curve

    def generations(self) -> Select[Any]:
        """Each row joins two points of a curve: the step of a birth, and that which ends the lifetime."""
        c, born, adult = self.conditions.c, self.points.alias("born"), self.points.alias("adult")
        ends = (
            select(self.points.c.computation, func.max(self.points.c.step).label("step"))
            .group_by(self.points.c.computation)
            .subquery("ends")
        )
        lifetime, reproductions = (cast(func.split_part(c.schedule, ":", at), BigInteger) for at in (1, 2))
        # With no reproduction, a lifetime lasts as long as the run.
        events = case((reproductions == 0, ends.c.step), else_=lifetime)
        # A budget may cut the last event short. Only the built-in rule's count can show that it did not.
        is_whole = (
            (adult.c.step < ends.c.step)
            | (reproductions == 0)
            | (lifetime > 0)
            & (adult.c.evaluations - born.c.evaluations == lifetime * c.population_size * c.genes_examined)
        )
        number = born.c.step.op("//")((events + 1).self_group()) + 1
        own = [
            _described(number, "generation", "From 1, the first population."),
            _described(adult.c.evaluations, "evaluations", "Evaluations so far, once it is adult."),
        ]
        for name, (series, moment, description) in self.columns.readings.items():
            point = (born if moment == "born" else adult).c
            own.append(_described(point[series], name, description))
            own.append(_described(point[f"{series}_se"], f"{name}_se", f"The standard error of `{name}`."))
        return (
            self._beside_settings(*own)
            .join_from(self.conditions, ends, ends.c.computation == c.computation)
            .join(born, born.c.computation == c.computation)
            .join(adult, (adult.c.computation == c.computation) & (adult.c.step == born.c.step + events))
            .where(born.c.step.op("%")((events + 1).self_group()) == 0, is_whole)
        )

    def landscapes(self) -> Select[Any]:
        facts, c = self.table(models.Landscape), self.conditions.c
        banks = select(c.bank, *(c[name] for name in self.columns.problem_settings)).distinct().subquery()
        return select(*(own for own in facts.c if own.name != "bank"), *banks.c).join_from(
            facts, banks, facts.c.bank == banks.c.bank
        )

    def claims(self) -> Select[Any]:
        return select(self.table(models.Claim))

    def claim_tests(self) -> Select[Any]:
        claims, tests = self.table(models.Claim), self.table(models.ClaimTest)
        own = (column for column in tests.c if column.name != "claim")
        return select(claims.c.claim, claims.c.text, *own).join_from(
            claims, tests, claims.c.claim == tests.c.claim
        )

    def comment_of(self, column: Any) -> str:
        """A trace's columns are computed, and mean what a curve's do."""
        base = next(iter(column.base_columns))
        return (
            getattr(column, "doc", None)
            or getattr(base, "comment", None)
            or self.points.c[column.name].comment
        )


def _described(value: Any, name: str, description: str) -> Any:
    labelled = value.label(quoted_name(name, quote=True))
    labelled.doc = description
    return labelled


class View(NamedTuple):
    query: Callable[[Views], Select[Any]]
    comment: str


def _plain(model: Any) -> Callable[[Views], Select[Any]]:
    return lambda views: views.with_settings(views.table(model))


VIEWS = {
    "runs": View(_plain(models.Run), "One row for each condition and replicate."),
    "curves": View(Views.curves, "One row for each condition and step: means over replicates."),
    "generations": View(
        Views.generations, "One row for each generation of each hybrid condition: means over replicates."
    ),
    "summary": View(_plain(models.Summary), "One row for each condition."),
    "landscapes": View(Views.landscapes, "One row for each landscape; for a changing one, as it starts."),
    "traces": View(
        Views.traces,
        "One row for each step of each optimiser's run, and of each hybrid's that has `traces: true`.",
    ),
    "rules": View(_plain(models.Rule), "One row for each rule that an optimiser's run ends with."),
    "costs": View(_plain(models.Timing), "One row for each condition with an optimiser: its CPU time."),
    "claims": View(Views.claims, "One row for each claim of the study, with its verdict."),
    "claim_tests": View(Views.claim_tests, "One row for each test of each claim."),
}


def _statements(connection: Connection, views: Views) -> Iterator[str]:
    for name, (make, comment) in VIEWS.items():
        query = make(views)
        yield f"CREATE VIEW {name} AS {query.compile(connection, compile_kwargs={'literal_binds': True})}"
        yield f"COMMENT ON VIEW {name} IS {literal(comment)}"
        for column in query.selected_columns:
            yield f"COMMENT ON COLUMN {name}.{quoted(column.name)} IS {literal(views.comment_of(column))}"
    for name, (define, comment) in MACROS.items():
        definition = define(views.columns)
        yield f"CREATE MACRO {name}{definition}"
        yield f"COMMENT ON MACRO {'TABLE ' * ('AS TABLE' in definition)}{name} IS {literal(comment)}"


def create_views(connection: Connection, views: Views) -> None:
    connection.exec_driver_sql(";\n".join(_statements(connection, views)))
