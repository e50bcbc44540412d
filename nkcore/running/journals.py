"""The journals of a study: which one a run of a user's objective goes on from."""

import shlex
import shutil
import sys
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from nkcore.conditions.condition import Subject
from nkcore.digests import digest
from nkcore.errors import InputError
from nkcore.evaluation.failures import describe_failures, describe_violation
from nkcore.files import replacing
from nkcore.jobs.journal_folder import Journals
from nkcore.journal.file import recorded_names
from nkcore.lem.result import Result
from nkcore.lem.settings import OptimizerSettings
from nkcore.objectives.run import optimize_objective
from nkcore.objectives.uses import Uses
from nkcore.objectives.watch import Watch


def run_from_journal(
    subject: Subject, method: OptimizerSettings, seed: int, journals: Journals | None
) -> Result:
    if journals is None:
        raise InputError("from Python, run your own objective with nkcore.minimize or nkcore.maximize")
    # A journal outlives changes to when a run stops and how it is spread over workers.
    unset = {key for key in ("asynchronous", "noisy") if not getattr(subject.settings, key)}
    objective = subject.settings.model_dump(exclude={"workers", "timeout", "give_up", "outputs", *unset})
    searching = method.model_dump(exclude={"budget", "target", "patience"})
    name = digest(objective, subject.inputs, searching, seed)
    journals.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(journals.folder / f".{name}.lock"):  # conditions that share a journal take turns
        journal, notices = _journal(journals, f"{method.kind}-{name}", subject)
        uses = _uses(journal, subject)
        planned = journals.store.folder("latest.json").stat().st_mtime_ns
        with uses.editions.running(), closing(Watch(subject.settings, uses, planned)) as watch:
            doubts = _doubts(journal, uses)
            uses.save()
            result = optimize_objective(watch, method, seed, journal, progress=True)
    if not watch.evaluations:
        notices.append(
            f"Its evaluations were replayed from a journal, with no call of the objective.{doubts} "
            f"To evaluate anew: nkcore run {shlex.quote(str(journals.study_file))} --afresh"
        )
    elif doubts:
        notices.append(f"{doubts.strip()} To evaluate anew, run with --afresh.")
    if rewritten := uses.rewritten():
        notices.append(
            f"It rewrites {', '.join(rewritten[:5])}. An edit there reruns it, unless made during a run or "
            "after one was killed; then run with --afresh. A file that holds no input belongs in `outputs`."
        )
    if result.failures:
        notices.append(describe_failures(result))
    if not result.feasible:
        notices.append(describe_violation(result))
    label = f"{method.kind} on {objective.get('path') or objective['command']}"
    journals.facts.setdefault("uses", {}).update(uses.relative())
    journals.facts.setdefault("notices", []).extend(f"{label}: {notice}" for notice in notices)
    return result


def _uses(journal: Path, subject: Subject) -> Uses:
    results = journal.parents[2]
    return Uses(journal.with_suffix(".uses"), subject.folder, results, subject.settings.is_output)


def _fits(journal: Path, subject: Subject) -> bool:
    """Each order of the variables is another run, and so is each version of the files that it uses."""
    in_order = recorded_names(journal) in (None, list(subject.settings.space))
    return in_order and _uses(journal, subject).unchanged()


def _journal(journals: Journals, name: str, subject: Subject) -> tuple[Path, list[str]]:
    """The journal to go on from or to begin, and what the user should know of that choice."""
    for own in journals.named(name):
        if _fits(own, subject):
            return own, []
    new, notices = journals.unused_path(name), []
    new.with_suffix(".uses").unlink(missing_ok=True)  # left by a journal that the user deleted
    for other, journal in journals.of_other_studies(name):
        if not _fits(journal, subject):
            continue
        if _is_same_objective(other, journal, subject):
            _copy(journal, new)
            return new, [f"It went on from the same run's journal in {other.folder}."]
        notices = [f"{other.folder} has a run with the same settings from another folder, which is not used."]
    for notice in notices:
        print(f"nkcore: {notice}", file=sys.stderr)  # before anything is spent
    return new, notices


def _is_same_objective(other: Journals, journal: Path, subject: Subject) -> bool:
    """Equal scripts in two folders may still read different data, unless one folder has become the other."""
    if other.study_file is None:
        return False
    folder = other.study_file.parent
    return folder.samefile(subject.folder) if folder.exists() else journal.with_suffix(".uses").exists()


def _copy(journal: Path, new: Path) -> None:
    for suffix in (".uses", ".journal"):
        if journal.with_suffix(suffix).exists():
            with replacing(new.with_suffix(suffix)) as partial:
                shutil.copyfile(journal.with_suffix(suffix), partial)


def _doubts(journal: Path, uses: Uses) -> str:
    """A journal of an earlier release has no list of files, so only their dates can hint at an edit."""
    if uses.path.exists() or not journal.exists():
        return ""
    newer = [str(file) for file in uses.digests if file.stat().st_mtime_ns > journal.stat().st_mtime_ns]
    return f" The journal is older than {', '.join(newer)}, and cannot tell if that has changed." * bool(
        newer
    )
