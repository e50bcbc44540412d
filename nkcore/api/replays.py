"""One run again, with all that happened in it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.api.arguments import Choice, checked_study, condition_of, debugging, one_replicate
from nkcore.conditions.condition import Condition
from nkcore.errors import InputError
from nkcore.hybrid.history import watch_run
from nkcore.hybrid.settings import HybridSettings
from nkcore.landscapes.bank import Bank
from nkcore.lem.search import whole_number
from nkcore.parts.part import at_home
from nkcore.settings import SettingError
from nkcore.study.bundled import find_study
from nkcore.study.schema import read_study


@dataclass(frozen=True, repr=False, eq=False)
class Replay:
    """One run. Event 0 is the first population, so event i is step i of the views `curves` and `traces`."""

    settings: dict[str, Any]
    run: dict[str, Any]  # its row of the view `runs`
    genotypes: np.ndarray  # [event, individual, site]: allele numbers, as born
    phenotypes: np.ndarray  # likewise, with what has been learned
    fitness: np.ndarray  # [event, individual], of the phenotypes; NaN for those that a budget left unborn
    parents: np.ndarray  # [event, individual, parent]: places in the event before, or -1
    generation: np.ndarray  # [event], from 1
    plastic: np.ndarray  # [event, individual, site]: whether it can be learned
    lessons: np.ndarray  # [event, individual]: the learning events of a lifetime that it takes part in
    alphabets: list[list[str]]  # the names of each site's alleles

    def allele_chart(self, of: str = "genotypes") -> Any:
        """An Altair chart of each site's allele shares over the events, in `genotypes` or `phenotypes`."""
        from nkcore.figures.run_charts import allele_chart  # Altair is slow to import

        return allele_chart(self, of)

    def lineage_chart(self, first: int | None = None) -> Any:
        """An Altair chart of descent, over up to 120 generations: the last, or from the `first`."""
        from nkcore.figures.run_charts import lineage_chart

        return lineage_chart(self, first)

    def __repr__(self) -> str:
        events, size, sites = self.genotypes.shape
        shape = f"{events - 1} events, {size} individuals, {sites} sites"
        return f"Replay(replicate {self.run['replicate']}: {shape})"


def replay(
    study: str | Path | Choice | None = None,
    method: Choice = "hybrid",
    *,
    condition: int | None = None,
    replicate: int = 0,
    debug: bool = False,
    **settings: Any,
) -> Replay:
    """Run one replicate of the hybrid model again from its seed, and keep every event.

    Give a study's name or file with the number of a `condition`, as the views have it. Or else give the
    arguments of `simulate`. With `debug`, your parts run as Python, where a debugger can stop in them.

    >>> replay(n=10, k=2, schedule="4:20", seed=7, replicate=3).genotypes.shape
    (101, 50, 10)
    """
    if condition is None and not str(study).endswith((".yaml", ".yml")):
        seed = checked_study(settings.pop("seed", 0)).seed
        return replay_of(condition_of(study, method, settings), seed, replicate, debug)  # type: ignore[arg-type]
    for key in settings:
        raise SettingError(key, "is set by the study; give only its condition and replicate")
    path = find_study(str(study))
    read = read_study(path)
    _warn_if_behind(path)
    only = 1 if len(read.conditions) == 1 and condition is None else condition
    chosen = read.conditions[whole_number("condition", only, 1, len(read.conditions)) - 1]
    return replay_of(chosen, read.settings.seed, replicate, debug)


def _warn_if_behind(study: Path) -> None:
    """A study that has changed since it was run may number its conditions otherwise than its database."""
    from nkcore.store.files import database_of

    with suppress(InputError):  # it need not have been run
        database_of(study)


def replay_of(condition: Condition, seed: int, replicate: int, debug: bool) -> Replay:
    subject, method = condition.subject, condition.computed
    if not isinstance(method, HybridSettings):
        raise InputError(f"replay is for the hybrid model, and this condition's method is {method.kind}")
    landscape, bank = subject.settings.landscape(subject.folder), Bank(seed, one_replicate(replicate))
    with debugging(debug), at_home([*subject.settings.parts, *method.parts]):
        outcome, history = watch_run(landscape, method, bank, subject.folder)
    run: dict[str, Any] = {"replicate": replicate} | {
        name: values[0].item() for name, values in outcome.runs.items()
    }
    alphabets = [list(landscape.alphabets[site]) for site in landscape.variable_sites]
    return Replay(condition.row, run | {"best_solution": run["best_solution"].decode()}, *history, alphabets)
