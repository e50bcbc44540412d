import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nkcore
from tests.reference import tables, worlds


def assert_statistics(path, rows, values):
    facts = nkcore.landscape(path=tables.write(path, rows, values)).statistics()
    expected = worlds.statistics(rows, values)
    assert {name: getattr(facts, name) for name in expected} == pytest.approx(expected, abs=1e-9)
    assert values[tables.letters(rows).index(facts.optimum)] == facts.optimum_fitness == values.max()


@pytest.mark.parametrize("shape", tables.SHAPES)
def test_look_ups_and_statistics_in_each_form(tmp_path, shape):
    rows, values = tables.made_up(shape)
    assert_statistics(tmp_path / "t.csv", rows, values)
    landscape = nkcore.landscape(path=tmp_path / "t.csv")
    assert ("direct" in shape) == bool(len(landscape.surface.index.slot_keys))
    assert f" {1 << landscape.shift} bit" in shape and (
        landscape.words == 1 or f"{landscape.words} words" in shape
    )
    known, others = dict(zip(tables.letters(rows), values, strict=True)), rows.copy()
    others[:, -1] = rows[::-1, -1]
    for genotypes in map(tables.letters, (rows, others)):
        np.testing.assert_array_equal(
            landscape.fitness(genotypes), [known.get(one, np.nan) for one in genotypes]
        )


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.dictionaries(st.tuples(*[st.integers(0, 2)] * 3), st.integers(-2, 2), min_size=2))
def test_statistics_of_sparse_tables_with_ties(tmp_path_factory, table):
    rows = np.array([np.unique(column, return_inverse=True)[1] for column in np.array(list(table)).T]).T
    assert_statistics(tmp_path_factory.mktemp("table") / "t.csv", rows, np.array(list(table.values()), float))


def test_constant_sites_and_alleles_of_several_letters(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "pos1,pos2,pos3,fitness\nAla,Gly,é,1\nSer,Gly,é,3\nSer,Gly,del,2\n"
    )
    landscape = nkcore.landscape(path=path, normalise=True, exponent=2)
    np.testing.assert_array_equal(
        landscape.fitness(["Ala-Gly-é", "Ser-Gly-del", "Ala-Gly-del"]), [0, 0.25, np.nan]
    )
    for method in ("hybrid", "ga"):
        assert set(
            nkcore.simulate(path=path, method=method, budget=60, replicates=2).runs["best_solution"]
        ) == {"Ser-Gly-é"}


def test_a_site_with_the_most_alleles(tmp_path):
    lines = [f"a{first},b{second},{first * second}\n" for first in range(255) for second in range(3)]
    (path := tmp_path / "t.csv").write_text("pos1,pos2,fitness\n" + "".join(lines))
    assert nkcore.landscape(path=path).statistics().local_optima == 1
    runs = nkcore.simulate(path=path, schedule="3:0", population_size=1, replicates=50).runs
    assert set(runs["best_solution"]) == {"a254-b2"}


def test_starts_are_uniform_over_measured_genotypes(tmp_path):
    path = tables.write(tmp_path / "t.csv", [[0, 0], [0, 1], [0, 2], [1, 0]], range(4))
    starts = nkcore.simulate(path=path, budget=1, replicates=4000).runs["best_ever"]
    assert np.bincount(starts.astype(int)) == pytest.approx([1000] * 4, abs=90)


def test_a_genotype_with_an_allele_that_was_never_measured_is_unmeasured(tmp_path):
    (path := tmp_path / "t.csv").write_text("genotype,fitness\n010,1.5\n000,-0.2\n011,\n110,0.7\n")
    landscape = nkcore.landscape(path=path)
    np.testing.assert_array_equal(landscape.fitness(["011", "210", "010"]), [np.nan, np.nan, 1.5])
    for genotype in ("01", [0, 1, 0]):
        with pytest.raises(nkcore.InputError, match="a genotype"):
            landscape.fitness([genotype])


def test_one_genotype_is_no_landscape(tmp_path):
    (path := tmp_path / "t.csv").write_text("genotype,fitness\n01,1\n11,\n")
    for function in (nkcore.landscape, nkcore.simulate):
        with pytest.raises(nkcore.InputError, match=r"t\.csv: .* at least two measured genotypes"):
            function(path=path)


def test_the_columns_read_are_shown_and_recorded(tmp_path):
    (path := tmp_path / "t.csv").write_text("bits,growth rate\n00,0.5\n01,1\n01,2\n")
    landscape = nkcore.landscape(path=path, average_repeats=True)
    assert "genotypes from 'bits', fitness from 'growth rate', repeats averaged" in repr(landscape)
    simulation = nkcore.simulate(path=path, average_repeats=True, fitness_column=2, replicates=2)
    for recorded in (landscape.settings.model_dump(), simulation.settings):
        assert (recorded["genotype_column"], recorded["fitness_column"]) == ("bits", "growth rate")
    assert simulation.peak_best == 1.5
