"""Rewrite the parts of the docs that follow from the code: `python docs/generate.py`.

A page marks such a part with a pair of comments, `<!-- generated: name -->` and `<!-- end -->`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from nkcore.claims.settings import ClaimSettings
from nkcore.conditions.columns import BUILT_IN
from nkcore.conditions.kinds import METHODS, PROBLEMS, Kinds, all_setting_columns
from nkcore.launch.invocation import WorkflowSettings
from nkcore.layout.figure_plans import FigureSettings
from nkcore.settings import Settings, takes_part
from nkcore.store.models import study_tables
from nkcore.store.views import VIEWS, Views
from nkcore.study.schema import StudySettings

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "config" / "README.md", ROOT / "docs" / "database.md", ROOT / "docs" / "claims.md")
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def _allowed(field: FieldInfo) -> str:
    options = (field.annotation, *get_args(field.annotation))
    words = [word for option in options if get_origin(option) is Literal for word in get_args(option)]
    bounds = [
        f"{sign} {getattr(rule, name):,}"
        for rule in field.metadata
        for name, sign in _BOUNDS.items()
        if hasattr(rule, name)
    ]
    own = ["file.py:name"] * takes_part(field)
    return ", ".join(["a number"] * bool(words and int in options) + words + own + bounds)


def _default(field: FieldInfo) -> str:
    extra: Any = field.json_schema_extra
    if extra or field.is_required():
        return extra["automatic"] if extra else "required"
    if field.default in (None, "", [], {}):
        return ""
    return f"{field.default:g}" if isinstance(field.default, float) else str(field.default).lower()


def _keys(settings: type[Settings], leave_out: Iterable[str] = ()) -> str:
    fields = ((name, field) for name, field in settings.model_fields.items() if name not in leave_out)
    rows = (
        (f"`{name}`", _default(field), _allowed(field), field.description or "") for name, field in fields
    )
    return _table(("Key", "Default", "Allowed", "Meaning"), rows)


def _kinds(kinds: Kinds) -> Iterator[str]:
    """A key that an earlier kind has in the very same form is only named."""
    seen: dict[tuple[str, str], str] = {}
    for settings in dict.fromkeys(kinds.values()):
        title = ", ".join(f"`{kind}`" for kind in kinds if kinds[kind] is settings)
        shared: dict[str, list[str]] = {}
        for name, field in settings.model_fields.items():
            if (
                owner := seen.setdefault(
                    (name, f"{field.description}{_default(field)}{_allowed(field)}"), title
                )
            ) != title:
                shared.setdefault(owner, []).append(name)
        yield f"### {title}\n\n{settings.__doc__}"
        yield _keys(settings, ["kind", *(name for names in shared.values() for name in names)])
        yield from (
            f"As for {owner}: {', '.join(f'`{name}`' for name in names)}." for owner, names in shared.items()
        )


def _views() -> Iterator[str]:
    views = Views(study_tables(BUILT_IN, {}), BUILT_IN)
    for name, (query, comment) in VIEWS.items():
        own = [
            column
            for column in query(views).selected_columns
            if column.name not in all_setting_columns()
            and column.name not in ("condition", "condition_key", "bank")
            and not column.name.endswith(("_se", "_low", "_high"))
        ]
        yield f"### `{name}`\n\n{comment}"
        if name == "traces":
            yield "It has `replicate` and the columns of `curves`, without standard errors."
            continue
        described = ((f"`{column.name}`", views.comment_of(column)) for column in own)
        yield _table(
            ("Column", "Meaning"), (row for row in described if not row[1].startswith("The mean of `"))
        )


def regenerated(page: Path) -> str:
    parts = {
        "study": _keys(StudySettings),
        "problems": "\n\n".join(_kinds(PROBLEMS)),
        "methods": "\n\n".join(_kinds(METHODS)),
        "figures": _keys(FigureSettings),
        "claims": _keys(ClaimSettings),
        "workflow": _keys(WorkflowSettings),
        "views": "\n\n".join(_views()),
    }
    marked = r"(?s)(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(marked, lambda found: f"{found[1]}{parts[found[2]]}\n{found[3]}", page.read_text("utf-8"))


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(regenerated(path), "utf-8")
