"""The table of differences between two methods on the same data sets."""

import math
from collections.abc import Iterator
from itertools import combinations

from score.reports import paired
from score.reports.formats import Cell, Column, Table
from score.reports.summary import ENOUGH_SEEDS, Metric, Spread, Summary

# Up to so many methods, every pair is shown, and every pair is in the CSV file.
_ALL_SHOWN, _ALL_STORED = 5, 10


def table(summary: Summary) -> Iterator[Table]:
    """Pairs of methods, the later minus the earlier."""
    # F1 stands for precision and recall.
    metrics = [m for m in summary.distinct_metrics if m.name not in ("precision", "recall")]
    count = len(summary.methods)
    found: dict[str, dict[Cell, dict[Metric, Cell]]] = {}
    records = []
    for scenario in summary.scenarios:
        methods = summary.methods_in(scenario)
        for b, a in combinations(methods, 2):
            is_shown = (
                count <= _ALL_SHOWN or b is methods[0] or (a in summary.own) != (b in summary.own)
            )
            for metric in metrics if is_shown or count <= _ALL_STORED else []:
                later, earlier = (scenario.spreads[m.label][metric.name] for m in (a, b))
                seeds = paired.shared_seeds(later, earlier)
                if not (seeds and later.applies and earlier.applies):
                    continue
                gap = paired.difference(later, earlier)
                mean = gap.mean if gap.n == len(seeds) else None
                interval = paired.bounds(later, earlier, metric.higher_is_better)
                low, high = interval or (None, None)
                records.append(
                    {"scenario": scenario.label, "method": a.label, "minus": b.label}
                    | {"metric": metric.name, "mean": mean, "low": low, "high": high}
                    | {"n": gap.n, "seeds": gap.seeds}
                )
                if is_shown:
                    pairs = found.setdefault(scenario.label, {})
                    row = pairs.setdefault(
                        Cell(f"{a.display} − {b.display}", keys=(a.key, b.key)), {}
                    )
                    row[metric] = _cell(gap, len(seeds), interval, metric)
    if not records:
        return
    metrics = [m for m in metrics if any(record["metric"] == m.name for record in records)]
    note = (
        "The mean difference on the same data sets, with its 95% percentile bootstrap interval "
        f"({paired.RESAMPLES:,} resamples of the seeds). Bold: the interval excludes 0, on "
        f"{ENOUGH_SEEDS} seeds or more. With few seeds such intervals run narrow, and they are not "
        "corrected for the number of comparisons."
    )
    if any(record["mean"] is None for record in records):
        note += (
            " A failure counts as an infinitely bad value, so the pair has no mean, and at most a "
            "bound against the method that failed."
        )
    if count > _ALL_SHOWN:
        note += " Each method is set against the first, and a user's own against each shipped one"
        note += "; paired.csv has all pairs." if count <= _ALL_STORED else "."
    sections = {
        heading: [
            [pair, *(row.get(metric, Cell("n/a")) for metric in metrics)]
            for pair, row in pairs.items()
        ]
        for heading, pairs in found.items()
    }
    columns = [Column("Pair"), *(Column(metric.label) for metric in metrics)]
    yield Table("paired", summary.titled("Paired differences"), note, columns, sections, records)


def _cell(gap: Spread, seeds: int, interval: tuple[float, float] | None, metric: Metric) -> Cell:
    """``seeds`` are those that both methods were run on, and ``gap`` lacks any that failed."""
    low, high = interval or (-math.inf, math.inf)
    if gap.mean is not None and gap.n == seeds:
        text = metric.text(gap.mean)
        text += f" ({metric.text(low)}, {metric.text(high)})" if interval else ""
    elif math.isfinite(low):
        text = f"at least {metric.text(low)}"
    elif math.isfinite(high):
        text = f"at most {metric.text(high)}"
    else:
        text = "failed"
    is_clear = seeds >= ENOUGH_SEEDS and (low > 0 or high < 0)
    return Cell(text + (f" ({gap.shortfall})" if gap.shortfall else ""), is_clear)
