"""Replays, chosen starts, and fitness of arrays."""

import numpy as np
import pytest
from hypothesis import given, settings

import nkcore
from tests.hybrid.test_simulation import METHODS


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(METHODS)
@pytest.mark.parametrize("problem", [{"n": 9, "k": 3}, {"n": 40, "k": 2}], ids=str)
def test_a_replay_is_the_run(problem, method):
    method = {key: value for key, value in method.items() if key not in ("traces", "measures")}
    simulation = nkcore.simulate(**problem, **method, replicates=2, seed=4, traces=True, measures=True)
    run = nkcore.replay(**problem, **method, replicate=1, seed=4)
    np.testing.assert_equal(run.run, {name: simulation.runs[name][1] for name in run.run})
    alive, traces = ~np.isnan(run.fitness), simulation.traces
    assert (np.nanmax(run.fitness[1:], axis=1) == traces["best"][1]).all()
    landscape = nkcore.landscape(**problem, seed=4, replicate=1)
    assert (landscape.fitness(run.phenotypes)[alive] == run.fitness[alive]).all()
    distances = (run.genotypes != run.phenotypes).sum(axis=(1, 2)) / alive.sum(axis=1)
    np.testing.assert_allclose(distances[1:], traces["learned_distance"][1])
    assert (np.diff(run.generation) == (run.parents[1:, 0, 0] >= 0)).all() and run.generation[0] == 1


@pytest.mark.parametrize("parents", [1, 2, 3])
@pytest.mark.parametrize("inheritance", ["darwinian", "lamarckian"])
def test_every_allele_comes_from_a_parent(parents, inheritance):
    run = nkcore.replay(n=40, k=2, schedule="1:3", mutation_rate=0, parents=parents, inheritance=inheritance)
    passed = run.genotypes if inheritance == "darwinian" else run.phenotypes
    assert (run.parents[[0, 1, 3, 5]] == -1).all()
    for event in (2, 4, 6):
        elite, children = np.split(run.parents[event], [5])
        assert elite[:, 0].tolist() == np.argsort(-run.fitness[event - 1], kind="stable")[:5].tolist()
        assert (elite[:, 1:] == -1).all() and (
            run.genotypes[event, :5] == passed[event - 1, elite[:, 0]]
        ).all()
        assert (passed[event - 1, children] == run.genotypes[event, 5:, None]).any(axis=1).all()


@pytest.mark.parametrize(
    "start",
    [["0011", "1111", "0100"], np.array([[0, 0, 1, 1], [1, 1, 1, 1], [0, 1, 0, 0]])],
    ids=["text", "array"],
)
def test_starts_fill_the_first_population_in_turn(start):
    first = nkcore.replay(n=4, k=1, population_size=11, start=start).genotypes[0]
    assert first.tolist() == ([[0, 0, 1, 1], [1, 1, 1, 1], [0, 1, 0, 0]] * 4)[:11]
    assert (nkcore.replay(n=4, k=1, start=start[0]).genotypes[0] == [0, 0, 1, 1]).all()


def test_starts_on_a_measured_landscape(tmp_path):
    (tmp_path / "t.csv").write_text("genotype,fitness\nAKC,1\nAKG,2\nTKG,3\n")
    run = nkcore.replay(path=tmp_path / "t.csv", start="AKG", schedule="1:0")
    assert run.alphabets == [["A", "T"], ["C", "G"]] and run.fitness[:, 0].tolist() == [2, 3]
    for start in ("TKC", "ARG", "AK"):
        with pytest.raises(nkcore.InputError, match=f"start: '{start}' is not"):
            nkcore.replay(path=tmp_path / "t.csv", start=start)


@pytest.mark.parametrize("start", ["011", "0121", ["0110"] * 51, [], 0.5])
def test_bad_starts(start):
    with pytest.raises(nkcore.InputError, match=r"^start: "):
        nkcore.simulate(n=4, k=1, start=start)


def test_fitness_of_arrays():
    landscape = nkcore.landscape(n=4, k=1)
    values = landscape.fitness(["0110", "1000"])
    assert (
        landscape.fitness(np.array([0, 1, 1, 0]))
        == landscape.fitness([False, True, True, False])
        == values[0]
    )
    assert landscape.fitness(np.array([[[0, 1, 1, 0], [1, 0, 0, 0]]] * 3)).tolist() == [values.tolist()] * 3
    assert landscape.fitness(np.array(["0110", "1000"])).tolist() == values.tolist()
    assert landscape.fitness(np.zeros((0, 4), int)).shape == (0,)
    for wrong in (
        [0, 1, 2, 0],
        [0, 1, 256, 0],
        [0, 1, 0.5, 0],
        [0, 1, 1],
        [[0, 1, 1, 0], [1]],
        [0, 1, -1, 0],
    ):
        with pytest.raises(nkcore.InputError, match="allele numbers"):
            landscape.fitness(wrong)
