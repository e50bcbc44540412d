"""Run methods on a problem. The workflow and the Python interface both come through here."""

import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

import numpy as np

from nkcore.conditions.condition import Subject
from nkcore.errors import InputError
from nkcore.jobs.journal_folder import Journals
from nkcore.landscapes.bank import Bank
from nkcore.outcomes import Outcome
from nkcore.parts.binding import DEBUGGING
from nkcore.parts.part import Part, at_home, unseeded


def run_methods(
    subject: Subject, methods: Sequence[Any], bank: Bank, journals: Journals | None = None
) -> list[Outcome]:
    """An outcome for each fitted method. They all have one runner; a bank has no methods."""
    landscape = subject.settings.landscape(subject.folder) if subject.is_landscape else None

    def run(bank: Bank) -> list[Outcome]:
        if landscape and not methods:
            bank.survey(landscape)
            return []
        return resolve_name(methods[0].runner)(landscape, methods, bank, subject=subject, journals=journals)

    parts = list(dict.fromkeys(part for kind in (subject.settings, *methods) for part in kind.parts))
    with at_home(parts):
        return _run_checked(run, bank, parts) if parts and not DEBUGGING.get() else run(bank)


def _run_checked(run: Callable[[Bank], list[Outcome]], bank: Bank, parts: list[Part]) -> list[Outcome]:
    """A run must not depend on those before it, or its numbers would follow the sizes of jobs."""
    before = _shared_generators()
    outcomes = run(bank)
    if _shared_generators() != before:
        raise _unrepeatable(parts)
    if changed := [part for part in parts if part.has_changed]:  # which may only have filled a cache
        again = run(replace(bank, replicates=bank.replicates[:1], extremes=None, facts=None))
        if _shared_generators() != before or not all(map(_begin_alike, outcomes, again)):
            raise _unrepeatable(changed)
    return outcomes


def _unrepeatable(suspects: list[Part]) -> InputError:
    names = " or ".join(part.name for part in suspects)
    return InputError(f"{suspects[0].place}: {names} {unseeded(suspects[0].role)}")


def _shared_generators() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))


def _begin_alike(one: Outcome, other: Outcome) -> bool:
    return all(
        repr(one.runs[name][:1].tolist()) == repr(values.tolist()) for name, values in other.runs.items()
    )
