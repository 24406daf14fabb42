"""Accuracy against the time of a fit, in one panel with each method named at its point."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from score.core.errors import InputError
from score.reports.figures import canvas, ranks
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.naming import counted
from score.reports.ranking import Ranking, rankings
from score.reports.summary import CPU_SECONDS, INSTANT, Method, Summary

_SMALL = 0.833  # Matplotlib's small type is this share of the usual size.


def pictures(summary: Summary) -> Iterator[Picture]:
    main = [r for r in rankings(summary) if r.is_main] if summary.metrics else []
    for i, ranking in enumerate(main):
        if _points(summary, ranking):
            name = "accuracy_against_time" + ranking.suffix * bool(i)
            title = f"{ranking.label} against time, over {ranking.scope}"
            caption = "Both are means. A grey line joins the methods that no faster one beats."
            if any(ranking.cost(method, summary.cost)[1] for method in ranking.methods):
                caption += (
                    " A letter marks a machine, and times from different ones do not compare."
                )
            command = (
                "--kind",
                "time",
                "--y",
                ranking.metric.name,
                *ranks.choosing(summary, ranking),
            )
            yield picture(draw(Canvas(summary), ranking), name, title, caption, *command)


def draw(on: Canvas, ranking: Ranking) -> Figure:
    summary = on.summary
    if not (points := _points(summary, ranking)):
        raise InputError("these results hold no times")
    time = "CPU seconds for a fit" if summary.cost is CPU_SECONDS else "Seconds for a fit"
    count = len(ranking.scenarios)
    figure, (axes,) = on.panels(
        [f"Mean over {counted(count, 'scenario')}" if count > 1 else ""],
        [],
        (summary.word(summary.cost.name, time), canvas.axis_label(ranking.metric)),
        1,
        height=min(14 + 0.8 * len(points), 32) * canvas.em(),
    )
    names = {}
    for method, point in points.items():
        axes.plot(*point, zorder=3, **on.styles[method.label])
        machines = ranking.cost(method, summary.cost)[1]
        failures = int(ranking.failures[:, ranking.methods.index(method)].sum())
        names[method] = on.name(method, 0.4) + f" [{machines}]" * bool(machines)
        names[method] += f" ({failures} failed)" * bool(failures)
    sound = [points[m] for m in points if not ranking.has_failed[ranking.methods.index(m)]]
    sign = -1 if ranking.metric.higher_is_better else 1
    front = [
        p
        for p in sorted(sound)
        if not any(q[0] < p[0] and sign * q[1] <= sign * p[1] for q in sound)
    ]
    if front[1:] and not any(ranking.cost(method, summary.cost)[1] for method in points):
        axes.step(*np.transpose(front), where="post", color="#ccc", lw=0.8, zorder=1)
    times = [x for x, _ in points.values()]
    room = max(2, (max(times) / min(times)) ** 0.12)
    axes.margins(y=0.1)
    axes.set(xscale="log", xlim=(min(times) / room, max(times) * room))
    canvas.logarithmic(axes.xaxis)
    _name_points(axes, points, names)
    return figure


def _points(summary: Summary, ranking: Ranking) -> dict[Method, tuple[float, float]]:
    """Each method's mean time and mean value, unless all its fits failed in some scenario."""
    sign = -1 if ranking.metric.higher_is_better else 1
    return {
        method: (max(time, INSTANT), sign * float(loss))
        for method, loss in zip(ranking.methods, ranking.losses.mean(axis=0), strict=True)
        if (time := ranking.cost(method, summary.cost)[0]) is not None and np.isfinite(loss)
    }


def _name_points(
    axes: Axes, points: dict[Method, tuple[float, float]], names: dict[Method, str]
) -> None:
    """Put each name in the nearest place that is free. Lengths are in points."""
    axes.autoscale_view(scalex=False)
    scale = 72 / axes.figure.dpi
    places = axes.transData.transform(list(points.values())) * scale
    frame = np.array(axes.bbox.extents) * scale + (1, 1, 6, 4)
    taken = np.c_[places - 3.5, places + 3.5]
    em = _SMALL * canvas.em()
    angles = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 250, 290])
    ways = np.c_[np.cos(angles), np.sin(angles)]
    distances = np.repeat(np.arange(4.5, 110, 4), len(ways))[:, None]
    ways = np.tile(ways, (len(distances) // len(ways), 1))
    for (method, point), place in zip(points.items(), places, strict=True):
        half = np.array([_SMALL * canvas.text_width(names[method]) / 2 + 1, 0.55 * em])
        centres = place + ways * distances + half * np.clip(1.5 * ways, -1, 1)
        boxes = np.c_[centres - half, centres + half]
        low, high = boxes[:, None, :2], boxes[:, None, 2:]
        covered = (np.minimum(high, taken[:, 2:]) - np.maximum(low, taken[:, :2])).clip(0)
        outside = (frame[:2] - boxes[:, :2]).clip(0) + (boxes[:, 2:] - frame[2:]).clip(0)
        best = int(
            np.argmin(
                50 * covered.prod(axis=2).sum(axis=1) + 500 * outside.sum(axis=1) + distances[:, 0]
            )
        )
        taken = np.vstack([taken, boxes[best]])
        leader = {
            "arrowstyle": "-",
            "lw": 0.4,
            "color": "#888",
            "shrinkA": 0,
            "shrinkB": 3,
            "gid": method.key,
        }
        axes.annotate(
            names[method],
            point,
            tuple(centres[best] - place),
            textcoords="offset points",
            arrowprops=leader if distances[best, 0] > 6 else None,
            ha="center",
            va="center",
            size="small",
            gid=method.key,
            bbox={"fc": "none", "lw": 0, "pad": 0},
        )
