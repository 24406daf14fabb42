"""Panels under a legend, at an exact width. Lengths are in points, but for ``Canvas.width``.

They are placed from the measured text, since a layout engine takes seconds on thirty panels.
"""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from score.core.errors import InputError
from score.reports.figures.styles import styles
from score.reports.summary import Method, Metric, Scenario, Summary
from score.writing.escaping import one_line, plot_text

# A panel's width when none is asked for, by the number of columns. With more columns it is 145.
_SPAN = {1: 330, 2: 230, 3: 180}
_NARROWEST = 8  # A panel that would be narrower than so many ems moves to the next row.
#: Past this many methods times scenarios, a report plots less. `score plot` has no such limit.
HUGE = 800


@dataclass(frozen=True)
class Canvas:
    """width: in inches, or None to grow with the content. title: only if one is asked for."""

    summary: Summary
    width: float | None = None
    title: str = ""

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        return styles(self.summary.methods)

    def name(self, method: Method, share: float = 0.8) -> str:
        """As Matplotlib is to show it, cut in the middle if over this share of the width."""
        if method.math and is_math_text(method.display):
            return one_line(method.display)
        text, keep = method.display, min(len(method.display), 60) // 2 + 1
        while keep > 2 and text_width(plot_text(text)) > share * 72 * (self.width or 7):
            keep -= 1
            text = f"{method.display[: keep - 1]}…{method.display[-keep:]}"
        return plot_text(text)

    def label(self, key: str, usual: str) -> str:
        """An axis label as Matplotlib is to show it. A user may have given another for ``key``."""
        text = self.summary.renamed.get(key, usual)
        return one_line(text) if self.summary.math and is_math_text(text) else plot_text(text)

    def keys(self, methods: Iterable[Method], ls: Any = "") -> list[Line2D]:
        return [Line2D([], [], label=self.name(m), ls=ls, **self.styles[m.label]) for m in methods]

    def sheet(self, width: float, height: float, keys: Sequence[Line2D] = ()) -> Figure:
        """A figure whose lowest ``height`` is free. The title and the legend stand above."""
        heading = ". ".join(filter(None, (self.title, self.summary.partial)))
        heading, large = _wrapped(heading, width - 4, "figure.titlesize"), em("figure.titlesize")
        above = _lines(heading) * 1.25 * large + 4 if heading else 0
        size = em("legend.fontsize")
        labels = [str(key.get_label()) for key in keys]
        widths = [text_width(label, "legend.fontsize") + 2.8 * size for label in labels]
        rows = next(
            rows
            for rows in range(bool(keys), len(keys) + 1)
            if rows == len(keys) or _legend_width(widths, math.ceil(len(keys) / rows)) <= width
        )
        total = height + above + (rows * 1.4 + 0.4 * bool(keys)) * size
        figure = Figure((width / 72, total / 72))
        if heading:
            figure.suptitle(heading, x=2 / width, y=1 - 2 / total, ha="left", va="top")
        if keys:
            legend = figure.legend(
                keys,
                [""] * len(keys),  # set below, since a label that starts with _ would be left out
                loc="upper center",
                bbox_to_anchor=(0.5, 1 - above / total),
                ncols=math.ceil(len(keys) / rows),
                **{"borderaxespad": 0.1, "borderpad": 0.2, "labelspacing": 0.35},
                **{"handlelength": 1.5, "handletextpad": 0.4, "columnspacing": 0.9},
            )
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text(label)
        return figure

    def rows(
        self, methods: Sequence[Method], above: float, below: float, right: float, usual: float
    ) -> tuple[Figure, Axes]:
        """One panel with a named row for each method. It is ``usual`` wide by default."""
        names = [self.name(method, share=0.42) for method in methods]
        left = max(text_width(name, "ytick.labelsize") for name in names) + 6
        width = 72 * self.width if self.width else left + usual + right
        if width - left - right < 3 * em():
            raise InputError(f"a width of {self.width:g}in leaves no room beside the labels")
        height = 1.45 * em("ytick.labelsize") * len(methods)
        figure = self.sheet(width, below + height + above)
        total = 72 * figure.get_figheight()
        axes = figure.add_axes(
            (left / width, below / total, 1 - (left + right) / width, height / total)
        )
        axes.set_yticks(range(len(methods)), names)
        axes.set_ylim(len(methods) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        for text, method in zip(axes.get_yticklabels(), methods, strict=True):
            text.set_gid(method.key)
        return figure, axes

    def panels(
        self,
        titles: Sequence[str],
        keys: Sequence[Line2D],
        labels: tuple[str, str],
        columns: int,
        rows_of: tuple[float, float] | None = None,
        right: float = 1,
        height: float | None = None,
    ) -> tuple[Figure, list[Axes]]:
        """``rows_of`` is (the height, the width of the names) for panels with a row a method.

        right: ems kept free beside each panel.
        """
        tick = em("xtick.labelsize")
        ticks, label = 3.4 * tick, 1.4 * em("axes.labelsize")
        left = rows_of[1] + 6 if rows_of else ticks + label
        right *= tick
        gap = right + (0.6 * tick if rows_of else ticks)

        def span_of(count: int) -> float:
            if self.width is None:
                return _SPAN.get(count, 145)
            return (72 * self.width - left - right + gap) / count - gap

        fitting = [c for c in range(columns, 0, -1) if span_of(c) >= _NARROWEST * tick]
        columns = next((c for c in fitting if columns % c == 0 and c > 1), (fitting or [1])[0])
        span = span_of(columns)
        if span < 3 * tick:
            raise InputError(f"a width of {self.width:g}in leaves no room beside the labels")
        width = 72 * self.width if self.width else left + columns * (span + gap) - gap + right
        height = rows_of[0] if rows_of else height or min(max(0.68 * span, 8 * tick), 24 * tick)
        titles = [_wrapped(title, span + right, "axes.titlesize") for title in titles]
        xlabel, ylabel = self.label("x", labels[0]), self.label("y", labels[1])
        if not is_math_text(xlabel):
            xlabel = _wrapped(self.summary.word("x", labels[0]), span + right, "axes.labelsize")
        above = 5 + 1.2 * em("axes.titlesize") * max(map(_lines, titles))
        step = above + height + 2.1 * tick
        body = math.ceil(len(titles) / columns) * step + label * _lines(xlabel) + 1

        figure = self.sheet(width, body, keys)
        total, found = figure.get_figheight() * 72, []
        for i, title in enumerate(titles):
            row, column = divmod(i, columns)
            x, y = left + column * (span + gap), body - row * step - above - height
            axes = figure.add_axes((x / width, y / total, span / width, height / total))
            axes.set_title(title, y=1, pad=4)
            axes.set_xlabel(xlabel if i + columns >= len(titles) else "", labelpad=2)
            axes.set_ylabel("" if column else ylabel, labelpad=2)
            for axis, room in ((axes.xaxis, span / 3.6), (axes.yaxis, height / 2.2)):
                bins = int(min(max(room / tick, 2), 6))
                axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10]))
            found.append(axes)
        return figure, found


