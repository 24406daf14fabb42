"""What each table holds."""

from collections import Counter
from typing import Any

from score.bench.render import published
from score.bench.render.formats import Cell, Column, Table
from score.bench.render.paired import RESAMPLES, Difference
from score.bench.render.published import Comparison
from score.bench.render.summary import Metric, Sample, Scenario, Study
from score.bench.results import SORTABILITY

#: Tables that only some studies have.
OPTIONAL = ("table3", "table6", "overview", "comparison", "paired", "sortability")
_DASH = "–"
_PAPER_METHODS = {"score": "SCORE", "cam": "CAM", "grandag": "GraN-DAG", "varsort": "VarSort"}
_PAPER_METRICS = ("shd", "sid", "d_top")
_PAPER_DASHES = {("cam", "d_top"), ("grandag", "d_top"), ("varsort", "shd"), ("varsort", "sid")}
_ALL_PAIRS = 5  # with more methods than this, only the CSV file has every pair


def build(study: Study, comparisons: list[Comparison], gaps: list[Difference]) -> list[Table]:
    made = [
        _paper(study, 3, "gauss", "Gaussian"),
        _paper(study, 6, "laplace", "Laplace"),
        _overview(study),
        _full(study),
        _comparison(comparisons),
        _paired(study, gaps),
        _sortability(study),
    ]
    return [table for table in made if table is not None]


def _paper(study: Study, number: int, noise: str, noise_name: str) -> Table | None:
    """The paper's table: a row a method, and SHD, SID and D_top for each kind of graph."""
    labels, theirs = {method.label for method in study.methods}, set(_PAPER_METHODS)
    # Another choice of methods on the same data is another experiment, and not this table.
    if not (labels >= theirs or labels <= theirs or study.results.study.get("name") == "paper"):
        return None
    by_setting = {published.setting(scenario): scenario for scenario in study.scenarios}
    blocks = [
        (graph, scenario, metric)
        for graph in ("ER1", "ER4")
        if (scenario := by_setting.get(("anm", graph, noise, "50")))
        for metric in study.metrics
        if metric.name in _PAPER_METRICS
    ]
    if not blocks:
        return None
    methods = [m.label for m in study.methods if any(m.label in s.samples for _, s, _ in blocks)]
    rows = {label: [Cell(_PAPER_METHODS.get(label, label))] for label in methods}
    records: dict[str, dict[str, Any]] = {label: {"method": label} for label in methods}
    for graph, scenario, metric in blocks:
        shown = [label for label in methods if (label, metric.name) not in _PAPER_DASHES]
        cells = _cells(study, scenario, metric, shown, undefined=_DASH)
        for label in methods:
            rows[label].append(cells.get(label, Cell(_DASH)))
            run = label in shown and label in scenario.samples
            sample = scenario.samples[label][metric.name] if run else None
            for key, value in _numbers(sample).items():
                records[label][f"{graph} {metric.name} {key}"] = value
    return Table(
        f"table{number}",
        f"Table {number}: d = 50, n = 1000, {noise_name} noise",
        f"Our runs, in the layout of Rolland et al. 2022. Lower is better. {_legend(study)} "
        "A dash stands where the paper has one, or where the metric does not apply.",
        [Column("Method"), *(Column(metric.label, graph) for graph, _, metric in blocks)],
        {"": list(rows.values())},
        list(records.values()),
    )


def _overview(study: Study) -> Table | None:
    if len(study.scenarios) < 2 or not study.metrics:
        return None
    metric, labels = study.metrics[0], [method.label for method in study.methods]
    grid = [[Cell("Scenario"), *map(Cell, labels)]]
    grid += [[Cell(s.label), *_cells(study, s, metric, labels).values()] for s in study.scenarios]
    if len(labels) > len(study.scenarios):  # the longer side runs down the page
        grid[0][0] = Cell("Method")
        grid = [list(column) for column in zip(*grid, strict=True)]
    return Table(
        "overview",
        _titled(study, f"{metric.label} in every scenario"),
        _legend(study),
        [Column(cell.text) for cell in grid[0]],
        {"": grid[1:]},
        _records(study, [metric]),
    )


