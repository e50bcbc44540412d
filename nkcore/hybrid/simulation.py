"""Run conditions of the hybrid model on a bank of landscapes."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.compiled.generator import Generator
from nkcore.compiled.jit import SameTypes, lean_kernel
from nkcore.errors import InputError
from nkcore.hybrid.conditions import Conditions
from nkcore.hybrid.events import advance
from nkcore.hybrid.links import Links
from nkcore.hybrid.programmes import write_programmes
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.sharing import order_to_share
from nkcore.hybrid.stages import Cast
from nkcore.hybrid.state import EVALUATIONS, OUTCOME, RECORDED, Log, Population, Scene, Scratch
from nkcore.landscapes.bank import Bank
from nkcore.landscapes.landscape import Landscape
from nkcore.outcomes import SERIES, Outcome
from nkcore.parts.binding import BoundPart, explaining
from nkcore.settings import normal

_EVENTS_AT_ONCE = 1_000_000
_GENES_AT_ONCE = 2**29  # in the populations that take turns on a changing landscape
_AS_THEY_ARE = "best_ever best_adult mean_adult best_final mean_final innate_final learned_distance"


@lean_kernel
def _add(trace: np.ndarray, moments: np.ndarray, first: bool) -> None:
    """Sum deviations from the first run, not values, so that an offset costs the variance no digits."""
    origin, sums, squares = moments[0], moments[1], moments[2]
    if first:
        for at in range(len(trace)):
            origin[at] = trace[at]
    for at in range(len(trace)):
        deviation = trace[at] - origin[at]
        sums[at] += deviation
        squares[at] += deviation * deviation


@lean_kernel
def _sum_up_records(log: Log, conditions: np.ndarray, recorded: np.ndarray) -> None:
    """Each record's last value, and its average over the events."""
    for run in range(len(conditions)):
        start, events = conditions[run].trace_start, log.outcomes[run].events
        for at in range(conditions[run].trait_series + conditions[run].recorders):
            whole = 0.0
            for event in range(1, events + 1):
                whole += log.trace[start + event, RECORDED + at]
            recorded[run, at, 0], recorded[run, at, 1] = (
                log.trace[start + events, RECORDED + at],
                whole / events,
            )


def evaluations_by_event(method: HybridSettings) -> np.ndarray:
    """Evaluations so far at the founding, and at the end of each event."""
    learning, births = method.event_costs
    events = np.arange(method.events + 1)
    reproductions = events // (method.lifetime + 1) if method.reproductions else 0
    spent = method.population_size + reproductions * births + (events - reproductions) * learning
    return spent if method.budget is None else np.minimum(spent, method.budget)


def _lookups(methods: Sequence[HybridSettings], moves: int, epoch: int) -> tuple[float, float]:
    """About how many steepest and how many partial learning steps one landscape will see."""
    steps = [0.0, 0.0]
    for method in methods:
        if method.genes_examined not in (1, None) and method.lifetime:
            busy = 1 if method.accept_worse or method.temperature else min(1, 8 / min(method.lifetime, epoch))
            steps[method.genes_examined != moves] += (
                min(method.learning_events, epoch) * busy * method.population_size
            )
    return steps[0], steps[1]


def _batches(methods: Sequence[HybridSettings], landscape: Landscape) -> Iterator[list[HybridSettings]]:
    """Runs of conditions whose world changes together, and whose traces and populations fit in memory."""
    sites, problem = len(landscape.variable_sites), landscape.settings
    batch: list[HybridSettings] = []
    events = size = 0
    for method in methods:
        events, size = events + method.events, max(size, method.population_size)
        is_full = events > _EVENTS_AT_ONCE or (len(batch) + 1) * size * (2 * sites + 128) > _GENES_AT_ONCE
        if batch and (is_full or method.epoch_events(problem) != batch[0].epoch_events(problem)):
            yield batch
            batch, events, size = [], method.events, method.population_size
        batch.append(method)
    yield batch


def run_hybrids(
    landscape: Landscape, methods: Sequence[HybridSettings], bank: Bank, subject: Any, **_: Any
) -> list[Outcome]:
    """One outcome for each fitted method, over the bank's replicates."""
    order = sorted(order_to_share(methods), key=lambda at: methods[at].epoch_events(landscape.settings) or 0)
    batches = _batches([methods[at] for at in order], landscape)
    outcomes = (outcome for batch in batches for outcome in Batch(landscape, batch).run(bank, subject.folder))
    by_place = dict(zip(order, outcomes, strict=True))
    return [by_place[at] for at in range(len(methods))]


