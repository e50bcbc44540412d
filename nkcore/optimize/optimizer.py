"""Ask and tell: for callers who run the evaluations themselves."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import as_outcome
from nkcore.lem.methods import method_settings
from nkcore.lem.result import Result, Stop
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.search import checked_seed, whole_number
from nkcore.lem.settings import MAX_BUDGET
from nkcore.lem.space import Space, Variable
from nkcore.lem.strategy import ask_batch, build_strategy
from nkcore.lem.tally import Score, Tally, as_arrays

MAX_BATCH = 1_000_000


class Optimizer:
    """Proposes designs and learns from their values. It takes a method's settings; a budget is optional.

    >>> from nkcore import Real
    >>> optimizer = Optimizer({"x": Real(-1, 2)}, seed=1, budget=100)
    >>> while not optimizer.stopped:
    ...     designs = optimizer.ask(8)
    ...     optimizer.tell(designs, [d["x"] ** 2 for d in designs])
    >>> optimizer.result().evaluations
    100
    """

    def __init__(
        self,
        space: Mapping[str, Variable] | Space,
        *,
        seed: int = 0,
        method: str = "lem",
        maximize: bool = False,
        learner: Learner | None = None,
        **settings: Any,
    ) -> None:
        self.space, self.maximize = Space(space), bool(maximize)
        own = ["seed", "method", "maximize", "learner"]
        self.settings = method_settings(method, {"budget": MAX_BUDGET, **settings}, also=own)
        rng = np.random.default_rng(checked_seed(seed))
        self._strategy = build_strategy(self.space, self.settings, rng, learner)
        self._tally = Tally(self.space, self.settings, self.maximize, give_up=None)
        self._unasked = np.empty((0, len(self.space)))  # the rest of the strategy's batch
        self._told: list[tuple[np.ndarray, Score]] = []  # held until that batch is through
        self._awaited = 0  # designs asked for and not yet told

    def ask(self, count: int | None = None) -> list[dict[str, Any]]:
        """`count` designs, or by default the method's own batch; never more than the budget has left.

        Only designs that have been told count against the budget, so a lost one costs nothing.
        """
        wanted = None if count is None else whole_number("count", count, 1, MAX_BATCH)
        left = max(0, self.settings.budget - self.evaluations)
        held = self._unasked
        if (missing := min(wanted or 1, left) - len(held)) > 0:
            self._pass_on()
            held = np.concatenate([held, ask_batch(self._strategy, max(missing, self.settings.min_batch))])
        rows, self._unasked = np.split(held, [min(wanted or len(held), left)])
        self._awaited += len(rows)
        return [self.space.decode(row) for row in rows]

    def tell(self, designs: Iterable[Mapping[str, Any]] | Mapping[str, Any], values: Any) -> None:
        """Report the values of designs, or of one design, in any order, asked for or not.

        NaN, None or an exception in place of a value marks a failure.
        """
        if isinstance(designs, Mapping):
            designs, values = [designs], [values]
        rows = self.space.encode_all("designs", designs)
        if not isinstance(values, Iterable):
            raise InputError(f"values: must be a list, with a value for each design; got {values!r:.80}")
        outcomes = [as_outcome(value, self.maximize) for value in values]
        if len(outcomes) != len(rows):
            raise InputError(f"values: has {len(outcomes)} values for {len(rows)} designs")
        if outcomes:
            self._told += [(row, self._tally.add(row, one)) for row, one in zip(rows, outcomes, strict=True)]
        self._awaited = max(0, self._awaited - len(rows))
        if self.stopped or not (self._awaited or len(self._unasked)):
            self._pass_on()

    @property
    def stopped(self) -> Stop | None:
        """`budget`, `target` or `patience` once that has been reached; until then None."""
        return self._tally.stopped

    @property
    def best(self) -> dict[str, Any] | None:
        return None if self._tally.best.row is None else self.space.decode(self._tally.best.row)

    @property
    def value(self) -> float:
        return self._tally.value

    @property
    def evaluations(self) -> int:
        return self._tally.count

    def result(self) -> Result:
        """The run so far. Its rules take in the designs told up to the method's last whole batch."""
        return self._tally.result(Hypothesis(self._strategy.rules()))

    def _pass_on(self) -> None:
        if self._told:
            rows, scores = zip(*self._told, strict=True)
            self._strategy.tell(np.array(rows), *as_arrays(list(scores), self._tally.width))
            self._told.clear()
