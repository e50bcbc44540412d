"""Run methods on a problem. The workflow and the Python interface both come through here."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from nkcore.conditions.condition import Subject
from nkcore.jobs.journal_folder import Journals
from nkcore.landscapes.bank import Bank
from nkcore.outcomes import Outcome
from nkcore.parts.part import at_home


def run_methods(
    subject: Subject, methods: Sequence[Any], bank: Bank, journals: Journals | None = None
) -> list[Outcome]:
    """An outcome for each fitted method. They all have one runner; a bank has no methods."""
    landscape = subject.settings.landscape(subject.folder) if subject.is_landscape else None
    with at_home(part for kind in (subject.settings, *methods) for part in kind.parts):
        if landscape and not methods:
            bank.survey(landscape)
            return []
        return resolve_name(methods[0].runner)(landscape, methods, bank, subject=subject, journals=journals)
