"""The accuracy tables of Rolland et al. 2022 in its layout, each row above the published one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from score.reports import published
from score.reports.formats import Cell, Column, Table
from score.reports.published import Published, PublishedData
from score.reports.summary import Method, Metric, Scenario, Summary
from score.reports.tables import cells

#: The tables of the study ``paper``.
REPRODUCED = (3, 6)
_SIZES = ("10", "20", "50")
#: For each family of graphs and noise, the number of its first table. The next two sizes follow.
_FIRST = {("ER", "gauss"): 1, ("ER", "laplace"): 4, ("ER", "gumbel"): 9, ("SF", "gauss"): 12}
_NOISES = {"gauss": "Gaussian", "laplace": "Laplace", "gumbel": "Gumbel"}
_RECORDED = {"sachs": "Sachs", "syntren": "SynTReN"}
#: The paper's rows, in its order.
_ROWS = {
    **{"score": "SCORE", "cam": "CAM", "grandag": "GraN-DAG"},
    **{"self": "SELF", "ges": "GES", "varsort": "VarSort"},
}
_FOUR = {"score", "cam", "grandag", "varsort"}
_DASH = Cell("–")

Line = tuple[list[Cell], dict[str, Any]]  # a row as it is shown, and its record in the CSV file


@dataclass(frozen=True)
class _Block:
    """One column: a metric in a scenario, with the published cells by method."""

    group: str
    scenario: Scenario
    metric: Metric
    theirs: Mapping[str, Published]

    def fields(self, numbers: Mapping[str, Any], metric: str = "") -> dict[str, Any]:
        return {f"{self.group} {metric or self.metric.name} {k}": x for k, x in numbers.items()}


def number(key: PublishedData) -> int | None:
    """Which of the paper's tables has these simulated data, if any."""
    first = _FIRST.get((key.graph[:2], key.noise))
    is_there = first and key.graph[2:] in ("1", "4") and key.d in _SIZES
    return first + _SIZES.index(key.d) if first and is_there else None


def is_replication(summary: Summary) -> bool:
    """Whether the study has the paper's methods, and simulates nothing but its scenarios."""
    keys = [published.protocol(s) for s in summary.scenarios if not s.is_recorded]
    return has_its_methods(summary) and all(key and number(key) for key in keys)


def layouts(summary: Summary) -> Iterator[Table]:
    """Tables 1 to 6 and 9 to 14. Runs with unit noise variance have tables of their own."""
    if not has_its_methods(summary):
        return
    wanted = range(1, 15) if is_replication(summary) else REPRODUCED
    for rule, (family, noise), d in product(("uniform", "unit"), _FIRST, _SIZES):
        keys = {g: PublishedData("anm", g, noise, d, rule) for g in (f"{family}1", f"{family}4")}
        found, blocks = number(keys[f"{family}1"]), _blocks(summary, keys, ("shd", "sid", "d_top"))
        if found in wanted and blocks:
            suffix, aside = ("_unit", " of unit variance") if rule == "unit" else ("", "")
            title = f"Table {found}: d = {d}, n = 1000, {_NOISES[noise]} noise{aside}"
            title += ", scale-free graphs" * (family == "SF")
            yield _table(summary, f"table{found}{suffix}", title, blocks)


def recorded(summary: Summary) -> Iterator[Table]:
    """Table 8."""
    keys = {heading: PublishedData(data) for data, heading in _RECORDED.items()}
    blocks = _blocks(summary, keys, ("shd", "sid"))
    if any(_is_published(m, block) for block in blocks for m in summary.methods_in(block.scenario)):
        yield _table(summary, "table8", "Table 8: Sachs and SynTReN", blocks)


def has_its_methods(summary: Summary) -> bool:
    """Another choice of methods on the same data is another experiment, and not the paper's."""
    labels = {method.label for method in summary.methods}
    is_named = summary.stored.metadata.get("name") == "paper"
    return labels >= _FOUR or labels <= {*_FOUR, "ges"} or is_named


def _blocks(
    summary: Summary, keys: Mapping[str, PublishedData], metrics: tuple[str, ...]
) -> list[_Block]:
    scenarios = {published.protocol(scenario): scenario for scenario in summary.scenarios}
    found = []
    for (group, key), metric in product(keys.items(), summary.metrics):
        if key in scenarios and metric.name in metrics:
            figures = published.figures(published.PAPER, key)
            theirs = {cell.method: cell for cell in figures if cell.metric == metric.name}
            found.append(_Block(group, scenarios[key], metric, theirs))
    return found


