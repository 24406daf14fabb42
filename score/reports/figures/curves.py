"""A metric or the time against a number that the study varies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from score.core.errors import InputError, listing
from score.reports import paired
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.naming import labelled
from score.reports.summary import INSTANT, SECONDS, TIMES, Metric, Scenario, Spread, Summary
from score.results.columns import option_value
from score.results.derived import file_stem

_SIZES = {"n": "Samples n", "d": "Variables d"}
_FEW = 6  # With more methods the bands hide each other, and two points for each say little.


def pictures(summary: Summary) -> Iterator[Picture]:
    is_crowded = len(summary.methods) > _FEW
    for x in varied(summary):
        if is_crowded and x not in _SIZES and max(map(len, lines(summary, x))) < 3:
            continue
        for metric in [*summary.metrics[:1], *([SECONDS] if x in _SIZES else [])]:
            if lines(summary, x, metric):
                name = f"curve_{x}" + ("_seconds" if metric == SECONDS else "")
                caption = "Means over the seeds"
                caption += "." if is_crowded else ", with their 95% bootstrap intervals."
                figure = draw(Canvas(summary), x, metric, bands=not is_crowded)
                command = "--kind", "curve", "--x", x, "--y", metric.name
                title = f"{metric.label} against {x}"
                yield picture(figure, file_stem(name), title, caption, *command)


def varied(summary: Summary) -> list[str]:
    """The numbers that change between two scenarios which are otherwise the same."""
    keys = dict.fromkeys(key for scenario in summary.scenarios for key in scenario.options)
    return [key for key in keys if lines(summary, key)]


def lines(summary: Summary, x: str, metric: Metric | None = None) -> list[dict[float, Scenario]]:
    """For each panel, its scenarios by rising x."""
    found: dict[Any, dict[float, Scenario]] = {}
    for scenario in summary.scenarios:
        value = option_value(scenario.factors.get(x, ""))
        # Zero levels means no rounding, which is not a point on the same scale.
        is_off = (scenario.generator, x, value) == ("anm", "levels", 0)
        has_values = not metric or any(row[metric.name].n for row in scenario.spreads.values())
        if type(value) in (int, float) and has_values and not is_off:
            rest = frozenset(item for item in scenario.factors.items() if item[0] != x)
            found.setdefault(rest, {})[value] = scenario
    return [dict(sorted(line.items())) for line in found.values() if len(line) > 1]


def draw(on: Canvas, x: str, metric: Metric, bands: bool = True) -> Figure:
    summary = on.summary
    if not (found := lines(summary, x, metric)):
        others = listing(varied(summary)) or "no number"
        raise InputError(f"no curve of {metric.name} against {x}: these scenarios vary {others}")
    firsts = [next(iter(line.values())) for line in found]
    drawn = [
        method
        for method in summary.methods
        if any((y := s.spread(method, metric)) and y.n for line in found for s in line.values())
    ]
    figure, panels = on.panels(
        [s.label for s in labelled(firsts, without=x)[1]] if len(found) > 1 else [""],
        on.keys(drawn, ls="-"),
        (summary.word(x, _SIZES.get(x, x)), canvas.axis_label(metric)),
        canvas.columns_for([{k: v for k, v in s.factors.items() if k != x} for s in firsts]),
        right=1.6,
    )
    for axes, line in zip(panels, found, strict=True):
        for method in drawn:
            points = {at: y for at, s in line.items() if (y := s.spread(method, metric)) and y.n}
            if points:
                shade = bands * min(0.18, 0.8 / len(drawn))
                plot_line(axes, points, on.styles[method.label], metric, shade)
        set_x_axis(axes, sorted({at for each in found for at in each}))
        if metric.name in TIMES:
            axes.set_yscale("log")
        axes.grid(True)
    canvas.share(panels, [None] * len(panels), "x")
    canvas.share(panels, [canvas.scale_group(first, metric, x) for first in firsts], "y")
    for axes in panels if metric.name in TIMES else []:
        canvas.logarithmic(axes.yaxis)
    return figure


def plot_line(
    axes: Axes, points: dict[float, Spread], style: dict[str, Any], metric: Metric, shade: float
) -> None:
    rows = [(y.mean, *(paired.interval(y) or (y.mean, y.mean))) for y in points.values()]
    least = INSTANT if metric.name in TIMES else -np.inf
    mean, low, high = np.maximum(np.array(rows, float).T, least)
    # A slope between two machines' times would mean nothing.
    is_joined = len({y.machines for y in points.values()}) == 1
    axes.plot(list(points), mean, ls="-" if is_joined else "", **style)
    if is_joined and shade:
        axes.fill_between(
            list(points), low, high, color=style["color"], alpha=shade, lw=0, gid=style["gid"]
        )
    for (at, y), height in zip(points.items(), mean, strict=True):
        if y.shortfall or not is_joined or at == max(points):  # One letter serves a whole line.
            canvas.remark(axes, y.marks, (at, height))


def set_x_axis(axes: Axes, values: list[float]) -> None:
    """Logarithmic if the values are spaced more evenly so. They are the ticks if there is room."""
    places = np.array(values, float)
    if values[0] > 0 and values[-1] >= 4 * values[0] and len(values) > 2:
        steps = np.diff(places), np.diff(np.log(places))
        if steps[1].std() / steps[1].mean() < steps[0].std() / steps[0].mean():
            axes.set_xscale("log")
            canvas.logarithmic(axes.xaxis)
            places = np.log(places)
    labels = [f"{value:g}" for value in values]
    span = 0.9 * axes.bbox.width * 72 / axes.figure.dpi
    widths = np.array([canvas.text_width(label, "xtick.labelsize") + 2 for label in labels])
    if (np.diff(places) / np.ptp(places) * span >= (widths[1:] + widths[:-1]) / 2).all():
        axes.set_xticks(values, labels)
        axes.xaxis.set_minor_locator(NullLocator())
