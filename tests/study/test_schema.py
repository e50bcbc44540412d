import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nkcore.conditions.kinds import METHODS, PROBLEMS, parse, setting_columns, with_parts
from nkcore.errors import InputError
from nkcore.jobs.folders import Store
from nkcore.launch.outlook import outlook
from nkcore.parts.scripts import Scripts
from nkcore.planning.plan import Plan
from nkcore.study.bundled import ROOT, bundled_studies
from nkcore.study.schema import read_study

NK = "{kind: nk, n: 15, k: 6}"


@pytest.fixture
def read(tmp_path):
    def read(problem=NK, method="{kind: hybrid}", more="", text=None):
        text = text or f"title: T\nsweeps:\n  - problem: {problem}\n    method: {method}\n{more}"
        (tmp_path / "s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_study(tmp_path / "s.yaml")

    return read


def column(study, key):
    return [condition.row.get(key) for condition in study.conditions]


def test_the_papers_study_has_602_conditions_and_488_computations():
    study = read_study(bundled_studies()["todd2020"])
    assert len(study.conditions) == 602
    assert len({condition.key(0) for condition in study.conditions}) == 488
    assert set(column(study, "mutation_rate")) == {0.5 / 15}


def test_the_as_written_study_differs_only_in_mutation():
    ours, written = (read_study(bundled_studies()[name]) for name in ("todd2020", "todd2020-as-written"))
    assert [one.row | {"mutation_rate": 1 / 15} for one in ours.conditions] == [
        one.row for one in written.conditions
    ]
    assert ours.figures == written.figures


@pytest.mark.parametrize(
    "path", [*bundled_studies().values(), ROOT / "config/starter.yaml"], ids=lambda path: path.stem
)
def test_bundled_studies_read_and_survive_the_trip_to_a_job(path):
    study, scripts = read_study(path), Scripts(path.parent)
    assert study.figures
    for condition in study.conditions[:50]:
        for kinds, sent in ((PROBLEMS, condition.subject.settings), (METHODS, condition.computed)):
            received = parse(kinds, with_parts(kinds, sent.model_dump(), scripts))
            assert received.model_dump() == sent.model_dump()


def test_yaml_is_read_as_researchers_mean_it(read):
    study = read(
        "{kind: nk, n: 15, k: [6]}", "{kind: hybrid, schedule: 4:20, mutation_rate: [1e-3, '0.05', 2/N]}"
    )
    assert column(study, "schedule") == ["4:20"] * 3
    assert column(study, "mutation_rate") == [0.001, 0.05, 2 / 15]
    assert {type(k) for k in column(study, "k")} == {int}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_case_spelling_and_saving_do_not_matter(read, encoding):
    typed = (
        "Sweeps:\r\n  Problem: {Kind: NK, N: 15, K: 6, Neighborhood: Adjacent}\r\n\r\n  method: {kind: "
        "Hybrid, genes-examined: Steepest, schedule: [4: 20]}"
    )
    assert read(text=typed.encode(encoding)).conditions[0].row == read().conditions[0].row


def test_a_no_break_space_is_a_space_except_within_a_value(read):
    typed = (
        "title: 5 µm\nsweeps:\n  - problem: {kind: nk, n: 15, k: 6 } # x\n    method:\n      kind: hybrid \n"
    )
    study = read(text=typed.replace(" ", "\N{NO-BREAK SPACE}"))
    assert study.conditions[0].row == read().conditions[0].row
    assert study.settings.title == "5\N{NO-BREAK SPACE}µm"


def test_a_tables_columns_are_recorded_and_shown(tmp_path):
    (tmp_path / "a.csv").write_text("genotype,growth\n0,1\n1,2\n")
    (tmp_path / "b.csv").write_text("mutant,DMS_score,sd\nWT,1,3\nK7R,2,4\n")
    (path := tmp_path / "s.yaml").write_text(
        "sweeps: {problem: {kind: file, path: [a.csv, b.csv], fitness_column: [null, 2]}, "
        "method: {kind: hybrid}}\nfigures: {versus: {path: a.csv}}"
    )
    for _ in ("from the tables", "from the notes"):
        study = read_study(path, notes=tmp_path / "notes")
        assert column(study, "genotype_column") == ["genotype", "mutant"]
        assert column(study, "fitness_column") == ["growth", "DMS_score"]
    assert outlook(Plan(study, Store(tmp_path / "results"))).splitlines()[:2] == [
        "Reading a.csv: genotypes from 'genotype', fitness from 'growth'.",
        "Reading b.csv: genotypes from 'mutant', fitness from 'DMS_score'.",
    ]


def test_ranges_lists_of_entries_and_repeats(read):
    study = read(
        "{kind: nk, n: 9, k: [0..2, 2, 8]}", "[{kind: hybrid}, {kind: [ga, lem], population_size: [10, 20]}]"
    )
    assert column(study, "k")[:4] == [0, 1, 2, 8]
    assert [
        (row["method"], row.get("population_size")) for row in (one.row for one in study.conditions[4:7])
    ] == [("ga", 10), ("ga", 20), ("lem", None)]
    assert len(study.conditions) == 16


def test_a_grid_can_hold_its_own_control(read):
    problem = "{kind: nk, n: 9, k: 2, change_every: [null, 5], change_amount: 0.3}"
    assert column(read(problem), "change_amount") == [None, 0.3]
    method = "{kind: hybrid, selection: [rank, tournament], tournament_size: [2, 5]}"
    assert column(read(method=method), "tournament_size") == [None, 2, 5]


def test_a_matrix_is_one_value(read, tmp_path):
    (tmp_path / "m.csv").write_text("Who depends on whom\n0;1;0\n0;1;1\n\n1;0;1\n")
    for given_as in ("[[1, 1, 0], [0, 1, 1], [1, 0, 1]]", "m.csv", "110/011/101"):
        [row] = (one.row for one in read(f"{{kind: nk, interactions: {given_as}}}").conditions)
        assert (row["n"], row["k"], row["interactions"]) == (3, 1, "110/011/101")


@pytest.mark.parametrize(("text", "line"), [("NaN,1,0\n0,1,1\n1,0,1\n", 1), ("1,1\n0,1\nTotal\n", 3)])
def test_a_matrix_is_refused_at_the_line_that_is_wrong(read, tmp_path, text, line):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=f"m.csv, line {line} must"):
        read("{kind: nk, interactions: m.csv}")


