import csv
import io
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
