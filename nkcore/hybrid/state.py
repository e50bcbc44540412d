"""The data that the event loop works on."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.lanes import WIDTH, aligned, padded
from nkcore.compiled.streams import STATE
from nkcore.errors import InputError
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.sharing import shared_events
from nkcore.landscapes.landscape import Landscape
from nkcore.outcomes import SERIES
from nkcore.settings import SettingError

UNIFORM, ONE_POINT, TWO_POINT = range(3)
NEVER = 2**62
BEST, MEAN, EXPLORING, EXPLOITING, DIVERSITY, INNATE, LEARNED_DISTANCE = range(len(SERIES))
EVALUATIONS, RECORDED = len(SERIES), len(SERIES) + 1  # further columns of a trace, for users' parts

Condition = Any  # a record with the fields that `_condition` lists
OUTCOME = np.dtype(
    [(name, "f8") for name in ("best_ever", "best_adult", "mean_adult", "best_final", "mean_final")]
    + [(name, "f8") for name in ("innate_final", "learned_distance", "best_sum", "mean_sum")]
    + [(name, "i8") for name in ("evaluations_to_target", "spent", "events", "restless")]
)


def _condition(method: HybridSettings, sites: int, neutral: bool) -> dict[str, float | int]:
    """The settings as the kernel reads them."""
    size, rate = method.population_size, float(method.mutation_rate or 0)
    return {
        "size": size,
        "founders": min(size, method.budget or size),
        "elite": method.elite,
        "lifetime": method.lifetime if method.reproductions else NEVER,
        "events": method.events,
        "last_lesson": method.last_lesson,
        "forgets": int(method.forgets),
        "counts_vary": int(method.counts_vary),
        "budget": method.budget or NEVER,
        "examined": int(method.genes_examined or 0),
        "accept_worse": method.accept_worse,
        "temperature": method.temperature,
        "learning_cost": method.learning_cost,
        "plain_learning": int(not (method.accept_worse or method.temperature or method.learning_cost)),
        # A learner that may drift must not always try the same one of equal neighbours.
        "random_ties": int(neutral and bool(method.accept_worse or method.temperature)),
        "lamarckian": method.lamarckian_probability,
        # Linear ranking is a tournament of two: rank r of P wins with probability (2(P-r)-1)/P².
        "contestants": method.tournament_size or {"rank": 2, "truncation": 1}.get(str(method.selection), 0),
        "breeders": math.ceil((method.truncation_share or 1) * size - 1e-9) or 1,
        "parents": method.parents,
        "crossover": {"one_point": ONE_POINT, "two_point": TWO_POINT}.get(str(method.crossover), UNIFORM),
        "mutate_all": int(rate == 1),
        # Hits that fall at random, this many on average, miss a site with probability 1 - rate.
        "mean_hits": -math.log1p(-rate) * sites * (size - method.elite) if rate < 1 else 0.0,
        "measures": int(method.measures),
        "draws_for_user": int(bool(method.parts)),
    }


def _poisson(mean: float) -> tuple[int, np.ndarray]:
    """The least count worth drawing, and out of 2**31 the chance of exceeding it and each later one."""
    if not mean:
        return 0, np.zeros(0, np.int32)
    reach = 7 * math.sqrt(mean) + 12
    counts = np.arange(max(0, int(mean - reach)), int(mean + reach))
    log_weights = np.r_[0, np.cumsum(np.log(mean / counts[1:]))]
    weights = np.exp(log_weights - log_weights.max())
    odds = np.clip((1 - np.cumsum(weights) / weights.sum()) * 2**31, 0, 2**31 - 1).round().astype(np.int32)
    return int(counts[0]), odds[odds > 0]


def _starts(method: HybridSettings, landscape: Landscape) -> np.ndarray:
    """The chosen founders' genes, as [word, founder]."""
    texts = [method.start] if isinstance(method.start, str) else method.start or []
    try:
        rows = landscape.parse(texts)
    except InputError as error:
        raise SettingError("start", str(error)) from None
    for text in texts if landscape.has_gaps else ():
        if np.isnan(landscape.fitness(text)):
            raise SettingError("start", f"{text!r:.80} is not among the measured genotypes")
    return landscape.pack(rows[:, landscape.variable_sites], len(texts) + 1)[:, :-1]


