"""The journal: a file of JSON lines, to which each evaluation is added as it ends.

The first line says which run it belongs to. A run resumes by starting again from its seed and taking
the recorded outcomes in place of evaluations, so the file holds no state of any method. Where the order of
asks and tells does not follow from the method's batches, each entry says how many asks came before it.
"""

import json
import math
import os
import re
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import Timed
from nkcore.evaluation.failures import limit_exceeded
from nkcore.journal.records import Record, Records
from nkcore.lem.loop import Proposal, Search
from nkcore.lem.outcome import Evaluation, Failure, Outcome
from nkcore.lem.settings import MAX_BUDGET, OptimizerSettings
from nkcore.lem.space import Nominal, Space
from nkcore.settings import SettingError
from nkcore.usercode.fingerprint import Parts

_MARK = {"nkcore_journal": 1}
_NOUNS = {"settings": "setting", "starts": "start", "evaluated": "list in `evaluated`"}
_NOTABLE_SECONDS = 0.01  # a shorter time is left out, and is within any limit
_SYNC_SECONDS = 1.0  # a write survives a kill; a sync, which is slow, also survives a power cut


class DivergenceWarning(UserWarning):
    """The method no longer proposes the designs that the journal holds."""


def _label(index: int, value: Any) -> Any:
    """A nominal value as JSON that is the same in every process."""
    if isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value)):
        return value
    text = repr(sorted(map(repr, value)) if isinstance(value, set | frozenset) else value)
    return f"#{index} {re.sub(r' at 0x[0-9a-fA-F]+', '', text)}"


def _labelled(space: Space) -> Space:
    variables = dict(space.variables)
    for name, variable in variables.items():
        if isinstance(variable, Nominal):
            variables[name] = Nominal([_label(index, value) for index, value in enumerate(variable.values)])
    return Space(variables)


def _describe_space(space: Space) -> list[list[Any]]:
    return [
        [
            name,
            type(v).__name__.lower(),
            list(v.values) if isinstance(v, Nominal) else [float(v.low), float(v.high)],
            *([] if isinstance(v, Nominal) or not v.scale else [v.scale]),
        ]
        for name, v in space.variables.items()
    ]


def describe_method(settings: OptimizerSettings, n: int) -> dict[str, Any]:
    """The method and its changed settings. Defaults are left out, so that an upgrade may change them."""
    usual = type(settings).parse({"kind": settings.kind}).resolved(n).model_dump()
    chosen = settings.resolved(n).model_dump(exclude={"kind", "budget", "target", "patience"})
    return {"method": settings.kind, "settings": {key: v for key, v in chosen.items() if v != usual[key]}}


