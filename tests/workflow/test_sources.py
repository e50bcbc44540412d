"""Each kind's `source`, held against what its code imports. A file left out would leave results stale."""

import grimp
import pytest

from nkcore.conditions.condition import source_of
from nkcore.conditions.kinds import METHODS, PROBLEMS
from nkcore.digests import PACKAGE
from nkcore.hybrid.settings import HybridSettings
from nkcore.landscapes.custom.settings import CustomSettings

# Code that computes imports these, and yet an edit to them changes no number.
DECIDE_NO_NUMBER = (
    "errors.py",
    "caches.py",  # where machine code is kept
    "files.py",  # with the next two, where results are kept
    "records.py",
    "jobs",
    "conditions",  # it names results, and imports every kind only to list them
    "running/observing.py",  # it notes the files that parts read, and their warnings
    "lem/methods.py",  # another such list
    "usercode",  # it makes the digests of users' code, which are in the results' names themselves
)
KINDS = list(dict.fromkeys([*PROBLEMS.values(), *METHODS.values()]))
by_name = {"ids": lambda kind: kind.__name__}


@pytest.fixture(scope="module")
def graph():
    graph = grimp.build_graph("nkcore", exclude_type_checking_imports=True, cache_dir=None)
    # A bank is handed its landscape, whose own kind answers for it.
    graph.remove_import(importer="nkcore.landscapes.bank", imported="nkcore.landscapes.landscape")
    # Only a method with a file of edges reads one.
    for importer in ("settings", "graphs"):
        graph.remove_import(importer=f"nkcore.networks.{importer}", imported="nkcore.networks.edge_files")
    return graph


def modules_in(*source):
    paths = [path for name in source for path in PACKAGE.glob(name)]
    files = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
    return {
        ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        for file in files
    }


def declared_by(*kinds):
    return modules_in(*source_of(kind.model_construct() for kind in kinds))


def roots_of(kind):
    """Its settings, and the code that they give by name, as `module:function`."""
    names = [getattr(kind, name, None) for name in kind.__class_vars__]
    return {kind.__module__, *(name.split(":")[0] for name in names if str(name).startswith("nkcore."))}


def reached_from(roots, graph, ignored=(*DECIDE_NO_NUMBER, "parts")):
    """`parts` decides nothing until a user's part is in use."""
    reached, waiting, stops = set(), set(roots), modules_in(*ignored)
    while waiting:
        reached.add(module := waiting.pop())
        waiting |= graph.find_modules_directly_imported_by(module) - reached - stops
    return reached


@pytest.mark.parametrize("problem", dict.fromkeys(PROBLEMS.values()), **by_name)
def test_a_condition_is_named_by_all_the_source_that_it_runs(graph, problem):
    methods = [method for kind, method in METHODS.items() if problem.is_landscape or kind != "hybrid"]
    banks = [[problem]] if problem.is_landscape else []
    for kinds in [*banks, *([problem, method] for method in methods)]:
        roots = declared_by().union(*map(roots_of, kinds))
        assert reached_from(roots, graph) - declared_by(*kinds) == set(), kinds


@pytest.mark.parametrize("kind", [CustomSettings, HybridSettings], **by_name)
def test_a_kind_that_takes_parts_declares_what_runs_them(graph, kind):
    parts = modules_in("parts")
    assert reached_from(parts, graph, DECIDE_NO_NUMBER) - parts - declared_by(kind) == set()


@pytest.mark.parametrize("kind", KINDS, **by_name)
def test_a_kind_declares_nothing_that_it_never_imports(graph, kind):
    reached = reached_from(roots_of(kind), graph)
    assert [name for name in kind.source if not modules_in(name) & reached] == []


def test_only_a_method_with_a_file_of_edges_declares_the_table_reader(graph):
    reader = reached_from({"nkcore.networks.edge_files"}, graph)
    assert reader - modules_in(*source_of([HybridSettings.model_construct(network="edges.csv")])) == set()
    assert "nkcore.landscapes.files.formats" not in declared_by(HybridSettings)
