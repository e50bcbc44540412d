"""Charts of one replayed run: its alleles' shares, and its lineages. Each says what it had to leave out."""

import textwrap
from collections.abc import Sequence
from typing import Any, Protocol

import altair as alt
import numpy as np

from nkcore.figures.style import styled
from nkcore.settings import SettingError

MAX_CELLS = 20_000
MAX_PANELS = 20
MAX_ROWS = 200  # of a panel
MAX_COLUMNS = 250
MAX_GENERATIONS = 120
MAX_DOTS = 6_000
MAX_PARENTS = 2  # to which lines are drawn
_WIDTH = 640


class Run(Protocol):
    """Event 0 is the first population. Whoever a budget left unborn has NaN fitness."""

    @property
    def genotypes(self) -> np.ndarray: ...  # [event, individual, site]: allele numbers
    @property
    def phenotypes(self) -> np.ndarray: ...
    @property
    def fitness(self) -> np.ndarray: ...  # [event, individual]
    @property
    def parents(self) -> np.ndarray: ...  # [event, individual, parent]: places in the event before, or -1
    @property
    def alphabets(self) -> Sequence[Sequence[str]]: ...  # [site][allele]


def _spaced(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, evenly spaced, with the first and the last."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def _finished(chart: Any, title: str, notes: list[str], **datasets: list[dict[str, Any]]) -> Any:
    chart.title = alt.Title(title, subtitle=textwrap.wrap(" ".join(notes), _WIDTH // 6))
    chart.datasets = datasets  # to which Altair's limit on rows does not apply
    return styled(chart)


def _shares(genes: np.ndarray, fitness: np.ndarray, sites: np.ndarray, alleles: int) -> np.ndarray:
    """[site, allele] over some events, each of which counts alike."""
    offsets, sums = np.arange(len(sites)) * alleles, np.zeros(len(sites) * alleles)
    for population, own in zip(genes, fitness, strict=True):
        born = population[:, sites][~np.isnan(own)]
        sums += np.bincount((born + offsets).ravel(), minlength=len(sums)) / len(born)
    return sums.reshape(len(sites), alleles) / len(genes)


def allele_chart(replay: Run, of: str = "genotypes") -> Any:
    """A heat map of each site's allele shares over events, in the `genotypes` or `phenotypes`.

    With two alleles a site it shows the second's share. With more it has a panel for each allele, or for
    each site if those are fewer. Sites count from 0, and those with one allele are left out.
    """
    if of not in ("genotypes", "phenotypes"):
        raise SettingError("of", f"must be genotypes or phenotypes; got {of!r:.80}")
    genes, alphabets = getattr(replay, of), replay.alphabets
    variable = np.flatnonzero([len(alphabet) > 1 for alphabet in alphabets])
    alleles = max(map(len, alphabets))
    first = int(alleles == 2)  # the first allele that is shown
    names = list(dict.fromkeys(name for site in variable.tolist() for name in alphabets[site][first:]))
    by_site = alleles > 2 and len(variable) < len(names)
    sites = _spaced(variable, MAX_PANELS if by_site else MAX_ROWS)
    notes = [f"Only {len(sites)} of {len(variable):,} sites, evenly spaced."] * (len(sites) < len(variable))

    pairs = [(at, allele) for at, site in enumerate(sites) for allele in range(first, len(alphabets[site]))]
    if alleles > 2 and len(names) > (most := MAX_ROWS if by_site else MAX_PANELS):
        overall, totals = _shares(genes, replay.fitness, sites, alleles), dict.fromkeys(names, 0.0)
        for at, allele in pairs:
            totals[alphabets[sites[at]][allele]] += overall[at, allele]
        notes.append(f"Only the commonest {most} of {len(names)} alleles.")
        common = set(sorted(names, key=lambda name: -totals[name])[:most])
        names = [name for name in names if name in common]
        pairs = [(at, allele) for at, allele in pairs if alphabets[sites[at]][allele] in common]

    stretch = -(-len(genes) // min(MAX_COLUMNS, max(1, MAX_CELLS // len(pairs))))
    notes += [f"Each cell is the mean of up to {stretch:,} events."] * (stretch > 1)
    cells = []
    for start in range(0, len(genes), stretch):
        stop = min(start + stretch, len(genes))
        shares = _shares(genes[start:stop], replay.fitness[start:stop], sites, alleles).round(4).tolist()
        span = {"first": start, "last": stop - 1}
        for at, allele in pairs:
            site = int(sites[at])
            cells.append(
                span | {"site": site, "allele": alphabets[site][allele], "share": shares[at][allele]}
            )

    chart: Any
    if alleles == 2:
        what = f"allele {names[0]}" if len(names) == 1 else "each site's second allele"
        chart, title = _heat_map("site", sites.tolist(), len(genes), 1), f"Share of {what} in the {of}"
    else:
        rows, panel = ("allele", "site") if by_site else ("site", "allele")
        order: dict[str, list[Any]] = {"allele": names, "site": sites.tolist()}
        across = 2 if len(order[panel]) in (2, 4) else 3
        header = alt.Header(labelExpr=f"'{panel.capitalize()} ' + datum.value")
        facet = alt.Facet(f"{panel}:O", title=None, sort=order[panel], header=header)
        chart = _heat_map(rows, order[rows], len(genes), across).facet(facet, columns=across)
        title = f"Allele shares in the {of}"
    return _finished(chart, title, notes, cells=cells)


def _heat_map(rows: str, order: list[Any], events: int, across: int) -> alt.Chart:
    height = max(min(14 * len(order), 480 // across), len(order), 60)
    tips = {
        "site:O": "Site",
        "allele:N": "Allele",
        "first:Q": "From event",
        "last:Q": "to",
        "share:Q": "Share",
    }
    return (
        alt.Chart(alt.NamedData("cells"), width=_WIDTH // across, height=height)
        .transform_calculate(left="datum.first - 0.5", right="datum.last + 0.5")
        .mark_rect(x2Offset=0.7, aria=False)  # a slight overlap closes the seams between cells
        .encode(
            x=alt.X(
                "left:Q",
                title="Event",
                scale=alt.Scale(domain=[-0.5, events - 0.5], nice=False),
                axis=alt.Axis(format=",d", tickMinStep=1, tickCount=10 // across, grid=False),
            ),
            x2="right:Q",
            y=alt.Y(
                f"{rows}:O",
                title=rows.capitalize(),
                scale=alt.Scale(domain=order),
                axis=alt.Axis(labelOverlap=True, ticks=False),
            ),
            color=alt.Color("share:Q", title="Share", scale=alt.Scale(scheme="viridis", domain=[0, 1])),
            tooltip=[alt.Tooltip(field, title=title) for field, title in tips.items()],
        )
    )


def _ancestors(parents: np.ndarray, last: np.ndarray) -> np.ndarray:
    """[generation, individual]: who has descendants among the `last`, through any parent."""
    found = np.zeros(parents.shape[:2], bool)
    found[-1] = last
    for generation in range(len(found) - 1, 0, -1):
        places = parents[generation][found[generation]]
        found[generation - 1, places[places >= 0]] = True
    return found


def lineage_chart(replay: Run, first: int | None = None) -> Any:
    """A dot for each individual, ranked and coloured by its fitness as an adult, with lines to its parents.

    The ancestors of the last population stand out. Of a long run it shows the last generations, or those
    from `first` on.
    """
    births = np.r_[0, np.flatnonzero((replay.parents >= 0).any(axis=(1, 2)))]
    adulthoods = np.r_[births[1:], len(replay.fitness)] - 1
    fitness, parents, count = replay.fitness[adulthoods], replay.parents[births], len(births)
    if first is not None and first not in range(1, count + 1):
        raise SettingError("first", f"must be a generation from 1 to {count:,}; got {first!r:.80}")
    start = max(0, count - MAX_GENERATIONS) if first is None else int(first) - 1
    shown = range(start, min(count, start + MAX_GENERATIONS))
    ancestors, size = _ancestors(parents, ~np.isnan(fitness[-1])), fitness.shape[1]
    by_rank = np.argsort(-fitness, axis=1, kind="stable")  # the unborn come last
    ranks, most = np.argsort(by_rank, axis=1) + 1, min(200, MAX_DOTS // len(shown))

    dots, lines = [], []
    for at in shown:
        living = by_rank[at, : np.count_nonzero(~np.isnan(fitness[at]))]
        if size > most:  # sampled apart, or a thin line of ancestors would be lost
            groups = living[ancestors[at, living]], living[~ancestors[at, living]]
            living = np.concatenate([_spaced(group, most // 2) for group in groups])
        for one in living.tolist():
            place = {"generation": at + 1, "rank": int(ranks[at, one]), "ancestor": bool(ancestors[at, one])}
            dots.append(place | {"individual": one, "fitness": float(fitness[at, one])})
            own = dict.fromkeys(parents[at, one, :MAX_PARENTS].tolist()) if at > start else {}
            lines += [place | {"parent": int(ranks[at - 1, parent])} for parent in own if parent >= 0]

    lives = adulthoods - births
    remarks = {
        "Large dots and dark lines: the last population and its ancestors.": True,
        f"Only generations {start + 1:,} to {shown.stop:,} of {count:,}.": len(shown) < count,
        f"Of each generation's {size:,}, at most {most // 2} ancestors and {most // 2} others are drawn, "
        "evenly spaced by rank, so their numbers do not show their shares.": size > most,
        f"Lines go to the first {MAX_PARENTS} parents only.": parents.shape[2] > MAX_PARENTS,
        "The last generation has not finished learning.": shown.stop == count and lives[-1] < lives[0],
    }
    notes = [remark for remark, applies in remarks.items() if applies]
    chart = _pedigree(shown, size, min(size, most), sum(line["ancestor"] for line in lines))
    return _finished(chart, "Lineages", notes, dots=dots, lines=lines)


def _pedigree(shown: range, size: int, drawn: int, dark_lines: int) -> Any:
    x = alt.X(
        "generation:Q",
        title="Generation",
        scale=alt.Scale(domain=[shown.start + 0.5, shown.stop + 0.5], nice=False),
        axis=alt.Axis(format=",d", tickMinStep=1, grid=False),
    )
    y = alt.Y(
        "rank:Q",
        title="Rank by adult fitness",
        scale=alt.Scale(domain=[0.5, size + 0.5], reverse=True, nice=False, zero=False),
        axis=alt.Axis(format=",d", tickMinStep=1, grid=False),
    )

    def by_ancestry(ancestor: float, other: float) -> Any:
        return alt.when("datum.ancestor").then(alt.value(ancestor)).otherwise(alt.value(other))

    room = min(_WIDTH / len(shown), 400 / drawn, 11)  # pixels between dots
    darkness = float(np.clip(_WIDTH / max(1, dark_lines), 0.15, 0.9))  # or many would merge into black
    lines = (
        alt.Chart(alt.NamedData("lines"))
        .transform_calculate(before="datum.generation - 1")
        .mark_rule(color="#222222", strokeWidth=0.8, aria=False)
        .encode(x=x, y=y, x2="before:Q", y2="parent:Q", strokeOpacity=by_ancestry(darkness, room / 150))
    )
    dots = (
        alt.Chart(alt.NamedData("dots"))
        .mark_circle(opacity=1, stroke="#222222", aria=False)
        .encode(
            x=x,
            y=y,
            color=alt.Color("fitness:Q", title="Adult fitness", scale=alt.Scale(scheme="viridis")),
            size=by_ancestry(max(room, 4) ** 2, max(room, 4) ** 2 / 6),
            strokeWidth=by_ancestry(0.5, 0),
            tooltip=["generation:Q", "individual:Q", "rank:Q", "fitness:Q", "ancestor:N"],
        )
    )
    return alt.layer(lines, dots, width=_WIDTH, height=400)
