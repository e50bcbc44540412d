"""Run methods on a problem. The workflow and the Python interface both come through here."""

from collections.abc import Sequence
from typing import Any

from nkcore.conditions.condition import Subject
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.simulation import run_hybrids
from nkcore.jobs.journal_folder import Journals
from nkcore.landscapes.bank import Bank
from nkcore.outcomes import Outcome


def run_methods(
    subject: Subject, methods: Sequence[Any], bank: Bank, journals: Journals | None = None
) -> list[Outcome]:
    """An outcome for each resolved method. They are all hybrids, or all optimisers; a bank has none."""
    landscape = subject.settings.landscape(subject.folder) if subject.is_landscape else None
    if landscape and not methods:
        bank.survey(landscape)
        return []
    if landscape and isinstance(methods[0], HybridSettings):
        return run_hybrids(landscape, methods, bank)
    from nkcore.running.optimizers import run_optimizers  # only the jobs that need it pay for the import

    return run_optimizers(subject, landscape, methods, bank, journals)