def test_large_landscapes_fall_back_to_raw_fitness_and_say_so(read):
    study = read("{kind: nk, n: 40, k: 3, neighbourhood: [adjacent, random]}")
    assert (column(study, "normalise"), column(study, "exponent")) == ([False, False], [1, 1])


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        (
            {"method": "{kind: hybrid, populaton_size: 5}"},
            r"line 4: sweeps\[0\].method.populaton_size: unknown.*Did you mean population_size.*Allowed",
        ),
        ({"more": "replicats: 5"}, "line 5: replicats: unknown key.*replicates"),
        ({"more": "Title: again"}, "line 5: title: is repeated; it was set on line 1"),
        ({"problem": "{kind: nk, n: 15, k: 6, k: 7}"}, "line 3: k: is repeated"),
        ({"problem": "{kind: nk, n: 15, k: [6, 15]}"}, r"line 3: sweeps\[0\].problem.k: .*from 0 to 14"),
        ({"problem": "{kind: nk, n: 15, k: []}"}, "problem.k: is an empty list"),
        ({"problem": "{kind: nk, n: 15, k: 2.5}"}, "problem.k: must be a valid integer"),
        ({"problem": "{kind: nk, n: 15, k: true}"}, "problem.k: cannot be true"),
        ({"problem": "{kind: nk, n: 15}"}, "problem.k: is required"),
        ({"problem": "{n: 15}"}, "problem.kind: is required. Allowed: nk"),
        ({"problem": "{kind: nk, n: 100000, k: 2}"}, "problem.n: .*4096"),
        (
            {"problem": "{kind: nk, n: 40, k: 3, neighbourhood: random, normalise: true}"},
            "normalise: needs the exact optimum.*normalise: false",
        ),
        ({"problem": "{kind: nk, n: 15, k: 3, neighbourhood: block}"}, "must divide"),
        ({"problem": "{kind: file, path: absent.csv}"}, "problem.path: there is no file"),
        ({"problem": "{kind: sphere, n: 5}"}, "hybrid runs on landscapes"),
        (
            {"problem": "{kind: nk, n: 9, k: 2, change_every: 5}", "method": "{kind: lem}"},
            "cannot run with change_every",
        ),
        (
            {"method": "{kind: hybrid, mutation_rate: 1.5}"},
            "mutation_rate: must be a probability from 0 to 1",
        ),
        ({"method": "{kind: hybrid, mutation_rate: 20/n}"}, "mutation_rate: .*1.33"),
        ({"method": "{kind: hybrid, genes_examined: 16}"}, "genes_examined: must be from 1 to 15"),
        ({"method": "{kind: hybrid, schedule: 260}"}, "schedule: must be learning events:reproductions"),
        ({"method": "{kind: hybrid, schedule: 1000:100000}"}, "events; the limit"),
        ({"method": "{kind: hybrid, population_size: 1000000000}"}, "population_size: .*100000"),
        ({"method": "{kind: hybrid, parents: 3, crossover: one_point}"}, "exactly 2 parents"),
        ({"method": "{kind: hybrid, inheritance: darwinian, lamarckian_probability: 0.5}"}, "contradicts"),
        ({"method": "{kind: hybrid, tournament_size: 4}"}, "needs selection: tournament"),
        ({"method": "{kind: lme}"}, "unknown kind. Did you mean lem"),
        (
            {"method": "{kind: hybrid, budget: 1..40000, population_size: 1..40000}"},
            "1,600,000,000 conditions; the limit",
        ),
        ({"method": "{kind: hybrid, budget: 1..99999999999}"}, "a range runs upwards"),
        ({"more": "replicates: 1e12"}, "replicates: .*10000000"),
        ({"more": "figures: [{x: kk}]"}, r"figures\[0\].x: 'kk' is an unknown column.*Did you mean k"),
        ({"more": "figures: [{y: best}]"}, "y: 'best' is an unknown column.*peak_best"),
        ({"more": "figures: [{kind: curve, y: diversity}]"}, "needs measures: true"),
        ({"more": "figures: [{where: {k: 7}}]"}, "where: no condition left has k = 7; they have 6"),
        ({"more": "figures: [{name: ../out}]"}, "name: names files"),
        ({"more": "figures: [{title: One, two}]"}, "line 5: 'two' has no value.*in quotes"),
        ({"problem": "{kind: nk, n: 15, k: 0-7}"}, "writes a range as 0..7"),
        ({"problem": "{kind: nk, n: 15, k: 2, population_size: 9}"}, "belongs under method"),
        ({"more": "figures: [{x: p, log_x: true}]"}, "log_x: needs every value of p"),
        ({"problem": "{kind: nk, n: 15, k:6}"}, "'k:6' has no value. Put a space"),
        ({"more": "figures: [{name: a}, {name: A}]"}, "must differ"),
        ({"text": "title: a: b\n"}, "line 1: is not valid YAML.*quotes"),
        ({"text": "sweeps: []"}, "sweeps: is an empty list"),
        ({"text": "- 1"}, "must be keys with values"),
        ({"text": "sweeps: !!python/name:os.system"}, "line 1: is not valid YAML"),
        ({"text": b"title: \xe9\n"}, "UTF-8"),
        ({"text": "#" * 300_000}, "larger than the limit"),
        ({"text": "a: " + "[" * 5000}, "line 1"),
        ({"text": "sweeps: &a [*a]"}, "past the limit"),
        (
            {
                "text": "a0: &a0 [x, x]\n"
                + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(15))
            },
            "past the limit",
        ),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value[:30],
)
def test_a_mistake_is_refused_with_its_place_and_cause(read, mistake, said):
    with pytest.raises(InputError, match=said) as refusal:
        read(**mistake)
    assert "s.yaml" in str(refusal.value)


