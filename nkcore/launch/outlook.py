"""One line on what a study still needs: runs, jobs, time and disk."""

from nkcore.study.plan import Plan


def _duration(seconds: float) -> str:
    if seconds < 300:
        return f"{seconds:,.0f} seconds"
    return f"{seconds / 60:,.0f} minutes" if seconds < 18_000 else f"{seconds / 3600:,.0f} hours"


def outlook(plan: Plan) -> str:
    study = plan.study
    conditions, replicates = len(study.conditions), study.settings.replicates
    size = f"{conditions:,} conditions x {replicates:,} replicates = {conditions * replicates:,} runs"
    if not plan.pending:
        return f"{study.name}: {size}. Up to date."
    time = _duration(sum(job.seconds for job in plan.pending.values()))
    guess = " (if your objective takes a second)" * any("space" in one.row for one in study.conditions)
    return (
        f"{study.name}: {size}. To compute: {plan.runs_left:,} distinct runs, in {len(plan.pending):,} jobs; "
        f"about {time} of CPU time{guess} and {3 + plan.bytes_left / 1e6:,.0f} MB of disk."
    )
