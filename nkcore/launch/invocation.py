"""What the Snakefile needs from nkcore: which studies are wanted, and the jobs behind each."""

import atexit
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import Field, field_validator

from nkcore.errors import InputError
from nkcore.jobs.folders import RESULTS, RULES, Job, Store
from nkcore.launch.address_space import spare_address_space
from nkcore.launch.cluster.profile import restore_profile
from nkcore.launch.cluster.start import start_cluster
from nkcore.launch.ending import ending
from nkcore.launch.flags import check_flags, is_given, repeated_rules
from nkcore.launch.locations import STUDIES_VARIABLE
from nkcore.launch.outlook import outlook
from nkcore.launch.rules import handle_of, receipt_path
from nkcore.planning.packing import JobSize
from nkcore.planning.plan import Plan
from nkcore.settings import SettingError, Settings, automatic
from nkcore.study.bundled import bundled_studies, find_study
from nkcore.study.schema import MAX_REPLICATES, read_study


class WorkflowSettings(Settings):
    """The keys of config/config.yaml, which `--config key=value` overrides."""

    studies: list[str] = Field([], description="The study files that `snakemake` runs when given no target.")
    replicates: int | None = automatic(
        None, "each study's own", ge=1, le=MAX_REPLICATES, description="Overrides every study's."
    )
    job_seconds: float | None = automatic(
        None,
        "4 to 60 seconds, and on a cluster 5 to 60 minutes",
        gt=0,
        description="About how much CPU time a job takes.",
    )
    replace: bool = Field(
        False, description="Lets a study replace the results of another study file of the same name."
    )

    @field_validator("studies", mode="before")
    @classmethod
    def _several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []


@contextmanager
def _plain_errors() -> Iterator[None]:
    """End with one line. Snakemake would wrap any exception, even SystemExit, in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        cause = error if isinstance(error, InputError) else f"cannot write to {RESULTS.absolute()}: {error}"
        print(f"nkcore: {cause}", file=sys.stderr, flush=True)
        os._exit(1)


def _print_ending(plan: Plan, folder: Path) -> None:
    with chdir(folder):  # which Snakemake has left, after --directory
        for line in ending(plan):
            print(line, file=sys.stderr)


class Invocation:
    """One reading of the Snakefile. A job on a cluster reads it too, but plans nothing.

    A study is planned when Snakemake first asks for its targets: only then is the executor known.
    """

    def __init__(self, config: dict[str, Any], workflow: Any, parse_args: Any) -> None:
        spare_address_space()
        self.paths: dict[str, Path] = {}  # by name: every study that can be a target
        self.defaults: list[str] = []
        self._plans: dict[str, Plan] = {}  # by handle
        self._workflow, self._lock = workflow, FileLock(RESULTS / ".lock", blocking=False)
        if not workflow.remote_exec:
            with _plain_errors():
                check_flags(sys.argv[1:])
                restore_profile(workflow, config, parse_args)
                self._find_studies(config)

    def _find_studies(self, config: Mapping[str, Any]) -> None:
        try:
            self.settings = WorkflowSettings.parse(config)
        except SettingError as error:
            raise InputError(f"config/config.yaml or --config: {error}") from None
        wanted = json.loads(os.environ.get(STUDIES_VARIABLE, "null")) or self.settings.studies
        listed: dict[str, Path] = {}
        for path in map(find_study, wanted):
            if not listed.setdefault(path.stem, path).samefile(path):
                raise InputError(
                    f"{path} and {listed[path.stem]} would share {RESULTS / path.stem}; rename one"
                )
        self.paths, self.defaults = bundled_studies() | listed, list(listed)

    def aliases(self, name: str) -> list[str]:
        """The targets that stand for a study."""
        files = [str(RESULTS / name / file) for file in ("results.duckdb", "report.html")]
        return files if name in ("all", *RULES) else [name, *files]

    def targets(self, names: Sequence[str]) -> list[str]:
        with _plain_errors():
            for name in names:
                if handle_of(name) not in self._plans:
                    self._plans[handle_of(name)] = self._plan(name)
        return [receipt_path(handle, self._plans[handle].report.name) for handle in map(handle_of, names)]

    def _plan(self, name: str) -> Plan:
        store, handle, workflow = Store(RESULTS / name), RESULTS / handle_of(name), self._workflow
        if workflow.touch:  # however it was asked for
            check_flags(["--touch"])
        self._check_owner(store, self.paths[name])
        study = read_study(self.paths[name], self.settings.replicates, store.folder("shapes"))
        self._take_lock()
        plan = Plan(study, store, self._job_size(), repeated_rules(workflow.dag_settings), self._will_run)
        if plan.pending and not workflow.executor_plugin and is_given("--report", sys.argv[1:]):
            raise InputError(f"--report: {name} is not up to date. Run it first, or add --report-after-run")
        if handle != store.results and not handle.exists():
            store.results.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                handle.symlink_to(name)
        # Snakemake would take the receipt of damaged or outdated work for done.
        workflow.dag.forcefiles.update(
            receipt for job in plan.pending if os.path.exists(receipt := receipt_path(handle.name, job))
        )
        print(outlook(plan), file=sys.stderr)
        if workflow.dryrun and plan.pending:
            atexit.register(print, outlook(plan), file=sys.stderr)  # again, below the list of jobs
        if self._will_run:
            if not plan.pending:  # Snakemake calls no hook then, but the study file may have moved
                plan.order()
            atexit.register(_print_ending, plan, Path.cwd())
        return plan

    @property
    def _will_run(self) -> bool:
        """Flags such as --summary and --dag have no executor."""
        return bool(self._workflow.executor_plugin) and not self._workflow.dryrun

    def _check_owner(self, store: Store, path: Path) -> None:
        if not self.settings.replace and (other := store.other_owner(path)):
            raise InputError(
                f"{store.results} holds the results of {other}, which {path} would replace. To keep both, "
                "rename this study or run it from another folder. To replace them, add --config replace=true"
            )

    def _take_lock(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            if self._will_run:
                raise InputError(
                    f"another run is using {RESULTS.absolute()}. Wait for it to end, or stop it"
                ) from None

    def _job_size(self) -> JobSize:
        workflow, given = self._workflow, self._workflow.resource_settings
        # A dry run hides the executor, but only a cluster has a use for --jobs beside --cores.
        cluster = bool(workflow.non_local_exec or (workflow.dryrun and given.nodes))
        return JobSize((given.nodes if cluster else given.cores) or 1, cluster, self.settings.job_seconds)

    def start(self) -> None:
        """Write down the jobs. Snakemake calls this before the first, and not in a dry run."""
        with _plain_errors():
            start_cluster(self._workflow)
            for plan in self._plans.values():
                plan.order()

    def is_pending(self, handle: str, digest: str) -> bool:
        plan = self._plans.get(handle)
        return plan is not None and any(f"{rule}/{digest}" in plan.pending for rule in RULES)

    def job(self, handle: str, name: str) -> Job:
        plan = self._plans.get(handle)
        if plan is None:
            return Store(RESULTS / handle).job(name)
        return plan.jobs.get(name) or Job(name, {}, label="finished before")
