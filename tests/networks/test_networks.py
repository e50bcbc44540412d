from pathlib import Path

import networkx
import numpy as np
import pytest

from nkcore.api.arguments import condition_of
from nkcore.errors import InputError
from nkcore.hybrid.settings import HybridSettings
from nkcore.networks.families import family_degrees
from nkcore.networks.graphs import contacts_of
from nkcore.planning.libraries import deciding_versions
from nkcore.study.schema import read_study

SOCIAL = ("imitation", "sample", "network", "contacts", "rewiring", "both_ways")


def condition(**settings):
    return condition_of(None, "hybrid", {"n": 8, "k": 2, "imitation": "best"} | settings)


def lists(seed=0, **settings):
    one = condition(**settings)
    starts, targets = contacts_of(one.method, one.method.population_size, one.subject.folder, seed)
    assert starts.dtype == targets.dtype == np.int32
    return [part.tolist() for part in np.split(targets, starts[1:-1])]


@pytest.fixture
def edges(tmp_path):
    def write(text):
        (tmp_path / "Edges.csv").write_text(text)
        return tmp_path / "Edges.csv"

    return write


def test_rings_and_the_complete_network():
    assert lists(network="Directed-Ring", contacts=2, population_size=4) == [[1, 2], [2, 3], [0, 3], [0, 1]]
    ring = networkx.circulant_graph(50, [1, 2])
    assert lists(network="ring") == [sorted(ring[node]) for node in range(50)]
    assert lists(network="small world", rewiring=0) == lists(network="ring")
    assert contacts_of(condition().method, 50, None, 0) is None


@pytest.mark.parametrize("size, contacts", [(5, 4), (8, 4), (12, 10), (40, 4), (30, 14)])
@pytest.mark.parametrize("family", ["small_world", "random", "scale_free"])
def test_a_drawn_network_keeps_what_its_family_guarantees(family, size, contacts):
    rewiring = 0.9 if family == "small_world" else None
    settings = {"network": family, "population_size": size, "contacts": contacts, "rewiring": rewiring}
    degrees = family_degrees(family, size, contacts, rewiring)
    drawn = [lists(seed, **settings) for seed in range(8)]
    for one in drawn:
        graph = networkx.DiGraph(dict(enumerate(one)))
        assert networkx.is_strongly_connected(graph) and networkx.reciprocity(graph) == 1
        assert degrees.fewest <= min(map(len, one)) <= max(map(len, one)) <= degrees.most
        lacking = contacts // 2 * (contacts // 2 + 1) * (family == "scale_free")
        assert sum(map(len, one)) == size * contacts - lacking
    assert size == 5 or len(set(map(str, drawn))) > 1


def test_a_large_network_follows_from_its_seed():
    first, again, other = (lists(seed, network="random", population_size=1100) for seed in (1, 1, 2))
    assert first == again != other


def test_only_drawn_networks_depend_on_networkx():
    assert deciding_versions(condition(network="random")) == (networkx.__version__,)
    assert deciding_versions(condition(network="ring")) == ()


