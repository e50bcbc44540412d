"""The docs' examples run, their links lead somewhere, and their generated parts are current."""

import importlib.util
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import nkcore
from nkcore.study.schema import read_study

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def pages_with(language):
    return pytest.mark.parametrize(
        "page",
        [page for page in PAGES if blocks(page, language)],
        ids=lambda page: str(page.relative_to(ROOT)),
    )


def python(folder, *words):
    done = subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def folder(tmp_path, small_paper):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "todd2020").symlink_to(small_paper)
    return tmp_path


@pages_with("python")
@pytest.mark.slow
def test_python_examples_run(page, folder):
    (folder / "examples.py").write_text("\n".join(blocks(page, "python")))
    python(folder, "examples.py")


def test_the_queries_have_answers(small_paper, run_study):
    lem = run_study(
        "replicates: 2\nsweeps: {problem: {kind: sphere, n: 4}, method: {kind: [ga, duolem], budget: 200}}"
    )
    queries = [query for page in PAGES for query in blocks(page, "sql")]
    assert len(queries) > 8
    for query in queries:
        with nkcore.Results(lem if "-- michalski2000" in query else small_paper) as results:
            assert results.sql(query).fetchall(), query


@pytest.mark.slow
def test_the_tutorial_and_the_sql_command_run_as_written(folder):
    printed = ""
    for page in ("tutorial.md", "database.md"):
        for language, text in re.findall(
            r"(?ms)^```(yaml|sh)\n(.*?)^```", (ROOT / "docs" / page).read_text()
        ):
            if language == "yaml":
                (folder / text.split()[1]).write_text(text)
            else:
                printed += "".join(python(folder, "-m", *shlex.split(line)) for line in text.splitlines())
    assert "lamarckian_probability" in printed and "4:20" in printed
    assert (folder / "results/lamarck/figures/gain.png").exists()


def test_the_example_study_files_are_valid(tmp_path):
    for text in blocks(ROOT / "README.md", "yaml") + blocks(ROOT / "config/README.md", "yaml"):
        (tmp_path / "example.yaml").write_text(text)
        assert read_study(tmp_path / "example.yaml").conditions


def test_generated_parts_are_current():
    spec = importlib.util.spec_from_file_location("generate", ROOT / "docs/generate.py")
    generate = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(generate)
    for page in generate.PAGES:
        assert page.read_text() == generate.regenerated(page), "run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text())
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
