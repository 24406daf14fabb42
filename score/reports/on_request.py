"""One table or one figure, as a user asks for it."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from score.core.errors import DataWarning, InputError, listing, unknown
from score.reports import formats
from score.reports.formats import Table
from score.reports.naming import renamed
from score.reports.ranking import Ranking, rankings
from score.reports.selection import find_metric
from score.reports.summary import COSTS, TIMES, Metric, Summary
from score.reports.tables import means
from score.writing.files import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from score.reports.figures.canvas import Canvas

KINDS = ("points", "curve", "rank", "pr", "time", "edges")
FORMATS = ("latex", "md", "csv")
_COLUMN = "229pt"  # This is one column of a two-column article.
_PER_INCH = {"in": 1, "": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def table(summary: Summary, metrics: Sequence[str] | None, transpose: bool = False) -> Table:
    chosen = [_metric(summary, name) for name in dict.fromkeys(metrics or [])]
    found = means.chosen(summary, chosen or [_metric(summary, None)], transpose)
    return found.warned(summary.partial)


def table_text(
    summary: Summary,
    metrics: Sequence[str] | None,
    transpose: bool,
    format: str,
    width: str | float | None,
) -> str:
    if format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    asked = table(summary, metrics, transpose)
    if format == "latex":
        # If the scenarios do not fit side by side, they may fit as rows.
        layouts = [asked] if transpose else [asked, table(summary, metrics, True)]
        return formats.fragment(layouts, inches(_COLUMN if width is None else width))
    return formats.markdown(asked) if format == "md" else formats.spreadsheet(asked)


def plot(
    summary: Summary,
    kind: str,
    *,
    x: str | None,
    y: str | None,
    methods_chosen: bool,
    seeds: list[str] | None,
    width: str | float | None,
    style: str | Path | None,
    title: str,
    out: Path | None,
) -> "Figure":
    from score.reports.figures import saving
    from score.reports.figures.canvas import Canvas

    if kind not in KINDS:
        raise InputError(unknown("kind", kind, KINDS))
    if x is not None and kind != "curve":
        raise InputError(f"x belongs to the kind curve, not to {kind}")
    if y is not None and kind in ("pr", "edges"):
        raise InputError(f"the kind {kind} shows no metric of your choice, so it takes no y")
    format = saving.file_format(out) if out else "png"
    with saving.styled(style):
        _check_math(summary)
        on = Canvas(summary, None if width is None else inches(width), title)
        figure = _drawn(on, kind, x, y, methods_chosen, seeds)
        content = saving.content(figure, format)  # This also fixes the ticks in our style.
    if out:
        write_file(out, content)
    # A notebook shows a figure that pyplot does not know of only through this.
    if format == "png":
        figure._repr_png_ = lambda: (content, {"width": 110 * figure.get_figwidth()})  # type: ignore[attr-defined]
    return figure


def inches(width: str | float) -> float:
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(in|cm|mm|pt|)", str(width).strip())
    if not found or not 1 <= (size := float(found[1]) / _PER_INCH[found[2]]) <= 40:
        raise InputError(
            f"a width is from 1in to 40in, such as 3.25in, 8cm or 229pt, not {width!r}"
        )
    return size


def _metric(summary: Summary, name: str | None) -> Metric:
    if name is None and not summary.metrics:
        raise InputError("these results hold no metric")
    if name is None:
        return summary.headline(*summary.scenarios)
    return renamed(summary, find_metric(summary, name))


def _check_math(summary: Summary) -> None:
    from score.reports.figures.canvas import text_width

    texts = [*(method.display for method in summary.methods), *summary.renamed.values()]
    for text in texts if summary.math else ():
        try:
            text_width(text)
        except ValueError:
            raise InputError(f"Matplotlib cannot set the mathematics in {text}") from None


def _drawn(
    on: "Canvas", kind: str, x: str | None, y: str | None, chosen: bool, seeds: list[str] | None
) -> "Figure":
    from score.reports.figures import edges, points, precision_recall, ranks, tradeoff

    if kind == "pr":
        return precision_recall.draw(on)
    if kind == "edges":
        return edges.draw(on, seeds)
    metric = _metric(on.summary, y)
    if kind == "points":
        return points.draw(on, metric)
    if kind == "curve":
        return _curve(on, x, metric)
    if kind == "time" and metric.name in TIMES:
        raise InputError("the kind time has the time as its x, so y must be a metric")
    ranking = _ranking(on.summary, metric if y else None, chosen, alone=kind == "time")
    return (ranks if kind == "rank" else tradeoff).draw(on, ranking)


def _curve(on: "Canvas", x: str | None, metric: Metric) -> "Figure":
    from score.reports.figures import curves, grid_curves

    of_data, of_methods = curves.varied(on.summary), grid_curves.varied(on.summary)
    if x is None and len(varied := of_data or of_methods) == 1:
        x = varied[0]
    if x in of_data:
        return curves.draw(on, x, metric)
    if x in of_methods:
        return grid_curves.draw(on, x, metric)
    problem = "a curve needs x" if x is None else f"there is no curve against {x}"
    tuned = any(m.entry.get("select") and x in m.entry.get("grid", ()) for m in on.summary.methods)
    raise InputError(
        f"{problem}: these scenarios vary {listing(of_data) or 'no number'}, and these methods "
        f"vary {listing(of_methods) or 'no option'}"
        + ". A grid with `select` has rows for its chosen value only"
        * tuned
    )


def _ranking(summary: Summary, metric: Metric | None, chosen: bool, alone: bool) -> Ranking:
    """The main ranking, with a warning of what it leaves out. ``alone`` allows a single method."""
    if metric and metric.name in TIMES and summary.has_mixed_times:
        raise InputError("these times come from different machines, so they cannot be ranked")
    if metric and metric.name in COSTS and metric not in summary.metrics:
        metric = replace(metric, higher_is_better=False)
    used = metric or _metric(summary, None)
    if used.higher_is_better is None:
        raise InputError(f"the metric {used.name} does not say whether higher is better")
    ranking = next(rankings(summary, metric, chosen, least=1 if alone else 2), None)
    if ranking is None:
        needs = "the figure needs a method" if alone else "a ranking needs two methods"
        raise InputError(f"{needs} with {used.label} on the same scenario")
    absent = [m.display for m in summary.methods if m not in ranking.methods]
    if count := len(summary.scenarios) - len(ranking.scenarios):
        absent.append(f"{count} of {len(summary.scenarios)} scenarios")
    if absent:
        warnings.warn(
            f"left out {listing(absent)}. The figure shows {ranking.scope}: methods are compared "
            "where all of them ran, without oracles, and each family of data apart",
            DataWarning,
            stacklevel=5,
        )
    return ranking
