from types import SimpleNamespace

import altair as alt
import numpy as np
import pytest
import vl_convert

from nkcore.errors import InputError
from nkcore.figures import run_charts
from nkcore.figures.run_charts import allele_chart, lineage_chart


def made_up_run(alphabets, size=6, lifetime=1, generations=4, parents=2):
    """Fit individuals have more children, which copy their first parent and mutate."""
    rng, counts = np.random.default_rng(1), np.array(list(map(len, alphabets)))
    events = (lifetime + 1) * generations + 1
    genes = np.zeros((events, size, len(counts)), np.uint8)
    genes[0], lineage = rng.integers(counts, size=genes.shape[1:]), np.full((events, size, parents), -1)
    for event in range(1, events):
        genes[event] = genes[event - 1]
        if not event % (lifetime + 1):
            lineage[event] = rng.choice(np.argsort(genes[event].sum(axis=1))[size // 3 :], (size, parents))
            changed = rng.random(genes.shape[1:]) < 0.2 / len(counts)
            genes[event] = (genes[event][lineage[event, :, 0]] + changed) % counts
    fitness = genes.sum(axis=2) + np.arange(events)[:, None] / 100
    flipped = (counts - 1).astype(np.uint8) - genes
    return SimpleNamespace(
        genotypes=genes, phenotypes=flipped, fitness=fitness, parents=lineage, alphabets=alphabets
    )


def said(chart):
    return " ".join([chart.title.text, *chart.title.subtitle])


@pytest.mark.parametrize("alphabets", [["01"] * 3, ["ACGT"] * 5, ["ABCDE", "K", "AF"]])
@pytest.mark.parametrize("of", ["genotypes", "phenotypes"])
def test_each_cell_is_the_share_of_those_born(alphabets, of):
    run = made_up_run(alphabets)
    run.fitness[-1, 4:] = np.nan
    cells = allele_chart(run, of).datasets["cells"]
    assert len(cells) == 9 * {3: 3 if alphabets[0] == "01" else 7, 5: 20}[len(alphabets)]
    for cell in cells:
        genes = getattr(run, of)[cell["first"], : 4 if cell["first"] == 8 else 6, cell["site"]]
        allele = alphabets[cell["site"]].index(cell["allele"])
        assert cell["share"] == pytest.approx(np.mean(genes == allele), abs=1e-4)


def test_a_large_run_is_averaged_and_says_so(monkeypatch):
    for name, limit in (("MAX_CELLS", 24), ("MAX_ROWS", 4), ("MAX_PANELS", 2)):
        monkeypatch.setattr(run_charts, name, limit)
    run = made_up_run(["abc"] * 7)
    chart = allele_chart(run)
    assert all(words in said(chart) for words in ("4 of 7 sites", "2 of 3 alleles", "up to 3 events"))
    assert len(chart.datasets["cells"]) == 24
    for cell in chart.datasets["cells"]:
        genes = run.genotypes[cell["first"] : cell["last"] + 1, :, cell["site"]]
        assert cell["share"] == pytest.approx(np.mean(genes == "abc".index(cell["allele"])), abs=1e-4)


def ancestors_of_the_last(run, living):
    found = {(5, one) for one in living}
    for generation in (5, 4, 3, 2):
        children = [one for own, one in found if own == generation]
        found |= {(generation - 1, parent) for parent in run.parents[2 * generation - 2, children].ravel()}
    return found


def test_lines_join_children_to_parents_and_ancestors_stand_out():
    run = made_up_run(["01"] * 8)
    run.fitness[-1, 2:] = np.nan
    chart = lineage_chart(run)
    dots = {(dot["generation"], dot["individual"]): dot for dot in chart.datasets["dots"]}
    assert len(dots) == 26 and "has not finished learning" in said(chart)
    assert {key for key, dot in dots.items() if dot["ancestor"]} == ancestors_of_the_last(run, (0, 1))
    assert all(dot["fitness"] == run.fitness[min(2 * at - 1, 8), one] for (at, one), dot in dots.items())
    assert {(line["generation"], line["rank"], line["parent"]) for line in chart.datasets["lines"]} == {
        (at, dot["rank"], dots[at - 1, parent]["rank"])
        for (at, one), dot in dots.items()
        if at > 1
        for parent in run.parents[2 * at - 2, one]
    }


def test_a_sample_of_a_large_population_keeps_its_few_ancestors(monkeypatch):
    monkeypatch.setattr(run_charts, "MAX_DOTS", 40)
    monkeypatch.setattr(run_charts, "MAX_GENERATIONS", 4)
    run = made_up_run(["01"] * 8, size=60, parents=1)
    run.fitness[-1, 3:] = np.nan
    chart = lineage_chart(run, first=1)
    drawn = {(dot["generation"], dot["individual"]) for dot in chart.datasets["dots"] if dot["ancestor"]}
    assert drawn == {key for key in ancestors_of_the_last(run, range(3)) if key[0] < 5}
    assert "generations 1 to 4 of 5" in said(chart) and "at most 5 ancestors" in said(chart)


def test_the_charts_render_whatever_altairs_limit_on_rows():
    run = made_up_run(["ACGT"] * 2, generations=1)
    with alt.data_transformers.enable("default", max_rows=1):
        assert "Site 1" in vl_convert.vegalite_to_svg(allele_chart(run).to_dict())
        assert "Adult fitness" in vl_convert.vegalite_to_svg(lineage_chart(run).to_dict())


def test_wrong_arguments_are_named():
    with pytest.raises(InputError, match="of: must be genotypes or phenotypes"):
        allele_chart(made_up_run(["01"]), "fitness")
    with pytest.raises(InputError, match="first: must be a generation from 1 to 5"):
        lineage_chart(made_up_run(["01"]), first=6)
