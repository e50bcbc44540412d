"""A study file, read and checked whole before any job starts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from nkcore.claims.functions import Functions, Named
from nkcore.claims.plans import ClaimPlan, ClaimPlanner
from nkcore.claims.settings import EXAMPLE, ClaimSettings
from nkcore.conditions.columns import StudyColumns, tabulated
from nkcore.conditions.condition import Condition, Subject
from nkcore.conditions.kinds import METHODS, PROBLEMS
from nkcore.conditions.own_columns import own_columns
from nkcore.digests import digest
from nkcore.layout.default_figures import default_figures
from nkcore.layout.figure_plans import FigurePlan, FigureSettings, plan_figure
from nkcore.parts.scripts import Scripts
from nkcore.settings import OwnColumn, SettingError, Settings, Text, automatic, mapping, unknown
from nkcore.study.bundled import ROOT, STUDIES
from nkcore.study.document import Document, Place
from nkcore.study.grid import MAX_CONDITIONS, Grid

MAX_REPLICATES = 10_000_000
MAX_FIGURES = 100
MAX_CLAIMS = 100
_EXAMPLES = {"problem": "{kind: nk, n: 15, k: 6}", "method": "{kind: hybrid, schedule: 4:20}"}


class StudySettings(Settings):
    """The keys at the top of a study file."""

    title: Text = automatic("", "the file's name", max_length=500, description="The report's heading.")
    description: Text = Field("", description="A paragraph under it.")
    seed: int = Field(0, ge=0, le=2**63 - 1, description="The number from which all randomness derives.")
    replicates: int = Field(
        100,
        ge=1,
        le=MAX_REPLICATES,
        description="The number of runs of each condition, each on its own landscape.",
    )
    sweeps: Any = Field(description="A list, each entry with a `problem` and a `method`, or lists of them.")
    figures: Any = automatic(None, "charts of whatever varies", description="A list of figures.")
    claims: Any = Field(
        None, description="A list of [claims](../docs/claims.md), each of which gets a verdict."
    )
    analysis: Literal["todd2020", "michalski2000"] | None = Field(
        None, description="Adds the claims of that bundled study, as far as they can be tested."
    )


@dataclass(frozen=True)
class Study:
    path: Path
    settings: StudySettings
    conditions: list[Condition]
    figures: list[FigurePlan]
    claims: list[ClaimPlan]
    exhibits: list[Named]  # the functions among its figures

    @property
    def name(self) -> str:
        return self.path.stem


def read_study(path: Path, replicates: int | None = None, notes: Path | None = None) -> Study:
    """`replicates` overrides the file's. For `notes`, see `Subject.read`."""
    document = Document(path)
    with document.at():
        values = mapping("the file", document.value, "title:, replicates: and sweeps:")
        settings = StudySettings.parse(values | ({} if replicates is None else {"replicates": replicates}))
    conditions = _read_sweeps(document, settings.sweeps, notes)
    rows, columns = tabulated(conditions)
    figures = _read_figures(document, settings.figures, rows, columns)
    planner = ClaimPlanner(conditions, rows, columns, Functions(path.parent, ROOT / STUDIES))
    claims, exhibits = list[ClaimPlan](), list[Named]()
    for source, bundled in _sources(document, settings.analysis):
        values = mapping("the file", source.value, "")
        claims += _read_claims(source, values.get("claims"), planner, bundled)
        exhibits += _read_exhibits(source, values.get("figures"), planner.functions, bundled)
    settings = settings.model_copy(update={"title": settings.title or path.stem})
    return Study(path, settings, conditions, figures, claims, exhibits)


def _sources(document: Document, analysis: str | None) -> Iterator[tuple[Document, bool]]:
    """The files whose claims a study makes, and whether each comes with nkcore."""
    if analysis:
        yield Document(ROOT / STUDIES / f"{analysis}.yaml"), True
    yield document, False


