"""A metric or the time against an option of a method, as in a grid."""

from dataclasses import dataclass, replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from score.reports.figures import canvas, curves
from score.reports.figures.canvas import Canvas
from score.reports.independence import grouped
from score.reports.summary import TIMES, Method, Metric, Summary
from score.results.columns import option_text, option_value
from score.results.records import plain


@dataclass(frozen=True, eq=False)
class Line:
    """The rows of one method that differ only in one option, by that option's value as text."""

    name: str
    methods: dict[str, Method]


def varied(summary: Summary) -> list[str]:
    """The options that differ between two methods which are otherwise the same."""
    keys = dict.fromkeys(key for m in summary.methods for key in m.entry.get("options") or {})
    return [key for key in keys if lines(summary, key)]


def lines(summary: Summary, x: str) -> list[Line]:
    def rest(method: Method) -> Any:
        others = frozenset(item for item in _options(method).items() if item[0] != x)
        return method.name, method.entry.get("family"), others

    fixed = [m for m in summary.methods if x in _options(m) and not m.entry.get("select")]
    groups = [{_options(m)[x]: m for m in group} for group in grouped(fixed, rest)]
    return [Line(_name([*group.values()], x), group) for group in groups if len(group) > 1]


def draw(on: Canvas, x: str, metric: Metric) -> Figure:
    """A panel for each scenario. A method that does not vary ``x`` is a level, dashed line."""
    summary, found = on.summary, lines(on.summary, x)
    members = [method for line in found for method in line.methods.values()]
    scenarios = [s for s in summary.scenarios if any(m.label in s.spreads for m in members)]
    others = [method for method in summary.methods if method not in members]
    texts = list(dict.fromkeys(text for line in found for text in line.methods))
    is_numeric = all(type(option_value(text)) in (int, float) for text in texts)
    places = {text: float(text) if is_numeric else float(i) for i, text in enumerate(texts)}
    heads = [
        replace(first, display=summary.word(first.entry.get("family") or first.name, line.name))
        for line in found
        for first in [next(iter(line.methods.values()))]
    ]
    levels: dict[str, dict[str, Any]] = {
        m.label: on.styles[m.label] | {"marker": "", "ls": "--", "lw": 0.9} for m in others
    }
    keys = on.keys(heads, ls="-")
    keys += [Line2D([], [], label=on.name(m), **levels[m.label]) for m in others]
    figure, panels = on.panels(
        [scenario.label if scenarios[1:] else "" for scenario in scenarios],
        keys,
        (summary.word(x, x), canvas.axis_label(metric)),
        canvas.columns_for([scenario.factors for scenario in scenarios]),
        right=1.6,
    )
    for axes, scenario in zip(panels, scenarios, strict=True):
        for line, head in zip(found, heads, strict=True):
            spreads = {places[text]: scenario.spread(m, metric) for text, m in line.methods.items()}
            if points := {at: y for at in sorted(spreads) if (y := spreads[at]) and y.n}:
                shade = min(0.18, 0.8 / len(found))
                curves.plot_line(axes, points, on.styles[head.label], metric, shade)
        for method in others:
            if (y := scenario.spread(method, metric)) and y.mean is not None:
                axes.axhline(y.mean, **levels[method.label])
        if is_numeric:
            curves.set_x_axis(axes, sorted(places.values()))
        else:
            axes.set_xticks([*places.values()], [on.label("", text or "null") for text in places])
        if metric.name in TIMES:
            axes.set_yscale("log")
            canvas.logarithmic(axes.yaxis)
        axes.grid(True)
    return figure


def _options(method: Method) -> dict[str, str]:
    given = {**(method.entry.get("defaults") or {}), **(method.entry.get("options") or {})}
    return {key: plain(value) for key, value in given.items()}


def _name(methods: list[Method], x: str) -> str:
    """The name shown for the first row, without its value of ``x``."""
    first = min(methods, key=lambda method: x in (method.entry.get("options") or {}))
    word = f"{x}={option_text((first.entry.get('options') or {}).get(x)) or 'null'}"
    name = first.display
    for form in (f" ({word})", f"{word}, ", f", {word}", f"_{word}"):
        name = name.replace(form, "")
    return name
