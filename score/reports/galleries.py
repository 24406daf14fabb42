"""True against estimated graphs, as shapes for the report's inline SVG.

A small graph is drawn as arrows round a circle, and a larger one as its matrix. Both follow the
true causal order, so the true matrix lies above the diagonal.
"""

from dataclasses import dataclass

import numpy as np

from score.core.graphs import topological_order
from score.reports.naming import counted
from score.reports.summary import Scenario, Summary
from score.results.records import StoredData, matrix

CIRCLE_LIMIT = 12
_RADIUS = 66


@dataclass(frozen=True, eq=False)
class Drawing:
    """``paths`` holds the SVG path data for each kind of edge."""

    title: str
    caption: str
    paths: dict[str, str]
    key: str = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    """One data set's drawings. ``names`` are in the true causal order.

    ``nodes`` has (name, x, y) round the circle, and is empty for matrices.
    """

    title: str
    key: str
    seed: int
    names: list[str]
    nodes: list[tuple[str, float, float]]
    drawings: list[Drawing]


def galleries(summary: Summary) -> list[Gallery]:
    """The first data set of each scenario whose true graph is stored."""
    found = []
    for scenario in summary.scenarios:
        for data in [data for data in scenario.data_sets if data.truth is not None][:1]:
            found.append(_gallery(summary, scenario, data))
    return found


def kinds(truth: np.ndarray, graph: np.ndarray) -> dict[str, np.ndarray]:
    """Boolean matrices that put each pair with an edge in either graph under exactly one kind."""
    arrows, both_ways, true_pairs = graph & ~graph.T, np.triu(graph & graph.T), truth | truth.T
    return {
        "missing": truth & ~(graph | graph.T),
        "correct": arrows & truth,
        "undirected": both_ways & true_pairs,
        "reversed": arrows & truth.T & ~truth,
        "extra": (arrows | both_ways) & ~true_pairs,
    }


def _gallery(summary: Summary, scenario: Scenario, data: StoredData) -> Gallery:
    truth = np.asarray(data.adjacency, bool)
    d, order = len(truth), topological_order(truth)
    order = np.arange(d) if order is None else order
    ordered = np.ix_(order, order)
    truth = truth[ordered]
    angles = 2 * np.pi * np.arange(d) / d
    points = _RADIUS * np.c_[np.sin(angles), -np.cos(angles)]

    def shapes(edges: np.ndarray) -> str:
        return _arrows(edges, points) if d <= CIRCLE_LIMIT else _squares(edges)

    drawings = [Drawing("True graph", counted(int(truth.sum()), "edge"), {"true": shapes(truth)})]
    for method in summary.methods:
        if (fit := data.fits.get(method.label)) is None or fit.edges is None:
            continue
        graph = matrix(fit.edges, d).astype(bool)[ordered]
        sorted_edges = {kind: A for kind, A in kinds(truth, graph).items() if A.any()}
        caption = ", ".join(f"{A.sum()}\N{NBSP}{kind}" for kind, A in sorted_edges.items())
        both_ways = graph & graph.T
        paths = {kind: shapes(A | (A.T & both_ways)) for kind, A in sorted_edges.items()}
        drawings.append(Drawing(method.display, caption or "no edges", paths, method.key))
    names = np.array(data.names)[order].tolist()
    nodes = [(name, x, y) for name, (x, y) in zip(names, points.round(1).tolist(), strict=True)]
    title = f"{scenario.label}, seed {data.seed}"
    return Gallery(
        title, scenario.key, data.seed, names, nodes if d <= CIRCLE_LIMIT else [], drawings
    )


def _arrows(edges: np.ndarray, points: np.ndarray) -> str:
    """One path: a shaft for each edge, and a head unless the edge runs both ways."""
    parts = []
    for i, j in np.argwhere(edges & ~np.tril(edges.T)):
        along = (points[j] - points[i]) / np.linalg.norm(points[j] - points[i])
        tail, tip, wing = points[i] + 5 * along, points[j] - 6 * along, along[::-1] * (2.5, -2.5)
        strokes = [[tail, tip]]
        if not edges[j, i]:
            strokes.append([tip - 6 * along + wing, tip, tip - 6 * along - wing])
        parts += ["M" + " ".join(f"{x:.0f} {y:.0f}" for x, y in stroke) for stroke in strokes]
    return "".join(parts)


def _squares(edges: np.ndarray) -> str:
    """One path, with a stroke for each run of cells in a row: even a complete graph stays small."""
    steps = np.diff(edges.astype(np.int8), axis=1, prepend=0, append=0)
    runs = zip(np.argwhere(steps == 1), np.nonzero(steps == -1)[1], strict=True)
    return "".join(f"M{start} {row}h{stop - start}" for (row, start), stop in runs)
