"""Tables that set methods against each other."""

import math
from collections.abc import Iterator
from itertools import combinations

from score.reports import paired
from score.reports.formats import Cell, Column, Table
from score.reports.ranking import FAILURE_RULE, LEVEL, rankings
from score.reports.summary import ENOUGH_SEEDS, Entrant, Metric, Spread, Summary
from score.reports.tables import cells

_ALL_SHOWN, _ALL_STORED = 5, 10  # with more methods than this, not every pair is


def ranks(summary: Summary) -> Iterator[Table]:
    sections, records = {}, []
    for metric in summary.ranked_by:
        for ranking in rankings(summary, metric):
            heading = f"{ranking.label} over {ranking.scope}. {ranking.verdict}"
            if heading in sections or len(ranking.settings) < min(5, len(summary.settings)):
                heading += f" ({'; '.join(setting.label for setting in ranking.settings)})"
            wins = (ranking.ranks == ranking.ranks.min(axis=1, keepdims=True)).sum(axis=0)
            rows = []
            for i, (method, rank) in enumerate(
                zip(ranking.methods, ranking.ranks.mean(0), strict=True)
            ):
                p = float(ranking.pairs[0, i]) if i and ranking.friedman is not None else None
                test = Cell("" if p is None else f"{p:.2g}", bool(ranking.differ[0, i]))
                failures, fits = int(ranking.failures[:, i].sum()), int(ranking.fits[:, i].sum())
                texts = f"{rank:.2f}", str(wins[i]), f"{failures}/{fits}"
                rows.append([cells.name(method), *map(Cell, texts), test])
                records.append(
                    {"metric": ranking.label, "scenarios": ranking.scope, "method": method.label}
                    | {"display": method.display, "mean_rank": float(rank), "best_in": int(wins[i])}
                    | {"friedman_p": ranking.friedman, "p_against_first": p}
                    | {"failures": failures, "fits": fits}
                )
            sections[heading] = rows
    if sections:
        yield Table(
            "ranking",
            summary.titled("Ranking"),
            "Methods are ranked by their mean in each scenario, and only against those that ran on "
            "the same scenarios. Oracles stay out. p is from Wilcoxon's test over the scenarios, "
            f"with Holm's correction for all pairs; bold if it and Friedman's are under {LEVEL}. "
            f"A failure is a fit that raised, timed out or gave no value. {FAILURE_RULE}",
            list(
                map(Column, ("Method", "Mean rank", "Best in", "Failures", "p against the first"))
            ),
            sections,
            records,
        )


def differences(summary: Summary) -> Iterator[Table]:
    """Pairs of methods, the later minus the earlier."""
    # F1 stands for precision and recall.
    metrics = [m for m in summary.distinct_metrics if m.name not in ("precision", "recall")]
    count = len(summary.methods)
    found: dict[str, dict[str, dict[Metric, Cell]]] = {}
    records = []
    for setting in summary.settings:
        methods = summary.methods_in(setting)
        for b, a in combinations(methods, 2):
            is_shown = count <= _ALL_SHOWN or _is_of_note(a, b, methods[0])
            for metric in metrics if is_shown or count <= _ALL_STORED else []:
                later, earlier = (setting.spreads[m.label][metric.name] for m in (a, b))
                seeds = paired.shared_seeds(later, earlier)
                if not (seeds and later.applies and earlier.applies):
                    continue
                gap = paired.difference(later, earlier)
                mean = gap.mean if gap.n == len(seeds) else None
                interval = paired.bounds(later, earlier, metric.higher_is_better)
                low, high = interval or (None, None)
                records.append(
                    {"scenario": setting.label, "method": a.label, "minus": b.label}
                    | {"metric": metric.name, "mean": mean, "low": low, "high": high}
                    | {"n": gap.n, "seeds": gap.seeds}
                )
                if is_shown:
                    pairs = found.setdefault(setting.label, {})
                    row = pairs.setdefault(f"{a.display} − {b.display}", {})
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
            [Cell(pair), *(row.get(metric, Cell("n/a")) for metric in metrics)]
            for pair, row in pairs.items()
        ]
        for heading, pairs in found.items()
    }
    columns = [Column("Pair"), *(Column(metric.label) for metric in metrics)]
    yield Table("paired", summary.titled("Paired differences"), note, columns, sections, records)


def _is_of_note(a: Entrant, b: Entrant, first: Entrant) -> bool:
    return b is first or a.is_shipped != b.is_shipped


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
