"""Choose the methods, scenarios and metrics that a user asks for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from score.core.errors import InputError, unknown
from score.reports.naming import labelled
from score.reports.summary import CPU_SECONDS, MEMORY, SECONDS, Method, Metric, Scenario, Summary
from score.results.columns import option_text
from score.results.records import plain


def narrowed(
    summary: Summary,
    methods: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    math: bool = False,
) -> Summary:
    """These methods, in this order, on the scenarios that match."""
    chosen = summary.methods
    if methods is not None:
        chosen = list({m: None for word in methods for m in find_methods(summary, word)})
    labels = [method.label for method in chosen]
    scenarios = [
        replace(scenario, spreads=spreads)
        for scenario in matching(summary.scenarios, where or {})
        if (spreads := {m: scenario.spreads[m] for m in labels if m in scenario.spreads})
    ]
    if not scenarios:
        raise InputError("none of these methods ran on these scenarios")
    ran = [m for m in chosen if methods or any(m.label in s.spreads for s in scenarios)]
    context, scenarios = labelled(scenarios)
    shown = [replace(method, math=math) for method in ran]
    return replace(summary, context=context, scenarios=scenarios, methods=shown, math=math)


def matching(scenarios: list[Scenario], where: Mapping[str, Any]) -> list[Scenario]:
    """A list stands for any of its values. An option that is left out has its default."""
    found = scenarios
    for key, wanted in where.items():
        if not any(key in scenario.filters for scenario in scenarios):
            raise InputError(
                unknown(
                    "data option",
                    key,
                    {k: 0 for s in scenarios for k in s.filters if k != "scenario"},
                )
            )
        present = dict.fromkeys(s.filters[key] for s in scenarios if key in s.filters)
        several = isinstance(wanted, list | tuple) and plain(wanted) not in present
        values = list(map(plain, wanted if several else [wanted]))
        for value in values:
            if value not in present:
                raise InputError(unknown(key, value, present))
        found = [scenario for scenario in found if scenario.filters.get(key) in values]
    if not found:
        asked = ", ".join(f"{key}={option_text(value)}" for key, value in where.items())
        raise InputError(f"no scenario has all of {asked}")
    return found


def find_methods(summary: Summary, word: str) -> list[Method]:
    """By label, or else all rows of the grid that has this label, or else by the name shown."""
    for key in (lambda m: m.label, lambda m: m.entry.get("family"), lambda m: m.display):
        if found := [method for method in summary.methods if key(method) == word]:
            return found
    raise InputError(unknown("method", word, [method.label for method in summary.methods]))


def find_metric(summary: Summary, name: str) -> Metric:
    known = {metric.name: metric for metric in [SECONDS, CPU_SECONDS, MEMORY, *summary.metrics]}
    if name in summary.stored.metrics and name not in known:
        raise InputError(f"the metric {name} is defined for none of these fits")
    if known.get(name) is CPU_SECONDS and summary.cost is not CPU_SECONDS:
        raise InputError("these results lack cpu_seconds, which format 3 added; use seconds")
    if (found := {"time": SECONDS, **known}.get(name)) is None:
        raise InputError(unknown("metric", name, known))
    return found
