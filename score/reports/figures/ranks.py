"""Mean ranks, with a row for each method. A bar joins methods that no test tells apart."""

import textwrap
from collections.abc import Iterator

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from score.reports.figures import canvas
from score.reports.figures.canvas import Canvas
from score.reports.figures.saving import Picture, picture
from score.reports.ranking import FAILURE_RULE, Ranking, rankings
from score.reports.significance import LEVEL
from score.reports.summary import Summary
from score.writing.escaping import plot_text


def pictures(summary: Summary) -> Iterator[Picture]:
    drawn: list[Ranking] = []
    names: set[str] = set()
    for metric in summary.ranked_by[:2]:
        for ranking in (ranking for ranking in rankings(summary, metric) if ranking.is_main):
            name = "rank" + (f"_{metric.name}" if metric else "")
            # The file of the leading family has the plain name.
            name += ranking.suffix * (name in names or not ranking.family)
            is_repeat = name in names or any(_repeats(ranking, other) for other in drawn)
            if not is_repeat and (ranking.scenarios[1:] or ranking.family):
                drawn.append(ranking)
                names.add(name)
                yield _picture(summary, ranking, name)


def choosing(summary: Summary, ranking: Ranking) -> list[str]:
    """The options of ``score plot`` that leave the scenarios of a family."""
    first = ranking.scenarios[0]
    if first.family and "," not in first.family and "family" not in first.factors:
        return ["--where", f"family={first.family},blind={first.filters['blind']}"]
    if len(ranking.scenarios) == len(summary.scenarios):
        return []
    return ["--where", f"scenario={','.join(s.key for s in ranking.scenarios)}"]


def draw(on: Canvas, ranking: Ranking) -> Figure:
    """Lengths are in points."""
    em, k, cliques = canvas.em(), len(ranking.methods), ranking.cliques
    note = _note(ranking, 72 * (on.width or 4.5))
    right, below = em + 0.5 * em * len(cliques), (3.3 + 1.05 * len(note)) * em
    figure, axes = on.rows(ranking.methods, 3, below, right, usual=250)
    failures = ranking.failures.sum(axis=0)
    for row, (method, rank) in enumerate(zip(ranking.methods, ranking.mean_ranks, strict=True)):
        style = on.styles[method.label]
        axes.plot([1, rank], [row, row], color="#ddd", lw=0.7, gid=method.key)
        axes.plot(rank, row, clip_on=False, **style)
        text = f"{rank:.1f}" + f", {failures[row]} failed" * int(failures[row] > 0)
        side = 1 if rank - 1 < 0.6 * (k - 1) else -1
        axes.annotate(
            text,
            (rank, row),
            (5 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center_baseline",
            size="small",
            bbox={"fc": rcParams["axes.facecolor"], "lw": 0, "pad": 0.5},
            gid=method.key,
        )
    axes.set_xlim(1 - 0.04 * (k - 1), k + 0.04 * (k - 1))
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]).tick_values(1, k)
    axes.set_xticks([1, *(tick for tick in ticks if 1 + k / 12 < tick <= k)])
    axes.set_xlabel(on.label("x", f"Mean rank by {ranking.label}"), labelpad=2)
    axes.spines["left"].set_visible(False)
    span = axes.get_position().width * 72 * figure.get_figwidth()
    for level, (first, last) in enumerate(cliques):
        x = 1 + 0.5 * em * (level + 1) / span
        ink = {"color": rcParams["text.color"], "lw": 1.8, "solid_capstyle": "butt"}
        ends = [first - 0.25, last + 0.25]
        axes.plot([x, x], ends, transform=axes.get_yaxis_transform(), clip_on=False, **ink)
    text = "\n".join(map(plot_text, note))
    figure.text(
        0.5, 2 / 72 / figure.get_figheight(), text, ha="center", va="bottom", size="small", c="#555"
    )
    return figure


def families(summary: Summary) -> Iterator[Picture]:
    """Every family's mean ranks side by side."""
    found = [r for r in rankings(summary) if r.is_main and r.family] if summary.metrics else []
    if found[1:]:
        caption = (
            "Each column is one family, blind data first. A number is a mean rank, and darker is "
            "better. A blank means that the method did not run on all of that family's data."
        )
        figure = _side_by_side(Canvas(summary), found)
        yield picture(figure, "families", "Mean ranks in every family", caption)


def _side_by_side(on: Canvas, found: list[Ranking]) -> Figure:
    methods = list(dict.fromkeys(method for ranking in found for method in ranking.methods))
    headings = [
        [
            *textwrap.wrap(r.scenarios[0].family.capitalize(), 11),
            *["(blind)"] * r.scenarios[0].is_blind,
        ]
        for r in found
    ]
    above = (1.2 * max(map(len, headings)) + 0.8) * canvas.em()
    figure, axes = on.rows(methods, above, 2, 2, usual=7 * canvas.em() * len(found))
    shades = np.full((len(methods), len(found)), np.nan)
    for column, ranking in enumerate(found):
        for place, (method, rank) in enumerate(
            zip(ranking.methods, ranking.mean_ranks, strict=True)
        ):
            row = methods.index(method)
            shades[row, column] = 1 - (rank - 1) / (len(ranking.methods) - 1)
            weight = "bold" if place == 0 else "normal"
            text = axes.text(column, row, f"{rank:.1f}", ha="center", va="center_baseline")
            text.set(weight=weight, gid=method.key)
    edges = np.arange(len(found) + 1) - 0.5, np.arange(len(methods) + 1) - 0.5
    axes.pcolormesh(*edges, shades**2, cmap="Blues", vmin=-0.1, vmax=1.9, ec="white", lw=0.8)
    axes.set_xticks(range(len(found)), ["\n".join(map(plot_text, lines)) for lines in headings])
    axes.tick_params(axis="x", length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
    return figure


def _picture(summary: Summary, ranking: Ranking, name: str) -> Picture:
    caption = "Rank 1 is the best. "
    if ranking.friedman is None:
        caption += f"{ranking.why_untested}."
    else:
        caption += f"A bar joins methods that do not differ at {LEVEL}, after Holm's correction."
    if ranking.has_failed.any():
        caption += f" {FAILURE_RULE}"
    title = f"Mean rank by {ranking.label} over {ranking.scope}"
    command = "--kind", "rank", "--y", ranking.metric.name, *choosing(summary, ranking)
    return picture(draw(Canvas(summary), ranking), name, title, caption, *command)


def _note(ranking: Ranking, width: float) -> list[str]:
    text = f"{ranking.scope.capitalize()}. {ranking.verdict}."
    return textwrap.wrap(text, int(width / (0.48 * canvas.em())))


def _repeats(a: Ranking, b: Ranking) -> bool:
    return (a.methods, a.scenarios) == (b.methods, b.scenarios) and np.array_equal(a.ranks, b.ranks)
