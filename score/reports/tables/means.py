"""Tables of our own means."""

from collections.abc import Iterator, Sequence
from typing import Any

from score.reports import chance
from score.reports.formats import Cell, Column, Table
from score.reports.summary import MEMORY, SECONDS, TIMES, Metric, Scenario, Summary
from score.reports.tables import cells


def overview(summary: Summary) -> Iterator[Table]:
    """Methods by scenarios. The report shades it as a heat map."""
    if not summary.metrics:
        return
    first, methods = summary.metrics[0], summary.methods
    grid = [[Cell("Scenario"), *map(cells.name, methods)]]
    records = []
    for scenario in summary.scenarios:
        metric = summary.headline(scenario)
        label = scenario.label + ("" if metric == first else f" ({metric.label})")
        grid.append(
            [cells.place(scenario, label), *cells.column(scenario, metric, methods).values()]
        )
        records += _records(summary, scenario, [metric])
    if len(methods) > len(summary.scenarios):  # The longer side runs down the page.
        grid[0][0] = Cell("Method")
        grid = [list(column) for column in zip(*grid, strict=True)]
    yield Table(
        "overview",
        summary.titled(f"{first.label} in every scenario"),
        cells.legend(summary),
        [Column(cell.text, keys=cell.keys) for cell in grid[0]],
        {"": grid[1:]},
        records,
        is_shaded=True,
        command=("--metrics", first.name),
    )


def full(summary: Summary) -> Iterator[Table]:
    lucky = {
        (scenario, method, metric): spread
        for scenario in summary.scenarios
        for method in summary.methods_in(scenario)
        for metric in summary.metrics
        if metric.name in ("shd", "f1") and (spread := chance.spread(scenario, method, metric.name))
    }
    by_chance = [m for m in summary.metrics if any(k[2] == m and x.n for k, x in lucky.items())]
    metrics = [*summary.metrics, SECONDS, MEMORY]
    sections, records = {}, []
    for scenario in summary.scenarios:
        methods = summary.methods_in(scenario)
        columns = [cells.column(scenario, metric, methods) for metric in metrics]
        rows = [[cells.name(method), *(column[method] for column in columns)] for method in methods]
        records += _records(summary, scenario, metrics)
        for row, method in zip(rows, methods, strict=True):
            for metric in by_chance:
                spread = lucky.get((scenario, method, metric))
                mean = spread.mean if spread else None
                row.append(Cell(metric.text(mean) if mean is not None else "n/a"))
                about = cells.record(scenario, method, f"chance_{metric.name}")
                records.append(about | cells.numbers(spread))
        sections[scenario.label] = rows
    note = f"{cells.legend(summary, times=True)} n/a: not defined for this method's output."
    if by_chance:
        note += (
            " Chance is the mean for a random DAG with as many edges as the method's graph, and "
            "n/a unless every such graph is stored."
        )
    labels = ["Method", *(m.label for m in metrics), *(f"Chance {m.label}" for m in by_chance)]
    headings = [*map(Column, labels)]
    command = "--metrics", ",".join(metric.name for metric in metrics)
    title = summary.titled("All metrics")
    yield Table("full", title, note, headings, sections, records, command=command)


def chosen(summary: Summary, metrics: Sequence[Metric], transpose: bool = False) -> Table:
    """These metrics, with a row for each method, or with ``transpose`` for each scenario."""
    scenarios, methods, math = summary.scenarios, summary.methods, summary.math
    found = {(s, k): cells.column(s, k, methods) for s in scenarios for k in metrics}
    title = ", ".join(metric.label for metric in metrics)
    if transpose:
        columns = [Column(summary.word("scenario", "Scenario"), math=math)] + [
            Column(k.label, m.display, math) if metrics[1:] else Column(m.display, math=math)
            for m in methods
            for k in metrics
        ]
        rows = [
            [cells.place(s, math=math), *(found[s, k][m] for m in methods for k in metrics)]
            for s in scenarios
        ]
    else:
        columns = [Column(summary.word("method", "Method"), math=math)]
        columns += [Column(k.label, s.label if scenarios[1:] else "", math) for s, k in found]
        rows = [[cells.name(m), *(column[m] for column in found.values())] for m in methods]
    return Table(
        "chosen",
        summary.titled(title) if scenarios[1:] else f"{title} ({scenarios[0].label})",
        cells.legend(summary, times=any(metric.name in TIMES for metric in metrics)),
        columns,
        {"": rows},
        [record for scenario in scenarios for record in _records(summary, scenario, metrics)],
    )


def _records(
    summary: Summary, scenario: Scenario, metrics: Sequence[Metric]
) -> list[dict[str, Any]]:
    return [
        cells.record(scenario, method, metric.name) | cells.numbers(scenario.spread(method, metric))
        for method in summary.methods_in(scenario)
        for metric in metrics
    ]
