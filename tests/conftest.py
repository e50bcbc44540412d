import contextlib
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def run_study(tmp_path_factory):
    """Do a study's jobs in this process, and return its results folder."""
    from nkcore.figures.render import render
    from nkcore.jobs.folders import Store
    from nkcore.planning.packing import JobSize
    from nkcore.planning.plan import Plan
    from nkcore.running.compute import compute
    from nkcore.store.database import build_database
    from nkcore.study.schema import read_study

    def run(study, replicates=None, figures=False, job_seconds=None):
        folder = tmp_path_factory.mktemp("study")
        if not isinstance(study, Path):
            (folder / "study.yaml").write_text(study)
            study = folder / "study.yaml"
        with contextlib.chdir(folder):
            store = Store(Path("results") / study.stem)
            plan = Plan(read_study(study, replicates), store, JobSize(seconds=job_seconds))
            plan.order()
            for job in plan.pending.values():
                if job.rule != "figures" or figures:
                    {"database": build_database, "figures": render}.get(job.rule, compute)(
                        store, store.job(job.name)
                    )
        return folder / store.results

    return run


@pytest.fixture(scope="session")
def small_paper(run_study):
    from nkcore.study.bundled import bundled_studies

    return run_study(bundled_studies()["todd2020"], replicates=40, figures=True, job_seconds=0.1)
