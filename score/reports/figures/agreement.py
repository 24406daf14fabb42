"""Every cell that has a published figure, ours against theirs, with those that disagree named."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from score.reports import published
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.published import Comparison
from score.reports.summary import Summary
from score.writing.escaping import plot_text

_SIDE, _MARGIN = 205, 36  # These are a panel's side and the room around it, in points.
_INK = {"better": "#005c91", "worse": "#b3261e", "failed runs": "#b3261e"}
_TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000)


def pictures(summary: Summary) -> Iterator[Picture]:
    if comparisons := [c for c in published.compare(summary) if c.ours.n]:
        caption = (
            "Each point is one cell. Below the line, ours is better. The cells that disagree are "
            "solid and numbered, and have their standard errors."
        )
        figure = draw(Canvas(summary), comparisons)
        yield picture(figure, "against_published", "Our means against the published ones", caption)


def draw(on: Canvas, comparisons: Sequence[Comparison]) -> Figure:
    """A square panel for each metric, above the list of names. Lengths are in points."""
    metrics = [m for m in on.summary.metrics if any(c.metric == m for c in comparisons)]
    named = sorted(
        (c for c in comparisons if c.disagrees),
        key=lambda c: (c.verdict == "better", metrics.index(c.metric), c.theirs.mean),
    )
    numbers = {c: i for i, c in enumerate(named, 1)}
    lines = [plot_text(f"{numbers[c]}. {_name(c)}") for c in named]
    tally = f"{len(comparisons)} cells: {published.tally(comparisons)}."
    tally += " Solid markers disagree." * bool(named)
    widest = max(map(canvas.text_width, lines), default=0) + 12
    width = max(
        len(metrics) * (_SIDE + _MARGIN) + 8, widest + 8, 1.2 * canvas.text_width(tally) + 16
    )
    columns = int((width - 8) // widest)
    rows, step = math.ceil(len(lines) / columns), 1.35 * canvas.em()
    below = (rows + 2) * step
    methods = [m for m in on.summary.methods if any(c.method is m for c in comparisons)]
    figure = on.sheet(width, below + _MARGIN + _SIDE + 18, on.keys(methods))
    height = 72 * figure.get_figheight()

    for i, metric in enumerate(metrics):
        x, y = _MARGIN + i * (_SIDE + _MARGIN), below + _MARGIN
        axes = figure.add_axes((x / width, y / height, _SIDE / width, _SIDE / height))
        axes.set(title=plot_text(canvas.axis_label(metric)), xlabel="Published")
        axes.set_ylabel("" if i else "Ours", labelpad=1)
        _panel(on, axes, [c for c in comparisons if c.metric == metric], numbers)
    figure.text(8 / width, (below - step) / height, tally, weight="bold")
    for i, (c, line) in enumerate(zip(named, lines, strict=True)):
        column, row = divmod(i, rows)
        left, base = 8 + column * (width - 8) / columns, below - (row + 2.3) * step
        figure.text(left / width, base / height, line, color=_INK[c.verdict])
    return figure


def _name(c: Comparison) -> str:
    ours = f"{c.metric.text(c.ours.mean or 0)} {c.ours.marks}".strip()
    place = f"{c.method.display}, {c.scenario.label}: {c.metric.label}"
    return f"{place} {ours} against {c.theirs.mean:g}, {c.verdict}"


def _panel(
    on: Canvas, axes: Axes, comparisons: Sequence[Comparison], numbers: Mapping[Comparison, int]
) -> None:
    points = {c: (c.theirs.mean, c.ours.mean or 0.0) for c in comparisons}
    # The scale is log(1 + x), since the means run from 0 to thousands.
    scaled = np.log1p(list(points.values()))
    pad = 0.08 * (np.ptp(scaled) or 1)
    low, high = scaled.min() - pad, scaled.max() + pad
    limits = float(np.expm1(low)), float(np.expm1(high))
    axes.set_xscale("function", functions=(np.log1p, np.expm1))
    axes.set_yscale("function", functions=(np.log1p, np.expm1))
    ticks = [tick for tick in _TICKS if limits[0] <= tick <= limits[1]]
    for axis in (axes.xaxis, axes.yaxis) if len(ticks) > 2 else ():
        axis.set_ticks(ticks)
        axis.set_minor_locator(NullLocator())
    axes.set(xlim=limits, ylim=limits)
    axes.plot(limits, limits, color="grey", lw=0.8, zorder=1)
    axes.grid(True)
    for c, point in points.items():
        style = on.styles[c.method.label]
        if c in numbers:
            errors = c.ours.error or 0, (c.theirs.sd or 0) / math.sqrt(published.PUBLISHED_RUNS)
            axes.errorbar(*point, *errors, elinewidth=0.7, zorder=3, mec="black", mew=0.5, **style)
        else:
            axes.plot(*point, mfc="none", mew=0.7, alpha=0.75, **style)
    shares = dict(zip(points, (scaled - low) / (high - low), strict=True))
    for side in (1, -1):
        own = [c for c in points if c in numbers and (points[c][1] >= points[c][0]) == (side > 0)]
        own.sort(key=lambda c: shares[c].sum())
        for c, at in zip(own, _apart([shares[c].mean() for c in own]), strict=True):
            # A number stands further from the diagonal than its point does, but within the panel.
            away = side * min(max(0.14, np.ptp(shares[c]) / 2 + 0.06), at - 0.03, 0.97 - at)
            axes.annotate(
                str(numbers[c]),
                points[c],
                (at - away, at + away),
                textcoords="axes fraction",
                arrowprops={"arrowstyle": "-", "lw": 0.4, "color": "#777", "shrinkA": 0},
                ha="center",
                va="center",
                size=7,
                color=_INK[c.verdict],
            )


def _apart(wanted: Sequence[float]) -> np.ndarray:
    """Places along the diagonal, as shares of it: near these rising ones, but not overlapping."""
    low, high = 0.17, 0.83
    steps = np.arange(len(wanted)) * min(0.038, (high - low) / max(len(wanted), 1))
    slack = np.array(wanted) - steps
    middle = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.asarray(middle.clip(low, high - steps.max(initial=0)) + steps)
