"""The views and macros that users query. Each view carries every setting, so no question needs a join."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Select, func, literal_column, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from nkcore.conditions.kinds import all_setting_columns, setting_columns
from nkcore.outcomes import SERIES, STRETCH
from nkcore.store import models
from nkcore.store.macros import MACROS

_conditions: Any = models.Condition.__table__
_KINDS = ("problem", "method")
_PLACES = ("step", "evaluations")


def _with_settings(source: Any) -> Select[Any]:
    table, c = getattr(source, "__table__", source), _conditions.c
    own = (column for column in table.c if column.name != "computation")
    settings = (c[name] for name in all_setting_columns() if name not in _KINDS)
    return select(c.condition, c.problem, c.method, *own, *settings, c.bank, c.condition_key).join_from(
        table, _conditions, table.c.computation == c.computation
    )


def _trace_points() -> Any:
    runs, curve = models.Trace.__table__.c, models.CurvePoint.__table__.c
    places = (func.list(aggregate_order_by(curve[name], curve.step)).label(name) for name in _PLACES)
    stretch: Any = literal_column(f"(step - 1) // {STRETCH}").label("stretch")
    steps = select(curve.computation, stretch, *places).group_by(curve.computation, stretch).subquery()
    lists = [*(steps.c[name] for name in _PLACES), *(runs[name] for name in SERIES)]
    points = select(runs.computation, runs.replicate, *(func.unnest(own).label(own.name) for own in lists))
    return points.join(
        steps, (steps.c.computation == runs.computation) & (steps.c.stretch == runs.stretch)
    ).subquery()


def _landscapes() -> Select[Any]:
    facts: Any = models.Landscape.__table__
    banks = (
        select(_conditions.c.bank, *(_conditions.c[name] for name in setting_columns("problem")))
        .distinct()
        .subquery()
    )
    return select(*(c for c in facts.c if c.name != "bank"), *banks.c).join_from(
        facts, banks, facts.c.bank == banks.c.bank
    )


VIEWS = {
    "runs": (_with_settings(models.Run), "One row for each condition and replicate."),
    "curves": (
        _with_settings(models.CurvePoint),
        "One row for each condition and step: means over replicates.",
    ),
    "summary": (_with_settings(models.Summary), "One row for each condition."),
    "landscapes": (_landscapes(), "One row for each landscape; for a changing one, as it starts."),
    "traces": (
        _with_settings(_trace_points()),
        "One row for each step of each optimiser's run, and of each hybrid's that has `traces: true`.",
    ),
    "rules": (_with_settings(models.Rule), "One row for each rule that an optimiser's run ends with."),
    "costs": (_with_settings(models.Timing), "One row for each condition with an optimiser: its CPU time."),
}


def comment_of(column: Any) -> str:
    """A trace's columns are computed, and mean what a curve's do."""
    base = next(iter(column.base_columns))
    return getattr(base, "comment", None) or models.CurvePoint.__table__.c[column.name].comment


def _statements(connection: Connection) -> Iterator[str]:
    def quoted(text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    for name, (query, comment) in VIEWS.items():
        yield f"CREATE VIEW {name} AS {query.compile(connection)}"
        yield f"COMMENT ON VIEW {name} IS {quoted(comment)}"
        for column in query.selected_columns:
            yield f'COMMENT ON COLUMN {name}."{column.name}" IS {quoted(comment_of(column))}'
    for name, (definition, comment) in MACROS.items():
        yield f"CREATE MACRO {name}{definition}"
        yield f"COMMENT ON MACRO {'TABLE ' * ('AS TABLE' in definition)}{name} IS {quoted(comment)}"


def create_views(connection: Connection) -> None:
    connection.exec_driver_sql(";\n".join(_statements(connection)))
