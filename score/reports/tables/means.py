"""Tables of our own means."""

from collections.abc import Iterator, Sequence
from typing import Any

from score.reports import chance
from score.reports.formats import Cell, Column, Table
from score.reports.summary import MEMORY, SECONDS, Metric, Setting, Spread, Summary
from score.reports.tables import cells
from score.results.columns import SORTABILITY, option_text
from score.results.records import scenario_key


def overview(summary: Summary) -> Iterator[Table]:
    """Methods by scenarios. The report shades it as a heat map."""
    if not summary.metrics:
        return
    first, methods = summary.metrics[0], summary.methods
    grid = [[Cell("Scenario"), *map(cells.name, methods)]]
    records = []
    for setting in summary.settings:
        metric = summary.headline(setting)
        label = setting.label + ("" if metric == first else f" ({metric.label})")
        grid.append([Cell(label), *cells.column(setting, metric, methods).values()])
        records += _records(summary, setting, [metric])
    if len(methods) > len(summary.settings):  # the longer side runs down the page
        grid[0][0] = Cell("Method")
        grid = [list(column) for column in zip(*grid, strict=True)]
    yield Table(
        "overview",
        summary.titled(f"{first.label} in every scenario"),
        cells.legend(summary),
        [Column(cell.text) for cell in grid[0]],
        {"": grid[1:]},
        records,
        is_shaded=True,
    )


def full(summary: Summary) -> Iterator[Table]:
    lucky = {
        (setting, method, metric): spread
        for setting in summary.settings
        for method in summary.methods_in(setting)
        for metric in summary.metrics
        if metric.name in ("shd", "f1") and (spread := chance.spread(setting, method, metric.name))
    }
    by_chance = [m for m in summary.metrics if any(k[2] == m and x.n for k, x in lucky.items())]
    metrics = [*summary.metrics, SECONDS, MEMORY]
    sections, records = {}, []
    for setting in summary.settings:
        methods = summary.methods_in(setting)
        columns = [cells.column(setting, metric, methods) for metric in metrics]
        rows = [[cells.name(method), *(column[method] for column in columns)] for method in methods]
        records += _records(summary, setting, metrics)
        for row, method in zip(rows, methods, strict=True):
            for metric in by_chance:
                spread = lucky.get((setting, method, metric))
                mean = spread.mean if spread else None
                row.append(Cell(metric.text(mean) if mean is not None else "n/a"))
                about = cells.record(setting, method, f"chance_{metric.name}")
                records.append(about | cells.numbers(spread))
        sections[setting.label] = rows
    note = f"{cells.legend(summary, times=True)} n/a: not defined for this method's output."
    if by_chance:
        note += (
            " Chance is the mean for a random DAG with as many edges as the method's graph, and "
            "n/a unless every such graph is stored."
        )
    labels = ["Method", *(m.label for m in metrics), *(f"Chance {m.label}" for m in by_chance)]
    yield Table(
        "full", summary.titled("All metrics"), note, [*map(Column, labels)], sections, records
    )


def chosen(summary: Summary, metrics: Sequence[Metric]) -> Table:
    """A row a method, and these metrics for each scenario."""
    blocks = [(setting, metric) for setting in summary.settings for metric in metrics]
    columns = [cells.column(setting, metric, summary.methods) for setting, metric in blocks]
    several = len(summary.settings) > 1
    title = ", ".join(metric.label for metric in metrics)
    return Table(
        "chosen",
        summary.titled(title) if several else f"{title} ({summary.settings[0].label})",
        cells.legend(summary, times=SECONDS in metrics),
        [Column("Method"), *(Column(m.label, s.label if several else "") for s, m in blocks)],
        {"": [[cells.name(m), *(column[m] for column in columns)] for m in summary.methods]},
        [record for setting in summary.settings for record in _records(summary, setting, metrics)],
    )


def sortability(summary: Summary) -> Iterator[Table]:
    rows, records = [], []
    for setting in summary.settings:
        weights = {data.seed: data.weight for data in setting.data_sets if data.weight}
        row = [Cell(setting.label), Cell(str(len(weights)))]
        for name in SORTABILITY:
            shared = {data.seed: data.shared.get(name) for data in setting.data_sets}
            values = {seed: x for seed in weights if (x := shared[seed]) is not None}
            spread = Spread(values, weights, len(weights), len(weights))
            row.append(Cell(cells.text(spread, Metric(name, name, spec=".2f"))))
            records.append({"scenario": setting.label, "measure": name} | cells.numbers(spread))
        rows.append(row)
    if any(record["n"] for record in records):
        yield Table(
            "sortability",
            summary.titled("Sortability of the data"),
            "The share of directed paths along which the variance, or the R² on all other columns, "
            "rises. Near 0.5, sorting by it reveals nothing of the causal order.",
            list(map(Column, ("Scenario", "Seeds", "Varsortability", "R²-sortability"))),
            {"": rows},
            records,
        )


def choices(summary: Summary) -> Iterator[Table]:
    """The options that ``select`` chose in each scenario, or for all of them."""
    labels = {scenario_key(s.generator, s.options): s.label for s in summary.settings}
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for method in summary.methods:
        made = [("All scenarios", method.entry["choice"])] if "choice" in method.entry else []
        for choice in method.entry.get("choices") or []:
            key = scenario_key(choice.get("generator", ""), choice.get("options") or {})
            made += [(labels[key], choice)] if key in labels else []
        for scenario, choice in made:
            options = choice.get("chosen") or {}
            text = ", ".join(f"{k}={option_text(v) or 'null'}" for k, v in options.items())
            sections.setdefault(method.display, []).append([Cell(scenario), Cell(text)])
            records.append({"scenario": scenario, "method": method.label, "chosen": text})
    if records:
        note = "Each was chosen on seeds that the study does not report."
        columns = [Column("Scenario"), Column("Chosen")]
        yield Table("choices", "Options chosen by select", note, columns, sections, records)


def _records(summary: Summary, setting: Setting, metrics: Sequence[Metric]) -> list[dict[str, Any]]:
    return [
        cells.record(setting, method, metric.name) | cells.numbers(setting.spread(method, metric))
        for method in summary.methods_in(setting)
        for metric in metrics
    ]
