"""The figures. Sizes are in inches, and grow with the number of scenarios and methods."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from PIL import Image

from score.bench.render.published import PUBLISHED_RUNS, Comparison
from score.bench.render.summary import Metric, Sample, Study
from score.writing.escaping import plot_text

#: Figures that only some studies have.
OPTIONAL = ("against_published", "accuracy_against_time")
# Okabe and Ito's palette, less its faint yellow. Markers or position repeat what colour says.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
_MARKERS = "os^vDX<*Phd>p"
_STYLE = {
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
_PIXELS = 1200  # the width of a PNG file
_INSTANT = 1e-3  # seconds; a log axis has no place for 0
_MEAN: dict[str, Any] = {"marker": "|", "color": "black", "ms": 11, "mew": 1.6, "ls": ""}
_PUBLISHED: dict[str, Any] = {"marker": "D", "color": "black", "mfc": "white", "ms": 4, "ls": ""}


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    inches: float
    png: bytes = field(repr=False)
    pdf: bytes = field(repr=False)


def draw(study: Study, comparisons: list[Comparison]) -> list[Picture]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return list(_pictures(study, comparisons))


def file_stem(metric: str) -> str:
    return re.sub(r"[^\w-]", "_", metric)


def _pictures(study: Study, comparisons: list[Comparison]) -> Iterator[Picture]:
    if compared := [c for c in comparisons if c.ours.n]:
        yield _saved(
            _against_published(study, compared),
            "against_published",
            "Our means against the published ones, each with its standard error.",
        )
    if study.metrics and study.results.runs["seconds"].gt(0).any():
        yield _saved(
            _against_time(study, study.metrics[0]),
            "accuracy_against_time",
            f"Mean {study.metrics[0].label} against the mean time of a fit.",
        )
    for metric in study.metrics:
        yield _saved(
            _by_method(study, metric, [c for c in comparisons if c.metric == metric]),
            file_stem(metric.name),
            f"{metric.label} by method and scenario, with each seed as a point.",
        )


def _by_method(study: Study, metric: Metric, comparisons: list[Comparison]) -> Figure:
    """A panel a scenario and a line a method, so that any number of methods can be named."""
    labels = [method.label for method in study.methods]
    names = [_shortened(label) for label in labels]
    keys = [
        Line2D([], [], marker="o", color="grey", ms=4, mew=0, ls="", label="one seed"),
        Line2D([], [], label="mean", **_MEAN),
    ]
    if comparisons:
        keys.append(Line2D([], [], label="published mean ± sd", **_PUBLISHED))
    figure, panels = _grid(
        _heading(study, metric.label + _direction(metric)),
        [scenario.label for scenario in study.scenarios],
        keys,
        height=max(0.7, (0.3 if comparisons else 0.21) * len(labels)),
        left=0.3 + 0.075 * max(map(len, names)),
    )
    for axes, scenario in zip(panels, study.scenarios, strict=True):
        for row, label in enumerate(labels):
            sample = scenario.samples.get(label, {}).get(metric.name)
            if sample and sample.mean is not None:
                spread = np.linspace(-0.17, 0.17, sample.n) if sample.n > 1 else np.zeros(1)
                look = {"color": _look(row)["color"], "ms": 4, "mew": 0, "alpha": 0.7}
                axes.plot(list(sample.values.values()), row + spread, "o", **look)
                axes.plot(sample.mean, row, **_MEAN)
            if remark := _remark(sample):
                _annotate(axes, row, remark, beside=bool(sample and sample.n))
        for c in comparisons:
            if c.scenario is scenario:
                row_below = labels.index(c.method) + 0.42
                axes.errorbar(c.mean, row_below, xerr=c.sd, elinewidth=0.7, **_PUBLISHED)
        leftmost = axes.get_position().x0 == panels[0].get_position().x0
        axes.set_yticks(range(len(labels)), [plot_text(name) if leftmost else "" for name in names])
        axes.set_ylim(len(labels) - 0.3, -0.55)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(6 if len(panels) < 5 else 5, steps=[1, 2, 5, 10]))
        axes.grid(axis="y")
        if not axes.lines:
            axes.set_xticks([])
    return figure


def _remark(sample: Sample | None) -> str:
    if sample is None:
        return "not run"
    if not sample.n:
        return "n/a" if sample.finished else f"failed ({sample.shortfall})"
    return sample.shortfall


def _annotate(axes: Axes, row: int, text: str, beside: bool) -> None:
    """In the row itself if it is empty, or else in the gap to the right of the panel."""
    place = axes.get_yaxis_transform()
    axes.text(1.01 if beside else 0.02, row, text, transform=place, va="center", size=7, c="#555")


def _against_time(study: Study, metric: Metric) -> Figure:
    looks = {method.label: _look(i) for i, method in enumerate(study.methods)}
    figure, panels = _grid(
        _heading(study, f"{metric.label}{_direction(metric)} against seconds for a fit"),
        [scenario.label for scenario in study.scenarios],
        _keys(looks),
        height=1.7,
        left=0.7,
        labels=("seconds", metric.label),
    )
    means = [row["seconds"].mean for s in study.scenarios for row in s.samples.values()]
    times = [max(mean, _INSTANT) for mean in means if mean is not None] or [1]
    for axes, scenario in zip(panels, study.scenarios, strict=True):
        for label, samples in scenario.samples.items():
            sample, seconds = samples[metric.name], samples["seconds"].mean
            if sample.mean is not None and seconds is not None:
                point = max(seconds, _INSTANT), sample.mean
                axes.plot(*point, alpha=0.85, **looks[label])
                if sample.shortfall:
                    axes.annotate(
                        sample.shortfall, point, (4, 3), textcoords="offset points", size=7
                    )
        axes.margins(y=0.12)
        axes.set_xlim(min(times) / 2, max(times) * 2)
        _logarithmic(axes, "x")
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.grid()
    return figure


def _against_published(study: Study, comparisons: list[Comparison]) -> Figure:
    shown = {c.method for c in comparisons}
    looks = {m.label: _look(i) for i, m in enumerate(study.methods) if m.label in shown}
    metrics = [metric for metric in study.metrics if any(c.metric == metric for c in comparisons)]
    figure, panels = _grid(
        "Ours against published (mean ± standard error; below the line, ours is better)",
        [metric.label for metric in metrics],
        _keys(looks),
        height=2.5,
        left=0.75,
        labels=("published", "ours"),
    )
    for axes, metric in zip(panels, metrics, strict=True):
        values: list[float] = []
        for c in (c for c in comparisons if c.metric == metric):
            point = c.mean, c.ours.mean or 0.0
            errors = (c.ours.sd or 0) / math.sqrt(c.ours.n), (c.sd or 0) / math.sqrt(PUBLISHED_RUNS)
            axes.errorbar(*point, *errors, elinewidth=0.7, alpha=0.85, **looks[c.method])
            if c.ours.shortfall:
                axes.annotate(c.ours.shortfall, point, (5, -9), textcoords="offset points", size=7)
            values += point
        limits = 0.0, 1.2 * max(values)
        if 0 < 8 * min(values) < max(values):
            limits = min(values) / 1.6, max(values) * 1.6
        axes.set(xlim=limits, ylim=limits)
        if limits[0]:
            _logarithmic(axes, "x")
            _logarithmic(axes, "y")
        axes.plot(limits, limits, color="grey", lw=0.8, zorder=1)
        axes.grid()
    return figure


def _grid(
    heading: str,
    titles: list[str],
    keys: list[Line2D],
    height: float,
    left: float,
    labels: tuple[str, str] = ("", ""),
) -> tuple[Figure, list[Axes]]:
    """Titled panels under a heading and a legend. Placed by hand: a layout engine takes seconds."""
    count = len(titles)
    columns = {4: 2, 5: 3, 6: 3, 9: 3}.get(count, min(count, 4))
    rows = math.ceil(count / columns)
    gap, span = 0.5, {1: 6.0, 2: 3.3, 3: 2.5, 4: 2.0}[columns]
    width = left + columns * (span + gap)
    titles = [_wrapped(title, (span + 0.3) / 0.07) for title in titles]
    heading = _wrapped(heading, (width - 0.3) / 0.095)
    across = max(1, int(width / (0.6 + 0.07 * max(len(str(key.get_label())) for key in keys))))
    heading_height = 0.17 + 0.19 * (heading.count("\n") + 1)
    top = heading_height + 0.19 * math.ceil(len(keys) / across) + 0.08
    above = 0.12 + 0.15 * max(title.count("\n") + 1 for title in titles)
    step = above + height + 0.32
    total = top + rows * step + (0.2 if labels[0] else 0)

    figure = Figure((width, total))
    figure.text(0.15 / width, 1 - 0.12 / total, heading, va="top", size=11)
    corner = 0.05 / width, 1 - heading_height / total
    figure.legend(
        keys,
        [str(key.get_label()) for key in keys],
        loc="upper left",
        bbox_to_anchor=corner,
        ncols=across,
        borderaxespad=0,
        handletextpad=0.2,
        columnspacing=1.2,
    )
    panels = []
    for i, title in enumerate(titles):
        row, column = divmod(i, columns)
        x, y = left + column * (span + gap), total - top - row * step - above - height
        axes = figure.add_axes((x / width, y / total, span / width, height / total))
        axes.set_title(title, y=1, pad=4)
        axes.set_xlabel(plot_text(labels[0]) if i + columns >= count else "")
        axes.set_ylabel("" if column else plot_text(_shortened(labels[1])))
        panels.append(axes)
    return figure, panels


def _logarithmic(axes: Axes, which: str) -> None:
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axes.get_xlim() if which == "x" else axes.get_ylim()
    if high / low < 8:
        axis.set_major_locator(MaxNLocator(3))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 3) if high / low < 150 else (1,), numticks=6))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def _look(index: int) -> dict[str, Any]:
    colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
    return {"color": colour, "marker": marker, "ms": 8 if marker == "*" else 5.5, "ls": ""}


def _keys(looks: dict[str, dict[str, Any]]) -> list[Line2D]:
    return [Line2D([], [], label=plot_text(_shortened(m)), **look) for m, look in looks.items()]


def _heading(study: Study, text: str) -> str:
    return f"{text}: {study.setting}" if study.setting else text


def _direction(metric: Metric) -> str:
    if metric.higher_is_better is None:
        return ""
    return " (higher is better)" if metric.higher_is_better else " (lower is better)"


def _wrapped(text: str, characters: float) -> str:
    return "\n".join(map(plot_text, textwrap.wrap(text, int(characters))))


def _shortened(label: str) -> str:
    return label if len(label) <= 48 else f"{label[:24]}…{label[-23:]}"


def _saved(figure: Figure, name: str, caption: str) -> Picture:
    """Both files, with no date or version in them: the same results give the same bytes."""
    dpi = round(max(110, _PIXELS / figure.get_figwidth()))
    pdf, raw, png = io.BytesIO(), io.BytesIO(), io.BytesIO()
    figure.savefig(
        pdf, format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer"))
    )
    figure.savefig(raw, format="png", dpi=dpi, pil_kwargs={"compress_level": 0})
    # A palette makes the file a third of the size, which counts where results are committed.
    image = Image.open(raw).convert("RGB").quantize(96, Image.Quantize.MAXCOVERAGE)
    image.save(png, format="png")
    return Picture(name, caption, figure.get_figwidth(), png.getvalue(), pdf.getvalue())
