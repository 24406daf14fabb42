"""Means against the time of a fit."""

from collections.abc import Iterator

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
