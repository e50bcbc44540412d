"""The state of a run between asks and tells. `minimize`, `Optimizer`, studies and journals all drive this."""

import contextlib
import copy
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from nkcore.lem.noise import Confirmation, Stage
from nkcore.lem.outcome import Outcome
from nkcore.lem.result import ObjectiveError, Result, Stop
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import NOMINAL, REAL, Space, row_keys
from nkcore.lem.strategy import RecordedStrategy, Strategy, ask_batch, build_strategy
from nkcore.lem.tally import FAILED, Best, Score, Tally, as_arrays

STUCK = 300  # fruitless proposals in a row, after which the loop looks for a design itself
MAX_REJECTED = 20_000  # proposals in a row that `feasible` may turn down
_RESCUE_BATCH = 20

RowsToRows = Callable[[np.ndarray], np.ndarray]


class Proposal(NamedTuple):
    """A design to evaluate. One that was never asked for has no ticket."""

    ticket: int | None  # from 0, in the order of asking
    row: np.ndarray


# A row's place among all that the strategy is to hear of, and its coordinates.
_Origin = tuple[int, np.ndarray]
_Entry = tuple[np.ndarray, _Origin | Stage]  # the strategy hears nothing of a confirmation's rows


class Search:
    """One method on one space. Its state follows from its arguments and its asks and tells, in their order.

    - `evaluated` are rows with outcomes from before the run, and `starts` are proposed first.
    - `repair` maps proposed rows to the valid rows that replace them.
    - `feasible` marks the rows to evaluate. The others count as the worst, and cost no budget.
    - `noisy` spends the end of the budget on a `Confirmation`. If it is False, the run stops once every
      design has been tried. None does neither.
    - The run gives up if `give_up` evaluations fail before one succeeds.
    """

    def __init__(
        self,
        space: Space,
        settings: OptimizerSettings,
        seed: int,
        *,
        maximize: bool = False,
        evaluated: Sequence[tuple[np.ndarray, Outcome]] = (),
        starts: np.ndarray | None = None,
        repair: RowsToRows | None = None,
        feasible: RowsToRows | None = None,
        learner: Learner | None = None,
        noisy: bool | None = None,
        give_up: int | None = None,
        picklable: bool = False,
    ) -> None:
        self.space, self.settings, self._repair, self._feasible = space, settings, repair, feasible
        recipe = space.coordinates, settings, np.random.default_rng(seed), learner
        self._strategy: Strategy = RecordedStrategy(*recipe) if picklable else build_strategy(*recipe)
        self._rescue_rng = np.random.default_rng([seed, 1])
        self.tally = Tally(space, settings, maximize, give_up, inherited=len(evaluated))
        self.confirmation = Confirmation(space, settings, feasible) if noisy else None
        self.asked = 0
        self._pending: dict[Any, _Entry] = {}  # asked for and not yet told, by ticket
        self._queue: deque[_Entry] = deque()  # proposed, and not yet asked for
        self._held: list[tuple[int, np.ndarray, Score]] = []  # for the strategy, until its batch is through
        self._places = self._fruitless = 0
        self._starts = starts if starts is not None and len(starts) else None
        self._can_exhaust = noisy is False and space.size <= self.tally.budget + MAX_REJECTED
        self._skips_repeats = not noisy and space.is_rounded
        self._tried: dict[bytes, Score] = {}
        self._twins: dict[bytes, list[_Origin]] = {}  # other points that round to a row yet to be told
        for row, outcome in evaluated:
            self.tell(Proposal(None, row), outcome)

    @property
    def stopped(self) -> Stop | None:
        return self.tally.stopped

    @property
    def pending(self) -> dict[int, np.ndarray]:
        """The rows that were asked for and not yet told, by ticket."""
        return {ticket: row for ticket, (row, _) in self._pending.items()}

    def expects(self, proposal: Proposal) -> bool:
        return proposal.ticket in self._pending and np.array_equal(
            self._pending[proposal.ticket][0], proposal.row
        )

    @property
    def best(self) -> Best:
        return self.confirmation.best(self.tally.best) if self.confirmation else self.tally.best

    @property
    def left(self) -> int:
        """The evaluations that may be asked for now. Those that are pending are not taken off."""
        left = max(0, self.tally.budget - self.tally.count)
        reserve = self.confirmation.reserve if self.confirmation else 0
        return left - reserve if left > reserve else left

    @property
    def is_confirming(self) -> bool:
        return bool(self.confirmation and self.confirmation.reserve >= self.tally.budget - self.tally.count)

    def ask(self, count: int | None = None) -> list[Proposal]:
        """`count` proposals, or else the rest of the method's batch; fewer if the budget has fewer left."""
        if not self.left:
            return []
        was_stopped = self.stopped
        self._fill(min(count or 1, self.left))
        if self.stopped and not was_stopped:  # `feasible` has turned down all that remained
            return []
        return self._hand_out(min(count or len(self._queue), self.left))

    def ask_until(self, asked: int) -> None:
        """Repeat the asks of an earlier run, whatever its budget was."""
        if asked > self.asked:
            self._fill(asked - self.asked)
            self._hand_out(asked - self.asked)

    def tell(self, proposal: Proposal, outcome: Outcome) -> Score:
        """Take in an evaluation. Its row may differ from the one that was proposed with its ticket."""
        ticket, row = proposal
        proposed, origin = self._pending.pop(ticket, (None, None))
        if origin is None or (proposed is not row and np.any(proposed != row)):
            origin = self._next_place(), self.space.to_coordinates(row[None])[0]
        score = self.tally.add(row, outcome)
        if isinstance(origin, tuple):
            self._held.append((*origin, score))
        if self.confirmation:
            self.confirmation.add(row, score, origin if isinstance(origin, Stage) else None)
            if self.tally.budget - self.tally.count == self.confirmation.reserve:
                self._queue.clear()
        self._note_tried(row, score)
        if proposed is not None and not (self._pending or self._queue):
            self._pass_on()
        return score

    def run(
        self, evaluations: Iterable[tuple[Proposal, Outcome]], after: Callable[..., None] | None = None
    ) -> Result:
        """Tell each evaluation as it comes, and then call `after` with it, until a reason to stop.

        A `KeyboardInterrupt` or an `ObjectiveError` gets the run so far as its attribute `result`.
        """
        try:
            for proposal, outcome in () if self.stopped else evaluations:
                score = self.tell(proposal, outcome)
                if after:
                    after(proposal.row, score)
                if self.tally.stopped:
                    break
        except (KeyboardInterrupt, ObjectiveError) as ending:
            self.tally.stopped = "interrupt" if isinstance(ending, KeyboardInterrupt) else "failures"
            rules = Hypothesis()
            with contextlib.suppress(Exception):  # the method may have been cut off in the middle of a step
                rules = self._rules()
            vars(ending)["result"] = self.result(rules)
            raise
        self._pass_on()
        return self.result()

    def result(self, rules: Hypothesis | None = None) -> Result:
        return self.tally.result(self.best, self._rules() if rules is None else rules)

    def _rules(self) -> Hypothesis:
        strategy = self._strategy
        if (
            self._held
            and isinstance(strategy, RecordedStrategy)
            and (self.stopped or (not (self._pending or self._queue)))
        ):
            strategy = copy.deepcopy(strategy)  # telling the original now would change the run
            strategy.tell(*self._news())
        return Hypothesis(rule.in_units_of(self.space) for rule in strategy.rules())

    def _hand_out(self, count: int) -> list[Proposal]:
        proposals = []
        for ticket in range(self.asked, self.asked + min(count, len(self._queue))):
            entry = self._pending[ticket] = self._queue.popleft()
            proposals.append(Proposal(ticket, entry[0]))
        self.asked += len(proposals)
        return proposals

    def _fill(self, count: int) -> None:
        while len(self._queue) < count and self._fruitless < MAX_REJECTED:
            if self.confirmation and self.is_confirming and (repeats := self.confirmation.propose()):
                self._queue.extend(repeats)
            elif self._starts is not None:
                self._screen(self.space.to_coordinates(self._starts), self._starts)
                self._starts = None
            else:
                self._pass_on()
                stuck = self._fruitless >= STUCK
                points = self._rescue() if stuck else ask_batch(self._strategy, self.settings.min_batch)
                self._screen(points, self.space.from_coordinates(points), stuck)
        if self._fruitless >= MAX_REJECTED and not self._queue:
            self._fruitless = STUCK  # an `Optimizer` may be asked again
            self.tally.stopped = self.stopped or ("infeasible" if self._feasible else "exhausted")

    def _screen(self, points: np.ndarray, rows: np.ndarray, stuck: bool = False) -> None:
        """Queue the rows that need an evaluation, and answer the others. One will do to get unstuck."""
        if self._repair:
            rows = np.array(self._repair(rows), dtype=float)
            points = self.space.to_coordinates(rows)
        allowed = self._feasible(rows).tolist() if self._feasible else [True] * len(rows)
        skips_repeats = self._skips_repeats and not self.stopped
        keys = row_keys(rows) if skips_repeats else [b""] * len(rows)
        queued = len(self._queue)
        for point, row, key, is_allowed in zip(points, rows, keys, allowed, strict=True):
            origin = self._next_place(), point
            if not is_allowed:
                self._note_tried(row, FAILED)
            if answer := self._tried.get(key) if is_allowed else FAILED:
                self._held += [] if stuck else [(*origin, answer)]
            elif key in self._twins and not stuck:
                self._twins[key].append(origin)
            else:
                self._queue.append((row, origin))
                if skips_repeats:
                    self._twins.setdefault(key, [])
                if stuck:
                    break
        self._fruitless = 0 if len(self._queue) > queued else self._fruitless + len(rows)

    def _rescue(self) -> np.ndarray:
        """Random points. Half are around the best design, if any, at distances of all sizes."""
        plain, rng, best = self.space.coordinates, self._rescue_rng, self.tally.best.row
        points = plain.sample(rng, _RESCUE_BATCH)
        if best is not None:
            centre, shares = self.space.to_coordinates(best[None]), 0.01 ** rng.random((len(points), 1))
            near = (centre + shares * (points - points[::-1])).clip(plain.low, plain.high)
            near = np.where(plain.kinds == REAL, near, np.rint(near))
            labels = np.where(rng.random(points.shape) < shares, points, centre)
            points[::2] = np.where(plain.kinds == NOMINAL, labels, near)[::2]
        return points

    def _note_tried(self, row: np.ndarray, score: Score) -> None:
        if self._can_exhaust or self._skips_repeats:
            key = row_keys(row[None])[0]
            self._tried[key] = score
            self._held += [(*origin, score) for origin in self._twins.pop(key, ())]
            is_used_up = self._can_exhaust and len(self._tried) >= self.space.size
            if is_used_up and self.tally.count and not self.stopped:
                self.tally.stopped = "exhausted"

    def _next_place(self) -> int:
        self._places += 1
        return self._places

    def _news(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        _, points, scores = zip(*sorted(self._held, key=itemgetter(0)), strict=True)
        return np.array(points), *as_arrays(list(scores), self.tally.width)

    def _pass_on(self) -> None:
        if self._held:
            news, self._held = self._news(), []
            self._strategy.tell(*news)
