"""Do a `figures` job: write each figure in four formats, and the report."""

import json
import shutil
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import altair as alt
import jinja2
import vl_convert

from nkcore.caches import cache_folder
from nkcore.figures import applications
from nkcore.figures.charts import without_hover
from nkcore.figures.labels import text_of
from nkcore.figures.results import Results
from nkcore.figures.sections import Figure, Findings
from nkcore.figures.tables import standard_tables
from nkcore.files import replacing, write_text
from nkcore.study.figure_plans import FigurePlan
from nkcore.study.jobs import FIGURES, Job, Store

_ANALYSES = {"todd2020": "todd_claims", "michalski2000": "michalski_claims"}
_EXPOSE_VEGA = "window.vegaEmbed = vegaEmbed;"
_PNG_SCALE = 2


def render(store: Store, job: Job) -> None:
    alt.utils.schemapi.disable_debug_mode()  # checking each piece against the schema takes most of the time
    with Results(store.results, threads=job.threads) as results:
        analysis = job.work["analysis"]
        found = (
            resolve_name(f"nkcore.figures.{_ANALYSES[analysis]}:findings")(results)
            if analysis
            else Findings()
        )
        designs = applications.findings(results, job.work["problems"])
        planned = [
            Figure(plan.name, results.draw(plan), plan.settings["caption"])
            for plan in map(FigurePlan._make, job.work["figures"])
        ]
        figures = _distinct([*planned, *found.figures, *designs.figures])
        specs = {figure.name: _spec(figure.chart) for figure in figures}
        page = _template().render(
            study=results.provenance,
            conditions=len(results.conditions),
            found=found,
            figures=figures,
            specs=specs,
            findings_tables=[*found.tables, *designs.tables],
            tables=list(standard_tables(results)),
            vega=_vega_script() if specs else "",
        )
    store.retire(FIGURES, job.name)
    files = [path for name, spec in specs.items() for path in _export(store.results / "figures", name, spec)]
    files.append(store.results / "report.html")
    write_text(files[-1], page)
    _remove_outdated(store, files)
    copies = store.folder(job.name) / "copies"
    copies.mkdir(exist_ok=True)
    for path in files:
        if path.suffix in (".svg", ".html"):
            shutil.copyfile(path, copies / path.name)
    store.finish(job.name, files, {})


def _distinct(figures: list[Figure]) -> list[Figure]:
    """A user's figure keeps its name, if an analysis wants the same."""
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


def _export(folder: Path, name: str, spec: dict[str, Any]) -> Iterator[Path]:
    svg = vl_convert.vegalite_to_svg(without_hover(spec), allowed_base_urls=[])
    contents = {
        "svg": svg.encode(),
        "png": vl_convert.svg_to_png(svg, scale=_PNG_SCALE),
        "pdf": vl_convert.svg_to_pdf(svg),
        "vl.json": json.dumps(spec).encode(),
    }
    for suffix, content in contents.items():
        with replacing(folder / f"{name}.{suffix}") as partial:
            partial.write_bytes(content)
        yield folder / f"{name}.{suffix}"


def _remove_outdated(store: Store, files: list[Path]) -> None:
    """Figures that we drew and the study no longer has would show stale numbers. Users' files stay."""
    record, names = store.folder("figure-files.txt"), [path.name for path in files[:-1]]
    for name in set(record.read_text("utf-8").splitlines() if record.exists() else ()) - set(names):
        (store.results / "figures" / Path(name).name).unlink(missing_ok=True)
    write_text(record, "\n".join(names))
