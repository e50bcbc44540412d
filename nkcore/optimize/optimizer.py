"""Ask and tell: for callers who run the evaluations themselves."""

from collections.abc import Iterable, Mapping
from contextlib import closing, nullcontext
from itertools import islice
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import Timed
from nkcore.journal.file import Journal
from nkcore.lem.loop import Proposal
from nkcore.lem.methods import method_settings
from nkcore.lem.outcome import Outcome
from nkcore.lem.result import Result, Stop
from nkcore.lem.rules import Learner
from nkcore.lem.search import whole_number
from nkcore.lem.settings import MAX_BUDGET
from nkcore.lem.space import Design, Space, is_number, row_keys
from nkcore.optimize.arguments import Feasible, JournalPath, begin, given_outcomes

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

    The other arguments are as for `minimize`. It can be pickled, and the copy goes on as the original would.
    """

    def __init__(
        self,
        space: Any,
        *,
        seed: int = 0,
        method: str = "lem",
        maximize: bool = False,
        starts: Iterable[Design] | None = None,
        evaluated: Any = None,
        feasible: Feasible | None = None,
        noisy: bool = False,
        journal: JournalPath = None,
        learner: Learner | None = None,
        **settings: Any,
    ) -> None:
        self.space, self.maximize = Space(space), bool(maximize)
        own = ["seed", "method", "maximize", "starts", "evaluated", "feasible", "noisy", "journal", "learner"]
        self.settings = method_settings(method, {"budget": MAX_BUDGET, **settings}, also=own)
        self._search, run = begin(
            self.space,
            self.settings,
            seed,
            self.maximize,
            starts=starts,
            evaluated=evaluated,
            feasible=feasible,
            learner=learner,
            noisy=bool(noisy),
            picklable=True,
        )
        self._journal = None if journal is None else Journal(journal, self.space, run)
        if self._journal:
            with closing(self._journal):  # open only during a call, so that an optimizer needs no closing
                self._journal.warns = not noisy
                for proposal, outcome in self._journal.replay(self._search):
                    self._search.tell(proposal, outcome)
                self._journal.path = self._journal.path.absolute()
        self._unfinished = dict(self._search.pending)  # by the journal's run, and so to be given out again
        self._tickets: dict[bytes, list[int]] = {}  # of the pending rows, by their bytes
        self._note(self._unfinished.items())

    def ask(self, count: int | None = None) -> list[Design]:
        """`count` designs, or by default the method's own batch; never more than the budget has left.

        Only designs that have been told count against the budget, so a lost one costs nothing.
        """
        wanted = None if count is None else whole_number("count", count, 1, MAX_BATCH)
        again = list(islice(self._unfinished, min(wanted or MAX_BATCH, self._search.left)))
        rows = [self._unfinished.pop(ticket) for ticket in again]
        if not rows or (wanted := min(wanted or 0, self._search.left) - len(rows)) > 0:
            proposals = self._search.ask(wanted)
            self._note(proposals)
            rows += [row for _, row in proposals]
        return [self.space.decode(row) for row in rows]

    def tell(self, designs: Iterable[Design] | Design, values: Any) -> None:
        """Report the values of designs, or of one design, in any order, asked for or not.

        A value is a number or an `Evaluation`. NaN, None or an exception in its place marks a failure.
        """
        is_array = self.space.is_list and isinstance(designs, list | tuple | np.ndarray) and len(designs)
        if isinstance(designs, Mapping) or (is_array and is_number(next(iter(designs)))):
            designs, values = [designs], [values]
        rows = self.space.encode_all("designs", designs)
        if not isinstance(values, Iterable):
            raise InputError(f"values: must be a list, with a value for each design; got {values!r:.80}")
        outcomes = given_outcomes("values", values, self.maximize)
        if len(outcomes) != len(rows):
            raise InputError(f"values: has {len(outcomes)} values for {len(rows)} designs")
        with self._journal.reopened() if self._journal else nullcontext():
            for row, key, outcome in zip(rows, row_keys(rows), outcomes, strict=True):
                self._tell(Proposal(self._take_ticket(key), row), outcome)

    @property
    def stopped(self) -> Stop | None:
        """Why the run should end, such as `budget` or `target`; until then None."""
        return self._search.stopped

    @property
    def pending(self) -> list[Design]:
        """The designs that were asked for and not yet told."""
        return [self.space.decode(row) for row in self._search.pending.values()]

    @property
    def best(self) -> Design | None:
        row = self._search.best.row
        return None if row is None else self.space.decode(row)

    @property
    def value(self) -> float:
        return self._search.tally.value_of(self._search.best)

    @property
    def feasible(self) -> bool:
        """Whether `best` meets every constraint."""
        return not self._search.best.score.violation

    @property
    def evaluations(self) -> int:
        return self._search.tally.count - self._search.tally.inherited

    def result(self) -> Result:
        """The run so far. Its rules take in the designs told up to the method's last whole batch."""
        return self._search.result()

    def _tell(self, proposal: Proposal, outcome: Outcome) -> None:
        if self._journal:
            self._journal.add(self.evaluations, proposal, Timed(outcome, 0), self._search.asked)
        self._search.tell(proposal, outcome)

    def _note(self, proposals: Iterable[Any]) -> None:
        for ticket, row in proposals:
            self._tickets.setdefault(row_keys(row[None])[0], []).append(ticket)

    def _take_ticket(self, key: bytes) -> int | None:
        if key not in self._tickets:
            return None
        ticket = self._tickets[key].pop(0)
        if not self._tickets[key]:
            del self._tickets[key]
        self._unfinished.pop(ticket, None)
        return ticket
