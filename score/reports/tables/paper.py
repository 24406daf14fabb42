"""Tables 3 and 6 of Rolland et al. 2022, and the account of their cells under each noise rule."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from score.reports import published
from score.reports.formats import Cell, Column, Table
from score.reports.published import Comparison, PublishedData
from score.reports.summary import Summary
from score.reports.tables import cells

_NOISES = {"gauss": (3, "Gaussian"), "laplace": (6, "Laplace")}
_GRAPHS = ("ER1", "ER4")
_RULES = ("uniform", "unit")
_METHODS = {"score", "cam", "grandag", "varsort"}
_METRICS = ("shd", "sid", "d_top")
_DASHES = {("cam", "d_top"), ("grandag", "d_top"), ("varsort", "shd"), ("varsort", "sid")}
_DASH = Cell("–")


def layouts(summary: Summary) -> Iterator[Table]:
    """A row a method, and SHD, SID and D_top for each graph. Each noise rule has its own tables."""
    labels = {method.label for method in summary.methods}
    # Another choice of methods on the same data is another experiment, and not this table.
    if labels >= _METHODS or labels <= _METHODS or summary.stored.metadata.get("name") == "paper":
        for rule, noise in product(_RULES, _NOISES):
            yield from _layout(summary, noise, rule)


def noise_rules(summary: Summary) -> Iterator[Table]:
    """Each cell of the two tables, against our runs under both rules for the noise variance."""
    found: dict[tuple[Any, ...], dict[str, Comparison]] = {}
    for c in published.compare(summary):
        key = published.protocol(c.setting)
        is_cell = key and key.graph in _GRAPHS and key.noise in _NOISES and key.d == "50"
        if key and is_cell and c.theirs in published.figures("published.csv", key):
            found.setdefault((key.noise, key.graph, c.method, c.metric), {})[key.variance] = c
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for (noise, graph, method, metric), by_rule in found.items():
        if len(by_rule) < len(_RULES):
            continue
        theirs = by_rule["unit"].theirs
        agreeing = [rule for rule in _RULES if by_rule[rule].verdict == "agrees"]
        under = "both" if agreeing[1:] else (agreeing or ["neither"])[0]
        texts = [metric.label, theirs.printed]
        record = {"graph": graph, "noise": noise, "method": method.label, "metric": metric.name}
        record |= {"published_mean": theirs.mean, "published_sd": theirs.sd}
        for rule in _RULES:
            c = by_rule[rule]
            texts += [cells.text(c.ours, metric), "n/a" if c.z is None else f"{c.z:+z.1f}"]
            record |= {f"{rule}_mean": c.ours.mean, f"{rule}_sd": c.ours.sd, f"{rule}_z": c.z}
        row = [cells.name(method), *map(Cell, [*texts, under])]
        sections.setdefault(f"Table {_NOISES[noise][0]}, {graph}", []).append(row)
        records.append(record | {"agrees_under": under})
    if records:
        tally = Counter(record["agrees_under"] for record in records)
        yield Table(
            "noise_rules",
            "Under which noise variance each published cell agrees",
            f"Of {len(records)} cells, {tally['both']} agree under both rules, {tally['uniform']} "
            f"under uniform only, {tally['unit']} under unit only and {tally['neither']} under "
            "neither. Uniform draws each noise variance from 0.4 to 0.8, and unit sets it to 1. "
            f"A cell agrees where |z| ≤ {published.AGREEMENT}. Published in Rolland et al. 2022.",
            [
                *map(Column, ("Method", "Metric", "Published")),
                *(Column(label, rule) for rule in _RULES for label in ("ours", "z")),
                Column("Agrees under"),
            ],
            sections,
            records,
        )


def _layout(summary: Summary, noise: str, rule: str) -> Iterator[Table]:
    settings = {published.protocol(setting): setting for setting in summary.settings}
    blocks = [
        (graph, setting, metric)
        for graph in _GRAPHS
        if (setting := settings.get(PublishedData("anm", graph, noise, "50", rule)))
        for metric in summary.metrics
        if metric.name in _METRICS
    ]
    if not blocks:
        return
    methods = [m for m in summary.methods if any(m.label in s.spreads for _, s, _ in blocks)]
    rows = {method: [cells.name(method)] for method in methods}
    records: dict[Any, dict[str, Any]] = {
        method: {"method": method.label, "display": method.display} for method in methods
    }
    for graph, setting, metric in blocks:
        shown = [m for m in methods if (m.published_as, metric.name) not in _DASHES]
        column = cells.column(setting, metric, shown, undefined=_DASH.text)
        for method in methods:
            rows[method].append(column.get(method, _DASH))
            spread = setting.spread(method, metric) if method in shown else None
            for key, value in cells.numbers(spread).items():
                records[method][f"{graph} {metric.name} {key}"] = value
    number, noise_name = _NOISES[noise]
    suffix, aside = ("_unit", " of unit variance") if rule == "unit" else ("", "")
    yield Table(
        f"table{number}{suffix}",
        f"Table {number}: d = 50, n = 1000, {noise_name} noise{aside}",
        f"Our runs, in the layout of Rolland et al. 2022. Lower is better. {cells.legend(summary)} "
        "A dash stands where the paper has one, or where the metric does not apply.",
        [Column("Method"), *(Column(metric.label, graph) for graph, _, metric in blocks)],
        {"": list(rows.values())},
        list(records.values()),
    )