def test_a_grid_gives_each_setting_where_it_acts_and_survives_a_job(tmp_path, edges):
    edges("a,b\n" + "".join(f"{node},{(node + 1) % 50}\n" for node in range(50)))
    (tmp_path / "s.yaml").write_text(
        "sweeps:\n- problem: {kind: nk, n: 8, k: 2}\n"
        "  method: {kind: hybrid, imitation: [none, best], sample: 2,"
        " network: [complete, RING, small-world, Edges.csv], contacts: 6, rewiring: 0.5, both_ways: true}"
    )
    conditions = read_study(tmp_path / "s.yaml").conditions
    assert [tuple(one.row[key] for key in SOCIAL) for one in conditions] == [
        ("none", None, None, None, None, None),
        ("best", 2, "complete", None, None, None),
        ("best", 2, "ring", 6, None, None),
        ("best", 2, "small_world", 6, 0.5, None),
        ("best", 2, "Edges.csv", None, None, True),
    ]
    for one in conditions:
        dumped = one.method.model_dump()
        assert (
            HybridSettings.parse(dumped).fitted(one.subject.settings, one.subject.shape).model_dump()
            == dumped
        )
    before = [one.key(0) for one in conditions]
    edges("a,b\n" + "".join(f"{node},{(node + 3) % 50}\n" for node in range(50)))
    after = [one.key(0) for one in read_study(tmp_path / "s.yaml").conditions]
    assert [old == new for old, new in zip(before, after, strict=True)] == [True] * 4 + [False]


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"imitation": "none", "sample": 3}, "sample: has no effect with imitation: none"),
        ({"imitation": "none", "contacts": 4}, "contacts: has no effect with imitation: none"),
        ({"contacts": 4}, "contacts: has no effect with network: complete"),
        ({"network": "ring", "rewiring": 0}, "rewiring: has no effect with network: ring"),
        ({"network": "ring", "both_ways": True}, "it needs a file of edges"),
        ({"network": "smallworld"}, "no file smallworld.*Did you mean small_world"),
        ({"network": 3}, "network: must be complete"),
        ({"sample": 50}, "each individual has only 49 contacts"),
        ({"network": "small_world", "sample": 3}, "an individual can have only 2 contacts"),
        ({"network": "ring", "contacts": 3}, "must be even"),
        ({"network": "ring", "contacts": 50}, "less than population_size"),
        ({"network": "random", "contacts": 3, "population_size": 9}, "cannot both be odd"),
        ({"network": "ring", "contacts": 200, "population_size": 10_000}, "the limit is 1,000,000"),
        ({"imitation": "conformity", "population_size": 1002, "sample": "All"}, "no more than 1,000"),
        ({"population_size": 1}, "at least 2"),
    ],
)
def test_mistakes_in_settings(settings, message):
    with pytest.raises(InputError, match=message):
        condition(**settings)


@pytest.mark.parametrize(
    "text",
    [
        "learner,contact\n2,9\n2,10\n9,10\n10,2\n",
        "My network\n\nFrom;To;Weight\n10;2;0,5\n\n9;10.0;1\n2;10;1\n2;9;1\n2;9;1\n9;9;1\n;;\n",
        ",who,whom\n0,Ann,Bo\n1,Ann,Cy D\n2,Bo,Cy D\n3,Cy D,Ann\n",
        "# made by a script\nu v\n2 9\n2 10\n9 10\n10 2\n",
    ],
)
def test_a_file_however_it_is_saved(edges, text):
    assert lists(network=edges(text), population_size=3) == [[1, 2], [2], [0]]


def test_edges_both_ways_and_a_node_that_learns_alone(edges):
    assert lists(network=edges("a,b\n1,2\n2,3\n"), population_size=3, both_ways=True) == [[1], [0, 2], [1]]
    assert lists(network=edges("a,b\n1,2\n2,3\n3,3\n"), population_size=3) == [[1], [2], []]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "the file is empty"),
        ("1,2\n2,3\n3,1\n", "no header.*'learner,contact'"),
        ("x,y\ny,z\nz,x\n", "names a node"),
        ("a,b\n1,2\n2,\n3,1\n", "'b' is blank on line 3"),
        ("a,b\n1,2\n2,3\n", r"looks at nobody on line 3 \('3'\).*both_ways"),
        ("id,source,target\n1,1,2\n2,2,3\n3,3,1\n", "Put source and target first"),
        ("a,b\n1,2\n2,1\n", "population_size: is 3, but .*Edges.csv has 2 nodes"),
        ("a,b\nx,y\nx,z\ny,z\nz,x\nz,y\n", "sample: is 2, but node 'y' of .*Edges.csv has only 1 contact\\."),
    ],
)
def test_mistakes_in_a_file(edges, text, message):
    with pytest.raises(InputError, match=message):
        condition(network=edges(text), population_size=3, sample=2)


def test_the_manual_s_example_has_seven_conditions(tmp_path):
    page = (Path(__file__).parents[2] / "docs/networks.md").read_text()
    (tmp_path / "s.yaml").write_text(page.split("```yaml")[1].split("```")[0])
    assert len(read_study(tmp_path / "s.yaml").conditions) == 7
