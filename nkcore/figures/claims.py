"""A study's claims as the report shows them, and what the functions among its figures add."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from nkcore.claims.functions import Functions, Named
from nkcore.errors import InputError
from nkcore.figures.sections import Claim, Figure, Findings, Table
from nkcore.figures.tables import filled
from nkcore.layout.figure_plans import FigureSettings
from nkcore.store.estimates import Estimates

_HEADINGS = {
    "test": "Test",
    "outcome": "Outcome",
    "estimate": "Estimate",
    "low": "From",
    "high": "to",
    "p_value": "p",
    "claimed": "Claimed",
    "result": "Result",
}


def claims_of(database: Estimates) -> Iterator[Claim]:
    rows = database.rows("FROM claim_tests ORDER BY claim, position")
    tests = {number: list(own) for number, own in groupby(rows, lambda row: row["claim"])}
    for claim in database.rows("FROM claims ORDER BY claim"):
        own = tests.get(claim["claim"], [])
        details = [json.loads(test["details"] or "{}") for test in own]
        more = list(dict.fromkeys(key for one in details for key in one))
        lines = [
            [*(_cell(key, test[key]) for key in _HEADINGS), *map(extra.get, more)]
            for test, extra in zip(own, details, strict=True)
        ]
        headings = [*_HEADINGS.values(), *(key.replace("_", " ") for key in more)]
        yield Claim(
            claim["text"], claim["verdict"], claim["reason"], filled("", headings, lines, claim["note"])
        )


def _cell(key: str, value: Any) -> Any:
    return float(f"{value:.2g}") if key == "p_value" and value is not None else value


def exhibits(database: Estimates, named: Iterable[Named], functions: Functions) -> Findings:
    found = Findings()
    for one in named:
        with functions.calling(one) as function:
            made = function(database)
            for item in [made] if isinstance(made, Figure | Table | None) else made:
                if isinstance(item, Table):
                    found.tables.append(item)
                elif isinstance(item, Figure) and hasattr(item.chart, "to_dict"):
                    found.figures.append(item._replace(name=FigureSettings.parse({"name": item.name}).name))
                else:
                    raise InputError(
                        "must yield nkcore.Figure(name, chart) with an Altair chart, or "
                        f"nkcore.Table(title, headings, rows), and gave {item!r:.60}"
                    )
    return found
