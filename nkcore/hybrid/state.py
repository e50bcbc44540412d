"""The data that the event loop works on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.lanes import WIDTH, aligned, padded
from nkcore.compiled.streams import STATE
from nkcore.hybrid.conditions import Conditions
from nkcore.hybrid.settings import HybridSettings
from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.surface import Surface
from nkcore.outcomes import SERIES

BEST, MEAN, EXPLORING, EXPLOITING, DIVERSITY, INNATE, LEARNED_DISTANCE, DISTINCT = range(len(SERIES))
EVALUATIONS, RECORDED = len(SERIES), len(SERIES) + 1  # further columns of a trace; the last is many
SEAT, OCCUPANT = range(2)

Condition = Any  # one of `Conditions.records`
Event = Any  # a record of this type, through which the loop and its routines tell each other things
EVENT = np.dtype(
    [
        (name, "i8")
        for name in (
            "row",  # of the trace
            "age",  # learning events since birth
            "size",  # of the population, once the event is over
            "left",  # of the budget
            "cost",  # in evaluations
            "born",
            "is_first",  # in this environment
            "changed",  # whether any phenotype did
            "was_still",  # whether the event before changed none
            "restless",  # whether more learning could matter
            "by_acceptance",  # how weighted parents are drawn
        )
    ]
)
OUTCOME = np.dtype(
    [(name, "f8") for name in ("best_ever", "best_adult", "mean_adult", "best_final", "mean_final")]
    + [(name, "f8") for name in ("innate_final", "learned_distance", "walk_length", "best_sum", "mean_sum")]
    + [(name, "i8") for name in ("evaluations_to_target", "spent", "events", "restless")]
)


class Population(NamedTuple):
    """What a run carries from event to event. `allocate` adds a first axis, for runs that take turns."""

    genotypes: np.ndarray  # [word, individual], as born; with further rows for `traits.py`
    phenotypes: np.ndarray
    steps: np.ndarray  # taken in this lifetime
    deck: np.ndarray  # the moves, in the order of the last shuffle
    stream: np.ndarray
    earned: np.ndarray  # the sum of fitness over this lifetime
    seats: np.ndarray  # [SEAT, individual] is its node of the network, and [OCCUPANT, node] the reverse

    @classmethod
    def allocate(cls, landscape: Landscape, methods: Sequence[HybridSettings], runs: int) -> "Population":
        room = padded(max(method.population_size for method in methods))
        genes = (_rows(landscape, methods), room), (landscape.words, room)
        whole = (aligned(runs, *shape) for shape in (*genes, (room,), (landscape.moves,), STATE))
        return cls(*whole, aligned(runs, room, dtype=np.float64), aligned(runs, 2, room))  # type: ignore[call-arg]

    def of_run(self, run: int) -> "Population":
        return Population(*(array[run] for array in self))


def _rows(landscape: Landscape, methods: Sequence[HybridSettings]) -> int:
    return 2 * landscape.words + 1 if any(method.has_traits for method in methods) else landscape.words


_NOTES = np.dtype([("number", "f8"), ("key", "f8"), ("fitness", "f8"), ("evaluations", "i8")])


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
    notes: np.ndarray  # one record: the last call's number, how `answer` scored, and a learner's evaluations

    @classmethod
    def allocate(cls, sites: int, size: int, rng: np.ndarray, is_recorded: bool) -> "Desk":
        row, rows = padded(sites), padded(sites * size) * is_recorded
        genes = (np.zeros(length, np.int64) for length in (2 * row, row, rows, rows))
        return cls(
            *genes, np.zeros(padded(size)), np.zeros(padded(size)), rng, rng.copy(), np.zeros(1, _NOTES)
        )  # type: ignore[call-arg]


class Scratch(NamedTuple):
    keys: np.ndarray  # of the phenotypes; absent beyond the population
    earlier_keys: np.ndarray  # before the event
    memo: np.ndarray
    tries: np.ndarray  # a set of lanes for each move
    ranks: np.ndarray
    parents: np.ndarray  # [parent, child]: their ranks
    pool: np.ndarray  # [row, rank]: what parents pass on
    masks: np.ndarray  # [word, individual]: where mutation strikes; at other times, genes to try
    earlier: np.ndarray  # the phenotypes before the event
    work: np.ndarray  # [row, individual]: see the names below
    fitness: np.ndarray  # where selection needs more than keys
    costs: np.ndarray  # the evaluations of each learner's turn
    met: np.ndarray  # a set of lanes for each contact that learners look at
    held: np.ndarray  # [word]: likewise, their phenotypes
    slots: np.ndarray  # of a hash table of individuals
    event: np.ndarray  # one record
    desk: Desk

    @classmethod
    def allocate(
        cls, landscape: Landscape, methods: Sequence[HybridSettings], rng: np.ndarray, is_recorded: bool
    ) -> "Scratch":
        size, parents = (max(getattr(one, key) for one in methods) for key in ("population_size", "parents"))
        room, words = padded(size), landscape.words
        met, held = (
            max((one.sample or size) * (one.imitation in rules) for one in methods) * WIDTH
            for rules in (("best", "conformity"), ("conformity",))
        )
        return cls(
            keys=aligned(room, dtype=landscape.key_type),
            earlier_keys=aligned(room, dtype=landscape.key_type),
            memo=aligned(room * landscape.memo_size),
            tries=aligned(landscape.moves * WIDTH),
            ranks=aligned(room),
            parents=aligned(parents, room),
            pool=aligned(_rows(landscape, methods), room),
            masks=aligned(words, room),
            earlier=aligned(words, room),
            work=aligned(ROWS, max(room, 1024)),
            fitness=aligned(room, dtype=np.float64),
            costs=aligned(room, dtype=np.float64),
            met=aligned(met),
            held=aligned(words, held),
            slots=aligned(1 << (3 * size + WIDTH).bit_length()),
            event=np.zeros(1, EVENT),
            desk=Desk.allocate(len(landscape.variable_sites), size, rng, is_recorded),
        )


ROWS = 8
MERIT_KEYS, WHEEL, ORDER, OTHER_ORDER, COUNTS, SPOTS, TURNS, EARLIER_STEPS = range(ROWS)


class Log(NamedTuple):
    """What the runs on one landscape leave behind."""

    trace: np.ndarray  # [event of each condition in turn, from 0; series]
    outcomes: np.ndarray  # [condition]
    solutions: np.ndarray  # [condition, word]

    @classmethod
    def allocate(cls, conditions: np.ndarray, words: int) -> "Log":
        columns = len(SERIES) if conditions["measures"].any() else 2
        recorded = (conditions["trait_series"] + conditions["recorders"]).max()
        if recorded or conditions["counts_vary"].any():
            columns = RECORDED + recorded
        trace = np.zeros(((conditions["events"] + 1).sum(), columns))
        return cls(trace, np.zeros(len(conditions), OUTCOME), np.zeros((len(conditions), words), np.int32))


class Scene(NamedTuple):
    """All that a routine can reach during one run."""

    surface: Surface
    conditions: Conditions
    population: Population
    scratch: Scratch
    trace: np.ndarray
