"""One table or one figure, as a user asks for it."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from score.core.errors import DataWarning, InputError, listing, unknown
from score.reports import formats
from score.reports.formats import Table
from score.reports.summarising import find_metric
from score.reports.summary import Metric, Summary
from score.reports.tables import means
from score.writing.files import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from score.reports.figures.canvas import Canvas

KINDS = ("points", "curve", "rank", "pr")
FORMATS = ("latex", "md", "csv")
_COLUMN = "229pt"  # of a two-column article
_PER_INCH = {"in": 1, "": 1, "cm": 2.54, "mm": 25.4, "pt": 72.27}


def table(summary: Summary, metrics: Sequence[str] | None) -> Table:
    chosen = [_metric(summary, name) for name in dict.fromkeys(metrics or [])]
    return means.chosen(summary, chosen or [_metric(summary, None)]).warned(summary.partial)


def table_text(table: Table, format: str, width: str | float | None) -> str:
    if format not in FORMATS:
        raise InputError(unknown("format", format, FORMATS))
    if format == "latex":
        return formats.fragment(table, inches(_COLUMN if width is None else width))
    return formats.markdown(table) if format == "md" else formats.spreadsheet(table)


def plot(
    summary: Summary,
    kind: str,
    *,
    x: str | None,
    y: str | None,
    methods_chosen: bool,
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
    if y is not None and kind == "pr":
        raise InputError("pr always shows precision against recall, so it takes no y")
    format = saving.file_format(out) if out else "png"
    with saving.styled(style):
        _check_math(summary)
        on = Canvas(summary, None if width is None else inches(width), title)
        figure = _drawn(on, kind, x, y, methods_chosen)
        content = saving.content(figure, format)  # also fixes the ticks while the style holds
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
    return summary.headline(*summary.settings) if name is None else find_metric(summary, name)


def _check_math(summary: Summary) -> None:
    from score.reports.figures.canvas import text_width

    for method in (method for method in summary.methods if method.math):
        try:
            text_width(method.display)
        except ValueError:
            raise InputError(f"Matplotlib cannot set the mathematics in {method.display}") from None


def _drawn(on: "Canvas", kind: str, x: str | None, y: str | None, chosen: bool) -> "Figure":
    from score.reports.figures import curves, points, precision_recall, ranks
    from score.reports.ranking import rankings

    summary = on.summary
    if kind == "pr":
        return precision_recall.draw(on)
    metric = _metric(summary, y)
    if kind == "points":
        return points.draw(on, metric)
    if kind == "curve":
        varied = [x] if x else curves.varied(summary)
        if len(varied) != 1:
            raise InputError(
                f"a curve needs x: these scenarios vary {listing(varied) or 'no number'}"
            )
        return curves.draw(on, varied[0], metric)

    if metric.name == "seconds" and summary.has_mixed_times:
        raise InputError("these times come from different machines, so they cannot be ranked")
    if metric.name in ("seconds", "peak_mb"):
        metric = Metric(metric.name, metric.label, higher_is_better=False)
    if metric.higher_is_better is None:
        raise InputError(f"the metric {metric.name} does not say whether higher is better")
    ranking = next(rankings(summary, metric if y else None, chosen), None)
    if ranking is None:
        raise InputError(f"a ranking needs two methods with {metric.label} on the same scenario")
    absent = [m.display for m in summary.methods if m not in ranking.methods]
    if count := len(summary.settings) - len(ranking.settings):
        absent.append(f"{count} of {len(summary.settings)} scenarios")
    if absent:
        why = "methods are ranked where all ran, without oracles, and recorded data apart"
        warnings.warn(f"left out {listing(absent)}: {why}", DataWarning, stacklevel=4)
    return ranks.draw(on, ranking)
