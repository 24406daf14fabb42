"""How often each named edge is found, reversed or missed, over the seeds of one scenario."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from score.core.errors import InputError
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.galleries import kinds
from score.reports.naming import counted
from score.reports.summary import Method, Scenario, Summary
from score.results.records import StoredData, matrix
from score.writing.escaping import plot_text

#: For each kind of edge in ``kinds``, its word in the legend and its colour.
OUTCOMES = {
    "correct": ("found", "#0072B2"),
    "undirected": ("undirected", "#9fd4f3"),
    "reversed": ("reversed", "#E69F00"),
    "missing": ("missed", "#dddddd"),
    "extra": ("false", "#a33c00"),
}
MOST_TRUE, MOST_FALSE = 150, 10
Edge = tuple[str, str]


@dataclass
class Tally:
    """true: in how many data sets each edge is true. graphs: how many graphs each method gave."""

    true: Counter[Edge] = field(default_factory=Counter)
    graphs: Counter[Method] = field(default_factory=Counter)
    outcomes: dict[tuple[Method, Edge], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    @property
    def false(self) -> list[Edge]:
        """The edges that are never true, the most often found first."""
        counts: Counter[Edge] = Counter()
        for (_, edge), outcomes in sorted(self.outcomes.items(), key=lambda item: item[0][1]):
            counts[edge] += outcomes["extra"] * (edge not in self.true)
        return [edge for edge, count in counts.most_common() if count]


def tally(summary: Summary, data_sets: list[StoredData]) -> Tally:
    found = Tally()
    for data in data_sets:
        truth, names = np.asarray(data.adjacency, bool), data.names or []
        found.true.update((names[i], names[j]) for i, j in np.argwhere(truth))
        for method in summary.methods:
            if (fit := data.fits.get(method.label)) is None or fit.edges is None:
                continue
            found.graphs[method] += 1
            for kind, A in kinds(truth, matrix(fit.edges, len(truth)).astype(bool)).items():
                # An edge on a true pair counts for the true arrow, whichever way it points.
                for i, j in np.argwhere(A if kind == "extra" else (A | A.T) & truth):
                    found.outcomes[method, (names[i], names[j])][kind] += 1
    return found


def draw(on: Canvas, seeds: list[str] | None = None) -> Figure:
    """A column for each method, and a bar for each edge. The commonest false edges come last."""
    data_sets = _data_sets(on.summary.scenarios, seeds)
    counts = tally(on.summary, data_sets)
    if not (methods := [method for method in on.summary.methods if counts.graphs[method]]):
        raise InputError("edges needs the methods' graphs, and these results hold none for them")
    if len(data_sets) > 1 and 2 * sum(counts.true.values()) <= len(counts.true) * len(data_sets):
        raise InputError(
            "each seed of this scenario has its own true graph, so no edge can be followed "
            "over the seeds. Choose one data set, as with --where seed=0"
        )
    if len(counts.true) > MOST_TRUE:
        raise InputError(
            f"edges shows up to {MOST_TRUE} true edges, and there are {len(counts.true)}"
        )

    def found(edge: Edge) -> tuple[list[int], Edge]:
        total = sum((counts.outcomes[method, edge] for method in methods), Counter[str]())
        return [-total[kind] for kind in OUTCOMES], edge

    true, false = sorted(counts.true, key=found), counts.false[:MOST_FALSE]
    rows = {edge: i + 0.6 * (i >= len(true)) for i, edge in enumerate([*true, *false])}
    names = [plot_text(" → ".join(map(_short, edge))) for edge in rows]
    used = [kind for kind in OUTCOMES if any(each[kind] for each in counts.outcomes.values())]
    keys = [Line2D([], [], marker="s", ls="", label=OUTCOMES[k][0], c=OUTCOMES[k][1]) for k in used]
    left = max((canvas.text_width(name, "ytick.labelsize") for name in names), default=0)
    figure, panels = on.panels(
        [method.display for method in methods],
        keys,
        (f"Share of {counted(len(data_sets), 'data set')}", ""),
        min(len(methods), 5),
        (max(len(rows), 2) * 1.25 * canvas.em("ytick.labelsize"), left),
    )
    for axes, method in zip(panels, methods, strict=True):
        start = np.zeros(len(rows))
        for kind in used:
            shares = np.array([counts.outcomes[method, edge][kind] for edge in rows])
            shares = shares / counts.graphs[method]
            axes.barh([*rows.values()], shares, 0.8, start, color=OUTCOMES[kind][1], label=kind)
            start = start + shares
        is_leftmost = axes.get_position().x0 == panels[0].get_position().x0
        axes.set_yticks(*(([*rows.values()], names) if is_leftmost else ([], [])))
        axes.set(xlim=(0, 1), ylim=(max(rows.values(), default=0) + 0.6, -0.6))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.tick_params(axis="y", length=0)
    return figure


def _data_sets(scenarios: list[Scenario], seeds: list[str] | None) -> list[StoredData]:
    if scenarios[1:]:
        raise InputError(
            f"edges shows one scenario, and there are {len(scenarios)}. Choose one with --where"
        )
    chosen = [data for data in scenarios[0].data_sets if seeds is None or str(data.seed) in seeds]
    if not chosen:
        raise InputError(f"this scenario has no seed {', '.join(seeds or [])}")
    if not (stored := [data for data in chosen if data.truth is not None]):
        raise InputError(
            "edges needs the true graphs, and these results lack them (graphs.parquet)"
        )
    return stored


def _short(name: str) -> str:
    return name if len(name) <= 16 else f"{name[:7]}…{name[-8:]}"
