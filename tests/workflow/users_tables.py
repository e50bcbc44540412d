"""What a user makes in a database, and where it is kept if that cannot be rebuilt in place."""

import duckdb

MINE = """
CREATE TYPE verdict AS ENUM ('good', 'bad');
CREATE TABLE "my ""notes"" é" AS SELECT 'keep me' AS note, 'good'::verdict AS verdict;
CREATE VIEW tally AS SELECT count(*) AS runs FROM runs;
CREATE MACRO twice(x) AS 2 * x;
CREATE MACRO some_runs(m) AS TABLE SELECT * FROM runs LIMIT m;
CREATE SCHEMA own; CREATE TABLE own.runs AS SELECT 7 AS seven;
"""


def execute(path, query):
    with duckdb.connect(path) as connection:
        return connection.execute(query).fetchall()


def kept_aside(folder):
    return sorted(folder.results.glob("results_before_*.duckdb"))
