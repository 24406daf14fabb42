"""Precision against recall: a line from edge scores or a grid, and a marker for each graph."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from score.core.errors import InputError
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.summary import Entrant, Setting, Summary

RECALLS = (np.arange(100) + 0.5) / 100


def pictures(summary: Summary) -> Iterator[Picture]:
    summary, cut = canvas.abridged(summary)
    has_scores = any(fit.scores is not None for fit in summary.stored.fits)
    if (has_scores or any(m.entry.get("family") for m in summary.methods)) and _settings(summary):
        caption = (
            "Precision against recall, averaged over the seeds. A line follows a method's edge "
            "scores, a dashed one joins a grid, and a filled marker is the graph that it returned."
        )
        yield picture(draw(Canvas(summary)), "precision_recall", caption + cut)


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
    if not (settings := _settings(summary)):
        raise InputError("pr needs edge scores, or the metrics precision and recall")
    curves = {(s, m): _curve(s, m) for s in settings for m in summary.methods}
    points = {(s, m): _point(s, m) for s, m in curves}
    drawn = [
        m
        for m in summary.methods
        if any(points[s, m] or curves[s, m] is not None for s in settings)
    ]
    figure, panels = on.panels(
        [setting.label if len(summary.settings) > 1 else "" for setting in settings],
        on.keys(drawn),
        ("Recall", "Precision"),
        canvas.columns_for([setting.factors for setting in settings]),
    )
    for axes, setting in zip(panels, settings, strict=True):
        grids: dict[str, list[tuple[float, float]]] = {}
        for method in drawn:
            look, curve, point = (
                on.looks[method.label],
                curves[setting, method],
                points[setting, method],
            )
            if curve is not None:
                hollow: dict[str, Any] = look | {"ms": 0.7 * look["ms"], "mfc": "white", "mew": 0.6}
                axes.plot(RECALLS, curve, lw=0.9, markevery=(12, 25), **hollow)
            if point:
                axes.plot(
                    *point, zorder=3, mec="white", mew=0.4, **look | {"ms": 1.25 * look["ms"]}
                )
                canvas.remark(axes, setting.spreads[method.label]["recall"].marks, point)
                if family := method.entry.get("family"):
                    grids.setdefault(family, []).append(point)
        for grid in grids.values():
            axes.plot(*np.transpose(sorted(grid)), color="grey", ls="--", lw=0.8)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.04, 1.04))
        axes.grid(True)
    return figure


def _settings(summary: Summary) -> list[Setting]:
    """Those with something to draw. Between two variables there is only a direction."""
    return [
        s
        for s in summary.settings
        if s.generator != "tuebingen"
        and any(_point(s, m) or _curve(s, m) is not None for m in summary.methods)
    ]


def _curve(setting: Setting, method: Entrant) -> np.ndarray | None:
    curves, weights = [], []
    for data in setting.data_sets:
        fit, truth = data.fits.get(method.label), data.adjacency
        if fit and fit.scores is not None and truth is not None and truth.any() and data.weight:
            curves.append(precisions(truth, np.reshape(fit.scores, truth.shape)))
            weights.append(data.weight)
    return np.average(curves, axis=0, weights=weights) if curves else None


def _point(setting: Setting, method: Entrant) -> tuple[float, float] | None:
    row = setting.spreads.get(method.label, {})
    recall, precision = (
        row[name].mean if name in row else None for name in ("recall", "precision")
    )
    return None if recall is None or precision is None else (recall, precision)