def _full(study: Study) -> Table:
    metrics = [*study.metrics, study.seconds, study.memory]
    sections = {}
    for scenario in study.scenarios:
        labels = [method.label for method in study.methods_in(scenario)]
        columns = [_cells(study, scenario, metric, labels) for metric in metrics]
        sections[scenario.label] = [[Cell(m), *(cells[m] for cells in columns)] for m in labels]
    return Table(
        "full",
        _titled(study, "All metrics"),
        f"{_legend(study)} n/a: not defined for this method's output.",
        [Column("Method"), *(Column(metric.label) for metric in metrics)],
        sections,
        _records(study, metrics),
    )


def _comparison(comparisons: list[Comparison]) -> Table | None:
    if not comparisons:
        return None
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for c in comparisons:
        z = "n/a" if c.z is None else f"{c.z:+z.1f}"
        texts = [c.method, c.metric.label, _text(c.ours, c.metric), c.printed, z]
        verdict = Cell(c.verdict, c.verdict in ("better", "worse"))
        sections.setdefault(c.scenario.label, []).append([*map(Cell, texts), verdict])
        records.append(
            {"scenario": c.scenario.label, "method": c.method, "metric": c.metric.name}
            | _numbers(c.ours)
            | {"published_mean": c.mean, "published_sd": c.sd, "z": c.z, "verdict": c.verdict}
            | {"source": c.source}
        )
    tally = Counter(c.verdict for c in comparisons).most_common()
    return Table(
        "comparison",
        "Ours beside the published figures",
        f"Verdicts: {', '.join(f'{verdict} {count}' for verdict, count in tally)}. "
        "z is our mean less the published mean, over the standard error of that difference "
        f"({published.PUBLISHED_RUNS} published runs). A cell agrees where |z| ≤ "
        f"{published.AGREEMENT}. A figure published with no sd is compared as it stands. "
        f"Published in: {'; '.join(dict.fromkeys(c.source for c in comparisons))}.",
        list(map(Column, ("Method", "Metric", "Ours", "Published", "z", "Verdict"))),
        sections,
        records,
    )


def _paired(study: Study, gaps: list[Difference]) -> Table | None:
    if not gaps:
        return None
    metrics = [metric for metric in study.metrics if any(gap.metric == metric for gap in gaps)]
    every_pair = len(study.methods) <= _ALL_PAIRS
    first: dict[Scenario, str] = {}
    found: dict[str, dict[str, dict[Metric, Cell]]] = {}
    records = []
    for gap in gaps:
        low, high = gap.interval or (None, None)
        records.append(
            {"scenario": gap.scenario.label, "method": gap.method, "minus": gap.reference}
            | {"metric": gap.metric.name, "mean": gap.mean, "low": low, "high": high}
            | {"n": gap.n, "seeds": gap.seeds}
        )
        if every_pair or first.setdefault(gap.scenario, gap.reference) == gap.reference:
            pairs = found.setdefault(gap.scenario.label, {})
            pairs.setdefault(f"{gap.method} − {gap.reference}", {})[gap.metric] = _gap_cell(gap)
    return Table(
        "paired",
        _titled(study, "Paired differences"),
        "The mean difference on the same data sets, with its 95% percentile bootstrap interval "
        f"({RESAMPLES:,} resamples of the seeds). Bold: the interval excludes 0. With few seeds "
        "such intervals run narrow, and they are not corrected for the number of comparisons."
        + (
            "" if every_pair else " Each method is set against the first; paired.csv has all pairs."
        ),
        [Column("Pair"), *(Column(metric.label) for metric in metrics)],
        {
            heading: [
                [Cell(pair), *(cells.get(metric, Cell("n/a")) for metric in metrics)]
                for pair, cells in pairs.items()
            ]
            for heading, pairs in found.items()
        },
        records,
    )