def _entries(
    document: Document, place: Place, value: Any, example: str
) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The mappings in a list, or the one that stands for a list of one."""
    with document.at(*place[:-1]):
        if value == []:
            raise SettingError(str(place[-1]), f"is an empty list; it needs entries such as {example}")
        items = [
            mapping(str(place[-1]), item, example) for item in (value if isinstance(value, list) else [value])
        ]
    for position, item in enumerate(items):
        yield (*place, position) if isinstance(value, list) else place, item


def _grids(
    document: Document, place: Place, sweep: dict[str, Any], role: str, scripts: Scripts
) -> list[tuple[Place, Grid]]:
    with document.at(*place):
        for key in sweep.keys() - _EXAMPLES.keys():
            raise SettingError(key, unknown("key", key, _EXAMPLES))
        if role not in sweep:
            raise SettingError(role, f"is required, such as {role}: {_EXAMPLES[role]}")
    grids = []
    for own_place, values in _entries(document, (*place, role), sweep[role], _EXAMPLES[role]):
        with document.at(*own_place):
            grids.append((own_place, Grid(PROBLEMS if role == "problem" else METHODS, values, scripts)))
    return grids


def _read_sweeps(document: Document, sweeps: Any, notes: Path | None) -> list[Condition]:
    scripts = Scripts(document.path.parent)
    grids = [
        [_grids(document, place, sweep, role, scripts) for role in ("problem", "method")]
        for place, sweep in _entries(document, ("sweeps",), sweeps, "problem: and method:")
    ]
    size = sum(
        one.size * other.size for problems, methods in grids for _, one in problems for _, other in methods
    )
    with document.at():
        if size > MAX_CONDITIONS:
            raise SettingError("sweeps", f"make {size:,} conditions; the limit is {MAX_CONDITIONS:,} a study")
    known: dict[str, Subject] = {}

    def subject(place: Place, values: dict[str, Any]) -> Subject:
        with document.at(*place):
            if repr(values) not in known:
                known[repr(values)] = Subject.read(values, document.path.parent, notes)
        return known[repr(values)]

    conditions: dict[str, Condition] = {}
    columns: dict[str, OwnColumn] = {}
    for problem_grids, method_grids in grids:
        defaults: dict[type, dict[str, Any]] = defaultdict(dict)
        for place, values in ((place, values) for place, grid in problem_grids for values in grid):
            problem = subject(place, values).settings
            defaults[type(problem)] |= problem.sweep_defaults(values)
        for (place, problems), (method_place, methods) in product(problem_grids, method_grids):
            for values in problems:
                own = subject(place, defaults[type(subject(place, values).settings)] | values)
                with document.at(*place):
                    columns = own_columns(columns, problem=own.settings)
                with document.at(*method_place):
                    for condition in (Condition.read(own, method) for method in methods):
                        columns = own_columns(columns, method=condition.method)
                        conditions.setdefault(digest(own.key, condition.method.model_dump()), condition)
    return list(conditions.values())


def _read_figures(
    document: Document, figures: Any, rows: list[dict[str, Any]], columns: StudyColumns
) -> list[FigurePlan]:
    if figures is None:
        return default_figures(rows, columns)
    plans: dict[str, FigurePlan] = {}
    for place, values in (
        _entries(document, ("figures",), figures, "{kind: profile, x: k}") if figures != [] else ()
    ):
        if "function" in values:
            continue
        with document.at(*place):
            figure = FigureSettings.parse({"name": f"figure{len(plans) + 1}"} | values)
            plan = plan_figure(figure, rows, columns)
            if plan.name.lower() in plans or len(plans) == MAX_FIGURES:
                raise SettingError(
                    "name", f"must differ between figures, of which there can be {MAX_FIGURES}"
                )
            plans[plan.name.lower()] = plan
    return list(plans.values())


def _read_exhibits(document: Document, figures: Any, functions: Functions, bundled: bool) -> Iterator[Named]:
    for place, values in _entries(document, ("figures",), figures, "") if figures else ():
        with document.at(*place):
            if "function" in values:
                for key in values.keys() - {"function"}:
                    raise SettingError(key, "cannot go with function, which draws its own figures")
                yield functions.named("function", values["function"], bundled)


def _read_claims(
    document: Document, claims: Any, planner: ClaimPlanner, bundled: bool
) -> Iterator[ClaimPlan]:
    entries = list(_entries(document, ("claims",), claims, EXAMPLE)) if claims not in (None, []) else []
    with document.at():
        if len(entries) > MAX_CLAIMS:
            raise SettingError("claims", f"are {len(entries):,}; the limit is {MAX_CLAIMS} a study")
    for place, values in entries:
        with document.at(*place):
            yield planner.plan(ClaimSettings.parse(values), bundled)
