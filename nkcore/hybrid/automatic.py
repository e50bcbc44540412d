"""The hybrid settings that follow from others, and the checks that those agree."""

from typing import Any

from nkcore.kind import Shape
from nkcore.parts.part import Part
from nkcore.settings import SettingError, resolve_rate


def resolve_genes(examined: int | str, moves: int) -> int | str:
    """The number that a word for `genes_examined` stands for. Anything else stays as it is."""
    return {"stochastic": 1, "steepest": moves}.get(str(examined), examined)


def filled_in(method: Any, shape: Shape) -> dict[str, Any]:
    """For `HybridSettings`, on a landscape of this shape."""
    n = shape.variable_sites
    _refuse_idle(method)
    whole = _learning(method, shape.moves) | _inheritance(method) | _mutation(method, n)
    return whole | _selection(method) | _mating(method, n) | method.model_copy(update=whole).trait_settings(n)


def _refuse_idle(method: Any) -> None:
    for idle in sorted(method.model_fields_set & method.acts_with.keys()):
        key, needed = method.acts_with[idle]
        value, is_of_a_rule = getattr(method, key), key in ("learning", "mutation", "crossover")
        if is_of_a_rule and getattr(method, idle) and not method.acts(idle, value):
            what = f"your own {key}" if isinstance(value, Part) else f"{key}: {value}"
            raise SettingError(idle, f"has no effect on {what}; it needs {key}: {needed}")


def _learning(method: Any, moves: int) -> dict[str, Any]:
    if method.learning != "climb":
        return {
            "genes_examined": None,
            "guesses": method.guesses or (1 if method.learning == "guess" else None),
        }
    examined = resolve_genes(method.genes_examined or "steepest", moves)
    if int(examined) > moves:
        raise SettingError(
            "genes_examined", f"must be from 1 to {moves}, the one-site changes here; got {examined}"
        )
    return {"genes_examined": examined}


def _mutation(method: Any, n: int) -> dict[str, Any]:
    if isinstance(method.mutation, Part):
        return {"mutation_rate": None}
    rate = "1/n" if method.mutation_rate is None else method.mutation_rate
    return {"mutation_rate": resolve_rate("mutation_rate", rate, n)}


def _inheritance(method: Any) -> dict[str, Any]:
    if "lamarckian_probability" not in method.model_fields_set:
        return {"lamarckian_probability": float(method.inheritance == "lamarckian")}
    if "inheritance" not in method.model_fields_set:
        return {"inheritance": "lamarckian" if method.lamarckian_probability else "darwinian"}
    if method.inheritance == "darwinian" and method.lamarckian_probability:
        raise SettingError(
            "lamarckian_probability", "contradicts inheritance: darwinian; leave inheritance out"
        )
    return {}


def _selection(method: Any) -> dict[str, Any]:
    filled = {}
    for scheme, key, default in (
        ("tournament", "tournament_size", 3),
        ("truncation", "truncation_share", 0.5),
    ):
        if method.selection == scheme:
            filled[key] = getattr(method, key) or default
        elif getattr(method, key):
            raise SettingError(
                key, f"has no effect on {method.selection} selection; it needs selection: {scheme}"
            )
    return filled


def _mating(method: Any, sites: int) -> dict[str, Any]:
    given = method.model_fields_set
    parents = 1 if method.crossover == "none" and "parents" not in given else method.parents
    crossover = "none" if parents == 1 and "crossover" not in given else method.crossover
    cuts = {"one_point": 1, "two_point": 2}.get(crossover, 0)
    of_two = cuts or isinstance(crossover, Part)
    if (parents == 1) != (crossover == "none") or (of_two and parents != 2):
        needs = (
            "exactly 1 parent"
            if crossover == "none"
            else "exactly 2 parents"
            if of_two
            else "2 or more parents"
        )
        raise SettingError("crossover", f"{crossover} needs {needs}, but parents is {parents}")
    if not method.selfing and parents != 2:
        raise SettingError("selfing", f"can be false only with 2 parents, and parents is {parents}")
    if cuts >= sites and not method.cut_at_ends:
        raise SettingError(
            "crossover", f"{crossover} needs at least {cuts + 1} variable sites; there are {sites}"
        )
    return {"parents": parents, "crossover": crossover}
