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
from score.reports.summarising import labelled
from score.reports.summary import INSTANT, SECONDS, Metric, Setting, Spread, Summary
from score.results.columns import option_value
from score.results.derived import file_stem

_SIZES = {"n": "Samples n", "d": "Variables d"}
_FEW = 6  # methods; the bands of more hide each other, and two points for each say little


def pictures(summary: Summary) -> Iterator[Picture]:
    is_crowded = len(summary.methods) > _FEW
    for x in varied(summary):
        if is_crowded and x not in _SIZES and max(map(len, lines(summary, x))) < 3:
            continue
        for metric in [*summary.metrics[:1], *([SECONDS] if x in _SIZES else [])]:
            if lines(summary, x, metric):
                name = f"curve_{x}" + ("_seconds" if metric == SECONDS else "")
                caption = f"Mean {metric.label} against {x}"
                caption += "." if is_crowded else ", with its 95% bootstrap interval."
                figure = draw(Canvas(summary), x, metric, bands=not is_crowded)
                yield picture(figure, file_stem(name), caption)


def varied(summary: Summary) -> list[str]:
    """The numbers that change between two scenarios which are otherwise the same."""
    keys = dict.fromkeys(key for setting in summary.settings for key in setting.options)
    return [key for key in keys if lines(summary, key)]


def lines(summary: Summary, x: str, metric: Metric | None = None) -> list[dict[float, Setting]]:
    """For each panel, its scenarios by rising x."""
    found: dict[Any, dict[float, Setting]] = {}
    for setting in summary.settings:
        value = option_value(setting.factors.get(x, ""))
        is_off = (setting.generator, x, value) == ("anm", "levels", 0)  # which is not "few"
        has_values = not metric or any(row[metric.name].n for row in setting.spreads.values())
        if type(value) in (int, float) and has_values and not is_off:
            rest = frozenset(item for item in setting.factors.items() if item[0] != x)
            found.setdefault(rest, {})[value] = setting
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
        (_SIZES.get(x, x), canvas.axis_label(metric)),
        canvas.columns_for([{k: v for k, v in s.factors.items() if k != x} for s in firsts]),
        right=1.6,
    )
    for axes, line in zip(panels, found, strict=True):
        for method in drawn:
            points = {at: y for at, s in line.items() if (y := s.spread(method, metric)) and y.n}
            if points:
                shade = bands * min(0.18, 0.8 / len(drawn))
                _line(axes, points, on.looks[method.label], metric, shade)
        _x_axis(axes, sorted({at for each in found for at in each}))
        if metric == SECONDS:
            axes.set_yscale("log")
        axes.grid(True)
    canvas.share(panels, [None] * len(panels), "x")
    canvas.share(panels, [canvas.scale_group(first, metric, x) for first in firsts], "y")
    for axes in panels if metric == SECONDS else []:
        canvas.logarithmic(axes.yaxis)
    return figure


def _line(
    axes: Axes, points: dict[float, Spread], look: dict[str, Any], metric: Metric, shade: float
) -> None:
    rows = [(y.mean, *(paired.interval(y) or (y.mean, y.mean))) for y in points.values()]
    mean, low, high = np.maximum(np.array(rows, float).T, INSTANT if metric == SECONDS else -np.inf)
    # A slope between two machines' times would mean nothing.
    is_joined = len({y.machines for y in points.values()}) == 1
    axes.plot(list(points), mean, ls="-" if is_joined else "", **look)
    if is_joined and shade:
        axes.fill_between(list(points), low, high, color=look["color"], alpha=shade, lw=0)
    for (at, y), height in zip(points.items(), mean, strict=True):
        if y.shortfall or not is_joined or at == max(points):  # one letter serves a whole line
            canvas.remark(axes, y.marks, (at, height))


def _x_axis(axes: Axes, values: list[float]) -> None:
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