def _gap_cell(gap: Difference) -> Cell:
    text, clear = gap.metric.text(gap.mean), False
    if gap.interval:
        low, high = gap.interval
        text += f" ({gap.metric.text(low)}, {gap.metric.text(high)})"
        clear = low > 0 or high < 0
    return Cell(text + (f" ({gap.n}/{gap.seeds})" if gap.n < gap.seeds else ""), clear)


def _sortability(study: Study) -> Table | None:
    if study.results.runs[list(SORTABILITY)].isna().all(axis=None):
        return None
    rows, records = [], []
    for scenario in study.scenarios:
        by_seed = scenario.runs.groupby("seed")[list(SORTABILITY)].first()
        row = [Cell(scenario.label), Cell(str(len(by_seed)))]
        for name in SORTABILITY:
            sample = Sample(by_seed[name].dropna().to_dict(), len(by_seed), len(by_seed))
            row.append(Cell(_text(sample, Metric(name, name, spec=".2f"))))
            records.append({"scenario": scenario.label, "measure": name} | _numbers(sample))
        rows.append(row)
    return Table(
        "sortability",
        _titled(study, "Sortability of the data"),
        "The share of directed paths along which the variance, or the R² on all other columns, "
        "rises. Near 0.5, sorting by it reveals nothing of the causal order.",
        list(map(Column, ("Scenario", "Seeds", "Varsortability", "R²-sortability"))),
        {"": rows},
        records,
    )


def _cells(
    study: Study, scenario: Scenario, metric: Metric, labels: list[str], undefined: str = "n/a"
) -> dict[str, Cell]:
    """One metric for these methods. An oracle sees the truth, so it cannot be the best."""
    samples = {m: scenario.samples[m][metric.name] for m in labels if m in scenario.samples}
    oracles = {method.label for method in study.methods if method.is_oracle}
    means = {
        label: float(metric.text(sample.mean))
        for label, sample in samples.items()
        if sample.mean is not None and 2 * sample.n > sample.seeds and label not in oracles
    }
    winners = []
    if means and metric.higher_is_better is not None:
        best = (max if metric.higher_is_better else min)(means.values())
        winners = [label for label, mean in means.items() if mean == best]
    return {
        m: Cell(_text(samples[m], metric, undefined) if m in samples else "not run", m in winners)
        for m in labels
    }


def _text(sample: Sample, metric: Metric, undefined: str = "n/a") -> str:
    if sample.mean is None:
        text = undefined if sample.finished else "failed"
    elif sample.sd is None:
        text = metric.text(sample.mean)
    else:
        text = f"{metric.text(sample.mean)} ± {metric.text(sample.sd)}"
    return f"{text} ({sample.shortfall})" if sample.shortfall else text


def _numbers(sample: Sample | None) -> dict[str, Any]:
    return {key: getattr(sample, key, None) for key in ("mean", "sd", "n", "seeds")}


def _records(study: Study, metrics: list[Metric]) -> list[dict[str, Any]]:
    return [
        {"scenario": scenario.label, "method": method.label, "metric": metric.name}
        | _numbers(scenario.samples[method.label][metric.name])
        for scenario in study.scenarios
        for method in study.methods_in(scenario)
        for metric in metrics
    ]


def _titled(study: Study, title: str) -> str:
    return f"{title} ({study.setting})" if study.setting else title


def _legend(study: Study) -> str:
    text = "Mean ± sample sd over the seeds; the best is in bold"
    text += ", oracles aside." if any(method.is_oracle for method in study.methods) else "."
    samples = [x for s in study.scenarios for row in s.samples.values() for x in row.values()]
    if any(sample.shortfall for sample in samples):
        text += (
            " A fraction in brackets counts the seeds that gave a value: on the others the fit "
            "failed or the metric is not defined. With half or fewer, a cell is never bold."
        )
    return text
