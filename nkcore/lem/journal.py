"""The journal: a file of JSON lines, to which each evaluation is added as it ends.

The first line says which run it belongs to. A run resumes by starting again from its seed and taking
the recorded outcomes in place of evaluations, so the file holds no state of any method.
"""

import json
import math
import os
import re
import time
import warnings
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.result import Failure, Outcome
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Nominal, Space

_MARK = {"nkcore_journal": 1}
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
    """An open journal, locked against other runs. `run` holds all that must match, besides the space."""

    def __init__(self, path: str | os.PathLike[str], space: Space, run: Mapping[str, Any]) -> None:
        self.path, self._space = Path(path), _labelled(space)
        self.entries: dict[int, tuple[np.ndarray, Outcome]] = {}  # by index of evaluation
        self._header = {**_MARK, **run, "space": _describe_space(self._space)}
        self._synced, self._warned = -math.inf, False
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("a+b")
        except OSError as error:
            raise InputError(f"{self.path}: cannot open the journal: {error.strerror}") from None
        try:
            self._lock()
            self._read()
        except BaseException:
            self._file.close()
            raise

    def recall(self, first: int, rows: np.ndarray) -> np.ndarray:
        """The rows for the evaluations from index `first` on, with the recorded ones in their places.

        They differ from those proposed only if the method now computes differently, or has a value where
        it had a time-out. The record then wins, so that no evaluation is lost and no value goes to
        another design.
        """
        recalled = rows.copy()
        for place in range(len(rows)):
            if first + place in self.entries:
                recalled[place] = self.entries[first + place][0]
        changed = np.flatnonzero((recalled != rows).any(axis=1))
        if len(changed) and not self._warned:
            self._warned = True
            message = (
                f"{self.path}: from evaluation {first + changed[0] + 1} the method proposes other designs "
                "than those recorded, as it may after an upgrade, with a higher timeout or on another "
                "processor. All recorded evaluations are used, but the run may not end where an unbroken "
                "one would."
            )
            warnings.warn(message, DivergenceWarning, stacklevel=2)
        return recalled

    def add(self, index: int, row: np.ndarray, outcome: Outcome) -> None:
        ending = (
            {"failed": outcome.kind, "message": outcome.message}
            if isinstance(outcome, Failure)
            else {"value": outcome}
        )
        self._write({"evaluation": index + 1, **ending, "design": self._space.decode(row)})

    def retry_failures(self) -> None:
        """Have the next run repeat the failures so far, so that a mended objective gets its chance."""
        self._write({"retry_failures": True})

    def close(self) -> None:
        with self._file:
            os.fsync(self._file.fileno())

    def _lock(self) -> None:
        import fcntl  # only here, so that the rest of the optimiser works where there is none

        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{self.path}: the journal is in use by another run") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot lock the journal: {error.strerror}") from None

    def _write(self, entry: Mapping[str, Any]) -> None:
        self._file.write(json.dumps(entry).encode() + b"\n")
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()

    def _read(self) -> None:
        """Load the entries. Nothing is changed until the whole file has proved to be this run's."""
        self._file.seek(0)
        line = self._file.readline()
        if json.dumps(self._header).encode().startswith(line):  # empty, or cut short in its first line
            self._file.truncate(0)
            self._write(self._header)
            return
        self._check_header(line)
        sound, last = len(line), line
        for number, line in enumerate(self._file, start=2):
            try:
                self._load(json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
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

    def _check_header(self, line: bytes) -> None:
        try:
            found = json.loads(line)
        except ValueError:
            found = None
        if not isinstance(found, dict) or not _MARK.items() <= found.items():
            raise InputError(f"{self.path}: is not a journal that this version can read; it is left as it is")
        for key, wanted in self._header.items():
            if found.get(key) != wanted:
                theirs, ours = _first_difference(found.get(key), wanted)
                raise InputError(
                    f"{self.path}: the journal is from a run with another {key.removesuffix('s')}: "
                    f"{theirs!r:.200} there, {ours!r:.200} here. It is left as it is; name another journal"
                )

    def _load(self, entry: dict[str, Any]) -> None:
        if "retry_failures" in entry:
            self.entries = {i: kept for i, kept in self.entries.items() if not isinstance(kept[1], Failure)}
            return
        outcome = Failure(entry["failed"], entry["message"]) if "failed" in entry else float(entry["value"])
        self.entries[entry["evaluation"] - 1] = self._space.encode(entry["design"]), outcome


def _first_difference(theirs: Any, ours: Any) -> tuple[Any, Any]:
    if isinstance(theirs, list) and isinstance(ours, list):
        return next(pair for pair in zip_longest(theirs, ours) if pair[0] != pair[1])
    return theirs, ours
