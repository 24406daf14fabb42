"""Table 7 of Rolland et al. 2022: the seconds for a fit, above the published ones."""

from collections.abc import Iterator
from typing import Any

from score.reports import published
from score.reports.formats import Cell, Column, Table
from score.reports.published import PublishedData
from score.reports.selection import narrowed
from score.reports.summary import SECONDS, Method, Scenario, Summary
from score.reports.tables import cells, paper

_ORDER = "score_order"
_ROWS = {_ORDER: "SCORE's order", "score": "SCORE", "cam": "CAM", "grandag": "GraN-DAG"}


def table(summary: Summary) -> Iterator[Table]:
    """It shows how the time grows, so it needs two of the paper's three sizes."""
    found = {published.protocol(scenario): scenario for scenario in summary.scenarios}
    keys = [PublishedData("anm", "ER1", "gauss", d, "uniform") for d in ("10", "20", "50")]
    scenarios = {key: found[key] for key in keys if key in found}
    if len(scenarios) < 2 or not paper.is_replication(judged(summary)):
        return
    rows, records = [], []
    for name, display in _ROWS.items():
        for method in summary.methods:
            if any(_row_of(method, scenario) == name for scenario in scenarios.values()):
                spreads = {key.d: s.spread(method, summary.cost) for key, s in scenarios.items()}
                texts = [cells.text(x, SECONDS) if x else "not run" for x in spreads.values()]
                rows.append([cells.name(method), *map(Cell, texts)])
                numbers = {d: cells.numbers(spread) for d, spread in spreads.items()}
                records.append(_record(method.label, method.display, numbers))
        theirs = {
            key.d: cell
            for key in scenarios
            for cell in published.figures("published_times.csv", key)
            if cell.method == name
        }
        rows.append([Cell(f"{display} (published)"), *(Cell(c.printed) for c in theirs.values())])
        numbers = {d: {"mean": cell.mean, "sd": cell.sd} for d, cell in theirs.items()}
        records.append(_record(f"{name} (published)", f"{display} (published)", numbers))
    clock = "wall" if summary.cost is SECONDS else "CPU"
    note = (
        f"Mean ± sample sd of the {clock} time of a fit, each above the row published by Rolland "
        "et al. 2022. The hardware differs, the paper does not name its own, and the programs are "
        "not the same, so no time gets a verdict. Ours are on Gaussian noise."
    )
    if summary.machines:
        note += " A letter marks a time's machine."
    columns = [Column("Method"), *(Column(f"d = {key.d}") for key in scenarios)]
    yield Table("table7", "Table 7: seconds on ER1, n = 1000", note, columns, {"": rows}, records)


def judged(summary: Summary) -> Summary:
    """Without SCORE's order alone, which is only timed: unpruned, its graph is complete."""
    labels = [method.label for method in summary.methods if not _is_order(method)]
    return narrowed(summary, labels) if 0 < len(labels) < len(summary.methods) else summary


def _is_order(method: Method) -> bool:
    is_unpruned = method.entry.get("options") == {"pruner": None}
    return method.is_shipped and (method.label, method.name) == (_ORDER, "score") and is_unpruned


def _row_of(method: Method, scenario: Scenario) -> str | None:
    if method.label not in scenario.spreads:
        return None
    return _ORDER if _is_order(method) else published.name_of(method, scenario)


def _record(label: str, display: str, numbers: dict[str, dict[str, Any]]) -> dict[str, Any]:
    fields = {f"d={d} seconds {key}": x for d, each in numbers.items() for key, x in each.items()}
    return {"method": label, "display": display} | fields
