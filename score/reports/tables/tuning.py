"""Tables of the options that ``select`` chose."""

from collections.abc import Iterator, Mapping
from typing import Any

from score.reports.formats import Cell, Column, Table
from score.reports.summary import Method, Summary
from score.reports.tables import cells
from score.results.columns import option_text
from score.results.records import plain, scenario_key


def choices(summary: Summary) -> Iterator[Table]:
    """The options that were chosen in each scenario, or for all of them."""
    places = {scenario_key(s.generator, s.options): cells.place(s) for s in summary.scenarios}
    sections: dict[str, list[list[Cell]]] = {}
    records = []
    for method in summary.methods:
        made = [(Cell("All scenarios"), method.entry["choice"])] if "choice" in method.entry else []
        for choice in method.entry.get("choices") or []:
            key = scenario_key(choice.get("generator", ""), choice.get("options") or {})
            made += [(places[key], choice)] if key in places else []
        for place, choice in made:
            text = _options(choice.get("chosen") or {})
            first = Cell(place.text, keys=(*place.keys, method.key))
            sections.setdefault(method.display, []).append([first, Cell(text)])
            records.append({"scenario": place.text, "method": method.label, "chosen": text})
    if records:
        note = "Each was chosen on seeds that the study does not report."
        columns = [Column("Scenario"), Column("Chosen")]
        yield Table("choices", "Options chosen by select", note, columns, sections, records)


def changes(summary: Summary) -> Iterator[Table]:
    """For each method with one choice for all scenarios, what that gained over its default."""
    metrics = {metric.name: metric for metric in summary.metrics}
    rows, records = [], []
    for method in summary.methods:
        choice, select = method.entry.get("choice"), method.entry.get("select") or {}
        if not choice or not (metric := metrics.get(select.get("metric", ""))):
            continue
        tried = choice.get("candidates", [])
        usual: Mapping[str, Any] = next(
            (each for each in tried if _is_default(method, each["options"])), {}
        )
        means = [usual.get("value"), choice.get("value")]
        grid = "; ".join(
            f"{key}: {', '.join(map(_value, values))}"
            for key, values in method.entry["grid"].items()
        )
        texts = [
            ", ".join(map(_value, x.values())) for x in (usual.get("options", {}), choice["chosen"])
        ]
        texts += ["n/a" if mean is None else metric.text(mean) for mean in means]
        rows.append([cells.name(method), *map(Cell, (grid, *texts, metric.label))])
        records.append(
            {"method": method.label, "display": method.display, "grid": grid}
            | {"default": texts[0], "chosen": texts[1], "metric": metric.name}
            | {"default_mean": means[0], "chosen_mean": means[1]}
        )
    if rows:
        labels = (
            "Method",
            "Grid",
            "Default",
            "Chosen",
            "Mean by default",
            "Mean as chosen",
            "Metric",
        )
        note = (
            "The means are over the seeds and scenarios that the choice was made on, which the "
            "study does not report. So they flatter the chosen value a little."
        )
        columns = [*map(Column, labels)]
        yield Table("tuning", "What tuning changed", note, columns, {"": rows}, records)


def _is_default(method: Method, options: Mapping[str, Any]) -> bool:
    defaults = method.entry.get("defaults") or {}
    return all(k in defaults and plain(defaults[k]) == plain(v) for k, v in options.items())


def _options(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={_value(value)}" for key, value in options.items())


def _value(value: Any) -> str:
    return option_text(value) or "null"
