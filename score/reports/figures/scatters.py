"""Means against something else: the time of a fit, or the published figure."""

import math
from collections.abc import Iterator

from score.reports import published
from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.summary import INSTANT, SECONDS, Summary


def against_time(summary: Summary) -> Iterator[Picture]:
    summary, cut = canvas.abridged(summary)
    means = [row["seconds"].mean for s in summary.settings for row in s.spreads.values()]
    if not summary.metrics or not any(means):
        return
    on, metric = Canvas(summary), summary.metrics[0]
    figure, panels = on.panels(
        [setting.label for setting in summary.settings],
        on.keys(summary.methods),
        ("Seconds for a fit", canvas.axis_label(metric)),
        canvas.columns_for([setting.factors for setting in summary.settings]),
    )
    times = [max(mean, INSTANT) for mean in means if mean is not None]
    for axes, setting in zip(panels, summary.settings, strict=True):
        for label, row in setting.spreads.items():
            spread, seconds = row[metric.name], row[SECONDS.name]
            if spread.mean is not None and seconds.mean is not None:
                point = max(seconds.mean, INSTANT), spread.mean
                axes.plot(*point, alpha=0.85, **on.looks[label])
                canvas.remark(axes, seconds.marks, point)
        axes.margins(y=0.12)
        axes.set(xscale="log", xlim=(min(times) / 2, max(times) * 2))
        canvas.logarithmic(axes.xaxis)
        axes.grid(True)
    canvas.share(panels, [canvas.scale_group(s, metric) for s in summary.settings], "y")
    caption = summary.titled(f"Mean {metric.label} against the mean time of a fit") + "." + cut
    if summary.machines:
        caption += " A letter marks the machine: times from different machines do not compare."
    yield picture(figure, "accuracy_against_time", caption)


def against_published(summary: Summary) -> Iterator[Picture]:
    comparisons = [c for c in published.compare(summary) if c.ours.n]
    if not comparisons:
        return
    on = Canvas(summary)
    metrics = [metric for metric in summary.metrics if any(c.metric == metric for c in comparisons)]
    figure, panels = on.panels(
        [canvas.axis_label(metric) for metric in metrics],
        on.keys(m for m in summary.methods if any(c.method is m for c in comparisons)),
        ("Published", "Ours"),
        len(metrics),
    )
    for axes, metric in zip(panels, metrics, strict=True):
        values: list[float] = []
        for c in (c for c in comparisons if c.metric == metric):
            point = c.theirs.mean, c.ours.mean or 0.0
            errors = c.ours.error or 0, (c.theirs.sd or 0) / math.sqrt(published.PUBLISHED_RUNS)
            axes.errorbar(*point, *errors, elinewidth=0.7, alpha=0.85, **on.looks[c.method.label])
            canvas.remark(axes, c.ours.marks, point)
            values += point
        limits = 0.0, 1.2 * max(values) or 1
        if 0 < 8 * min(values) < max(values):
            limits = min(values) / 1.6, max(values) * 1.6
            axes.set(xscale="log", yscale="log")
        axes.set(xlim=limits, ylim=limits)
        for axis in (axes.xaxis, axes.yaxis) if limits[0] else ():
            canvas.logarithmic(axis)
        axes.plot(limits, limits, color="grey", lw=0.8, zorder=1)
        axes.grid(True)
    caption = "Our means against the published ones, each with its standard error."
    yield picture(figure, "against_published", f"{caption} Below the line, ours is better.")
