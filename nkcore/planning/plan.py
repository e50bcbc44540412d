"""From a study and what is already computed, to the jobs that are left."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from nkcore.conditions.condition import Condition, code_of, source_of
from nkcore.digests import digest, file_digest, source_digest
from nkcore.errors import InputError
from nkcore.jobs.damage import damaged_jobs, has_database
from nkcore.jobs.folders import BANK, DATABASE, FIGURES, SIMULATE, Job, Latest, Piece, Store
from nkcore.jobs.owner import Owner
from nkcore.objectives.uses import is_as_used
from nkcore.planning import costs
from nkcore.planning.libraries import deciding_versions
from nkcore.planning.packing import TASK_BYTES, JobSize, Need, Task, cover, pack
from nkcore.records import FORMAT
from nkcore.study.schema import Study

MAX_JOBS = 100_000
_DATABASE_SOURCE = (
    "store",
    "statistics",
    "claims",
    "conditions/columns.py",
    "conditions/kinds.py",
    "conditions/naming.py",
    "conditions/pairing.py",
    "conditions/scales.py",
    "conditions/scopes.py",
    "conditions/selecting.py",
)


@dataclass
class Plan:
    study: Study
    store: Store
    size: JobSize = field(default_factory=JobSize)
    repeat: Collection[str] = ()  # the rules whose work is to be done again
    will_run: bool = True  # or else it is only looked at, and must be quick

    def __post_init__(self) -> None:
        self.keys = [self._key(condition) for condition in self.study.conditions]
        self._stored = {rule: self.store.pieces(rule, self.study.path.parent) for rule in (BANK, SIMULATE)}
        self._damaged: set[str] = set()
        self.is_ordered = False
        self._plan()
        # Files that a job is about to read are all checked. Of the others, only as many as is quick.
        sound: set[str] = set()
        while True:
            thorough = self.will_run and self.database.name in self.pending
            reused = set(self.database.needs) - self.pending.keys() - sound
            if not (damaged := damaged_jobs(self.store, reused, thorough)):
                break
            if thorough:
                sound |= reused - damaged
            self._damaged |= damaged
            self._plan()
        self.jobs = self.pending | {job.name: job for job in (self.database, self.report)}

    def _key(self, condition: Condition) -> str:
        key, versions = condition.key(self.study.settings.seed), deciding_versions(condition)
        return digest(key, versions) if versions else key

    def _plan(self) -> None:
        self.pending: dict[str, Job] = {}
        self.pieces: dict[str, list[Piece]] = defaultdict(list)  # by key, finished or pending
        self._superseded: set[str] = set()
        self.runs_left, self.bytes_left = 0, costs.STUDY_BYTES
        banks = self._banks()
        self._fill(BANK, [need for need in banks if not need.subject.settings.is_surveyed_in_passing])
        in_passing = [need for need in banks if need.subject.settings.is_surveyed_in_passing]
        self._fill(SIMULATE, self._computations() + in_passing)
        self.database = self._database()
        self.report = self._report()
        # A new database gets a new report, and so does one that had to be built again.
        draw = FIGURES in self.repeat or not self._has_report()
        if (
            self.pending
            or DATABASE in self.repeat
            or not has_database(self.store, self.database.name, thorough=draw and self.will_run)
            or self._is_outdated(self.database)
        ):
            self.pending[self.database.name] = self.database
        if self.pending or draw:
            self.pending[self.report.name] = self.report

    def _has_report(self) -> bool:
        receipt = self.store.receipt(self.report.name)
        if receipt is None or receipt.get("lacks_images"):  # another run may be able to make them
            return False
        return not (self._is_outdated(self.report) or damaged_jobs(self.store, [self.report.name], True))

    def _is_outdated(self, job: Job) -> bool:
        """Whether a file has changed that the functions of claims or figures were seen to read."""
        read = (self.store.receipt(job.name) or {}).get("functions_read", {})
        folder, results = self.study.path.parent, self.store.results.parent
        return not all(is_as_used(folder / path, used, results) for path, used in read.items())

    def order(self) -> None:
        """Write down the jobs, for whichever process or node will do them. Planning alone changes nothing."""
        self.store.hand_over(self.study.path)
        for job in self.pending.values():
            self.store.order(job)
        # In this order, as a job that outlived a killed run may finish meanwhile.
        for name in (*self.pending, *self._superseded, *self._damaged):
            self.store.reopen(name)
        # From here on either file may be replaced, even by a job that outlives this run.
        for job in (self.database, self.report):
            self.store.retire(job.rule, but=job.name)
        latest = self._latest()
        if self.pending or not latest.agrees_with(self.store.latest()):
            self.store.remember(latest)
        self.is_ordered = True

    def _latest(self) -> Latest:
        path = self.study.path
        problems = {one.subject.key: one.subject.settings for one in self.study.conditions}.values()
        kinds = [*problems, *(one.method for one in self.study.conditions)]
        files = {file for kind in kinds for file in kind.files(path.parent)}
        files |= {file for kind in kinds for part in kind.parts for file in part.files}
        inputs = {os.path.relpath(file, path.parent): file_digest(file) for file in sorted(files)}
        owner = Owner.of(path, self.store.results)
        return Latest(str(path), self.database.name, self.report.name, owner, inputs)

    def _banks(self) -> list[Need]:
        subjects = {condition.subject.key: condition.subject for condition in self.study.conditions}
        seed, replicates = self.study.settings.seed, self.study.settings.replicates
        return [
            Need(
                subject.bank_key(seed),
                subject,
                None,
                replicates if subject.settings.varies else 1,
                subject.settings.survey_cost(subject.shape),
            )
            for subject in subjects.values()
            if subject.is_landscape
        ]

    def _computations(self) -> list[Need]:
        conditions = dict(zip(self.keys, self.study.conditions, strict=True))
        replicates = self.study.settings.replicates
        return [
            Need(
                key,
                one.subject,
                one,
                replicates,
                costs.run_cost(one),
                one.computed.model_dump(),
                costs.piece_cost(one),
            )
            for key, one in conditions.items()
        ]

    def _fill(self, rule: str, needs: list[Need]) -> None:
        stored, missing = defaultdict(list), defaultdict(list)
        for piece in self._stored[rule]:
            if piece.job not in self._damaged:
                stored[piece.key].append(piece)
        runners: dict[tuple[str, range], str] = {}
        for need in needs:
            if rule in self.repeat:
                self._superseded |= {
                    old.job for old in stored.pop(need.key, ()) if old.stop <= need.replicates
                }
            self.pieces[need.key], gaps = cover(need.replicates, stored[need.key])
            for gap in gaps:
                place = need.subject.key, gap
                # A survey joins any runs on the same landscapes.
                runners[place] = need.condition.method.runner if need.condition else runners.get(place, BANK)
                missing[need.subject.key, runners[place], gap].append(need)
                self.runs_left += len(gap) * bool(need.condition)
        tasks = [Task(group, gap) for (_, _, gap), group in missing.items()]
        for job in pack(tasks, self._seconds_a_job(tasks, 1 if rule == BANK else 2)):
            self._add(rule, job)

    def _seconds_a_job(self, tasks: list[Task], rounds: int) -> float:
        seconds = sum(task.seconds for task in tasks if not task.alone)
        each = self.size.seconds_for(seconds, rounds)
        jobs = seconds / each + sum(len(task.needs) * len(task.replicates) for task in tasks if task.alone)
        memory = sum(task.memory for task in tasks) / TASK_BYTES
        if max(jobs, memory) > MAX_JOBS:
            raise InputError(
                f"{self.study.path}: needs about {max(jobs, memory):,.0f} jobs, and the limit is "
                f"{MAX_JOBS:,}. Lower replicates, leave out traces, or raise job_seconds"
            )
        return each * 1.001  # so that rounding leaves no crumb for one more job

    def _add(self, rule: str, tasks: list[Task]) -> None:
        held = [
            (need.key, task.replicates.start, task.replicates.stop) for task in tasks for need in task.needs
        ]
        name, described = f"{rule}/{digest(FORMAT, held)}", [self._describe(task) for task in tasks]
        for number, piece in enumerate(held):
            self.pieces[piece[0]].append(Piece(*piece, name, number))
        source = sorted(source_of(kind for task in tasks for kind in task.kinds))
        seconds = costs.START_SECONDS + sum(task.fixed_seconds + task.seconds for task in tasks)
        self.bytes_left += 2 * sum(task.disk for task in tasks)  # in Parquet, and again in the database
        problem = tasks[0].subject.settings
        workers = problem.workers if tasks[0].alone else 1
        memory = max(task.memory + task.subject.settings.working_bytes(task.subject.shape) for task in tasks)
        runs = sum(len(task.replicates) for task in tasks for need in task.needs if need.condition)
        landscapes = sum(len(task.replicates) for task in tasks)
        conditions = (need.condition for task in tasks for need in task.needs if need.condition)
        columns = (column for one in conditions for column in one.own_columns.items())
        self.pending[name] = Job(
            name,
            {
                "seed": self.study.settings.seed,
                "source": (source, source_digest(*source)),
                "tasks": described,
                "records": sorted({name for name, own in columns if own.role == "record"}),
            },
            sorted({piece.job for task in described for piece in task["banks"]}),
            f"simulating {runs:,} runs" if runs else f"surveying {landscapes:,} landscapes",
            seconds,
            costs.objective_minutes(tasks[0].seconds, tasks[0].subject)
            if tasks[0].alone
            else costs.minutes(seconds),
            costs.megabytes(memory) * workers,
            workers,
        )

    def _describe(self, task: Task) -> dict[str, Any]:
        subject, span, condition = task.subject, task.replicates, task.needs[0].condition
        banked = condition and subject.is_landscape and subject.settings.reads_extremes
        banks = self.pieces[subject.bank_key(self.study.settings.seed)] if banked else []
        return {
            "problem": subject.settings.model_dump(),
            "shape": subject.shape,
            "inputs": subject.inputs,
            "methods' inputs": [need.condition.inputs for need in task.needs if need.condition],
            "code": [code_of(kind) for kind in task.kinds],
            "replicates": (span.start, span.stop),
            "keys": [need.key for need in task.needs],
            "methods": [need.method for need in task.needs if need.method],
            "survey": task.needs[-1].condition is None,
            "banks": [piece for piece in banks if piece.start < span.stop and span.start < piece.stop],
        }

    def _database(self) -> Job:
        study, seed = self.study, self.study.settings.seed
        pieces = sorted(piece for own in self.pieces.values() for piece in own)
        work = {
            "study": study.settings.model_dump(include={"title", "description", "seed", "replicates"}),
            "conditions": [
                {
                    "key": key,
                    "bank": one.subject.bank_key(seed) if one.subject.is_landscape else None,
                    "settings": one.row,
                }
                for key, one in zip(self.keys, study.conditions, strict=True)
            ],
            "own_columns": {name: own for one in study.conditions for name, own in one.own_columns.items()},
            "pieces": pieces,
            "claims": study.claims,
        }
        rows = study.settings.replicates * len(set(self.keys))
        name = f"{DATABASE}/{digest(FORMAT, work, source_digest(*_DATABASE_SOURCE))}"
        needs = sorted({piece.job for piece in pieces})
        conditions = dict(zip(self.keys, study.conditions, strict=True))
        sizes = ((conditions[one.key], one.stop - one.start) for one in pieces if one.key in conditions)
        seconds = costs.database_seconds(sizes, len(needs))
        return self._whole_study_job(name, work, needs, f"loading {rows:,} runs", seconds)

    def _report(self) -> Job:
        study = self.study
        problems = {
            one.subject.key: one.subject.settings.model_dump()
            for one in study.conditions
            if not one.subject.is_landscape
        }
        work = {
            "figures": study.figures,
            "exhibits": study.exhibits,
            "problems": list(problems.values()),
        }
        source = source_digest("figures", "layout/figure_plans.py", "conditions/selecting.py")
        name = f"{FIGURES}/{digest(work, self.database.name, source)}"
        seconds = costs.report_seconds(study.conditions, study.settings.replicates, len(study.figures))
        label = "drawing the figures and the report"
        return self._whole_study_job(name, work, [self.database.name], label, seconds)

    def _whole_study_job(
        self, name: str, work: dict[str, Any], needs: list[str], label: str, seconds: float
    ) -> Job:
        megabytes = costs.whole_study_megabytes(len(self.study.conditions))
        return Job(name, work, needs, label, seconds, costs.minutes(seconds), megabytes)
