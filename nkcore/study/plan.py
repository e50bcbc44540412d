"""From a study and what is already computed, to the jobs that are left."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from nkcore.digests import digest, source_digest
from nkcore.errors import InputError
from nkcore.landscapes.settings import FileSettings, NKSettings
from nkcore.problems.objective_settings import ObjectiveSettings
from nkcore.study import costs
from nkcore.study.conditions import ENGINES, Condition, Subject, engine_digest
from nkcore.study.jobs import BANK, DATABASE, FIGURES, FORMAT, SIMULATE, Job, Piece, Store
from nkcore.study.schema import Study

MAX_JOBS = 100_000
TASK_BYTES = 2.5e8
BASE_MEGABYTES = 500


class Need(NamedTuple):
    """A bank or computation that the study needs for so many replicates."""

    key: str
    subject: Subject
    condition: Condition | None
    replicates: int
    cost: costs.Cost


class Task(NamedTuple):
    """Needs of one problem over one range, which share its landscapes."""

    needs: list[Need]
    replicates: range

    @property
    def subject(self) -> Subject:
        return self.needs[0].subject

    @property
    def seconds(self) -> float:
        shared = costs.landscape_seconds(self.subject) if self.needs[0].condition else 0
        return len(self.replicates) * (shared + sum(need.cost.seconds for need in self.needs))

    @property
    def memory(self) -> float:
        curves = sum(costs.piece_bytes(need.condition) for need in self.needs if need.condition)
        return curves + len(self.replicates) * sum(need.cost.memory for need in self.needs)

    @property
    def alone(self) -> bool:
        """A user's objective takes an unknown time, so each of its runs is a job."""
        return isinstance(self.subject.settings, ObjectiveSettings)


def cover(replicates: int, pieces: Iterable[Piece]) -> tuple[list[Piece], list[range]]:
    """Pieces that do not overlap and lie within the replicates, and the ranges that they leave."""
    used, gaps, done = [], [], 0
    for piece in sorted(pieces, key=lambda piece: (piece.start, -piece.stop, piece.job)):
        if done <= piece.start and piece.stop <= replicates:
            gaps.append(range(done, piece.start))
            used.append(piece)
            done = piece.stop
    return used, [gap for gap in (*gaps, range(done, replicates)) if gap]


def _pack(tasks: Iterable[Task], seconds: float) -> Iterator[list[Task]]:
    """Cut and gather tasks into jobs of about so many seconds, with no task too large for memory."""
    job: list[Task] = []
    room, stack = seconds, list(tasks)[::-1]
    while stack:
        task = stack.pop()
        one = task._replace(replicates=task.replicates[:1])
        if len(task.needs) > 1 and (one.seconds > seconds or one.memory > TASK_BYTES / 2 or task.alone):
            half = len(task.needs) // 2
            stack += [task._replace(needs=task.needs[half:]), task._replace(needs=task.needs[:half])]
            continue
        most = 1 if task.alone else max(1, int(TASK_BYTES / sum(need.cost.memory for need in task.needs)))
        each, left = one.seconds, task.replicates
        while left:
            count = min(most, math.ceil(room / each))
            job.append(task._replace(replicates=left[:count]))
            room, left = room - each * len(left[:count]), left[count:]
            if room <= 0 or task.alone:
                yield job
                job, room = [], seconds
    if job:
        yield job


