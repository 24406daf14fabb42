"""Mean ranks as a critical-difference diagram: a bar joins methods that no test tells apart."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.ranking import FAILURE_RULE, LEVEL, Ranking, rankings
from score.reports.summary import Summary
from score.writing.escaping import plot_text


def pictures(summary: Summary) -> Iterator[Picture]:
    drawn: list[Ranking] = []
    for metric in summary.ranked_by:
        largest = {r.settings[0].is_recorded: r for r in [*rankings(summary, metric)][::-1]}
        for is_recorded, ranking in sorted(largest.items()):
            if len(ranking.settings) < 2 or any(_repeats(ranking, other) for other in drawn):
                continue
            drawn.append(ranking)
            name = "rank" + (f"_{metric.name}" if metric else "") + "_recorded" * is_recorded
            caption = f"Mean rank by {ranking.label} over {ranking.scope}."
            if ranking.friedman is not None:
                caption += f" A bar joins methods that do not differ at {LEVEL}, Holm-corrected."
            if ranking.has_failed.any():
                caption += f" {FAILURE_RULE}"
            yield picture(draw(Canvas(summary), ranking), name, caption)


def draw(on: Canvas, ranking: Ranking) -> Figure:
    """The better half is named on the left. Lengths are in points, with y running down."""
    em, k, ranks = canvas.em(), len(ranking.methods), ranking.ranks.mean(axis=0)
    width, half = 72 * (on.width or 5.5), (k + 1) // 2
    failed = [f", {count} failed" if count else "" for count in ranking.failures.sum(axis=0)]
    texts = [
        f"{on.name(method, 0.18 if words else 0.3)} ({rank:.1f}{words})"
        for method, rank, words in zip(ranking.methods, ranks, failed, strict=True)
    ]
    needed = np.array([canvas.text_width(text) + 7 for text in texts])
    along = (ranks - 1) / (k - 1)
    # The longest axis that leaves each name room between the edge and its own line.
    for span in np.arange(width - 2 * em, 2 * em, -2):
        left = max(em, *(needed - along * span)[:half])
        if left + span + max(em, *(needed - (1 - along) * span)[half:]) <= width:
            break
    else:
        left, span = width / 2 - em, 2 * em
    x = left + along * span

    axis, cliques = 3.1 * em, ranking.cliques
    first_row = axis + 0.55 * em * len(cliques) + 1.9 * em
    height = first_row + 1.5 * em * (half - 1) + 1.9 * em
    figure = on.sheet(width, height)
    axes = figure.add_axes((0, 0, 1, height / 72 / figure.get_figheight()))
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    ink = {"color": rcParams["text.color"], "lw": 0.7}
    axes.text(width / 2, 2, plot_text(f"Mean rank by {ranking.label}"), ha="center", va="top")
    axes.plot([left, left + span], [axis, axis], **ink)
    every = math.ceil(1.7 * em * (k - 1) / span)
    for place in range(k):
        at = left + span * place / (k - 1)
        axes.plot([at, at], [axis, axis - (2 if place % every else 4)], **ink)
        if place % every == 0:
            axes.text(at, axis - 5, str(place + 1), ha="center", va="bottom")
    for i, method in enumerate(ranking.methods):
        look = on.looks[method.label]
        row, edge, side = (i, 2, "left") if i < half else (k - 1 - i, width - 2, "right")
        y = first_row + 1.5 * em * row
        axes.plot([x[i], x[i], edge], [axis, y, y], color=look["color"], lw=0.8)
        axes.plot(x[i], axis, zorder=3, **look)
        axes.text(edge, y - 1, texts[i], ha=side, va="bottom")
    for level, (first, last) in enumerate(cliques):
        y = axis + (0.8 + 0.55 * level) * em
        axes.plot(
            [x[first] - 1.5, x[last] + 1.5], [y, y], color=ink["color"], lw=2, solid_capstyle="butt"
        )
    note = f"{len(ranking.settings)} scenarios. {ranking.verdict}"
    axes.text(width / 2, height - 2, note, ha="center", va="bottom", size="small", c="#555")
    return figure


def _repeats(a: Ranking, b: Ranking) -> bool:
    return (a.methods, a.settings) == (b.methods, b.settings) and np.array_equal(a.ranks, b.ranks)
