"""What the Snakefile needs from nkcore: which studies are wanted, and the jobs behind each."""

import json
import math
import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import Field, field_validator

from nkcore.digests import PACKAGE, digest
from nkcore.errors import InputError
from nkcore.launch.locations import RESULTS, STUDIES_VARIABLE, bundled_studies, find_study
from nkcore.settings import SettingError, Settings, automatic
from nkcore.study.jobs import RECEIPT, RULES, Job, Store
from nkcore.study.plan import Plan
from nkcore.study.schema import MAX_REPLICATES, read_study

# Running the package's folder, not `-m nkcore`, makes jobs use the very source that was digested.
COMMAND = (sys.executable, str(PACKAGE), "job")


class WorkflowSettings(Settings):
    """The keys of config/config.yaml, which `--config key=value` overrides."""

    studies: list[str] = Field([], description="The study files that `snakemake` runs when given no target.")
    replicates: int | None = automatic(
        None, "each study's own", ge=1, le=MAX_REPLICATES, description="Overrides every study's."
    )
    job_seconds: float | None = automatic(
        None,
        "a few jobs for each core, of 2 to 60 seconds",
        gt=0,
        description="About how much CPU time a job takes.",
    )

    @field_validator("studies", mode="before")
    @classmethod
    def _several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []


class Session:
    """One reading of the Snakefile. A job on a cluster reads it too, but plans nothing."""

    def __init__(self, config: Mapping[str, Any], cores: int, planning: bool) -> None:
        self.paths: dict[str, Path] = {}  # by name: every study that can be a target
        self.defaults: list[str] = []
        self._plans: dict[str, Plan] = {}  # by handle
        self._cores, self._planning, self._lock = cores, planning, FileLock(RESULTS / ".lock", blocking=False)
        if planning:
            try:
                self._begin(config)
            except InputError as error:
                sys.exit(f"nkcore: {error}")
            except OSError as error:
                sys.exit(f"nkcore: cannot write to {RESULTS.absolute()}: {error.strerror}")

    def _begin(self, config: Mapping[str, Any]) -> None:
        try:
            self.settings = WorkflowSettings.parse(config)
        except SettingError as error:
            raise InputError(f"config/config.yaml or --config: {error}") from None
        listed: dict[str, Path] = {}
        for path in map(
            find_study, json.loads(os.environ.get(STUDIES_VARIABLE, "null")) or self.settings.studies
        ):
            if listed.setdefault(path.stem, path) != path:
                raise InputError(
                    f"{path} and {listed[path.stem]} would share {RESULTS / path.stem}; rename one"
                )
        self.paths, self.defaults = bundled_studies() | listed, list(listed)
        try:
            self._lock.acquire()
        except Timeout:
            pass  # `start` refuses; a dry run may go on
        # Snakemake tells its targets only later, and a mistake is best reported before it starts.
        for name in [name for name in self.paths if set(self.aliases(name)) & set(sys.argv)] or self.defaults:
            print(_outlook(self._plan(name)), file=sys.stderr)

    def aliases(self, name: str) -> list[str]:
        """The targets that stand for a study."""
        files = [str(RESULTS / name / file) for file in ("results.duckdb", "report.html")]
        return files if name in ("all", *RULES) else [name, *files]

    def _plan(self, name: str) -> Plan:
        if (handle := _handle(name)) not in self._plans:
            store = Store(RESULTS / name)
            study = read_study(self.paths[name], self.settings.replicates, store.folder("shapes"))
            plan = self._plans[handle] = Plan(study, store, self._cores, self.settings.job_seconds)
            if handle != name and not (RESULTS / handle).is_symlink():
                store.results.mkdir(parents=True, exist_ok=True)
                (RESULTS / handle).symlink_to(name)
            for job in plan.pending if self._lock.is_locked else ():
                (store.folder(job) / RECEIPT).unlink(missing_ok=True)  # of damaged or outdated work
        return self._plans[handle]

    def targets(self, names: Sequence[str]) -> list[str]:
        return [_receipt(_handle(name), self._plan(name).report.name) for name in names]

    def start(self) -> None:
        """Write down the jobs. Snakemake calls this before the first, and not in a dry run."""
        if not self._planning:
            return
        if not self._lock.is_locked:
            sys.exit(f"nkcore: another run is using {RESULTS.absolute()}. Wait for it to end, or stop it")
        try:
            for plan in self._plans.values():
                for job in {
                    plan.database.name: plan.database,
                    plan.report.name: plan.report,
                    **plan.pending,
                }.values():
                    plan.store.order(job)
                plan.store.remember(plan.study.path)
        except OSError as error:
            sys.exit(f"nkcore: cannot write to {RESULTS.absolute()}: {error.strerror}")

    def job(self, rule: str, wildcards: Any) -> Job:
        name, plan = f"{rule}/{wildcards.job}", self._plans.get(wildcards.study)
        if plan is None:
            return Store(RESULTS / wildcards.study).job(name)
        finals = {job.name: job for job in (plan.database, plan.report)}
        return plan.pending.get(name) or finals.get(name) or Job(name, {}, label="finished before")

    def rule(self, name: str) -> "Rule":
        return Rule(self, name)


class Rule:
    """The input and resource functions of one rule. Each retry asks for twice as much."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name = session, name
        self.folder = f"{RESULTS}/{{study}}/store/{name}/{{job}}"
        self.receipt = f"{self.folder}/{RECEIPT}"

    def needs(self, wildcards: Any) -> list[str]:
        return [_receipt(wildcards.study, name) for name in self._session.job(self._name, wildcards).needs]

    def label(self, wildcards: Any) -> str:
        return self._session.job(self._name, wildcards).label

    def threads(self, wildcards: Any) -> int:
        return self._session.job(self._name, wildcards).threads

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return max(1000, self._session.job(self._name, wildcards).megabytes) * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        """Three times the estimate, for slower nodes, and time to compile."""
        return (5 + math.ceil(self._session.job(self._name, wildcards).seconds / 20)) * 2 ** (attempt - 1)


def _handle(name: str) -> str:
    """Snakemake would read braces in a name as wildcards, so an unusual name goes by a link."""
    return name if re.fullmatch(r"[\w.-]+", name, re.ASCII) else f".link-{digest(name)}"


def _receipt(handle: str, job: str) -> str:
    return f"{RESULTS}/{handle}/store/{job}/{RECEIPT}"


def _outlook(plan: Plan) -> str:
    conditions, replicates = len(plan.study.conditions), plan.study.settings.replicates
    size = f"{plan.study.name}: {conditions:,} conditions x {replicates:,} replicates = {conditions * replicates:,} runs."
    if not plan.pending:
        return f"{size} Up to date."
    seconds = sum(job.seconds for job in plan.pending.values())
    time = (
        f"{seconds:,.0f} seconds"
        if seconds < 300
        else f"{seconds / 60:,.0f} minutes"
        if seconds < 18000
        else f"{seconds / 3600:,.0f} hours"
    )
    guess = " (if your objective takes a second)" * any("space" in one.row for one in plan.study.conditions)
    return (
        f"{size} To compute: {plan.runs_left:,} distinct runs, in {len(plan.pending):,} jobs; "
        f"about {time} of CPU time{guess} and {3 + plan.bytes_left / 1e6:,.0f} MB of disk."
    )
