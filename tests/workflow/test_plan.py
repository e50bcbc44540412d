"""Job sizes and what jobs ask of a scheduler."""

from itertools import combinations, pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nkcore.errors import InputError
from nkcore.jobs.folders import Piece, Store
from nkcore.launch.outlook import outlook
from nkcore.launch.rules import JobRule
from nkcore.planning.packing import JobSize, cover
from nkcore.planning.plan import Plan
from nkcore.study.bundled import find_study
from nkcore.study.schema import read_study
from tests.workflow.folder import sweep

pytestmark = pytest.mark.slow


def paper(tmp_path, replicates, **size):
    return Plan(read_study(find_study("todd2020"), replicates), Store(tmp_path), JobSize(**size))


def simulations(plan):
    return [job for job in plan.pending.values() if job.rule == "simulate"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(1, 15), st.lists(st.tuples(st.integers(0, 12), st.integers(1, 6)), max_size=7))
def test_cover_reuses_as_much_as_any_choice_could(replicates, spans):
    pieces = [Piece("key", start, start + size, str(at), 0) for at, (start, size) in enumerate(spans)]
    used, gaps = cover(replicates, pieces)
    ranges = [*gaps, *(range(piece.start, piece.stop) for piece in used)]
    assert sorted(at for span in ranges for at in span) == list(range(replicates))
    within = sorted(piece for piece in pieces if piece.stop <= replicates)
    best = max(
        sum(piece.stop - piece.start for piece in choice)
        for count in range(len(within) + 1)
        for choice in combinations(within, count)
        if all(first.stop <= second.start for first, second in pairwise(choice))
    )
    assert replicates - sum(map(len, gaps)) == best


def test_small_work_is_one_job_of_each_kind_on_a_cluster(tmp_path):
    assert len(paper(tmp_path, 1000, at_once=100, cluster=True).pending) == 3


def test_a_large_study_fills_the_cluster_with_jobs_that_fit(tmp_path):
    jobs = simulations(paper(tmp_path, 2_000_000, at_once=10, cluster=True))
    assert len(jobs) >= 10
    assert all(job.seconds > 290 for job in jobs[:-1])
    assert all(job.megabytes <= 2000 and 60 * job.minutes > 3 * job.seconds for job in jobs)


def test_users_set_the_size(tmp_path):
    jobs = simulations(paper(tmp_path, 50_000, at_once=100, cluster=True, seconds=20))
    assert len(jobs) > 5 and all(job.seconds == pytest.approx(20, rel=0.05) for job in jobs[:-1])


def test_too_many_jobs_are_refused_before_any_is_planned(tmp_path):
    with pytest.raises(InputError, match=r"the limit is 100,000.*job_seconds"):
        paper(tmp_path, 1_000_000, seconds=1e-3)


def test_each_retry_asks_for_twice_as_much(folder):
    [job] = simulations(folder.plan())
    rule, wildcards = JobRule("simulate", lambda *_: job), SimpleNamespace(study="study", job="0")
    assert [rule.megabytes(wildcards, attempt) / job.megabytes for attempt in (1, 2, 3)] == [1, 2, 4]
    assert [rule.minutes(wildcards, attempt) / job.minutes for attempt in (1, 2, 3)] == [1, 2, 4]


@pytest.mark.parametrize(
    "study",
    [{"replicates": 30_000}, {"replicates": 2, "sweeps": [sweep(schedule=["0:100000", "4:20000"])]}],
    ids=["many runs", "long runs"],
)
def test_the_estimate_of_disk_is_within_a_factor_of_two(folder, study):
    plan = folder.edit(**study).compute()
    used = sum(path.stat().st_size for path in folder.results.rglob("*") if path.is_file())
    assert 0.5 < float(outlook(plan).split()[-4]) * 1e6 / used < 2


def test_estimates_count_each_condition_and_the_search_of_a_sparse_table(folder):
    """A condition's piece takes about 0.8 ms, and a repair on 240 sites at least 0.3 ms."""
    many = folder.edit(replicates=1, sweeps=[sweep(population_size="2..501")]).plan()
    assert sum(job.seconds for job in simulations(many)) > 2000 * 0.8e-3 / 3
    rows = "".join(f"{'0' * at}1{'0' * (239 - at)},{at}\n" for at in range(240))
    (folder.path / "t.csv").write_text("genotype,fitness\n" + rows)
    sparse = {"problem": {"kind": "file", "path": "t.csv"}, "method": {"kind": "ga", "budget": 100_000}}
    assert sum(job.seconds for job in simulations(folder.edit(sweeps=[sparse]).plan())) > 100_000 * 0.3e-3 / 3
