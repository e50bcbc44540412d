"""All that happens in one run, kept by a recorder like any user's. It changes nothing in the run."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from nkcore.compiled.callbacks import Callback, CallFailed
from nkcore.errors import InputError
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.simulation import Batch
from nkcore.hybrid.state import Scratch
from nkcore.landscapes.bank import Bank
from nkcore.landscapes.landscape import Landscape
from nkcore.outcomes import Outcome

MAX_ALLELES = 10**9  # events times individuals times sites


class History(NamedTuple):
    """Of one event, or stacked over all. `nkcore.api.replays.Replay` describes the fields."""

    genotypes: np.ndarray
    phenotypes: np.ndarray
    fitness: np.ndarray
    parents: np.ndarray
    generation: np.ndarray
    plastic: np.ndarray
    lessons: np.ndarray


def _parents(scratch: Scratch, method: HybridSettings, size: int) -> np.ndarray:
    parents = np.full((method.population_size, method.parents), -1, np.int32)
    if scratch.event[0]["born"]:
        by_rank, elite = np.argsort(scratch.ranks[: method.population_size]), method.elite
        parents[:elite, 0] = by_rank[:elite]
        parents[elite:size] = by_rank[scratch.parents[: method.parents, elite:size].T]
    return parents


def _traits(batch: Batch, method: HybridSettings) -> tuple[np.ndarray, np.ndarray]:
    landscape, size = batch.landscape, method.population_size
    plastic, lessons = np.ones((size, len(landscape.variable_sites)), bool), np.full(size, method.lifetime)
    rows = batch.populations.genotypes[0, landscape.words :, :size]
    return (
        plastic if method.plastic_share is None else landscape.unpack(rows[:-1].T) > 0,
        lessons if method.initial_lessons is None else rows[-1].astype(int),
    )


def _look(batch: Batch, method: HybridSettings, size: int, sites: int, generation: int) -> History:
    scratch, desk, shape = batch.scratch, batch.scratch.desk, (method.population_size, sites)
    genes, fitness = np.zeros((2, *shape), np.uint8), np.full(shape[0], np.nan)
    for copy, rows in zip(genes, (desk.genotypes, desk.phenotypes), strict=True):
        copy[:size] = rows[: size * sites].reshape(size, sites)
    fitness[:size] = desk.fitness[:size]
    number, parents = np.array(generation + scratch.event[0]["born"]), _parents(scratch, method, size)
    return History(genes[0], genes[1], fitness, parents, number, *_traits(batch, method))


def watch_run(
    landscape: Landscape, method: HybridSettings, bank: Bank, folder: Path
) -> tuple[Outcome, History]:
    sites, watcher, events = len(landscape.variable_sites), Callback(), list[History]()
    most = MAX_ALLELES // (method.population_size * sites)
    too_long = InputError(f"a replay of this population can hold {most:,} events; shorten the schedule")
    if method.events >= most and not (method.counts_vary and method.budget):
        raise too_long
    batch = Batch(landscape, [method], watcher.address)

    def keep(size: float) -> float:
        if len(events) == most:
            raise too_long
        seen = _look(batch, method, int(size), sites, int(events[-1].generation) if events else 1)
        if batch.scratch.event[0]["row"] < len(events):  # newborns, scored again in a world that is new too
            seen = events.pop()._replace(fitness=seen.fitness)
        events.append(seen)
        return 0.0

    watcher.interpret(keep)
    try:
        [outcome] = batch.run(bank, folder)
    except CallFailed:
        raise watcher.error or too_long from None
    return outcome, History._make(map(np.stack, zip(*events, strict=True)))
