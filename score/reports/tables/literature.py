"""Tables that set our results beside published ones."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from score.reports import published
from score.reports.formats import Cell, Column, Table
from score.reports.published import Published
from score.reports.summary import ENOUGH_SEEDS, Summary
from score.reports.tables import cells


def comparison(summary: Summary) -> Iterator[Table]:
    comparisons = published.compare(summary)
    if not comparisons:
        return
    numbers, sources = _numbered(c.theirs for c in comparisons)
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for c in comparisons:
        z = "n/a" if c.z is None else f"{c.z:+z.1f}"
        texts = [c.metric.label, cells.text(c.ours, c.metric), c.theirs.printed, z]
        is_clear = c.verdict in ("better", "worse") and c.z is not None and c.ours.n >= ENOUGH_SEEDS
        row = [
            *map(Cell, texts),
            Cell(c.verdict, is_clear, is_marked=c.disagrees),
            Cell(numbers[c.theirs.source]),
        ]
        sections.setdefault(c.scenario.label, []).append([cells.name(c.method), *row])
        records.append(
            cells.record(c.scenario, c.method, c.metric.name)
            | cells.numbers(c.ours)
            | {"published_mean": c.theirs.mean, "published_sd": c.theirs.sd, "z": c.z}
            | {"verdict": c.verdict, "source": c.theirs.source}
        )
    yield Table(
        "comparison",
        "Ours beside the published figures",
        f"Verdicts: {published.tally(comparisons)}. "
        "z is our mean less the published mean, over the standard error of that difference "
        f"({published.PUBLISHED_RUNS} published runs). A cell agrees where |z| ≤ "
        f"{published.AGREEMENT}. A figure published with no sd is compared as it stands. {sources}",
        list(map(Column, ("Method", "Metric", "Ours", "Published", "z", "Verdict", "Source"))),
        sections,
        records,
    )


def recorded(summary: Summary) -> Iterator[Table]:
    """Others' figures on recorded data, from their own programs and mostly of other methods."""
    found = {
        scenario: published.figures("published_recorded.csv", key)
        for scenario in summary.scenarios
        if (key := published.protocol(scenario))
    }
    names = [metric.name for metric in summary.metrics]
    found = {s: [cell for cell in found[s] if cell.metric in names] for s in found}
    numbers, sources = _numbered(cell for figures in found.values() for cell in figures)
    sections, records = {}, []
    for scenario, figures in found.items():
        for metric in summary.metrics:
            if not (theirs := [cell for cell in figures if cell.metric == metric.name]):
                continue
            fine = replace(metric, spec=".3f") if metric.spec == ".2f" else metric
            rows = []
            for method in summary.methods_in(scenario):
                spread = scenario.spreads[method.label][metric.name]
                rows.append([cells.name(method), Cell(cells.text(spread, fine)), Cell("our run")])
                about = cells.record(scenario, method, metric.name)
                records.append(about | cells.numbers(spread) | {"source": "our run"})
            for cell in theirs:
                shown = f"{cell.method} (published)"
                rows.append([*map(Cell, (shown, cell.printed, numbers[cell.source]))])
                about = {"scenario": scenario.label, "display": shown, "metric": metric.name}
                records.append(about | {"mean": cell.mean, "sd": cell.sd, "source": cell.source})
            sections[f"{scenario.label}: {metric.label}"] = rows
    if sections:
        yield Table(
            "recorded",
            "Public data: ours beside what others published",
            "A published row comes from its authors' programs and preparation of the data, so it "
            f"gets no verdict. {sources}",
            list(map(Column, ("Method", "Mean ± sd", "Source"))),
            sections,
            records,
        )


def _numbered(figures: Iterable[Published]) -> tuple[dict[str, str], str]:
    """A mark for each source, and the sentence that lists them."""
    sources = dict.fromkeys(cell.source for cell in figures)
    marks = {source: f"[{i}]" for i, source in enumerate(sources, 1)}
    return marks, f"Published in: {'; '.join(f'{mark} {s}' for s, mark in marks.items())}."
