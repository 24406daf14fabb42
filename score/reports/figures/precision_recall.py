"""Precision against recall: a line from edge scores or a grid, and a marker for each graph."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from score.core.errors import InputError
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.ranking import rankings
from score.reports.selection import narrowed
from score.reports.summary import Method, Scenario, Summary

RECALLS = (np.arange(100) + 0.5) / 100
_LEGIBLE, _PANELS = 5, 48
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2.5)))


def pictures(summary: Summary) -> Iterator[Picture]:
    """Only the leading methods, since the lines of more would hide each other."""
    has_scores = any(fit.scores is not None for fit in summary.stored.fits)
    has_grid = any(method.entry.get("family") for method in summary.methods)
    if not (has_scores or has_grid) or not _scenarios(summary):
        return
    caption = (
        "Means over the seeds. A line follows a method's edge scores, a grey dashed one joins a "
        "grid, and a large marker is the graph that the method returned."
    )
    command = ["--kind", "pr"]
    if len(summary.methods) > _LEGIBLE and not has_grid:
        ranked = (
            [m for ranking in rankings(summary) for m in ranking.methods] if summary.metrics else []
        )
        best = list(dict.fromkeys([*summary.own, *ranked, *summary.methods]))[:_LEGIBLE]
        labels = [method.label for method in summary.methods if method in best]
        summary = narrowed(summary, labels)
        caption += f" Only the {_LEGIBLE} leading methods are shown."
        command += ["--methods", ",".join(labels)]
    if len(summary.scenarios) > _PANELS:
        summary = replace(summary, scenarios=_scenarios(summary)[:_PANELS])
        caption += f" Only the first {_PANELS} scenarios are shown."
    if _scenarios(summary):
        title = "Precision against recall"
        yield picture(draw(Canvas(summary)), "precision_recall", title, caption, *command)


def precisions(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each of RECALLS, the precision at the highest threshold that reaches it.

    truth, scores: (d, d). Tied pairs enter together, and a pair with no score enters last.
    """
    pairs = ~np.eye(len(truth), dtype=bool)
    levels = np.unique(np.where(np.isnan(scores), -np.inf, scores)[pairs], return_inverse=True)[1]
    found, true = (np.bincount(levels, w)[::-1].cumsum() for w in (None, truth[pairs]))
    return (true / found)[np.searchsorted(true / true[-1], RECALLS)]


def draw(on: Canvas) -> Figure:
    summary = on.summary
    if not (scenarios := _scenarios(summary)):
        raise InputError("pr needs edge scores, or the metrics precision and recall")
    curves = {(s, m): _curve(s, m) for s in scenarios for m in summary.methods}
    points = {(s, m): _point(s, m) for s, m in curves}
    drawn = [
        m
        for m in summary.methods
        if any(points[s, m] or curves[s, m] is not None for s in scenarios)
    ]
    # Each method has its own dashes and its own size of marker, so that equal results all show.
    dashes = dict(zip(drawn, cycle(_DASHES)))
    sizes = dict(
        zip(drawn, np.linspace(min(1 + 0.3 * len(drawn), 2.2), 1, len(drawn)), strict=True)
    )
    keys = [key for method in drawn for key in on.keys([method], ls=dashes[method])]
    figure, panels = on.panels(
        [scenario.label if len(summary.scenarios) > 1 else "" for scenario in scenarios],
        keys,
        (summary.word("recall", "Recall"), summary.word("precision", "Precision")),
        canvas.columns_for([scenario.factors for scenario in scenarios]),
    )
    canvas.mark_panels(panels, scenarios)
    for axes, scenario in zip(panels, scenarios, strict=True):
        grids: dict[str, list[tuple[float, float]]] = {}
        for method in drawn:
            style = on.styles[method.label]
            if (curve := curves[scenario, method]) is not None:
                line: dict[str, Any] = style | {"marker": "", "ls": dashes[method], "lw": 1}
                axes.plot(RECALLS, curve, **line)
            if point := points[scenario, method]:
                marker: dict[str, Any] = style | {"ms": sizes[method] * style["ms"]}
                axes.plot(*point, zorder=3, mec="white", mew=0.5, clip_on=False, **marker)
                canvas.remark(axes, scenario.spreads[method.label]["recall"].marks, point)
                if family := method.entry.get("family"):
                    grids.setdefault(family, []).append(point)
        for grid in grids.values():
            axes.plot(*np.transpose(sorted(grid)), color="grey", ls="--", lw=0.8)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.04, 1.04))
        axes.grid(True)
    return figure


def _scenarios(summary: Summary) -> list[Scenario]:
    """Those with something to draw. Between two variables there is only a direction."""
    return [
        s
        for s in summary.scenarios
        if not s.is_pairs and any(_point(s, m) or _curve(s, m) is not None for m in summary.methods)
    ]


def _curve(scenario: Scenario, method: Method) -> np.ndarray | None:
    curves, weights = [], []
    for data in scenario.data_sets:
        fit, truth = data.fits.get(method.label), data.adjacency
        if fit and fit.scores is not None and truth is not None and truth.any() and data.weight:
            curves.append(precisions(truth, np.reshape(fit.scores, truth.shape)))
            weights.append(data.weight)
    return np.average(curves, axis=0, weights=weights) if curves else None


def _point(scenario: Scenario, method: Method) -> tuple[float, float] | None:
    row = scenario.spreads.get(method.label, {})
    recall, precision = (
        row[name].mean if name in row else None for name in ("recall", "precision")
    )
    return None if recall is None or precision is None else (recall, precision)