def em(size: Any = "font.size") -> float:
    return float(FontProperties(size=rcParams[size]).get_size_in_points())


def text_width(text: str, size: str = "font.size") -> float:
    font, is_math = FontProperties(size=em(size)), is_math_text(text)
    return float(text_to_path.get_text_width_height_descent(text, font, is_math)[0])


def axis_label(metric: Metric) -> str:
    arrow = {None: "", True: " ↑", False: " ↓"}[metric.higher_is_better]
    return metric.label + arrow


def columns_for(factors: Sequence[dict[str, str]]) -> int:
    """So many that each column of panels holds one value of the fastest-changing factors."""
    count = len(factors)
    varied = [k for k in factors[0] if len({each.get(k) for each in factors}) > 1]
    for columns in (2, 3, 4, 5) if count <= 6 else (4, 3, 5, 2):
        rows = [factors[i : i + columns] for i in range(0, count, columns)]
        across = [k for k in varied if any(len({f.get(k) for f in row}) > 1 for row in rows)]
        patterns = {tuple(f.get(k) for f in row for k in across) for row in rows}
        if count % columns == 0 and len(patterns) == 1:
            return columns
    return {5: 3, 6: 3, 9: 3}.get(count, min(count, 4))


def share(panels: Sequence[Axes], groups: Sequence[Any], which: str) -> None:
    """Give the panels of each group the same range on the x or the y axis."""
    for group in set(groups):
        members = [axes for axes, its in zip(panels, groups, strict=True) if its == group]
        ends = [end for a in members if a.lines for end in getattr(a, f"get_{which}lim")()]
        for axes in members if ends else []:
            axes.set(**{f"{which}lim": (min(ends), max(ends))})


def scale_group(scenario: Scenario, metric: Metric, *apart_from: str) -> Any:
    """Scenarios compare on a share or a time. On a count, only if their graphs are of one size."""
    if metric.spec != ".1f":
        return None
    keys = ("generator", "graph", "d", "name", "path")
    return tuple(scenario.factors.get(key) for key in keys if key not in apart_from)


def logarithmic(axis: Axis) -> None:
    """Ticks in plain digits, for an axis whose scale and range are set."""
    low, high = axis.get_view_interval()
    if high / low < 8:
        axis.set_major_locator(MaxNLocator(3))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 3) if high / low < 150 else (1,), numticks=5))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def mark_panels(panels: Sequence[Axes], scenarios: Sequence[Scenario]) -> None:
    """Let a report fade the panels of scenarios that the reader has not chosen."""
    for axes, scenario in zip(panels, scenarios, strict=True):
        axes.set_gid(scenario.key)


def remark(axes: Axes, text: str, point: tuple[float, float]) -> None:
    if text:
        axes.annotate(text, point, (3, 3), textcoords="offset points", size="small", c="#555")


def _legend_width(widths: list[float], columns: int) -> float:
    """Matplotlib fills a legend column by column, the longer columns first."""
    short, longer = divmod(len(widths), columns)
    starts = [c * short + min(c, longer) for c in range(columns + 1)]
    return sum(max(widths[a:b]) for a, b in zip(starts, starts[1:], strict=False))


def _wrapped(text: str, room: float, size: str) -> str:
    lines = [one_line(text if len(text) <= 240 else f"{text[:239]}…")]
    whole, characters = lines[0], len(lines[0])
    while characters > 7 and (widest := max(text_width(plot_text(x), size) for x in lines)) > room:
        characters = max(7, min(characters - 1, int(max(map(len, lines)) * room / widest)))
        lines = textwrap.wrap(whole, characters) or [""]
    return "\n".join(map(plot_text, lines))


def _lines(text: str) -> int:
    return len(text.splitlines())