def recorded_names(path: Path) -> list[str] | None:
    """The variables of a journal, in their order. None if there is no sound header."""
    try:
        with path.open("rb") as file:
            return [name for name, *_ in json.loads(file.readline())["space"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None


class Journal:
    """An open journal, locked against other runs. `run` holds all that must match, besides the space.

    `code` is the fingerprint that a new journal starts with. The attribute is the one last recorded.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        space: Space,
        run: Mapping[str, Any],
        timeout: float | None = None,
        code: Parts | None = None,
    ) -> None:
        if not isinstance(path, str | os.PathLike):
            raise SettingError("journal", f"must be the path of a file; got {path!r:.80}")
        self.path, self._space = Path(path), _labelled(space)
        self.records, self.code = Records(timeout), code
        self.state: Parts = {}  # the parts of `code` that the objective changes, as it left them
        self.refusal: InputError | None = None  # if set, raised when a replay proposes other designs
        self._header = {**_MARK, **run, "space": _describe_space(self._space)}
        self._unsaved: dict[str, Any] = {}  # goes out with the next line
        self._last_limit = math.inf  # an entry that names no time limit has that of the one before
        self._synced, self.warns = -math.inf, True  # of a divergence
        self._open()
        try:
            self._read()
        except BaseException:
            self._file.close()
            raise

    def recall(self, first: int, rows: np.ndarray) -> np.ndarray:
        """The rows for the evaluations from index `first` on, with the recorded ones in their places.

        They differ from those proposed only if the method now computes differently. The record then
        wins, so that no evaluation is lost and no value goes to another design.
        """
        recalled = self.records.recall(first, rows)
        changed = np.flatnonzero((recalled != rows).any(axis=1))
        if len(changed):
            self._diverge(first + changed[0])
        return recalled

    def replay(self, search: Search) -> Iterator[tuple[Proposal, Outcome]]:
        """The recorded evaluations, to be told one by one. The asks between them are made here."""
        for index, (record, outcome) in enumerate(self.records.in_order()):
            search.ask_until(record.asked or 0)
            proposal = Proposal(record.ticket, record.row)
            if record.ticket is not None and not search.expects(proposal):
                self._diverge(index)
            yield proposal, outcome

    def add(self, index: int, proposal: Proposal, ended: Timed, asked: int | None = None) -> None:
        """A run that keeps to no batches gives `asked`, from which its asks can be repeated."""
        outcome, limit = ended.outcome, self.records.limit
        entry: dict[str, Any] = {"evaluation": index + 1}
        if isinstance(outcome, Failure):
            entry |= {"failed": outcome.kind, "message": outcome.message}
        elif isinstance(outcome, Evaluation):
            entry |= {"value": outcome.value, "constraints": outcome.constraints}
        else:
            entry["value"] = outcome
        if asked is not None:
            entry |= {"proposal": None if proposal.ticket is None else proposal.ticket + 1, "asked": asked}
        if ended.seconds >= _NOTABLE_SECONDS:
            entry["seconds"] = min(round(ended.seconds, 3), limit)
        if min(limit, self._last_limit) < math.inf:
            entry["timeout"] = limit if limit < math.inf else None
        self._last_limit = limit
        self._write(entry | {"design": self._space.decode(proposal.row)})

    def retry_failures(self, first: int | None = None) -> None:
        """Have the faults from index `first` on repeated, or by default every failure so far."""
        self._write({"retry_failures": True} | ({} if first is None else {"from": first + 1}))
        self.records.forget_failures(first)

    def record_code(self, code: Parts) -> None:
        self.code, self.state = code, {}
        self._write({"code": code})

    def record_state(self, state: Parts) -> None:
        if state != self.state:
            self.state = self._unsaved["state"] = state

    def close(self) -> None:
        with self._file:
            if self._unsaved:
                self._write({})
            os.fsync(self._file.fileno())
            self._size = os.fstat(self._file.fileno()).st_size

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_file"} | {"_synced": -math.inf}

    @contextmanager
    def reopened(self) -> Iterator[None]:
        """Add to a closed journal, which must be as it was left."""
        self._open()
        if os.fstat(self._file.fileno()).st_size != self._size:
            self._file.close()
            raise InputError(
                f"{self.path}: the journal has changed since this optimizer last used it. "
                "Make a new Optimizer with that journal, and tell it these designs"
            )
        with closing(self):
            yield

    def _diverge(self, index: int) -> None:
        if self.refusal:
            raise self.refusal
        if self.warns:
            self.warns = False
            message = (
                f"{self.path}: from evaluation {index + 1} the method proposes other designs "
                "than those recorded, as it may after an upgrade or on another processor. All recorded "
                "evaluations are used, but the run may not end where an unbroken one would."
            )
            warnings.warn(message, DivergenceWarning, stacklevel=3)

    def _open(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b")
        except OSError as error:
            raise InputError(f"{self.path}: cannot open the journal: {error.strerror}") from None
        try:
            self._lock()
        except BaseException:
            self._file.close()
            raise

    def _lock(self) -> None:
        import fcntl  # only here, so that the rest of the optimiser works where there is none

        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.path}: the journal is in use by another run") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot lock the journal: {error.strerror}") from None

    def _write(self, entry: Mapping[str, Any]) -> None:
        self._file.write(json.dumps({**entry, **self._unsaved}).encode() + b"\n")
        self._unsaved = {}
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def _read(self) -> None:
        """Load the entries. Nothing is changed until the whole file has proved to be this run's."""
        self._file.seek(0)
        line = self._file.readline()
        header = self._header | ({"code": self.code} if self.code else {})
        if json.dumps(header).encode().startswith(line):  # empty, or cut short in its first line
            self._file.truncate(0)
            self._write(header)
            return
        self.code = self._checked_header(line).get("code")
        sound, last = len(line), line
        for number, line in enumerate(self._file, start=2):
            try:
                self._load(json.loads(line))
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                if isinstance(error, json.JSONDecodeError | UnicodeDecodeError) and not self._file.read(1):
                    self._file.truncate(sound)  # the half-written last entry
                    break
                raise InputError(
                    f"{self.path}, line {number}: the entry is damaged ({error}). "
                    "Delete that line to have its evaluation repeated"
                ) from None
            sound, last = sound + len(line), line
        self._file.seek(0, os.SEEK_END)
        if not last.endswith(b"\n"):
            self._file.write(b"\n")

    def _checked_header(self, line: bytes) -> dict[str, Any]:
        try:
            found = json.loads(line)
        except ValueError:
            found = None
        if not isinstance(found, dict) or not _MARK.items() <= found.items():
            raise InputError(f"{self.path}: is not a journal that this version can read; it is left as it is")
        for key, wanted in ({"evaluated": None} | self._header).items():
            if found.get(key) != wanted:
                theirs, ours = _first_difference(found.get(key), wanted)
                raise InputError(
                    f"{self.path}: the journal is from a run with another {_NOUNS.get(key, key)}: "
                    f"{theirs!r:.200} there, {ours!r:.200} here. It is left as it is; name another journal"
                )
        return found

    def _load(self, entry: dict[str, Any]) -> None:
        if "code" in entry:
            self.code, self.state = dict(entry["code"]), {}
        if "state" in entry:
            self.state = dict(entry["state"])
        if "retry_failures" in entry:
            self.records.forget_failures(entry["from"] - 1 if "from" in entry else None)
        elif "design" in entry or not entry.keys() & {"code", "state"}:
            self._load_evaluation(entry)

    def _load_evaluation(self, entry: dict[str, Any]) -> None:
        outcome: Outcome
        if "failed" in entry:
            outcome = Failure(entry["failed"], entry["message"])
        elif "constraints" in entry:
            outcome = Evaluation(float(entry["value"]), tuple(map(float, entry["constraints"])))
        else:
            outcome = float(entry["value"])
        if "timeout" in entry:
            self._last_limit = float(entry["timeout"] or math.inf)
        self._last_limit = limit_exceeded(outcome) or self._last_limit
        row, seconds = self._space.encode(entry["design"]), float(entry.get("seconds", 0))
        number, asked = entry.get("proposal", entry["evaluation"]), entry.get("asked")
        if asked is not None and asked not in range(MAX_BUDGET):
            raise ValueError(f"asked is {asked!r:.80}")
        record = Record(row, outcome, seconds, self._last_limit, number and number - 1, asked)
        self.records.add(entry["evaluation"] - 1, record)


def _first_difference(theirs: Any, ours: Any) -> tuple[Any, Any]:
    if isinstance(theirs, list) and isinstance(ours, list):
        return next(pair for pair in zip_longest(theirs, ours) if pair[0] != pair[1])
    return theirs, ours