def _is_published(method: Method, block: _Block) -> bool:
    """Whether the paper's table has a row for this very method."""
    name = published.name_of(method, block.scenario)
    return name in (("score", "cam", "grandag") if block.scenario.is_recorded else _ROWS)


def _table(summary: Summary, name: str, title: str, blocks: list[_Block]) -> Table:
    methods = [m for m in summary.methods if any(m.label in b.scenario.spreads for b in blocks)]
    ours = _our_lines(summary, methods, blocks)
    counted = [m for m in methods if any(_is_published(m, block) for block in blocks)]
    # Without GES, a table keeps to the methods that ran, and its CSV file to our own figures.
    is_whole = blocks[0].scenario.is_recorded or any(method.name == "ges" for method in counted)
    rows, records = [], []
    for row_name in _ROWS:
        own = [ours.pop(method) for method in counted if method.name == row_name]
        has_cells = any(row_name in block.theirs for block in blocks)
        keys = tuple(method.key for method in counted if method.name == row_name)[:1]
        theirs = (
            [_published_line(row_name, blocks, keys)] if has_cells and (own or is_whole) else []
        )
        others = [ours.pop(m) for m in list(ours) if m.is_shipped and m.name == row_name]
        rows += [row for row, _ in own + theirs + others]
        records += [record for _, record in own + theirs * is_whole + others]
    rows += [row for row, _ in ours.values()]
    records += [record for _, record in ours.values()]
    columns = [Column("Method")]
    columns += [Column(b.metric.label, b.group, keys=(b.scenario.key,)) for b in blocks]
    return Table(name, title, _note(summary, blocks, is_whole), columns, {"": rows}, records)


def _our_lines(summary: Summary, methods: list[Method], blocks: list[_Block]) -> dict[Method, Line]:
    lines: dict[Method, Line] = {
        m: ([cells.name(m)], {"method": m.label, "display": m.display}) for m in methods
    }
    for block in blocks:
        scenario, metric = block.scenario, block.metric
        shown = [m for m in methods if m.name in block.theirs or not _is_published(m, block)]
        classes = [
            m for m in shown if m.is_shipped and (m.name, metric.name) in published.UNDEFINED
        ]
        shown = [method for method in shown if method not in classes]
        column = cells.column(scenario, metric, shown, undefined=_DASH.text)
        for c in published.beside(summary, scenario, list(block.theirs.values())):
            if c.disagrees:
                cell = column[c.method]
                column[c.method] = Cell(f"{cell.text} ({c.verdict})", cell.bold, is_marked=True)
        for method, (row, record) in lines.items():
            record |= block.fields(
                cells.numbers(scenario.spread(method, metric) if method in shown else None)
            )
            aid = scenario.spreads.get(method.label, {}).get("parent_aid")
            if method in classes and aid:
                column[method] = Cell(f"{cells.text(aid, metric)} (AID)")
                record |= block.fields(cells.numbers(aid), "parent_aid")
            row.append(column.get(method, _DASH))
    return lines


def _published_line(name: str, blocks: list[_Block], keys: tuple[str, ...]) -> Line:
    row = [Cell(f"{_ROWS[name]} (published)", keys=keys)]
    record: dict[str, Any] = {"method": f"{name} (published)", "display": row[0].text}
    for block in blocks:
        cell = block.theirs.get(name)
        row.append(Cell(cell.printed) if cell else _DASH)
        record |= block.fields({"mean": cell.mean, "sd": cell.sd} if cell else {})
    return row, record


def _note(summary: Summary, blocks: list[_Block], is_whole: bool) -> str:
    summary = replace(summary, scenarios=[block.scenario for block in blocks])
    note = (
        "Our runs in the layout of Rolland et al. 2022, each above its published row. Lower is "
        f"better. {cells.legend(summary)} Published rows are never bold. Better or worse marks a "
        f"cell that disagrees with the published one, at |z| over {published.AGREEMENT}. A dash "
        "stands where the paper has one, or where the metric does not apply."
    )
    if any(block.group == _RECORDED["sachs"] for block in blocks):
        return f"{note} Sachs is one data set, so any difference on it is marked."
    if is_whole and not blocks[0].scenario.is_recorded:
        note += (
            " SELF has no implementation here. GES returns an equivalence class, and the paper "
            "does not say how that was scored. Here each undirected edge adds 1 to the SHD. AID "
            "marks the parent adjustment distance, which extends SID to classes and is not "
            "compared with the published SID."
        )
    return note
