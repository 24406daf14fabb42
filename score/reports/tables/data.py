"""Tables that describe the data, whatever the methods made of them."""

from collections.abc import Iterator

from score.reports.formats import Cell, Column, Table
from score.reports.naming import described
from score.reports.summary import Metric, Spread, Summary
from score.reports.tables import cells
from score.results.columns import SORTABILITY


def scenarios(summary: Summary) -> Iterator[Table]:
    """What stands behind each name, where the study gives its scenarios names or families."""
    if not any(s.family or "display" in s.entry for s in summary.scenarios):
        return
    rows, records = [], []
    for s in summary.scenarios:
        texts = {"family": s.family, "blind": "yes" if s.is_blind else "no"}
        texts |= {"data_sets": str(len(s.data_sets)), "methods": str(len(s.spreads))}
        texts |= {"data": described(s)}
        rows.append([cells.place(s), *map(Cell, texts.values())])
        records.append({"scenario": s.label} | texts)
    labels = "Scenario", "Family", "Blind", "Data sets", "Methods", "Generator and options"
    note = "Options that are not listed have the generator's defaults."
    yield Table("scenarios", "The scenarios", note, [*map(Column, labels)], {"": rows}, records)


def sortability(summary: Summary) -> Iterator[Table]:
    rows, records = [], []
    for scenario in summary.scenarios:
        weights = {data.seed: data.weight for data in scenario.data_sets if data.weight}
        row = [cells.place(scenario), Cell(str(len(weights)))]
        for name in SORTABILITY:
            shared = {data.seed: data.shared.get(name) for data in scenario.data_sets}
            values = {seed: x for seed in weights if (x := shared[seed]) is not None}
            spread = Spread(values, weights, len(weights), len(weights))
            row.append(Cell(cells.text(spread, Metric(name, name, spec=".2f"))))
            records.append({"scenario": scenario.label, "measure": name} | cells.numbers(spread))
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
