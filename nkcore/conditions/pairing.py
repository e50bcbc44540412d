"""Which conditions are compared with which: a figure's with their baselines, and the sides of a claim."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.kinds import PROBLEMS
from nkcore.conditions.selecting import Row, distinguishing, has_events, select
from nkcore.hybrid.counts import has_uneven_turns
from nkcore.settings import SettingError, normal

_DONORS = 4  # other values that are tried, to see whether a setting matters


def _problem_keys(versus: Iterable[str], columns: StudyColumns) -> list[str]:
    """What a condition must share with its baseline: all of its problem that `versus` leaves as it is."""
    named = set(map(normal, versus))
    following = {
        key for kind in PROBLEMS.values() for key, (other, _) in kind.acts_with.items() if other in named
    }
    if named & {"problem", "fitness", "draw"}:  # another function has other settings
        following |= set(columns.own)
    return [
        key for key in columns.problem_settings if key not in {*named, *following, "moves", "variable_sites"}
    ]


def _no_baseline(row: Row, candidates: Sequence[Row], keys: list[str]) -> SettingError:
    unlike = min(([key for key in keys if row.get(key) != other.get(key)] for other in candidates), key=len)
    return SettingError(
        "versus",
        f"fits no condition on the same problem as {row['method']} with {unlike[0]} = {row.get(unlike[0])}. "
        f"Add one, narrow the figure with where, or name {unlike[0]} in versus to compare different problems",
    )


def baselines_of(
    rows: Sequence[Row], positions: list[int], versus: Mapping[str, Any], columns: StudyColumns
) -> dict[int, int]:
    """For each other condition, the one on its problem that has the `versus` values and is most like it."""
    matching, shared, pairs = select(rows, versus, "versus", columns), _problem_keys(versus, columns), {}
    by_problem = defaultdict(list)
    for at in matching:
        by_problem[tuple(map(rows[at].get, shared))].append(at)
    keys = [key for key in distinguishing(rows, versus, columns) if key not in versus]
    for at in sorted(set(positions) - set(matching)):
        if not (candidates := by_problem[tuple(map(rows[at].get, shared))]):
            raise _no_baseline(rows[at], [rows[other] for other in matching], shared)
        unlike = [sum(rows[at].get(key) != rows[other].get(key) for key in keys) for other in candidates]
        if unlike.count(min(unlike)) > 1:
            tied = [
                rows[other] for other, count in zip(candidates, unlike, strict=True) if count == min(unlike)
            ]
            more = ", ".join(distinguishing(tied, (), columns))
            raise SettingError("versus", f"fits several conditions equally; also give {more}")
        pairs[at] = candidates[unlike.index(min(unlike))]
    if not pairs:
        raise SettingError("versus", "matches every condition of the figure, which leaves none to compare")
    return pairs


def default_outcome(rows: Sequence[Row], paired: bool) -> str:
    if not all(map(has_events, rows)):
        return "best_ever"
    if any(row.get("change_every") for row in rows):
        return "average_best"  # a peak may come before any change, and the end just after one
    # Then a curve ends with its shortest run, and its peak would fall as replicates are added.
    is_cut = any(row.get("budget") and has_uneven_turns(row) for row in rows)
    return "best_adult" if paired or is_cut else "peak_best"


class Matches(NamedTuple):
    groups: list[list[list[int]]]  # [group][side]: the positions of conditions whose other settings agree
    unlike: list[str]  # settings that were not named, and in which the sides never agree


def _idle(conditions: Mapping[int, Any], key: str) -> set[int]:
    """Those whose runs do not depend on a method's setting, as 0:100's do not on `inheritance`."""
    idle, donors = set(), defaultdict[type, dict[str, dict[str, Any]]](dict)
    for one in conditions.values():
        if key in type(method := one.method).model_fields:
            keys = [key, *(name for name, (other, _) in method.acts_with.items() if other == key)]
            values = {name: getattr(method, name) for name in keys}
            donors[type(method)].setdefault(repr(values), values)
    for at, one in conditions.items():
        other, _ = one.method.acts_with.get(key, (None, None))
        acts = other is None or one.method.acts(key, one.row.get(other))
        tried = list(donors[type(one.method)].values())[:_DONORS]
        changed = (one.method.model_copy(update=values).computation() for values in tried)
        is_ignored = len(tried) > 1 and all(vars(method) == vars(one.computed) for method in changed)
        if key not in one.row or not acts or is_ignored:
            idle.add(at)
    return idle


def matches(
    conditions: Sequence[Any],
    rows: Sequence[Row],
    sides: Sequence[Sequence[int]],
    named: Collection[str],
    columns: StudyColumns,
) -> Matches:
    """Group the conditions of several sides. A group has two sides or more, on one problem.

    Unlike a figure, a claim takes no nearest baseline: its verdict would rest on a difference that it does
    not name. A setting that is idle in a condition agrees with any value.
    """
    members = {at: conditions[at] for side in sides for at in side}
    varied = [key for key in columns.settings if len({rows[at].get(key) for at in members}) > 1]
    idle = {key: set[int]() for key in _problem_keys(named, columns) if key in varied}
    unlike, needed = [], distinguishing([rows[at] for at in members], named, columns)
    follows = {key: others for one in members.values() for key, others in one.method.follows.items()}
    for key in (key for key in varied if key not in {*named, *columns.problem_settings}):
        own = _idle(members, key)
        values = [{rows[at].get(key) for at in side if at not in own} for side in sides]
        if key not in needed and not set(named).isdisjoint(follows.get(key, ())):
            unlike.append(key)
        elif sum(map(len, values)) > len(set().union(*values)):
            idle[key] = own
        elif sum(map(bool, values)) > 1:
            unlike.append(key)
    # By the settings that matter to them, and then by those settings' values.
    alike = defaultdict[tuple[str, ...], dict[tuple[Any, ...], list[tuple[int, int]]]](dict)
    for number, side in enumerate(sides):
        for at in side:
            keys = tuple(key for key in idle if at not in idle[key])
            alike[keys].setdefault(tuple(map(rows[at].get, keys)), []).append((number, at))
    groups = []
    for keys, by_values in alike.items():
        looser = [other for other in alike if set(other) <= set(keys)]
        for (_, at), *_ in by_values.values():
            found = [one for other in looser for one in alike[other].get(tuple(map(rows[at].get, other)), ())]
            if len({number for number, _ in found}) > 1:
                groups.append([[at for number, at in found if number == side] for side in range(len(sides))])
    return Matches(sorted(groups), [key for key in unlike if key not in ("measures", "traces")])
