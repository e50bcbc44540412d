"""The tests of baldwin-vs-lamarck-changing.yaml that judge adults alone."""

from itertools import product

from adults import of_adults


def lead(study, series, **world):
    """Baldwinian less Lamarckian adults, averaged over the generations of each replicate."""
    baldwin, lamarck = (
        of_adults(study, series, inheritance=kind, **world) for kind in ("darwinian", "lamarckian")
    )
    return (baldwin - lamarck).mean(axis=1)


def leads(study, series):
    for every, amount, cycle in product(
        study.values("change_every"), study.values("change_amount"), (None, 2)
    ):
        values = lead(study, series, change_every=every, change_amount=amount, environments=cycle)
        world = f"{'Cycling' if cycle else 'Ever new'}, change every = {every}, change amount = {amount:g}"
        yield study.mean_of(values, f"{world}: Darwinian less Lamarckian")


def lamarck_has_fitter_adults(study):
    return [one < 0 for one in leads(study, "mean")]


def baldwin_has_fitter_adults(study):
    return [one > 0 for one in leads(study, "mean")]


def baldwin_has_the_best_adult(study):
    return [one > 0 for one in leads(study, "best")]


def cycles_favour_baldwin(study):
    for amount in study.values("change_amount"):
        cycling, new = (lead(study, "mean", change_amount=amount, environments=one) for one in (2, None))
        yield study.mean_of(cycling - new, f"Change amount = {amount:g}: cycling less ever new") > 0
