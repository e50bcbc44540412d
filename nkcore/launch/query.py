"""`nkcore sql`: print the answer to one query."""

import csv
import sys

import duckdb

from nkcore.errors import InputError
from nkcore.store.results import Database


def print_query(study: str, query: str, as_csv: bool) -> None:
    with Database(study) as database:
        try:
            answer = database.sql(query)
            if answer is not None and as_csv:
                writer = csv.writer(sys.stdout, lineterminator="\n")
                writer.writerow(answer.columns)
                while rows := answer.fetchmany(10_000):
                    writer.writerows(rows)
            elif answer is not None:
                answer.show(max_rows=100)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