_WORDS = [
    "nk",
    "lem",
    "file",
    "python",
    "4:20",
    "0",
    "1",
    "7",
    "-1",
    "0.5",
    ".nan",
    "null",
    "true",
    "[]",
    "{}",
    "[[1]]",
    "[[]]",
    "{a: 1}",
    "''",
    "2027-01-02",
    "1..3",
    "[1, x]",
]


def _entries(keys):
    return st.dictionaries(st.sampled_from(sorted(keys)), st.sampled_from(_WORDS), max_size=2)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.one_of(
        st.tuples(_entries(PROBLEMS["nk"].model_fields), st.just({}), st.just({})),
        st.tuples(st.just({}), _entries(METHODS["hybrid"].model_fields), st.just({})),
        st.tuples(
            st.just({}),
            st.just({}),
            _entries(["name", "kind", "x", "y", "colour", "panels", "where", "versus", "title"]),
        ),
    )
)
def test_any_value_is_read_or_refused_plainly(tmp_path_factory, changes):
    def flow(values):
        return "{" + ", ".join(f"{key}: {value}" for key, value in values.items()) + "}"

    path = tmp_path_factory.getbasetemp() / "any.yaml"
    problem, method = flow({"kind": "nk", "n": 8, "k": 1} | changes[0]), flow({"kind": "hybrid"} | changes[1])
    path.write_text(f"sweeps: {{problem: {problem}, method: {method}}}\nfigures: {flow(changes[2])}")
    try:
        assert read_study(path).conditions
    except InputError as error:
        assert "any.yaml, line" in str(error)


def test_no_name_is_both_a_problems_and_a_methods():
    assert not setting_columns("problem").keys() & setting_columns("method").keys()


def test_planning_imports_no_heavy_library():
    code = """import sys, pathlib
from nkcore.launch import invocation
for study in map(invocation.read_study, invocation.bundled_studies().values()):
    if not any(one.subject.settings.parts or one.method.parts for one in study.conditions):  # which are tried
        invocation.Plan(study, invocation.Store(pathlib.Path("absent")))
sys.exit(str({"numba", "scipy", "CoolProp", "altair", "sqlalchemy"} & set(sys.modules) or "") or None)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""


def test_a_sweep_has_one_scale_by_default(tmp_path):
    def scales(*problems):
        sweeps = "".join(
            f"  - {{problem: {{kind: nk, n: 30, {one}}}, method: {{kind: hybrid}}}}\n" for one in problems
        )
        (tmp_path / "scales.yaml").write_text("sweeps:\n" + sweeps)
        return [
            (one.row["normalise"], one.row["exponent"])
            for one in read_study(tmp_path / "scales.yaml").conditions
        ]

    assert scales("k: [2, 6, 14]") == [(False, 1)] * 3
    assert scales("k: [2, 6]") == [(True, 8)] * 2
    assert scales("k: 2", "k: 14") == [(True, 8), (False, 1)]