class Conditions(NamedTuple):
    """Each record names its stretch of the other arrays, and of `Log.trace`."""

    records: np.ndarray
    hit_odds: np.ndarray
    starts: np.ndarray
    recorders: np.ndarray  # addresses of callbacks

    @classmethod
    def of(
        cls,
        methods: Sequence[HybridSettings],
        landscape: Landscape,
        address: Callable[..., int],
        watcher: int,
    ) -> "Conditions":
        """`address` gives that of a user's part, and `watcher` is that of a further recorder."""
        rows, odds, starts, recorders = [], [], [], list[int]()
        odds_at = starts_at = trace_at = 0
        shared = [0] * len(methods) if landscape.settings.epoch else shared_events(methods)
        for method, taken_over, handed_on in zip(methods, shared, [*shared[1:], 0], strict=True):
            row = _condition(method, len(landscape.variable_sites), landscape.settings.neutral)
            row |= {"taken_over": taken_over, "handed_on": handed_on}
            for role in ("learning", "selection", "crossover", "mutation"):
                row[f"{role}_call"] = address(getattr(method, role), method.population_size)
            own = [address(part, method.population_size) for part in method.record or ()] + [watcher] * bool(
                watcher
            )
            least, chances = _poisson(row["mean_hits"])
            odds.append(np.pad(chances, (0, -len(chances) % WIDTH)))
            starts.append(_starts(method, landscape))
            row |= {"least_hits": least, "odds_start": odds_at, "odds_stop": odds_at + len(odds[-1])}
            row |= {"first_start": starts_at, "starts": starts[-1].shape[1], "trace_start": trace_at}
            rows.append(row | {"first_recorder": len(recorders), "recorders": len(own)})
            odds_at, starts_at = odds_at + len(odds[-1]), starts_at + starts[-1].shape[1]
            trace_at, recorders = trace_at + method.events + 1, recorders + own
        fields = [(name, "f8" if isinstance(value, float) else "i8") for name, value in rows[0].items()]
        records = np.array([tuple(row.values()) for row in rows], fields)
        return cls(
            records, np.concatenate(odds), np.ascontiguousarray(np.hstack(starts)), np.array(recorders, int)
        )


class Population(NamedTuple):
    """What a run carries from event to event. `allocate` adds a first axis, for runs that take turns."""

    genotypes: np.ndarray  # [word, individual], as born
    phenotypes: np.ndarray
    steps: np.ndarray  # taken in this lifetime
    deck: np.ndarray  # the moves, in the order of the last shuffle
    stream: np.ndarray

    @classmethod
    def allocate(cls, landscape: Landscape, size: int, runs: int) -> "Population":
        genes = (landscape.words, padded(size))
        shapes = genes, genes, (padded(size),), (landscape.moves,), STATE
        return cls(*(aligned(runs, *shape) for shape in shapes))


_NOTES = np.dtype([("number", "f8"), ("key", "f8"), ("evaluations", "i8"), ("born", "i8")])


class Desk(NamedTuple):
    """Where the event loop and users' parts leave things for each other. Genes are allele numbers here."""

    given: np.ndarray  # a row for a learner or child, or one for each of two parents
    answer: np.ndarray  # a row
    genotypes: np.ndarray  # a row for each individual, end to end
    phenotypes: np.ndarray
    fitness: np.ndarray  # [individual]
    weights: np.ndarray
    rng: np.ndarray  # the state of the parts' generator
    rng_before: np.ndarray  # before the last call
    notes: np.ndarray  # one record: the last call's number, the key of `answer`, and what the event did

    @classmethod
    def allocate(cls, sites: int, size: int, rng: np.ndarray, is_recorded: bool) -> "Desk":
        row, rows = padded(sites), padded(sites * size) * is_recorded
        genes = (np.zeros(length, np.int64) for length in (2 * row, row, rows, rows))
        return cls(
            *genes, np.zeros(padded(size)), np.zeros(padded(size)), rng, rng.copy(), np.zeros(1, _NOTES)
        )  # type: ignore[call-arg]


class Scratch(NamedTuple):
    keys: np.ndarray  # of the phenotypes; absent beyond the population
    earlier_keys: np.ndarray  # before the event, for the measures
    memo: np.ndarray
    tries: np.ndarray  # a set of lanes for each move
    ranks: np.ndarray
    parents: np.ndarray  # [parent, child]: their ranks
    pool: np.ndarray  # [word, rank]: what parents pass on
    masks: np.ndarray  # [word, individual]
    earlier: np.ndarray  # the phenotypes before the event, for the measures
    work: np.ndarray  # [row, individual]: see the names below
    fitness: np.ndarray  # where selection needs more than keys
    desk: Desk

    @classmethod
    def allocate(
        cls, landscape: Landscape, size: int, parents: int, rng: np.ndarray, is_recorded: bool
    ) -> "Scratch":
        room, words = padded(size), landscape.words
        return cls(
            keys=aligned(room, dtype=landscape.key_type),
            earlier_keys=aligned(room, dtype=landscape.key_type),
            memo=aligned(room * landscape.memo_size),
            tries=aligned(landscape.moves * WIDTH),
            ranks=aligned(room),
            parents=aligned(parents, room),
            pool=aligned(words, room),
            masks=aligned(words, room),
            earlier=aligned(words, room),
            work=aligned(ROWS, max(room, 1024)),
            fitness=np.zeros(room),
            desk=Desk.allocate(len(landscape.variable_sites), size, rng, is_recorded),
        )


ROWS = 6
MERIT_KEYS, WHEEL, ORDER, OTHER_ORDER, COUNTS, SPOTS = range(ROWS)
Run = tuple[Condition, Population, Scratch]  # all that one run is


class Log(NamedTuple):
    """What the runs on one landscape leave behind."""

    trace: np.ndarray  # [event of each condition in turn, from 0; series]
    outcomes: np.ndarray  # [condition]
    solutions: np.ndarray  # [condition, word]

    @classmethod
    def allocate(cls, conditions: np.ndarray, words: int) -> "Log":
        columns = len(SERIES) if conditions["measures"].any() else 2
        if conditions["recorders"].any() or conditions["counts_vary"].any():
            columns = RECORDED + conditions["recorders"].max()
        trace = np.zeros(((conditions["events"] + 1).sum(), columns))
        return cls(trace, np.zeros(len(conditions), OUTCOME), np.zeros((len(conditions), words), np.int32))
