import csv
import io
import os
import subprocess

import duckdb
import pytest

import nkcore
from nkcore.launch.query import print_query
from nkcore.launch.starter import write_starter
from tests.workflow.folder import NKCORE


@pytest.fixture
def database(tmp_path):
    duckdb.connect(tmp_path / "results.duckdb").close()
    return tmp_path / "results.duckdb"


def test_csv_holds_no_formula_and_keeps_numbers(database, capsys):
    risky = ["=1+1", "+A1", "-AC", "@SUM(1)", "\t=1", "\r=1", "-5"]
    texts = ", ".join(f"'{text}'" for text in [*risky, "a\r=1", "a-b"])
    print_query(database, f'SELECT unnest([{texts}]) AS "=x", -5 AS i, -0.5::DOUBLE AS d, -1.5 AS n', True)
    printed = capsys.readouterr().out
    assert printed.startswith("'=x,i,d,n\n'=1+1,-5,-0.5,-1.5\n")
    cells = [row[0] for row in csv.reader(io.StringIO(printed, newline=""))]
    assert cells[1:] == [*(f"'{text}" for text in risky), "a\r=1", "a-b"]


@pytest.mark.parametrize("flags", [["--csv"], []])
@pytest.mark.parametrize("rows", [1, 100_000])
def test_sql_ends_quietly_when_its_reader_has_gone(database, rows, flags):
    command = [*NKCORE, "sql", database, f"FROM range({rows})", *flags]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=buffered) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_database_is_named(database, kept):
    database.write_bytes(database.read_bytes()[:kept])
    with pytest.raises(nkcore.InputError, match=r"results\.duckdb: is damaged"):
        nkcore.Results(database)


def test_init_in_a_folder_writes_its_study_there(folder):
    folder.file.unlink()
    assert "Wrote study.yaml" in folder.call(*NKCORE, "init", ".")
    with pytest.raises(nkcore.InputError, match=r"study\.yaml exists already"):
        write_starter(folder.path, None)
