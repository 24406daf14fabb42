"""One metric with each seed as a point: a panel a scenario, and a row a method."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from score.reports import published
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.summary import Metric, Spread, Summary
from score.results.derived import file_stem

_MEAN: dict[str, Any] = {"marker": "|", "color": "black", "ms": 9, "mew": 1.4, "ls": ""}
_PUBLISHED: dict[str, Any] = {"marker": "D", "mfc": "white", "ms": 3.5, "ls": ""}
# Each figure of a study with this many rows in its panels takes seconds and 0.1 MB or more.
_LARGE = 90
_MINOR = ("precision", "recall", "parent_aid", "auroc", "skeleton_f1")


def pictures(summary: Summary) -> Iterator[Picture]:
    for metric in summary.distinct_metrics[: 1 if summary.size > canvas.HUGE else None]:
        if summary.size > _LARGE and metric.name in _MINOR and metric != summary.metrics[0]:
            continue
        title = summary.titled(f"{metric.label} on each seed")
        caption = "A panel is a scenario, a point is one data set, and a black bar is the mean."
        if summary.size > canvas.HUGE:
            caption += " `score plot --y` draws the other metrics."
        figure = draw(Canvas(summary), metric)
        yield picture(figure, file_stem(metric.name), title, caption, "--y", metric.name)


def draw(on: Canvas, metric: Metric) -> Figure:
    summary, methods = on.summary, on.summary.methods
    spreads = {s: [s.spread(method, metric) for method in methods] for s in summary.scenarios}
    scenarios = [s for s in spreads if any(x and (x.n or not x.finished) for x in spreads[s])]
    scenarios = scenarios or summary.scenarios
    # Of two sources for one cell, the first: the comparison table has both.
    theirs = {
        (c.scenario, c.method): c.theirs
        for c in reversed(published.compare(summary))
        if c.metric == metric
    }
    keys = [Line2D([], [], label="mean", **_MEAN)]
    keys.insert(0, Line2D([], [], marker="o", color="grey", ms=3.5, mew=0, ls="", label="one seed"))
    if theirs:
        keys.append(Line2D([], [], label="published mean ± sd", color="grey", **_PUBLISHED))
    names = [on.name(method, share=0.42) for method in methods]
    em = canvas.em("ytick.labelsize")
    beside = [_remark(x) for s in scenarios for x in spreads[s] if x and x.n]
    figure, panels = on.panels(
        [scenario.label if len(summary.scenarios) > 1 else "" for scenario in scenarios],
        keys,
        (canvas.axis_label(metric), ""),
        canvas.columns_for([scenario.factors for scenario in scenarios]),
        (
            len(methods) * em * (2.3 if theirs else 1.45),
            max(canvas.text_width(name, "ytick.labelsize") for name in names),
        ),
        right=max(1.2, 0.6 + 0.55 * max(map(len, beside), default=0)),
    )
    lift = 0.17 if theirs else 0
    for axes, scenario in zip(panels, scenarios, strict=True):
        across = axes.get_yaxis_transform()
        # A band holds a method's seeds and its published mark together.
        bands = [
            [(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)]
            for y in range(0, len(methods), 2)
        ]
        shading = PolyCollection(bands, transform=across, color="grey", alpha=0.1, lw=0)
        axes.add_collection(shading, autolim=False)
        for row, (method, spread) in enumerate(zip(methods, spreads[scenario], strict=True)):
            colour = on.styles[method.label]["color"]
            if spread and spread.mean is not None:
                jitter = np.linspace(-0.15, 0.15, spread.n) if spread.n > 1 else np.zeros(1)
                style = on.styles[method.label]
                style = style | {"ms": 0.8 * style["ms"], "mew": 0, "alpha": 0.7, "ls": ""}
                axes.add_line(Line2D(spread.arrays[0], row - lift + jitter, **style))
                axes.add_line(Line2D([spread.mean], [row - lift], gid=method.key, **_MEAN))
            if text := _remark(spread):
                x = 1.01 if spread and spread.n else 0.02
                axes.text(x, row, text, transform=across, va="center", size="small", c="#555")
            if cell := theirs.get((scenario, method)):
                ink = {"lw": 0.7, "c": colour, "gid": method.key}
                axes.errorbar(cell.mean, row + 0.28, xerr=cell.sd, **ink, **_PUBLISHED)
        axes.autoscale_view(scaley=False)
        leftmost = axes.get_position().x0 == panels[0].get_position().x0
        axes.set_yticks(*((range(len(methods)), names) if leftmost else ([], [])))
        axes.set_ylim(len(methods) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        if not axes.lines:
            axes.set_xticks([])
    canvas.mark_panels(panels, scenarios)
    canvas.share(panels, [canvas.scale_group(scenario, metric) for scenario in scenarios], "x")
    return figure


def _remark(spread: Spread | None) -> str:
    if spread is None:
        return "not run"
    if not spread.n:
        return "n/a" if spread.finished else f"failed ({spread.shortfall})"
    return spread.marks
