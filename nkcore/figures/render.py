"""Do a `figures` job: write each figure in four formats, and the report."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any

import altair as alt
import jinja2
import vl_convert

from nkcore.caches import cache_folder
from nkcore.claims.functions import Named
from nkcore.conditions.naming import text_of
from nkcore.figures import applications
from nkcore.figures.charts import without_hover
from nkcore.figures.claims import claims_of, exhibits
from nkcore.figures.images import NoImages, write_images
from nkcore.figures.results import Results
from nkcore.figures.sections import Figure
from nkcore.figures.tables import standard_tables
from nkcore.files import write_text
from nkcore.jobs.folders import FIGURES, Job, Store
from nkcore.layout.figure_plans import FigurePlan
from nkcore.store.claims import functions_of

_EXPOSE_VEGA = "window.vegaEmbed = vegaEmbed;"


def render(store: Store, job: Job) -> None:
    alt.utils.schemapi.disable_debug_mode()  # checking each piece against the schema takes most of the time
    with Results(store.results, threads=job.threads) as results:
        functions = functions_of(store)
        found = exhibits(results, map(Named._make, job.work["exhibits"]), functions)
        designs = applications.findings(results, job.work["problems"])
        planned = [
            Figure(plan.name, results.draw(plan), plan.settings["caption"])
            for plan in map(FigurePlan._make, job.work["figures"])
        ]
        figures = _distinct([*planned, *found.figures, *designs.figures])
        specs = {figure.name: _spec(figure.chart) for figure in figures}
        contents = {
            "study": results.provenance,
            "conditions": len(results.conditions),
            "claims": list(claims_of(results)),
            "figures": figures,
            "specs": specs,
            "findings_tables": [*found.tables, *designs.tables],
            "tables": list(standard_tables(results)),
        }
    store.retire(FIGURES, job.name)
    folder, notices = store.results / "figures", []
    files = [_write_spec(folder, name, spec) for name, spec in specs.items()]
    try:
        files += write_images(folder, {name: without_hover(spec) for name, spec in specs.items()})
    except NoImages as cause:
        notices.append(str(cause))
    page = _template().render(**contents, no_images="".join(notices), vega=_vega_script() if specs else "")
    files.append(store.results / "report.html")
    write_text(files[-1], page)
    store.keep_only_figures([path.name for path in files[:-1]])
    copies = store.folder(job.name) / "copies"
    copies.mkdir(exist_ok=True)
    for path in files:
        if path.suffix in (".svg", ".html"):
            shutil.copyfile(path, copies / path.name)
    facts = {"notices": notices, "lacks_images": bool(notices), "functions_read": functions.digests()}
    store.finish(job.name, [*files, *copies.iterdir()], facts)


def _distinct(figures: list[Figure]) -> list[Figure]:
    """A user's figure keeps its name, if a function or an application wants the same."""
    named: dict[str, Figure] = {}
    for figure in figures:
        while figure.name.lower() in named:
            figure = figure._replace(name=f"{figure.name}_")
        named[figure.name.lower()] = figure
    return list(named.values())


def _spec(chart: Any) -> dict[str, Any]:
    """The points are plain already, and Altair would be slow to walk through them."""
    bare = chart.copy(deep=False)
    bare.datasets = alt.Undefined
    spec = bare.to_dict(validate=False)
    return spec if chart.datasets is alt.Undefined else spec | {"datasets": chart.datasets}


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["text"] = text_of
    return environment.get_template("report.html.jinja")


def _vega_script() -> str:
    """Vega, to go inside the page so that it works offline. Bundling it takes over a second."""
    folder = cache_folder("vega")
    script = folder and folder / f"{version('vl-convert-python')}.js"
    if script and not script.exists():
        write_text(script, vl_convert.javascript_bundle(_EXPOSE_VEGA))
    return script.read_text("utf-8") if script else vl_convert.javascript_bundle(_EXPOSE_VEGA)


def _write_spec(folder: Path, name: str, spec: dict[str, Any]) -> Path:
    write_text(folder / f"{name}.vl.json", json.dumps(spec))
    return folder / f"{name}.vl.json"
