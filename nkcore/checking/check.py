"""Run the conditions in the authors' data, and judge how well the results agree."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from nkcore.checking.agreement import Limits
from nkcore.checking.first_condition import FirstCondition
from nkcore.checking.ours import Ours, needs_measures, ours
from nkcore.checking.paper import Paper
from nkcore.checking.published import NOTES, Published, published_in
from nkcore.checking.report import report
from nkcore.conditions.columns import tabulated
from nkcore.conditions.condition import Condition
from nkcore.digests import digest
from nkcore.errors import InputError
from nkcore.landscapes.bank import Bank
from nkcore.networks.families import FAMILIES
from nkcore.running.engine import run_methods
from nkcore.settings import SettingError, normal, unknown
from nkcore.study.schema import MAX_REPLICATES, Study, read_study


def check(path: Path, folder: Path, replicates: int | None = None, name: str | None = None) -> bool:
    """Whether a study agrees with the data in a folder. `name` is that of the data, if not the study's."""
    study = read_study(path)
    count = study.settings.replicates if replicates is None else replicates
    if not 2 <= count <= MAX_REPLICATES:
        raise InputError(
            f"a check takes from 2 to {MAX_REPLICATES:,} replicates; got {count}. Set --replicates"
        )
    paper = Paper(name or study.name, path.parent)
    published = _published(study, paper, folder)
    with _at(f"{paper.script}: LIMITS"):
        limits = _limits(paper.limits, {one.result for one in published})
    conditions = _conditions(FirstCondition(path), published, folder)
    if not any(condition.subject.settings.is_costly for condition in conditions):
        _reproduce(published, conditions, Bank(study.settings.seed, range(1)))  # to find mistakes early
    found = _reproduce(published, conditions, Bank(study.settings.seed, range(count)))
    through = f", read by {paper.script.name}" if paper.script else ""
    print(f"{study.name} with {count:,} replicates, against {folder}{through}\n")
    return report(published, found, limits, study.settings.replicates)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise InputError(f"{place}: {error}") from None


def _published(study: Study, paper: Paper, folder: Path) -> list[Published]:
    _, columns = tabulated(study.conditions)
    settings, published = set(columns.settings), list[Published]()
    results = [*columns.series, *columns.outcomes, "peak_best"]
    rows = paper.rows(folder, [*settings, *NOTES, *results, *(f"{name}_se" for name in results)])
    for (place, written), row in zip(rows, paper.translated(rows), strict=True):
        with _at(place):
            published += published_in(place, written, row, settings)
    if not published:
        raise InputError(
            f"{folder}: the data of {paper.name} has no results, such as mean_final or peak_best"
        )
    return published


def _limits(values: Any, results: set[str]) -> Limits:
    if not isinstance(values, dict):
        raise SettingError("its value", "must be a dict, such as {'largest_difference': 0.04}")
    limits = Limits.parse(values)
    for key, limit in limits:
        for result in limit.keys() - results if isinstance(limit, dict) else ():
            raise SettingError(key, f"{result} is an " + unknown("result", result, sorted(results)))
    return limits


def _conditions(first: FirstCondition, published: list[Published], folder: Path) -> list[Condition]:
    """One for each number."""
    measured = {repr(one.settings) for one in published if needs_measures(one)}
    known: dict[str, Condition] = {}
    for one in published:
        if (key := repr(one.settings)) not in known:
            with _at(one.place):
                known[key] = first.given(_with_network(one.settings, folder), key in measured)
    return [known[repr(one.settings)] for one in published]


def _with_network(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    if (name := settings.get("network")) is None:
        return settings
    file = folder.absolute() / "networks" / f"{str(name).removesuffix('.csv')}.csv"
    return settings if normal(name) in FAMILIES and not os.path.isfile(file) else settings | {"network": file}


def _reproduce(published: list[Published], conditions: list[Condition], bank: Bank) -> list[Ours]:
    """Methods on one problem run together, as they share its landscapes, and equal ones run once."""
    tasks: dict[tuple[str, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, one in enumerate(conditions):
        tasks[one.subject.key, one.method.runner][digest(one.computed.model_dump())].append(at)
    found: dict[int, Ours] = {}
    for task in tqdm(tasks.values(), unit="problem", leave=False, delay=1, disable=None):
        firsts = [conditions[places[0]] for places in task.values()]
        outcomes = run_methods(firsts[0].subject, [one.computed for one in firsts], bank)
        for places, outcome in zip(task.values(), outcomes, strict=True):
            for at in places:
                with _at(published[at].place):
                    found[at] = ours(published[at], conditions[at], outcome)
    return [found[at] for at in range(len(published))]