@dataclass
class Plan:
    study: Study
    store: Store
    cores: int = 1
    job_seconds: float | None = None  # by default, a few jobs for each core

    def __post_init__(self) -> None:
        self.pending: dict[str, Job] = {}
        self.pieces: dict[str, list[Piece]] = defaultdict(list)  # by key, finished or pending
        self.runs_left, self.bytes_left = 0, 0.0
        self.keys = [condition.key(self.study.settings.seed) for condition in self.study.conditions]
        self._fill(BANK, self._banks())
        self._fill(SIMULATE, self._computations())
        self.database = self._database()
        self.report = self._report()
        # A new database gets a new report, and so does one that had to be built again.
        if self.pending or not self.store.receipt(self.database.name):
            self.pending[self.database.name] = self.database
        if self.pending or not self.store.receipt(self.report.name):
            self.pending[self.report.name] = self.report

    def _banks(self) -> list[Need]:
        subjects = {condition.subject.key: condition.subject for condition in self.study.conditions}
        seed, replicates = self.study.settings.seed, self.study.settings.replicates
        return [
            Need(
                subject.bank_key(seed),
                subject,
                None,
                1 if isinstance(subject.settings, FileSettings) else replicates,
                costs.bank_cost(subject),
            )
            for subject in subjects.values()
            if subject.is_landscape
        ]

    def _computations(self) -> list[Need]:
        conditions = dict(zip(self.keys, self.study.conditions, strict=True))
        replicates = self.study.settings.replicates
        return [
            Need(key, one.subject, one, replicates, costs.run_cost(one)) for key, one in conditions.items()
        ]

    def _fill(self, rule: str, needs: list[Need]) -> None:
        stored, missing = defaultdict(list), defaultdict(list)
        for piece in self.store.pieces(rule):
            stored[piece.key].append(piece)
        for need in needs:
            self.pieces[need.key], gaps = cover(need.replicates, stored[need.key])
            for gap in gaps:
                missing[need.subject.key, need.condition and need.condition.engine, gap].append(need)
                self.runs_left += len(gap) * (rule == SIMULATE)
                self.bytes_left += 2 * len(gap) * need.cost.disk
        tasks = [Task(group, gap) for (_, _, gap), group in missing.items()]
        for job in _pack(tasks, self._seconds_a_job(tasks, 1 if rule == BANK else 3)):
            self._add(rule, job)

    def _seconds_a_job(self, tasks: list[Task], jobs_a_core: int) -> float:
        seconds = sum(task.seconds for task in tasks if not task.alone)
        each = self.job_seconds or min(60, max(2, seconds / (jobs_a_core * self.cores)))
        each = max(each, seconds / 5000) if self.job_seconds is None else each
        jobs = seconds / each + sum(len(task.needs) * len(task.replicates) for task in tasks if task.alone)
        memory = sum(task.memory for task in tasks) / TASK_BYTES
        if max(jobs, memory) > MAX_JOBS:
            raise InputError(
                f"{self.study.path}: needs about {max(jobs, memory):,.0f} jobs ({seconds / 3600:,.0f} CPU hours), and the limit "
                f"is {MAX_JOBS:,}. Lower replicates, leave out traces, or raise job_seconds"
            )
        return each * 1.001  # so that rounding leaves no crumb for one more job

    def _add(self, rule: str, tasks: list[Task]) -> None:
        held = [
            (need.key, task.replicates.start, task.replicates.stop) for task in tasks for need in task.needs
        ]
        name, described = f"{rule}/{digest(FORMAT, held)}", [self._describe(task) for task in tasks]
        for number, piece in enumerate(held):
            self.pieces[piece[0]].append(Piece(*piece, name, number))
        engines = {
            engine: engine_digest(engine)
            for engine in ENGINES
            if any(one["engine"] == engine for one in described)
        }
        count = sum(stop - start for _, start, stop in held)
        self.pending[name] = Job(
            name,
            {
                "seed": self.study.settings.seed,
                "folder": str(self.study.path.parent),
                "engines": engines,
                "tasks": described,
            },
            sorted({piece.job for task in described for piece in task["banks"]}),
            f"{count:,} {'landscapes' if rule == BANK else 'runs'}",
            sum(task.seconds for task in tasks),
            BASE_MEGABYTES
            + int(max(task.memory + costs.working_bytes(task.subject) for task in tasks) / 1e6),
            getattr(tasks[0].subject.settings, "workers", 1),
        )

    def _describe(self, task: Task) -> dict[str, Any]:
        subject, span, conditions = (
            task.subject,
            task.replicates,
            [need.condition for need in task.needs if need.condition],
        )
        banked = conditions and isinstance(subject.settings, NKSettings)
        banks = self.pieces[subject.bank_key(self.study.settings.seed)] if banked else []
        return {
            "engine": conditions[0].engine if conditions else BANK,
            "problem": subject.settings.model_dump(),
            "shape": subject.shape,
            "inputs": subject.inputs,
            "replicates": (span.start, span.stop),
            "keys": [need.key for need in task.needs],
            "methods": [condition.computed.model_dump() for condition in conditions],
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
            "pieces": pieces,
        }
        rows = study.settings.replicates * len(set(self.keys))
        name = f"{DATABASE}/{digest(FORMAT, work, source_digest('store', 'intervals.py', 'study/kinds.py'))}"
        needs = sorted({piece.job for piece in pieces})
        return Job(name, work, needs, f"{rows:,} runs", 2 + 2e-6 * rows + 2e-3 * len(needs), 2000)

    def _report(self) -> Job:
        study = self.study
        problems = {
            one.subject.key: one.subject.settings.model_dump()
            for one in study.conditions
            if not one.subject.is_landscape
        }
        work = {
            "figures": study.figures,
            "analysis": study.settings.analysis,
            "problems": list(problems.values()),
        }
        name = (
            f"{FIGURES}/{digest(work, self.database.name, source_digest('figures', 'study/figure_plans.py'))}"
        )
        return Job(
            name, work, [self.database.name], f"{len(study.figures)} figures", 3 + len(study.figures), 2000
        )
