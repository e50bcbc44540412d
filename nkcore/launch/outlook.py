"""The tables that a study reads, and one line on what it still needs: runs, jobs, time and disk."""

from nkcore.planning.plan import Plan


def _so_many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _duration(seconds: float) -> str:
    if seconds < 300:
        return f"{seconds:,.0f} seconds"
    return f"{seconds / 60:,.0f} minutes" if seconds < 18_000 else f"{seconds / 3600:,.0f} hours"


def outlook(plan: Plan) -> str:
    problems = (condition.subject.settings for condition in plan.study.conditions)
    tables = dict.fromkeys(problem.reading for problem in problems if problem.reading)
    return "\n".join([*(f"Reading {table}." for table in tables), _needs(plan)])


def _needs(plan: Plan) -> str:
    study = plan.study
    conditions, replicates = len(study.conditions), study.settings.replicates
    size = f"{_so_many(conditions, 'condition')} x {_so_many(replicates, 'replicate')}"
    size += f" = {_so_many(conditions * replicates, 'run')}"
    if not plan.pending:
        return f"{study.name}: {size}. Up to date."
    time = _duration(sum(job.seconds for job in plan.pending.values()))
    users = any(one.subject.settings.is_costly for one in study.conditions)
    guess = " (if your objective takes a second)" * users
    return (
        f"{study.name}: {size}. To compute: {_so_many(plan.runs_left, 'distinct run')}, "
        f"in {_so_many(len(plan.pending), 'job')}; "
        f"about {time} of CPU time{guess} and {plan.bytes_left / 1e6:,.0f} MB of disk."
    )