class Batch:
    """Conditions that take turns on each landscape. `watcher` is the address of a further recorder."""

    def __init__(self, landscape: Landscape, methods: list[HybridSettings], watcher: int = 0) -> None:
        self.landscape, self.methods = landscape, methods
        longest = max(one.events for one in methods)
        self._epochs = range(0, longest, methods[0].epoch_events(landscape.settings) or longest)
        runs = len(methods) if len(self._epochs) > 1 else 2
        self.populations = Population.allocate(landscape, methods, runs)
        is_recorded, rng = bool(watcher or any(method.record for method in methods)), Generator()
        self.scratch = Scratch.allocate(landscape, methods, rng.state, is_recorded)
        self.cast = Cast(landscape, self.scratch.desk, rng)
        self._conditions = Conditions.of(methods, landscape, self.cast.address, watcher)
        self._records = self._conditions.records
        self._log = Log.allocate(self._records, landscape.words)
        landscape.expect(*_lookups(methods, landscape.moves, self._epochs.step))

    def rehearse(self) -> list[BoundPart]:
        """Compile and check the users' parts, on a landscape that has been drawn."""
        with explaining(self.cast.parts):
            self.cast.meet()
        return self.cast.parts

    def run(self, bank: Bank, folder: Path) -> list[Outcome]:
        """`folder` is the study file's."""
        log, count, links = self._log, len(bank.replicates), Links(self.methods, folder, bank)
        most = (self._records["trait_series"] + self._records["recorders"]).max()
        self._moments = np.zeros((3, log.trace.size))
        self._outcomes = np.zeros((count, len(self.methods)), OUTCOME)
        self._solutions = np.zeros((count, *log.solutions.shape), np.int32)
        self._recorded = np.zeros((count, len(self.methods), most, 2))
        self._traces = {
            run: np.zeros((log.trace.shape[1], count, method.events))
            for run, method in enumerate(self.methods)
            if method.traces
        }
        outcomes, outcome = self._outcomes.view(np.int64), log.outcomes.view(np.int64)  # quick to copy
        flat, go, sum_up = log.trace.ravel(), SameTypes(advance), SameTypes(_sum_up_records)
        with explaining(self.cast.parts):
            for at, seed in enumerate(bank.visit(self.landscape)):
                self._conditions = links.laid_into(self._conditions, at)
                if not at:
                    self._write_programmes()
                self._run_replicate(go, seed)
                _add(flat, self._moments, at == 0)
                outcomes[at], self._solutions[at] = outcome, log.solutions
                if most:
                    sum_up(log, self._records, self._recorded[at])
                for run, traces in self._traces.items():
                    traces[:, at] = log.trace[self._records[run]["trace_start"] + 1 :][: traces.shape[2]].T
        return [self._outcome(run, bank) for run in range(len(self.methods))]

    def _write_programmes(self) -> None:
        population = self.populations.of_run(0)
        scene = Scene(self.landscape.surface, self._conditions, population, self.scratch, self._log.trace)
        write_programmes(scene, self.methods)

    def _run_replicate(self, go: Callable[..., None], seed: int) -> None:
        landscape, epoch = self.landscape, self._epochs.step
        for start in self._epochs:
            if start:
                landscape.change(start // epoch)
            self.cast.meet()
            span = seed, start, start + epoch
            go(landscape.surface, self._conditions, self.populations, self.scratch, self._log, span)

    def _runs(self, run: int) -> dict[str, Any]:
        method, landscape, outcomes = self.methods[run], self.landscape, self._outcomes[:, run]
        if method.counts_vary and method.budget and outcomes["spent"].min() < method.budget:
            raise InputError(
                "".join(f"{part.place}: " for part in method.parts[:1])
                + f"with the learning rule {method.learning}, a run spent only "
                f"{outcomes['spent'].min():,} evaluations of its budget in {method.events:,} events. "
                "Leave budget out, or lower it"
            )
        runs: dict[str, Any] = {name: outcomes[name] for name in _AS_THEY_ARE.split()}
        if method.walks:
            runs["walk_length"] = outcomes["walk_length"]
        runs["average_best"] = outcomes["best_sum"] / outcomes["events"]
        runs["average_mean"] = outcomes["mean_sum"] / outcomes["events"]
        runs["evaluations"] = outcomes["spent"]
        runs["best_solution"] = landscape.texts(landscape.unpack(self._solutions[:, run]))
        if landscape.optimum_fitness is not None:
            reached = outcomes["evaluations_to_target"]
            runs["found_optimum"] = runs["reached_target"] = reached > 0
            runs["evaluations_to_target"] = np.where(reached > 0, reached, np.nan)
        for at, name in enumerate(self._record_names(method)):
            runs[name], runs[f"average_{name}"] = self._recorded[:, run, at].T
        return runs

    def _outcome(self, run: int, bank: Bank) -> Outcome:
        method, count = self.methods[run], len(bank.replicates)
        events = self._outcomes["events"][:, run].min()  # that every run reached
        columns = {name: at for at, name in enumerate(SERIES if method.measures else SERIES[:2])}
        columns |= {name: at for at, name in enumerate(self._record_names(method), RECORDED)}
        moments = self._moments.reshape(3, *self._log.trace.shape)[:, self._records[run]["trace_start"] :]
        origin, sums, squares = moments[:, : events + 1].transpose(0, 2, 1)
        means, spreads = origin + sums / count, np.maximum(squares - sums * sums / count, 0)
        return Outcome(
            bank.replicates,
            self._runs(run),
            means[EVALUATIONS] if method.counts_vary else evaluations_by_event(method),
            {name: means[at] for name, at in columns.items()},
            {name: spreads[at] for name, at in columns.items()},
            {name: self._traces[run][at, :, :events] for name, at in columns.items() if method.traces},
            first_step=0,
        )

    def _record_names(self, method: HybridSettings) -> list[str]:
        return [
            *method.own_series(self.landscape.settings),
            *(normal(part.name) for part in method.record or ()),
        ]
