"""Settings as kernels read them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from nkcore.compiled.lanes import WIDTH
from nkcore.errors import InputError
from nkcore.hybrid.counts import WALKS
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.sharing import shared_events
from nkcore.landscapes.landscape import Landscape
from nkcore.settings import SettingError

UNIFORM, ONE_POINT, TWO_POINT = range(3)
GREEDY, RANDOM, WEIGHTED = range(1, 4)
NEVER = 2**62
FOUNDING, LESSON, SHORT_LESSON, BIRTH, OBSERVATION = MOMENTS = range(5)
_LONGEST_PROGRAMME = 12
# By a setting's value, which may be a user's function of the same name.
_CONTESTANTS: dict[object, int] = {"rank": 2, "truncation": 1}
_CROSSOVERS: dict[object, int] = {"one_point": ONE_POINT, "two_point": TWO_POINT}
_WALKS: dict[object, int] = dict(zip(WALKS, (GREEDY, RANDOM, WEIGHTED), strict=True))


def _condition(method: HybridSettings, landscape: Landscape) -> dict[str, float | int]:
    size, problem = method.population_size, landscape.settings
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
        "guesses": method.guesses or 1,
        "walk": _WALKS.get(method.learning, 0),
        "imitates": int(method.imitation != "none"),
        "conforms": int(method.imitation == "conformity"),
        "sample": method.sample or 0,
        "network": -1,  # where its network starts in `Conditions.links`, unless it is complete
        "reseats": int(method.reseats),
        "born_into_change": int(problem.counts_generations),
        # A learner that may drift must not always try the same one of equal neighbours.
        "random_ties": int(problem.neutral and bool(method.accept_worse or method.temperature)),
        "lamarckian": method.lamarckian_probability,
        # Linear ranking is a tournament of two: rank r of P wins with probability (2(P-r)-1)/P².
        "contestants": method.tournament_size or _CONTESTANTS.get(method.selection, 0),
        "breeders": math.ceil((method.truncation_share or 1) * size - 1e-9) or 1,
        "parents": method.parents,
        "crossover": _CROSSOVERS.get(method.crossover, UNIFORM),
        "is_ranked": int(method.is_ranked),
        "selfing": int(method.selfing),
        "cut_at_ends": int(method.cut_at_ends),
        "over_lifetime": int(method.selection_on == "lifetime"),
        "measures": int(method.measures),
        "draws_for_user": int(bool(method.parts)),
    }


def _traits(method: HybridSettings, landscape: Landscape) -> dict[str, float | int]:
    return {
        "rows": landscape.words * (1 + method.has_traits) + (method.initial_lessons is not None),  # inherited
        "has_plastic_loci": int(method.plastic_share is not None),
        "plastic_share": method.plastic_share or 0.0,
        "plasticity_cost": method.plasticity_cost or 0.0,
        "has_lessons": int(method.initial_lessons is not None),
        "initial_lessons": method.initial_lessons or 0,
        "lesson_mutation_rate": method.lesson_mutation_rate or 0.0,
        "lesson_cost": method.lesson_cost or 0.0,
        "adjusts_fitness": int(method.adjusts_fitness),
        "trait_series": len(method.own_series(landscape.settings)),
    }


def _hits(rate: float, loci: int) -> np.ndarray:
    """How mutation hits so many loci: whether it hits all, the number of odds, then as `_poisson` gives."""
    # Hits that fall at random, this many on average, miss a locus with probability 1 - rate.
    least, odds = _poisson(-math.log1p(-rate) * loci if rate < 1 else 0.0)
    return np.r_[rate == 1, len(odds), least, odds, np.zeros(WIDTH)].astype(np.int32)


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
    hits: np.ndarray
    starts: np.ndarray
    recorders: np.ndarray  # addresses of callbacks
    move_sites: np.ndarray
    programmes: np.ndarray  # [condition, moment]: the addresses of its routines, then zeros
    links: np.ndarray  # for each network, where in here each node's contacts start, and then those

    @classmethod
    def of(
        cls,
        methods: Sequence[HybridSettings],
        landscape: Landscape,
        address: Callable[..., int],
        watcher: int,
    ) -> "Conditions":
        """`address` gives that of a user's part, and `watcher` is that of a further recorder."""
        rows, hits, starts, recorders = [], [], [], list[int]()
        hits_at = starts_at = trace_at = 0
        shared = [0] * len(methods) if landscape.settings.epoch else shared_events(methods)
        for method, taken_over, handed_on in zip(methods, shared, [*shared[1:], 0], strict=True):
            row = _condition(method, landscape) | _traits(method, landscape)
            row |= {"taken_over": taken_over, "handed_on": handed_on}
            for role in ("learning", "selection", "crossover", "mutation"):
                row[f"{role}_call"] = address(getattr(method, role), method.population_size)
            own = [address(part, method.population_size) for part in method.record or ()] + [watcher] * bool(
                watcher
            )
            loci = len(landscape.variable_sites) * (method.population_size - method.elite)
            for name, rate in ("hits", method.mutation_rate), ("switches", method.plasticity_mutation_rate):
                hits.append(_hits(float(rate or 0), loci))
                row[name], hits_at = hits_at, hits_at + len(hits[-1])
            starts.append(_starts(method, landscape))
            row |= {"first_start": starts_at, "starts": starts[-1].shape[1], "trace_start": trace_at}
            rows.append(
                row
                | {"first_recorder": len(recorders), "recorders": len(own), "is_watched": int(bool(watcher))}
            )
            starts_at += starts[-1].shape[1]
            trace_at, recorders = trace_at + method.events + 1, recorders + own
        fields = [(name, "f8" if isinstance(value, float) else "i8") for name, value in rows[0].items()]
        records = np.array([tuple(row.values()) for row in rows], fields)
        return cls(
            records,
            np.concatenate(hits),
            np.ascontiguousarray(np.hstack(starts)),
            np.array(recorders, int),
            landscape.move_table()[0],
            np.zeros((len(methods), len(MOMENTS), _LONGEST_PROGRAMME), np.int64),
            np.zeros(0, np.int32),
        )
