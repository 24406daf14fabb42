"""The paper's cells against our runs under other protocols than the one that it states."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from score.reports import published
from score.reports.formats import Cell, Column, Table
from score.reports.published import Comparison, PublishedData
from score.reports.summary import Method, Metric, Summary
from score.reports.tables import cells, paper

#: By name: the noise variance and the number of rows.
_PROTOCOLS = {"uniform": ("uniform", 1000), "unit": ("unit", 1000), "rows_800": ("uniform", 800)}
_RULES = {"uniform": "uniform", "unit": "unit"}
_EXPLANATIONS = {"uniform": "Stated", "unit": "Unit variance", "rows_800": "800 rows"}
_AGREES = f"A cell agrees where |z| ≤ {published.AGREEMENT}. Published in Rolland et al. 2022."

PaperCell = tuple[PublishedData, Method, Metric]


def noise_rules(summary: Summary) -> Iterator[Table]:
    """Each cell of Tables 3 and 6, against our runs under both rules for the noise variance."""
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for cell, runs in _run_under(summary, _RULES).items():
        key = cell[0]
        if (number := paper.number(key)) in paper.REPRODUCED:
            agreeing = [rule for rule in _RULES if runs[rule].verdict == "agrees"]
            under = "both" if agreeing[1:] else (agreeing or ["neither"])[0]
            row, record = _line(cell, runs)
            sections.setdefault(f"Table {number}, {key.graph}", []).append([*row, Cell(under)])
            records.append(record | {"agrees_under": under})
    if records:
        tally = Counter(record["agrees_under"] for record in records)
        yield Table(
            "noise_rules",
            "Under which noise variance each published cell agrees",
            f"Of {len(records)} cells, {tally['both']} agree under both rules, {tally['uniform']} "
            f"under uniform only, {tally['unit']} under unit only and {tally['neither']} under "
            "neither. Uniform draws each noise variance from 0.4 to 0.8, and unit sets it to 1. "
            + _AGREES,
            [*_columns(_RULES), Column("Agrees under")],
            sections,
            records,
        )


def cam_protocols(summary: Summary) -> Iterator[Table]:
    """Each of CAM's cells, against our runs under the stated protocol and under two others."""
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for cell, runs in _run_under(summary, _EXPLANATIONS).items():
        key, method, _ = cell
        if method.name == "cam":
            row, record = _line(cell, runs)
            sections.setdefault(f"Table {paper.number(key)}, {key.graph}", []).append(row)
            verdicts = {f"{name}_verdict": c.verdict for name, c in runs.items()}
            records.append({"d": key.d} | record | verdicts)
    if records:
        stated, unit, fewer = (
            sum(record[f"{name}_verdict"] == "agrees" for record in records)
            for name in _EXPLANATIONS
        )
        yield Table(
            "cam_protocols",
            "CAM's published cells under three protocols",
            f"Of {len(records)} cells, {stated} agree under the stated protocol, {unit} with unit "
            f"noise variance and {fewer} on 800 rows. {_AGREES}",
            _columns(_EXPLANATIONS),
            dict(sorted(sections.items(), key=lambda item: (item[0].index(","), item[0]))),
            records,
        )


def _run_under(
    summary: Summary, names: Mapping[str, str]
) -> dict[PaperCell, dict[str, Comparison]]:
    """The paper's simulated cells that the study has run under all of these protocols."""
    found: dict[PaperCell, dict[str, Comparison]] = {}
    for name in names:
        variance, rows = _PROTOCOLS[name]
        for scenario in summary.scenarios:
            if (key := published.protocol(scenario, rows)) and key.variance == variance:
                for c in published.beside(
                    summary, scenario, published.figures(published.PAPER, key)
                ):
                    cell = replace(key, variance=""), c.method, c.metric
                    found.setdefault(cell, {})[name] = c
    return {cell: runs for cell, runs in found.items() if len(runs) == len(names)}


def _columns(names: Mapping[str, str]) -> list[Column]:
    pairs = [Column(label, heading) for heading in names.values() for label in ("ours", "z")]
    return [*map(Column, ("Method", "Metric", "Published")), *pairs]


def _line(cell: PaperCell, runs: Mapping[str, Comparison]) -> tuple[list[Cell], dict[str, Any]]:
    key, method, metric = cell
    theirs = runs["uniform"].theirs
    texts = [metric.label, theirs.printed]
    record: dict[str, Any] = {"graph": key.graph, "noise": key.noise}
    record |= {"method": method.label, "metric": metric.name}
    record |= {"published_mean": theirs.mean, "published_sd": theirs.sd}
    for name, c in runs.items():
        texts += [cells.text(c.ours, metric), "n/a" if c.z is None else f"{c.z:+z.1f}"]
        record |= {f"{name}_mean": c.ours.mean, f"{name}_sd": c.ours.sd, f"{name}_z": c.z}
    return [cells.name(method), *map(Cell, texts)], record
